"""Each game's golden results, as text that a diff explains.

`GAME-RULESET.txt` has rounded figures of every column, and is written once for each ruleset. `GAME-playthrough.txt`
is the event log of one run, which also changes when an event is reworded.

To write them: python -m tests.promises.golden GAME
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import balance

FOLDER = Path(__file__).parent / "golden"
CASES = {
    "colony": {
        "growing": ("colony", {"nights": 200}),
        "coast": ("colony/town", {"nights": 150, "world.coast": 0.5, "players.fight": True}),
        "traps": ("colony/village", {"nights": 150, "world.difficulty": "hard", "defences.trap_rate": 2}),
        "cap": ("colony/capital", {"nights": 100, "players.online": 0.7, "world.biome": "taiga"}),
    },
    "kingdom": {
        "free play": ("kingdom", {"minutes": 40}),
        "siege": ("kingdom/siege", {}),
        "boss": ("kingdom/boss", {"minutes": 30}),
        "crusade": ("kingdom/crusade", {"minutes": 30, "difficulty": "hard"}),
    },
}


PLAYTHROUGHS = {"colony": "coast", "kingdom": "siege"}
MAX_EVENTS = 150


def simulated(game):
    return {
        name: balance.simulate(balance.load(preset, values), runs=12, seed=5, jobs=1)
        for name, (preset, values) in CASES[game].items()
    }


def describe(column):
    """Summarise a column. The mean weighted by row number changes when the same values come in another order."""
    order = np.arange(1, len(column) + 1)
    if not pd.api.types.is_numeric_dtype(column):
        groups = pd.Series(order).groupby(column.astype(str).where(column.notna()).to_numpy())
        return ", ".join(f"{value} {len(rows)} times (mean row {rows.mean():.6g})" for value, rows in groups)
    values = column.astype(float)
    weighted = (values * order).mean() / order.mean() if len(values) else np.nan
    return (
        f"{values.count()} values, mean {values.mean():.6g}, from {values.min():.6g} to {values.max():.6g}, "
        f"row-weighted mean {weighted:.6g}"
    )


def figures(results):
    """Give a line for each column of each case."""
    lines = []
    for name, result in results.items():
        timeline = result.timeline.pivot(index="time", columns="quantity", values="mean")
        for table, frame in {"runs": result.runs, "raids": result.raids, "timeline": timeline}.items():
            lines += [f"{name}: {table}.{column}: {describe(frame[column])}".rstrip() for column in frame]
    return lines


def playthrough(game, results):
    events = results[PLAYTHROUGHS[game]].replay(0).events.head(MAX_EVENTS)
    return [f"{event.when}: {event.text}" for event in events.itertuples()]


def figures_file(game, results):
    return FOLDER / f"{game}-{next(iter(results.values())).ruleset}.txt"


def playthrough_file(game):
    return FOLDER / f"{game}-playthrough.txt"


def stored_lines(path):
    return path.read_text("utf-8").splitlines()


if __name__ == "__main__":
    results = simulated(game := sys.argv[1])
    path, lines = figures_file(game, results), figures(results)
    if path.exists() and not set(stored_lines(path)) <= set(lines):
        sys.exit(
            f"The results differ from {path}. Raise the ruleset, or delete the file if it is not released yet."
        )
    for file, text in {path: lines, playthrough_file(game): playthrough(game, results)}.items():
        file.write_text("\n".join(text) + "\n", "utf-8", newline="\n")
