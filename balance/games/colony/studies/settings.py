"""Searching for the nearest server settings that suit every colony of a save."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from balance.games.colony.studies.outlook import Outlook

if TYPE_CHECKING:
    from balance.studies.tune.run import Tuning

SEARCHES = "settings"
SAFE_SHARE = 0.8
LIVELY_LOSSES = 0.01
_RUNS = 300
_MULTIPLIERS = (1.0, 1.5, 2.0, 3.0)


def searches_for(outlooks: Sequence[Outlook]) -> list[dict[str, Any]]:
    """Tune the settings if any colony is suffering, or if all are bored.

    Colonies that no setting can save are set aside, and the search is repeated for the rest. Each search gives
    whether it `met` its targets, its `changes`, and the labels of the colonies that it `missed`.
    """
    raided, searches = [one for one in outlooks if one.ahead], []
    all_bored = bool(raided) and all(one.is_bored for one in raided)
    while all_bored or any(one.is_suffering for one in raided):
        found = _tuned(raided, all_bored)
        missed = set(found.summary().query("verdict != 'pass'")["scenario"])
        searches.append({"met": found.met, "changes": found.changes, "missed": sorted(missed)})
        if found.met or all_bored or not missed:
            break
        raided = [one for one in raided if one.label not in missed]
    return searches


def _tuned(raided: Sequence[Outlook], all_bored: bool) -> "Tuning":
    from balance.run.progress import without_warnings
    from balance.studies.tune.run import tune

    targets = [{"metric": "no_heavy_loss", "min": SAFE_SHARE}]
    if all_bored:
        exposed = max(raided, key=lambda one: one.points_per_raid / one.exact.capacity)
        targets.append({"scenario": exposed.label, "metric": "mean_loss_share", "min": LIVELY_LOSSES})
    # A difficulty of 0 is left out: it makes every raid two raiders, which suits nobody.
    vary = {
        "server.raid_difficulty": [1, 10],
        "server.guard_health": sorted({*_MULTIPLIERS, raided[0].scenario.server.guard_health}),
    }
    scenarios = {one.label: one.scenario.changed({"nights": one.horizon}) for one in raided}
    with without_warnings():
        return tune({"scenarios": scenarios, "vary": vary, "targets": targets, "runs": _RUNS}, progress=False)
