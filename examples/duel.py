"""A duel between two units of a roster, which can be kept in a spreadsheet."""

UNITS = {
    "pikeman": {"hp": 60, "damage": 11, "accuracy": 0.8},
    "slinger": {"hp": 45, "damage": 14, "accuracy": 0.7},
    "brute": {"hp": 90, "damage": 12, "accuracy": 0.5},
}


def play(rng, a="pikeman", b="slinger", units=UNITS):
    sides, blows = {"a": dict(units[a]), "b": dict(units[b])}, []
    striker, target = rng.permutation(["a", "b"])
    while sides[striker]["hp"] > 0:
        hits = rng.random() < sides[striker]["accuracy"]
        damage = hits * sides[striker]["damage"] * rng.uniform(0.5, 1.5)
        sides[target]["hp"] -= damage
        blows.append({"side": striker, "damage": damage})
        striker, target = target, striker
    return {"a_wins": sides["a"]["hp"] > 0, "turns": len(blows), "blows": blows}
