"""Digests of each game's tables, which tie them to its ruleset.

After raising a ruleset: python -m tests.promises.golden GAME
"""

import hashlib
import json
import sys
from pathlib import Path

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


def digests(game):
    """Return the ruleset, and a digest of each column of each case. Six digits leave out the last bits."""
    found = {}
    for name, (preset, values) in CASES[game].items():
        result = balance.simulate(balance.load(preset, values), runs=12, seed=5, jobs=1)
        tables = {"runs": result.runs, "raids": result.raids}
        tables["timeline"] = result.timeline.pivot(index="time", columns="quantity", values="mean")
        for table, frame in tables.items():
            for column in frame:
                text = frame[column].to_csv(index=False, float_format="%.6g", lineterminator="\n")
                found[f"{name}: {table}.{column}"] = hashlib.sha256(text.encode()).hexdigest()[:8]
    return result.ruleset, found


def golden_file(game, ruleset):
    return FOLDER / f"{game}-{ruleset}.json"


if __name__ == "__main__":
    number, columns = digests(sys.argv[1])
    FOLDER.mkdir(exist_ok=True)
    with golden_file(sys.argv[1], number).open("x") as file:  # a ruleset's results are written once
        file.write(json.dumps(columns, indent=0) + "\n")
