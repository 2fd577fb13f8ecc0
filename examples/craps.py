"""The pass line bet of craps.

It wins with a chance of 244/495, and lasts 557/165 rolls on average (S. N. Ethier, The Doctrine of Chances, 2010,
chapter 15).
"""


def play(rng, naturals=(7, 11), craps=(2, 3, 12)):
    rolls = []

    def roll():
        rolls.append({"total": int(rng.integers(1, 7) + rng.integers(1, 7))})
        return rolls[-1]["total"]

    point = roll()
    if point in (*naturals, *craps):
        ending = "natural" if point in naturals else "craps"
    else:
        while (total := roll()) not in (point, 7):
            pass
        ending = "made the point" if total == point else "seven out"
    return {
        "win": ending in ("natural", "made the point"),
        "ending": ending,
        "length": len(rolls),
        "rolls": rolls,
    }
