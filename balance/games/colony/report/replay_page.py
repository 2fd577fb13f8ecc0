"""A colony's replay as a page: the campaign raid by raid, with each battle's course."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from balance.document import style
from balance.document.replay_viewer import Moment, Viewer
from balance.games.colony.engine.campaign import QUANTITIES
from balance.games.colony.studies.replay import ENDINGS, ColonyReplay

# The slider counts seconds of play at the normal speed, so that a short battle is not lost among long nights.
_NIGHT, _BATTLE_SECOND, _AFTERMATH = 0.15, 0.1, 1.5
_LONGEST_LULL = 8
"""Seconds of a battle. A longer wait with nothing to see is played in the same time."""
_TOPICS = {"Raids": style.INK, "Battle": style.ORANGE, "Deaths": style.RED, "Warnings": style.GREY}
_TOPIC_OF = {"raid": "Raids", "outcome": "Raids", "death": "Deaths"} | dict.fromkeys(
    ("warning", "waiting", "dropped", "false_alarm"), "Warnings"
)
_NOTE = (
    "Battles rest on our model of the fight, which has no map: each dot is one fighter, but its place means nothing. "
    "Quiet nights and lulls pass faster than fighting. Click the campaign to go to a raid."
)


def viewer(replay: ColonyReplay) -> Viewer:
    events, raids, spent = replay.events, [], 0.0
    places = events["time"].to_numpy() * _NIGHT
    for raid in replay.batch.raids.to_pandas().itertuples():
        tonight, course = events["time"] == raid.night, replay.course[replay.course["night"] == raid.night]
        seconds = np.unique([0, raid.seconds, *course["second"], *events["second"][tonight]])
        played = np.minimum(np.diff(seconds, prepend=0), _LONGEST_LULL).cumsum() * _BATTLE_SECOND
        knots = (raid.night * _NIGHT + spent + played).round(2)
        spent += played[-1] + _AFTERMATH
        places[tonight] = np.interp(events["second"][tonight], seconds, knots)
        places[events["time"] > raid.night] += played[-1] + _AFTERMATH
        raids.append(_battle(replay, raid, course) | {"seconds": seconds.tolist(), "knots": knots.tolist()})
    moments = [
        Moment(round(at, 2), one.when, one.text, _TOPIC_OF.get(one.kind, "Battle"))
        for at, one in zip(places.tolist(), events.itertuples(), strict=True)
    ]
    series = dict(zip(QUANTITIES, replay.batch.sums[:, :, 1].T.tolist(), strict=True))
    data = {name: series[name] for name in ("citizens", "guards", "raid_level", "step")}
    return Viewer(
        round(float(replay.scenario.nights * _NIGHT + spent), 2),
        moments,
        {"¼×": 0.25, "½×": 0.5, "1×": 1, "3×": 3, "10×": 10},
        _TOPICS,
        [raid["knots"][0] for raid in raids],
        chapter_noun="raid",
        script=Path(__file__).with_suffix(".js"),
        data=data | {"raids": raids, "night": _NIGHT, "aftermath": _AFTERMATH},
        note=_NOTE,
    )


def _battle(replay: ColonyReplay, raid: Any, course: pd.DataFrame) -> dict[str, Any]:
    """Describe a raid. Each group has, for each measure, the seconds at which it changed and its values."""
    landings = replay.landings[replay.landings["night"] == raid.night]
    groups: list[dict[str, Any]] = [{"name": name} for name in landings["name"]]
    for (group, measure), changes in course.groupby(["group", "measure"]):
        groups[group][measure] = [changes["second"].tolist(), changes["value"].tolist()]
    heavy = raid.loss_share > replay.scenario.rules.heavy_losses
    return {
        **{name: getattr(raid, name) for name in ("night", "horde", "step", "raid_level")},
        "ending": ENDINGS[raid.outcome],
        "losses": "rout"
        if raid.outcome == "mercy"
        else "heavy"
        if heavy
        else "some"
        if raid.loss_share
        else "none",
        "groups": groups,
    }
