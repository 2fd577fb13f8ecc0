"""One battle of Risk, fought to the end.

Ten attackers beat ten defenders with a chance of 0.568 (J. A. Osborne, "Markov chains for the RISK board game
revisited", Mathematics Magazine 76, 2003).
"""

import random


def highest_first(dice):
    return sorted(random.choices(range(1, 7), k=dice), reverse=True)


def play(attackers=10, defenders=10):
    while attackers and defenders:
        pairs = zip(highest_first(min(attackers, 3)), highest_first(min(defenders, 2)), strict=False)
        for attack, defence in pairs:
            defenders -= attack > defence
            attackers -= attack <= defence
    return {"win": defenders == 0, "attackers_left": attackers}
