"""Compare the kingdom's adaptive player with the fixed strategies, on generated levels.

    python -m benchmarks.kingdom_levels [--first 1000] [--levels 32] [--runs 100]

Level numbers under 1000 were used to tune the adaptive player. The default ones were not.
"""

import argparse
import random
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import balance
from balance.games.kingdom.scenario.tables import shipped

GOALS = ("raze", "survive", "raze_kind", "boss", "gold", "trips", "trade", "chests")
FIXED = ("turtle", "balanced", "aggressive")
SPECIALISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_HOPELESS = 1
"""A level counts as one that nobody wins if no strategy wins more than this percentage of its games."""
_LAIRS = [name for name, row in shipped("lairs").items() if "limit" not in row]
_RAIDERS = (
    "goblin",
    "skeleton",
    "zombie",
    "bandit",
    "dire_wolf",
    "orc_brute",
    "goblin_archer",
    "harpy",
    "troll",
)
_TOWNS: tuple[list[str], ...] = ([], [], ["barracks"], ["market"], ["barracks", "market", "inn"])


def level(number: int) -> dict[str, Any]:
    """Generate the values of one level. Goals take turns, and the length, gold, lairs and town are random."""
    rng, goal = random.Random(number), GOALS[number % len(GOALS)]
    minutes, gold = rng.randint(10, 35), 100 * rng.randint(4, 25)
    lairs, town = rng.sample(_LAIRS, rng.randint(1, 3)), rng.choice(_TOWNS)
    values: dict[str, Any] = {
        "minutes": minutes,
        "difficulty": rng.choice(["easy", "normal", "normal", "hard"]),
        "player.gold": gold,
        "map.size": rng.choice([400, 600, 1000]),
        "map.lairs": lairs,
        "events.enabled": rng.random() < 0.5,
        "level.victory": goal,
        "level.town": town,
    }
    if goal == "survive":
        seconds = np.linspace(120, 60 * minutes - 180, rng.randint(3, 6)).astype(int).tolist()
        strength = rng.uniform(0.8, 1.8)
        waves = [
            {"second": second, "size": int(strength * (5 + second / 60)), "monsters": rng.sample(_RAIDERS, 2)}
            for second in seconds
        ]
        if rng.random() < 0.4:
            waves[-2] |= {"size": rng.randint(2, 4), "monsters": ["dragon"]}
        values |= {"level.defence": True, "level.waves": waves}
    elif goal == "raze_kind":
        values["level.victory_target"] = lairs[0]
    elif goal == "boss":
        values["settings.boss_arrives"] = int(60 * minutes * rng.uniform(0.3, 0.7))
    elif goal == "gold":
        values["level.victory_value"] = int(1.25 * gold + minutes * rng.uniform(5, 50))
        values["level.castle_level"] = rng.choice([1, 2])
    elif goal == "chests":
        spots = [f"{rng.randint(-90, 90)},{rng.randint(-90, 90)}" for _ in range(rng.randint(4, 10))]
        values |= {
            "chests.density": 0,
            "chests.minimum": 0,
            "level.chests": [f"chest at {one}" for one in spots],
        }
    elif goal != "raze":
        values["level.castle_level"] = 1 if minutes > 28 else 2
        values["level.victory_value"] = int(
            minutes * rng.uniform(0.2, 0.6) * values["level.castle_level"] ** 2
        )
        if values["level.castle_level"] == 2 and rng.random() < 0.5:
            values["level.town"] = [*town, f"trading_post at {rng.randint(50, 90)},{rng.randint(-40, 40)}"]
    return values


def play(values: dict[str, Any], strategy: str, runs: int) -> pd.DataFrame:
    """Simulate a level with one strategy, and return its table of runs."""
    own = {f"strategies.{strategy}.{key}": value for key, value in SPECIALISTS.get(strategy, {}).items()}
    if strategy == "warden" and not any("trading_post" in step for step in values["level.town"]):
        own["strategies.warden.build"] = [
            step.split(" beside ")[0] for step in SPECIALISTS[strategy]["build"]
        ]
    scenario = balance.load("kingdom", values | own | {"player.strategy": strategy})
    return balance.simulate(scenario, runs=runs, seed=1, jobs=1).runs


def compare(number: int, runs: int) -> dict[str, Any]:
    """Return a level's row: the adaptive player's wins, the best rival's, and their paired difference."""
    values = level(number)
    ours = play(values, "adaptive", runs)
    rivals = {name: play(values, name, runs)["victory"] for name in (*FIXED, *SPECIALISTS)}
    best = max(rivals, key=lambda name: rivals[name].mean())
    gain = ours["victory"].astype(float) - rivals[best]
    defeats = ours.loc[~ours["victory"], "ending"]
    return {
        "level": number,
        "goal": values["level.victory"],
        "minutes": values["minutes"],
        "gold": values["player.gold"],
        "adaptive %": 100 * ours["victory"].mean(),
        "best rival": best,
        "rival %": 100 * rivals[best].mean(),
        "gain": 100 * gain.mean(),
        "± 95 %": 196 * gain.sem(),
        "usual defeat": defeats.mode().iloc[0] if len(defeats) else "",
    }


def explain(number: int, runs: int) -> dict[str, Any]:
    """Return a row for a level that nobody wins: the adaptive player's endings, and its wins with more gold or time."""
    values = level(number)
    endings = play(values, "adaptive", runs)["ending"].value_counts()
    more = {
        "2 × gold": {"player.gold": 2 * values["player.gold"]},
        "2 × time": {"minutes": 2 * values["minutes"]},
    }
    return {
        "level": number,
        "goal": values["level.victory"],
        "endings": ", ".join(f"{ending} {count}" for ending, count in endings.items() if count),
        **{
            f"wins with {name}, %": 100 * play(values | change, "adaptive", runs)["victory"].mean()
            for name, change in more.items()
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in (("--first", 1000), ("--levels", 32), ("--runs", 100)):
        parser.add_argument(option, type=int, default=default)
    given = parser.parse_args()
    table = pd.DataFrame(
        compare(number, given.runs) for number in range(given.first, given.first + given.levels)
    )
    print(table.to_string(index=False, float_format="%.0f"))
    better, worse = (table["gain"] > table["± 95 %"]).sum(), (table["gain"] < -table["± 95 %"]).sum()
    print(
        f"\nBetter than the best rival on {better} levels, worse on {worse}, and within the interval on "
        f"{len(table) - better - worse}. Mean wins: {table['adaptive %'].mean():.0f} % against "
        f"{table['rival %'].mean():.0f} %."
    )
    unwon = table.loc[table[["adaptive %", "rival %"]].max(axis=1) <= _HOPELESS, "level"]
    if len(unwon):
        reasons = pd.DataFrame(explain(number, given.runs) for number in unwon.tolist())
        print(f"\nLevels that nobody wins:\n{reasons.to_string(index=False, float_format='%.0f')}")


if __name__ == "__main__":
    main()
