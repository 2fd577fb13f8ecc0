"""The developer's published combat trials, restaged. The monsters in them are our choice.

To repeat the fit of `growth.base_def` and `growth.hp_per_level`: python -m tests.games.kingdom.trials
"""

from itertools import product

import numpy as np

from tests.games.kingdom.stage import NO_RNG, RECKLESS, Stage, shipped

LINE_UP = ["warrior"] * 2 + ["mage"] * 2 + ["ranger"] * 4
TOWN = ["barracks", "upgrade barracks", "battle_tactics", "mage_tower", "arcane_affinity", "ranger_lodge"]
ARMOURED = ["orc_brute"] * 4 + ["shieldbearer"] * 4 + ["pikeman"] * 6  # 3060 HP, for the published 3080


def trial(marching, values=None, fights=40):
    """Return the damage a second and the heroes lost in fights of eight level-8 heroes with a potion each.

    In the close trial the heroes are made to accept the fight, which our engagement rule would have them decline.
    """
    heroes = [f"{name} level 8 at 40,{index - 4}" for index, name in enumerate(LINE_UP)]
    committed = {} if marching else {"daring.odds": 0, "daring.per_safety": 0}
    stage = Stage(
        shipped(*RECKLESS, *NO_RNG) | committed | {"level.heroes": heroes} | (values or {}), town=TOWN
    )
    stage.world.building_kinds["guild"]["refill"] = 10**6
    results = []
    for run in range(fights):
        stage.restart(run)
        for hero in stage.heroes():
            hero.potions, hero.purse = 1, 200
        for index, name in enumerate(ARMOURED[::2] if marching else ARMOURED):
            monster = stage.monster(name, 100 if marching else 47, index - 7, rank=int(marching), still=False)
            monster.conduct, monster.aim = marching, 3
        health = sum(one.hp for one in stage.monsters())
        while stage.world.monsters_alive and stage.world.tick < 3000 and not stage.world.ending:
            stage.play(1)
        health -= sum(one.hp for one in stage.monsters())
        results.append((health / (stage.world.tick / 5), stage.world.tally.heroes_lost))
    return np.array(results).T


if __name__ == "__main__":
    print("DEF  HP a level  damage a second  at most one lost: close, marching")
    for defence, health in product((2, 4, 5), (6, 10, 12)):
        values = {"growth.base_def": defence, "growth.hp_per_level": health}
        (damage, close), (_, marching) = trial(False, values, 100), trial(True, values, 100)
        shares = f"{(close <= 1).mean():24.0%} {(marching <= 1).mean():9.0%}"
        print(f"{defence:3} {health:11} {np.median(damage):16.0f} {shares}")
