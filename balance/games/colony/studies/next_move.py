"""Finding the best next move of each colony of a save, for the server's page."""

from collections.abc import Sequence
from typing import Any

from balance.game import Changes
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.studies.advice import moves
from balance.games.colony.studies.outlook import Outlook
from balance.run.progress import without_warnings
from balance.studies.advise.plan import advise

MOVES = "moves"
_FEWEST_RUNS = 50
"""A result of fewer runs is not worth the wait."""


def next_moves(outlooks: Sequence[Outlook]) -> dict[str, dict[str, Any]]:
    """Run `advise` for one step over the next raids of each colony that is raided, and keep what fresh runs confirm.

    Each colony's label maps to its `move`, its mean loss share `before` it, and the `gain` in that with its interval.
    If no move is confirmed, the entry is empty.
    """
    return {
        one.label: _best_move(one, one.result.seed)
        for one in outlooks
        if one.result
        and one.result.count >= _FEWEST_RUNS
        and one.ahead
        and one.scenario.battle.fixed_losses is None
    }


def _best_move(outlook: Outlook, seed: int) -> dict[str, Any]:
    """Search with as many runs as the command on the page does, so that the two agree."""
    with without_warnings():
        advice = advise(
            outlook.scenario.changed({"nights": outlook.horizon}),
            steps=1,
            moves=_arming if outlook.is_defenceless else None,
            seed=seed,
            progress=False,
        )
    if not advice.confirmed:
        return {}
    before, after = advice.summary().itertuples()
    gain = [after.gain, after.gain_low, after.gain_high]
    return {"move": advice.plan[0], "before": before.estimate, "gain": gain}


def _arming(scenario: ColonyScenario) -> Changes:
    """Offer only the moves that give the colony an armed guard."""
    offered = moves(scenario).changes or {}
    return {
        name: one for name, one in offered.items() if not Outlook("", scenario.changed(one)).is_defenceless
    }
