"""A colony's replay as a page: the campaign raid by raid, with each battle's course."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from balance.core.formatting import percent
from balance.document import style
from balance.document.replay_viewer import Chapter, Moment, Viewer
from balance.games.colony.engine.campaign import QUANTITIES
from balance.games.colony.studies.replay import SEVERITIES, ColonyReplay, the_dead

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
    "Quiet nights and lulls pass faster than fighting. A raid's losses are its dead as a share of the colony's "
    "capacity, with a civilian counting double. More raiders can spawn than are announced, even past the server's "
    "cap: groups are rounded up, and ships spawn waves."
)


def viewer(replay: ColonyReplay) -> Viewer:
    events, raids, chapters, spent, worst = replay.events, [], [], 0.0, None
    scale = max([replay.scenario.rules.heavy_losses, *replay.raids["loss_share"]])
    places = events["time"].to_numpy() * _NIGHT
    for raid in replay.raids.sort_index().itertuples():
        tonight, course = events["time"] == raid.night, replay.course[replay.course["night"] == raid.night]
        seconds = np.unique([0, raid.seconds, *course["second"], *events["second"][tonight]])
        played = np.minimum(np.diff(seconds, prepend=0), _LONGEST_LULL).cumsum() * _BATTLE_SECOND
        knots = (raid.night * _NIGHT + spent + played).round(2)
        spent += played[-1] + _AFTERMATH
        places[tonight] = np.interp(events["second"][tonight], seconds, knots)
        places[events["time"] > raid.night] += played[-1] + _AFTERMATH
        raids.append(_battle(replay, raid, course) | {"seconds": seconds.tolist(), "knots": knots.tolist()})
        chapters.append(Chapter(knots[0], _summary(raid), raid.loss_share / scale, raid.severity))
        if raid.Index == replay.raids.index[0]:
            worst = float(np.interp(_worst_second(raid, course), seconds, knots))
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
        worst,
        chapters,
        chapter_noun="raid",
        chapter_title="Raids by losses",
        severities=SEVERITIES,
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
    return {name: getattr(raid, name) for name in ("night", "step", "raid_level")} | {"groups": groups}


def _summary(raid: Any) -> str:
    cost = f"{the_dead(raid) or 'Nobody'} killed" + f": losses of {percent(raid.loss_share, 0)}" * (
        raid.loss_share > 0
    )
    return f"Raid {raid.raid}, night {raid.night}: {raid.horde} announced, {raid.spawned} spawned. {cost}."


def _worst_second(raid: Any, course: pd.DataFrame) -> int:
    """Find the last death before a battle's end clears the field, or else the height of the fighting."""
    course = course[course["second"] < raid.seconds]
    deaths = course[course["measure"].isin(["guards", "civilians"]) & (course["second"] > 0)]
    fighting = course[course["measure"] == "fighting"].nlargest(1, "value")
    return int(max([0, *(deaths if len(deaths) else fighting)["second"]]))
