"""Reading a table of real raids, with a row for each raid and the state of its colony."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from balance.core.errors import InputError, brief
from balance.core.formatting import listed
from balance.games.colony.past.record import Recorded, records_modifiers, snapshot, state_of
from balance.games.colony.readers.save_gear import SWORD_BY_LEVEL
from balance.games.colony.readers.save_guards import research_depths
from balance.games.colony.rules import calendar
from balance.games.colony.rules.guards import SWORDS
from balance.games.colony.rules.level import MAX_CITIZENS
from balance.games.colony.rules.world import Difficulty
from balance.games.colony.scenario.builds import is_build
from balance.games.colony.scenario.colony import Landing, PastRaid, Snapshot
from balance.games.colony.scenario.model import ColonyScenario
from balance.spreadsheets.layout import read_grids

REQUIRED = ("size", "loss_points")
MAX_ROWS = 5000
DAY_TICKS = 24_000
_SERVER = (
    "raid_difficulty",
    "max_raiders",
    "average_nights",
    "minimum_nights",
    "guard_damage",
    "guard_health",
)
_LEVEL_SLACK = 0.15  # how far the level at a raid may lie outside those of the backups round it
_HEADS: dict[str, Any] = {"ge": 0, "le": MAX_CITIZENS}
_SKILL: dict[str, Any] = {"ge": 0, "le": 99}


class _Row(BaseModel):
    """The columns that are read. A blank cell takes the default."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    colony: str = ""
    raid: int | None = Field(None, ge=1, le=1_000_000)
    game_day: float | None = Field(None, ge=0, le=1e9)
    size: int = Field(ge=1, le=1_000_000)
    loss_points: int = Field(ge=0, le=1_000_000)
    difficulty: float = Field(0, ge=0, le=1000)
    landings: int | None = Field(None, ge=0, le=1000)
    tribe: str = ""
    minecraft: str = ""
    mod_version: str = ""
    rules: Literal["current", "older"] | None = None
    step: int | None = Field(None, ge=calendar.LOWEST_STEP, le=calendar.HIGHEST_STEP)
    world_difficulty: Difficulty | None = None
    snapshot_side: Literal["before", "after"] = "after"
    before_level: float = 0
    after_level: float = math.inf
    citizens: int | None = Field(None, **_HEADS)
    capacity: int | None = Field(None, **_HEADS)
    raid_level: int | None = Field(None, ge=0, le=1_000_000)
    knights: int = Field(0, **_HEADS)
    rangers: int = Field(0, **_HEADS)
    druids: int = Field(0, **_HEADS)
    other_guards: int = Field(0, **_HEADS)
    knight_adaptability: float | None = Field(None, **_SKILL)
    knight_stamina: float | None = Field(None, **_SKILL)
    ranger_agility: float | None = Field(None, **_SKILL)
    druid_mana: float | None = Field(None, **_SKILL)
    armour_points: float | None = Field(None, ge=0, le=30)
    swords: str = ""
    guard_hut_level: float = Field(1, ge=0, le=5)
    guard_huts: str = ""
    research_tier: int = Field(0, ge=0, le=5)
    combat_research: str | None = None


def read_table(path: Path, usual: ColonyScenario) -> list[Recorded]:
    """Read the raids that landed, colony by colony. `usual` gives whatever a row leaves out."""
    by_colony: dict[str, list[tuple[int, _Row, Snapshot]]] = {}
    default = snapshot(usual)
    for line, cells in _rows(path):
        try:
            row = _Row.model_validate(cells)
            if row.citizens is None and cells.keys() & {"knights", "rangers", "druids", "other_guards"}:
                raise InputError(f"{path}, row {line}: a row that counts its guards needs `citizens` too.")
            entries = by_colony.setdefault(row.colony or path.stem, [])
            entries.append((row.raid or len(entries) + 1, row, _snapshot(row, cells, default)))
        except ValidationError as error:
            fault = error.errors()[0]
            column = str(fault["loc"][-1]) if fault["loc"] else ""
            cell = f"{column} = {brief(cells[column])}" if column in cells else column or "its colony"
            raise InputError(
                f"{path}, row {line}, {cell}: {fault['msg'].removeprefix('Value error, ')}"
            ) from None
    raids: list[Recorded] = []
    for label, entries in by_colony.items():
        numbers = [number for number, _, _ in entries]
        if len(set(numbers)) < len(numbers):
            raise InputError(f"{path}: two raids of colony {brief(label)} have the same number.")
        raids += _landed(label, sorted(entries, key=lambda entry: entry[0]))
    return raids


def _rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Give the filled cells of each row under the header, which may have titles above it."""
    for grid in read_grids(path):
        filled = [(line, row) for line, row in enumerate(grid.rows, 1) if any(map(_is_filled, row))]
        for nth, (_, names) in enumerate(filled):
            header = ["_".join(str(cell).lower().split()) for cell in names]
            if not set(REQUIRED) <= set(header):
                continue
            if grid.fault:
                raise InputError(f"{grid.label}: {grid.fault}.")
            if len(filled) - nth - 1 > MAX_ROWS:
                raise InputError(f"{path} is over the limit of {MAX_ROWS:,} raids.")
            for line, row in filled[nth + 1 :]:
                cells = ((name, cell) for name, cell in zip(header, row, strict=False) if _is_filled(cell))
                yield line, {name: _tidied(name, cell) for name, cell in cells}
            return
    raise InputError(f"{path} is no table of raids: a header must name the columns {listed(REQUIRED)}.")


def _is_filled(cell: object) -> bool:
    return cell is not None and bool(str(cell).strip())


def _tidied(name: str, cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    if name == "colony":
        return cell.strip()
    return re.sub(r"^(\d+),(\d{1,2})$", r"\1.\2", cell.strip().lower())  # a decimal comma


def _snapshot(row: _Row, cells: dict[str, Any], default: Snapshot) -> Snapshot:
    values = default.model_dump()
    values["server"] |= {name: cells[name] for name in _SERVER if name in cells}
    values["difficulty"] = row.world_difficulty or default.difficulty
    if is_build(row.minecraft):
        values["minecraft"] = values["mod_version"] = row.minecraft
    values["mod_version"] = row.mod_version or values["mod_version"]
    if row.citizens is not None:
        values["server"]["max_citizens"] = MAX_CITIZENS
        values |= {
            "citizens": row.citizens,
            "capacity": max(1, row.capacity or row.citizens),
            "jobs": (row.knights + row.other_guards, row.rangers, row.druids, 0, 0, 0),
            "guards": _guards(row, default.guards.skill),
        }
    return Snapshot.model_validate(values | {"raid_level": row.raid_level or default.raid_level})


def _guards(row: _Row, usual_skill: int) -> dict[str, Any]:
    """Make a roster of the row's means. It gives one skill of a ranger, which stands for the other too."""
    hut_level = round(row.guard_hut_level)
    swords = [
        name if name in (*SWORDS, "none") else SWORD_BY_LEVEL[hut_level]
        for name in _counted(row.swords.replace("golden", "gold").replace("wooden", "wood"))
    ] or [SWORD_BY_LEVEL[hut_level]]
    posts = [
        (min(5, int(hut[-1])), hut.startswith("guardtower"))
        for hut in _counted(row.guard_huts)
        if hut[-1] in "123456789"
        for _ in range(int(hut[-1]) if hut.startswith("barracks") else 1)
    ] or [(hut_level, True)]

    def skill(mean: float | None) -> int:
        return usual_skill if mean is None else max(1, round(mean))

    knight = {"adaptability": skill(row.knight_adaptability), "stamina": skill(row.knight_stamina)}
    roster: list[dict[str, Any]] = [
        *(
            {"job": "knight", "sword": swords[nth % len(swords)], **knight}
            for nth in range(row.knights + row.other_guards)
        ),
        *[{"job": "ranger", **dict.fromkeys(("agility", "adaptability"), skill(row.ranger_agility))}]
        * row.rangers,
        *[{"job": "druid", "mana": skill(row.druid_mana)}] * row.druids,
    ]
    for nth, guard in enumerate(roster):
        level, in_tower = posts[int((nth + 0.5) * len(posts) / len(roster))]
        roster[nth] = guard | {"hut_level": level, "in_tower": in_tower, "armour": row.armour_points or 0}
    # Health is a civilian research, so it follows the tier.
    lines = (
        research_depths(set(row.combat_research.split())) | {"health": None} if row.combat_research else {}
    )
    return {"roster": roster, "research_tier": row.research_tier, "research": lines}


def _counted(text: str) -> list[str]:
    """Spell out a list such as `iron:2 stone:1`."""
    return [name for name, count in re.findall(r"(\w+):(\d{1,3})", text)[:50] for _ in range(int(count))]


def _landed(label: str, entries: list[tuple[int, _Row, Snapshot]]) -> Iterator[Recorded]:
    empty = 0
    for number, row, saved in entries:
        if row.landings == 0:
            empty += 1
            continue
        raid = PastRaid(
            tick=int((row.game_day or 0) * DAY_TICKS),
            horde=row.size,
            modifier=row.difficulty,
            losses=row.loss_points,
            landings=_landings(row),
            empty_before=empty,
        )
        state = state_of(saved, row.rules != "older")
        levels = (0.0, math.inf)  # the table's levels are by today's formula
        if records_modifiers(state) and row.citizens is None:
            levels = (0.0, float(saved.raid_level))
        elif records_modifiers(state) and math.isfinite(row.after_level):
            least, most = sorted((row.before_level, row.after_level))
            levels = (least * (1 - _LEVEL_SLACK), most * (1 + _LEVEL_SLACK))
        elif records_modifiers(state) and row.raid_level and row.snapshot_side != "before":
            levels = (0.0, row.raid_level * (1 + _LEVEL_SLACK))
        step = row.step or min(calendar.HIGHEST_STEP, state.colony.step + number - 1)
        yield Recorded(
            label, number, raid, state, step, levels, row.snapshot_side == "after", row.game_day is not None
        )
        empty = 0


def _landings(row: _Row) -> tuple[Any, ...]:
    """A row names each tribe once. Any further landings go to the barbarians, the commonest, or else to the first."""
    tribes = [landing_named(word) for word in row.tribe.split()] or ["other"] * bool(row.landings)
    further = ["barbarian"] if "barbarian" in tribes else tribes[:1]
    return tuple(tribes + further * ((row.landings or 0) - len(tribes)))


def landing_named(word: str) -> Any:
    kind = word.removeprefix("minecolonies:").removesuffix("_raid").strip(",;")
    return kind if kind in get_args(Landing) else "other"
