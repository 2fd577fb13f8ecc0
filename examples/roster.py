"""A two-sided game as a plain function: two fighters trade blows until one falls, or both do."""

FIGHTERS = {
    "brute": {"health": 130, "damage": 14, "accuracy": 0.6},
    "fencer": {"health": 80, "damage": 12, "accuracy": 0.9},
    "monk": {"health": 90, "damage": 10, "accuracy": 0.8},
    "rogue": {"health": 60, "damage": 22, "accuracy": 0.7},
}


def play(rng, a="brute", b="fencer", fighters=FIGHTERS):
    left, right = fighters[a], fighters[b]
    left_health, right_health, rounds = left["health"], right["health"], 0
    while left_health > 0 and right_health > 0:
        rounds += 1
        right_health -= blow(left, rng)
        left_health -= blow(right, rng)
    is_draw = left_health <= 0 and right_health <= 0
    return {"a_wins": None if is_draw else left_health > 0, "rounds": rounds}


def blow(fighter, rng):
    hits, strength = rng.random(2)
    return (hits < fighter["accuracy"]) * fighter["damage"] * 2 * strength
