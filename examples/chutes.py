"""One player's game of Chutes and Ladders, on Milton Bradley's board.

It lasts 39.2 moves on average (S. C. Althoen, L. King and K. Schilling, "How long is a game of snakes and ladders?",
The Mathematical Gazette 77, 1993).
"""

import random

LADDERS = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
CHUTES = {16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}


def play(sides=6, ladders=LADDERS, chutes=CHUTES):
    squares, jumps = [0], {"ladders": 0, "chutes": 0}
    while squares[-1] < 100:
        landing = squares[-1] + random.randint(1, sides)
        jumps["ladders"] += landing in ladders
        jumps["chutes"] += landing in chutes
        squares.append(squares[-1] if landing > 100 else ladders.get(landing, chutes.get(landing, landing)))
    return {"moves": len(squares) - 1, "jumps": jumps, "square": squares}
