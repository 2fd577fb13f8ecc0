"""How much a level's result depends on the player's skill."""

from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.simulation import simulate

if TYPE_CHECKING:
    from balance.run.result import Result

SKILLS = {"Novice": 0.1, "Average": 0.5, "Good": 1.0}
"""The values of `player.skill` that a level's report compares. The labels are our assumption."""
MAX_RUNS = 200


def wins_by_skill(result: "Result") -> list[dict[str, Any]]:
    """Simulate a level's first runs at each skill, with the same seed, and count the wins. Free play has no rows."""
    scenario, rows = cast(Kingdom, result.scenario), []
    count = min(result.count, MAX_RUNS)
    for player, skill in SKILLS.items() if scenario.level.victory else ():
        if skill == scenario.player.skill:
            runs = pd.concat(
                chunk[chunk["run"] < count] for chunk in result.chunks("runs", ["victory", "ending"])
            )
        else:
            runs = simulate(scenario.changed({"player.skill": skill}), result.seed, 0, count).runs.to_pandas()
        defeats = runs.loc[~runs["victory"], "ending"].astype(str).mode().tolist()
        wins = int(runs["victory"].sum())
        rows.append(
            {"player": player, "skill": skill, "runs": count, "wins": wins, "usual_defeat": defeats[:1]}
        )
    return rows
