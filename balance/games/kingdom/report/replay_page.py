"""The data for a kingdom's replay page, which animates the map beside the event log."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from balance.core.formatting import counted
from balance.document import style
from balance.document.replay_viewer import Chapter, Moment, Severity, Viewer
from balance.games.kingdom.engine.world.enums import Activity, BountyKind, Job, LogKind, Stage
from balance.games.kingdom.engine.world.terrain import CELL, GRID
from balance.games.kingdom.forecast.timetable import id_as_words
from balance.games.kingdom.rules.clock import SECOND, clock
from balance.games.kingdom.studies.narrator import losses
from balance.games.kingdom.studies.recording import Recording, record
from balance.games.kingdom.studies.replay import KingdomReplay, window

_GRAIN = 4
"""Places are kept to this part of a tile."""
_TOPICS = {
    "Raids": style.RED,
    "Heroes": style.BLUE,
    "Abilities": style.PURPLE,
    "Lairs": style.INK,
    "Bounties": style.ORANGE,
    "Town": style.GREEN,
}
_DOING = {
    Activity.IDLE: "idle",
    Activity.EXPLORE: "exploring",
    Activity.SHOP: "shopping",
    Activity.WORK: "working",
    Activity.HUNT: "hunting",
    Activity.LOOT: "after a chest",
    Activity.ROB: "robbing a lair",
    Activity.ATTACK: "attacking a lair",
    Activity.RALLY: "at a rally",
    Activity.STORM: "storming a lair",
    Activity.BOUNTY: "on a bounty",
    Activity.WITHDRAW: "withdrawing",
    Activity.RETREAT: "retreating",
    Activity.REST: "resting",
}
_FLASHES = {
    **dict.fromkeys((LogKind.HEALS, LogKind.HEALING), "heal"),
    **dict.fromkeys((LogKind.WARDS, LogKind.LAST_STAND), "shield"),
    **dict.fromkeys((LogKind.SUMMONS, LogKind.SPLITS, LogKind.CASTS), "summon"),
    LogKind.MARKS: "mark",
    LogKind.HERO_DIES: "grave",
    LogKind.MONSTER_SLAIN: "slain",
}
_SEVERITIES: dict[Severity, str] = {
    "none": "none",
    "light": "heroes",
    "heavy": "town hit",
    "fatal": "castle fell",
}
_FATES = {
    "hero_joins": "",
    "hero_revived": "",
    "hero_dies": "is dead: killed",
    "hero_leaves": "left the kingdom",
}
_NOTE = (
    "The run rests on our model of heroes and the player, and the heroes' names are ours. The map shows everything, "
    "and darkens what the crown has not seen. Drag to move it, scroll or pinch to zoom, and click a hero to follow. "
    "Places are recorded every {step} s, and joined by straight lines. "
    "A raid's bar counts the heroes and buildings that it cost, and is full if it broke the castle."
)
Track = dict[str, Any]


def viewer(replay: KingdomReplay) -> Viewer:
    scenario, cells = replay.scenario, np.arange(GRID * GRID).reshape(GRID, GRID)[window(replay.reach)]
    recording = record(scenario, replay.seed, replay.run, cells.ravel())
    frames, story = recording.frames, replay.story
    length = story["tick"].iloc[-1] / SECOND
    moments = [
        Moment(
            one.tick / SECOND,
            one.when,
            one.text,
            one.topic,
            [one.hero] if one.hero else [],
            (round(one.x), round(one.y)),
            one.minor,
        )
        for one in story.itertuples()
    ]
    fates = story[story["kind"].isin(list(_FATES))]
    dead = fates.drop_duplicates("hero", keep="last").query("kind == 'hero_dies'").set_index("hero")["when"]
    data = {
        "fates": [
            [one.tick / SECOND, one.hero, _FATES[one.kind], one.x, one.y] for one in fates.itertuples()
        ],
        "times": (frames["tick"] / SECOND).tolist(),
        **{name: frames[name].round().astype(int).tolist() for name in frames.columns[1:]},
        **{"cell": CELL, "grain": _GRAIN, "terrain": replay.terrain.tolist()},
        "ground": recording.ground.assign(tick=recording.ground["tick"] / SECOND).to_numpy().T.tolist(),
        "tracks": list(_all_tracks(replay, recording)),
        "flashes": list(_flashes(replay.log)),
        "ranks": ["", *scenario.ranks],
        "doing": [_DOING[one] for one in Activity],
    }
    return Viewer(
        length,
        moments,
        {"1×": 1, "3×": 3, "10×": 10, "30×": 30, "100×": 100},
        _TOPICS,
        _worst_moment(replay),
        list(_chapters(replay, length)),
        chapter_noun="raid",
        chapter_title="Raids by losses",
        severities=_SEVERITIES,
        cast={
            one.name: f"{one.name}, {one.hero_class}"
            + (f", dead at {dead[one.name]}" if one.name in dead else "")
            for one in replay.heroes.sort_values("name").itertuples()
        },
        script=Path(__file__).with_suffix(".js"),
        data=data,
        note=_NOTE.format(step=max(1, round(frames["tick"].diff().fillna(0).max() / SECOND))),
    )


def _worst_moment(replay: KingdomReplay) -> float | None:
    """Find the castle's fall, or else the end of the minute in which most heroes and buildings were lost."""
    story = replay.story
    if not replay.batch.runs["survived"][0].as_py():
        return float(story["tick"].iloc[-1] / SECOND)
    ticks = story["tick"][story["kind"].isin(["hero_dies", "destroyed"])].to_numpy()
    within_a_minute = np.arange(len(ticks)) - np.searchsorted(ticks, ticks - 60 * SECOND)
    return float(ticks[within_a_minute.argmax()] / SECOND) if len(ticks) else None


def _chapters(replay: KingdomReplay, length: float) -> Iterator[Chapter]:
    left = replay.log[replay.log["kind"] == LogKind.RAID_LEAVES].set_index("subject")["tick"] / SECOND
    for raid in replay.raids.sort_index().itertuples():
        damage = f"{raid.castle_damage:,.0f} of the castle's HP" * (raid.castle_damage > 0)
        cost = ", and ".join(filter(None, [losses(raid), damage])) or "nothing"
        text = f"Raid {raid.raid}, at {clock(raid.second)}: {counted(raid.size, 'monster')}. It cost {cost}."
        until = float(np.fmin(raid.cleared, length)) + 1
        yield Chapter(float(left.get(raid.raid - 1, raid.second)), text, raid.cost, raid.severity, until)


def _all_tracks(replay: KingdomReplay, recording: Recording) -> Iterator[Track]:
    """Yield a track for everything that appears on the map. `health` is a percentage."""
    scenario, log, tables, ticks = (
        replay.scenario,
        replay.log,
        recording.tables,
        recording.frames["tick"].to_numpy(),
    )
    names = {
        name: [id_as_words(one) for one in getattr(scenario, name)]
        for name in ("monsters", "heroes", "buildings", "lairs")
    }

    rows = _units(tables["monsters"], ticks, log[log["kind"] == LogKind.MONSTER_SLAIN])
    for first, track in _tracks(rows, "health shielded poisoned target rank"):
        yield track | {"is": "monster", "label": names["monsters"][int(first.kind)]}

    comings = log[log["kind"].isin([LogKind.HERO_JOINS, LogKind.HERO_REVIVED])]
    rows = _units(tables["people"], ticks, comings)
    for first, track in _tracks(rows, "health shielded poisoned target level indoors activity"):
        if first.job != Job.HERO:
            yield track | {"is": "worker", "label": Job(int(first.job)).name.lower()}
            continue
        came = replay.heroes[
            (replay.heroes["slot"] == first.slot) & (replay.heroes["tick"] <= ticks[int(first.frame)])
        ]
        name = came["name"].iloc[-1] if len(came) else ""
        yield track | {"is": "hero", "label": names["heroes"][int(first.kind)], "name": name}

    rows = tables["buildings"].query(f"stage != {Stage.EMPTY.value} or lost > 0")
    rows = rows.assign(
        health=_percent(rows["hp"], rows["max_hp"]),
        site=rows["stage"] == Stage.SITE,
        ruin=rows["stage"] == Stage.EMPTY,
    )
    for first, track in _tracks(rows, "health level site ruin"):
        yield track | {"is": "building", "label": names["buildings"][int(first.kind)], "radius": first.radius}

    rows = tables["lairs"].query("standing > 0 or razed > 0")
    full = rows.groupby("slot")["hp"].transform("max")
    rows = rows.assign(health=_percent(rows["hp"], full), ruin=rows["standing"] == 0)
    for first, track in _tracks(rows, "health ruin known"):
        label = "boss's post" if first.boss_post else names["lairs"][int(first.kind)]
        yield track | {"is": "lair", "label": label, "radius": first.radius}

    for first, track in _tracks(tables["posted"], "reward"):
        yield track | {"is": "warning" if first.kind == BountyKind.WARN else "bounty"}
    for _, track in _tracks(tables["loot"].assign(kind=0), ""):
        yield track | {"is": "chest"}


def _percent(part: pd.Series, whole: pd.Series) -> pd.Series:
    return np.ceil(100 * (part / whole)).fillna(100).clip(0, 100)


def _units(rows: pd.DataFrame, ticks: Any, changes: pd.DataFrame) -> pd.DataFrame:
    """Add the columns that the page draws for units. `changes` are the log entries at which a slot is reused."""
    tick, span = ticks[rows["frame"]], ticks[-1] + 1
    passed = np.sort(changes["unit"] * span + changes["tick"])
    return rows.assign(
        life=np.searchsorted(passed, rows["slot"].astype(int) * span + tick, side="right"),
        health=_percent(rows["hp"], rows["max_hp"]),
        shielded=(rows["shield"] > 0) & (rows["shield_until"] > tick),
        poisoned=rows["poison_until"] > tick,
    )


def _tracks(rows: pd.DataFrame, columns: str) -> Iterator[tuple[Any, Track]]:
    """Yield each continuous appearance of one thing: its first row, and its columns as frame-to-frame differences."""
    rows = rows.sort_values(["slot", "frame"]).assign(
        x=lambda one: one.x * _GRAIN, y=lambda one: one.y * _GRAIN
    )
    same = rows.filter(["slot", "kind", "life"]).diff().eq(0).all(axis=1) & rows["frame"].diff().eq(1)
    starts, names = np.flatnonzero(~same), ["x", "y", *columns.split()]
    values = rows[names].to_numpy(float).round().astype(np.int64)
    for first, part in zip(rows.iloc[starts].itertuples(), np.split(values, starts)[1:], strict=True):
        steps = dict(zip(names, np.diff(part, axis=0, prepend=0).T.tolist(), strict=True))
        yield first, {"slot": int(first.slot), "start": first.frame, "steps": steps}


def _flashes(log: pd.DataFrame) -> Iterator[list[Any]]:
    """Yield the brief visual effects: start time, kind and position, and for a ground mark its radius and end."""
    slain = log[log["kind"] == LogKind.MONSTER_SLAIN].groupby("unit")["tick"].agg(list)
    for one in log[log["kind"].isin(list(_FLASHES))].itertuples():
        flash = [one.tick / SECOND, _FLASHES[one.kind], round(one.x, 1), round(one.y, 1)]
        if one.kind == LogKind.MARKS:
            lands = one.tick + one.other
            end = min(
                [lands, *(tick for tick in slain.get(one.unit, ()) if tick >= one.tick)]
            )  # it dies with its maker
            flash += [one.amount / 10, lands / SECOND, end / SECOND]
        yield flash
