"""Reading a table of real raids, with a row for each raid and the state of its colony."""

import datetime as dt
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from pydantic import ValidationError

from balance.core.errors import InputError, brief
from balance.core.formatting import listed
from balance.games.colony.calibration.record import DAY_TICKS, Recorded, records_modifiers, snapshot, state_of
from balance.games.colony.readers.save_gear import SWORD_BY_LEVEL
from balance.games.colony.readers.save_guards import research_depths
from balance.games.colony.rules import calendar
from balance.games.colony.rules.guards import SWORDS
from balance.games.colony.rules.level import MAX_CITIZENS
from balance.games.colony.rules.world import Difficulty
from balance.games.colony.scenario.builds import is_build
from balance.games.colony.scenario.colony import Landing, PastRaid, Snapshot
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.scenario.world import Server
from balance.scenario.parameters import Group, chosen, declarations
from balance.scenario.spreadsheets.records import Record, read_records
from balance.scenario.spreadsheets.vocabulary import Vocabulary, folded

REQUIRED = ("size", "loss_points")
MAX_ROWS = 5000
_SERVER = (
    "raid_difficulty",
    "max_raiders",
    "average_nights",
    "minimum_nights",
    "guard_damage",
    "guard_health",
)
_LEVEL_SLACK = 0.15  # how far the level at a raid may lie outside those of the backups round it
_HEADS, _SKILL, _MANY = (0, MAX_CITIZENS), (0, 99), (0, 1_000_000)
_OTHER_HEADINGS = {
    "game_day": "day, raid on",
    "raid": "raid number, raid no",
    "size": "horde, horde size, raiders, raiders spawned",
    "loss_points": "citizens lost",
    "difficulty": "modifier, difficulty modifier",
    "armour_points": "armor points",
}
# What `validate` adds to its own table, and what the calibration data records beside its raids.
_UNREAD_HEADINGS = """expected low high probability tail fits_rules cause note killers month distance distance_to_hut
    step_source snapshot_raids_between snapshot_day snapshot_nights_since_raid before_raids_between
    after_raids_between research settings_known"""
_DATE_FORMATS = (
    "%Y %m %d, %d %m %Y, %m %d %Y, %d %m %y, %m %d %y, %d %b %Y, %b %d %Y, %d %B %Y, %B %d %Y, %d %b %y"
)
_COUNT = re.compile(r"(\w+) ?: ?(\d{1,3})\b")


class _Census(Group):
    """The columns that describe a colony's people, and so need `citizens`."""

    capacity: int | None = chosen(None, "Beds.", "", _HEADS)
    knights: int = chosen(0, "Knights.", "", _HEADS)
    rangers: int = chosen(0, "Rangers.", "", _HEADS)
    druids: int = chosen(0, "Druids.", "", _HEADS)
    other_guards: int = chosen(0, "Guards of other jobs, who fight as knights.", "", _HEADS)
    knight_adaptability: float | None = chosen(None, "The knights' mean Adaptability.", "", _SKILL)
    knight_stamina: float | None = chosen(None, "The knights' mean Stamina.", "", _SKILL)
    ranger_agility: float | None = chosen(None, "The rangers' mean Agility.", "", _SKILL)
    druid_mana: float | None = chosen(None, "The druids' mean Mana.", "", _SKILL)
    armour_points: float | None = chosen(None, "The guards' mean armour.", "", (0, 30))
    swords: str = chosen("", "Counts of swords, such as iron:2 none:1.")
    guard_hut_level: float = chosen(1, "The mean level of the guards' huts.", "", (0, 5))
    guard_huts: str = chosen("", "Counts of huts, such as guardtower3:2.")
    research_tier: int = chosen(0, "The tier of the research that is not listed.", "", (0, 5))
    combat_research: str = chosen("", "The ids of the finished combat research.")


class _Row(_Census):
    """The columns that are read, apart from the server's settings. A blank cell takes the default."""

    colony: str = chosen("", "The colony's label.")
    raid: int | None = chosen(None, "The raid's number in its colony.", "", (1, 1_000_000))
    game_day: float | None = chosen(None, "The game's clock.", "days", (0, 1e9))
    date: str = chosen("", "The real date, which orders raids that have no number or day.")
    size: int = chosen(..., "Raiders announced.", "raiders", (1, 1_000_000))
    loss_points: int = chosen(..., "1 for each dead guard, and 2 for anyone else.", "points", _MANY)
    difficulty: float = chosen(0, "The difficulty modifier; 0 if not recorded.", "×", (0, 999))
    landings: int | None = chosen(None, "The number of groups; 0 if nobody came.", "", (0, 1000))
    tribe: str = chosen("", "Each tribe that came.")
    minecraft: str = chosen("", "The version of Minecraft.")
    mod_version: str = chosen("", "The mod's build.")
    rules: Literal["current", "older"] | None = chosen(None, "Older: from before October 2024.")
    step: int | None = chosen(None, "The difficulty step.", "", (calendar.LOWEST_STEP, calendar.HIGHEST_STEP))
    world_difficulty: Difficulty | None = chosen(None, "The world's difficulty.")
    snapshot_side: Literal["before", "after"] = chosen("after", "When the colony was counted.")
    before_level: float = chosen(0, "The raid level in the backup before the raid.", "", _MANY)
    after_level: float = chosen(math.inf, "The raid level in the backup after the raid.", "", _MANY)
    citizens: int | None = chosen(None, "Citizens, guards included.", "", _HEADS)
    raid_level: int | None = chosen(None, "The raid level when the colony was counted.", "", _MANY)


class _Raid(NamedTuple):
    """A row of the table, its place in the file, and the colony that it describes."""

    place: str
    row: _Row
    saved: Snapshot


def read_table(
    path: Path, usual: ColonyScenario, warn: Callable[[str], object] = warnings.warn
) -> list[Recorded]:
    """Read the raids that landed, colony by colony and oldest first. `usual` gives whatever a row leaves out."""
    sheets, notes = read_records(path, _vocabulary(), REQUIRED, MAX_ROWS)
    default, labels, by_colony = snapshot(usual), dict[str, str](), dict[str, list[_Raid]]()
    for title, records in sheets.items():
        is_labelled = any("colony" in record.values for record in records)
        for record in records:
            raid = _read_raid(record, default, notes)
            if is_labelled and not raid.row.colony:
                raise InputError(f"{raid.place} names no colony, as other rows do. Name one in every row.")
            label = raid.row.colony or (title if len(sheets) > 1 else path.stem)
            by_colony.setdefault(labels.setdefault(_spelling(label), label), []).append(raid)
    raids = [one for label, own in by_colony.items() for one in _landed(label, _oldest_first(own, notes))]
    for note in dict.fromkeys(notes):
        warn(note)
    return raids


def _vocabulary() -> Vocabulary:
    stats = declarations(_Row) | {name: declarations(Server)[name] for name in _SERVER}
    others = {folded(name): stat for stat, names in _OTHER_HEADINGS.items() for name in names.split(",")}
    return Vocabulary(
        table="raids",
        noun="raid",
        headings=others | {folded(stat): stat for stat in stats},
        stats=stats,
        words={stat: {word: word for word in one.choices} for stat, one in stats.items() if one.choices},
        unread_headings=frozenset(map(folded, _UNREAD_HEADINGS.split())),
    )


def _read_raid(record: Record, default: Snapshot, notes: list[str]) -> _Raid:
    place = record.place
    cells = {
        name: cell.lower() if isinstance(cell, str) and name != "colony" else cell
        for name, cell in record.values.items()
    }
    if "citizens" not in cells and (given := [name for name in _Census.model_fields if name in cells]):
        raise InputError(f"{place}: a row that gives {listed(given)} needs `citizens` too.")
    for name in ("swords", "guard_huts"):
        if folded(_COUNT.sub("", cells.get(name, ""))):
            raise InputError(
                f"{place}: {name} = {brief(cells[name])} is no list of counts, such as iron:2 stone:1."
            )
    try:
        row = _Row.model_validate({name: cell for name, cell in cells.items() if name not in _SERVER})
        raid = _Raid(place, row, _snapshot(row, cells, default))
    except ValidationError as error:
        fault = error.errors()[0]
        column = str(fault["loc"][-1]) if fault["loc"] else ""
        cell = f"{column} = {brief(cells[column])}" if column in cells else column or "its colony"
        raise InputError(f"{place}, {cell}: {fault['msg'].removeprefix('Value error, ')}") from None
    if row.minecraft and not (row.mod_version or is_build(row.minecraft)):
        raise InputError(
            f"{place}: Minecraft {brief(row.minecraft)} has no known build. Give its mod_version."
        )
    notes += [
        f"The tribe {brief(word)} is unknown, and is fought as barbarians. The tribes are {listed(get_args(Landing))}."
        for word in _tribes(row)
        if landing_named(word) == "other" != word
    ]
    return raid


def _oldest_first(raids: list[_Raid], notes: list[str]) -> list[_Raid]:
    """Order one colony's raids by their numbers, or else by their days, or else by their dates."""
    numbers = [raid.row.raid for raid in raids]
    seen = set[int | None]()
    for place, row, _ in raids:
        if row.raid and row.raid in seen:
            raise InputError(f"{place}: two raids of one colony have the same number, {row.raid}.")
        seen.add(row.raid)
    days = [raid.row.game_day for raid in raids]
    if None not in numbers:
        ordered = _sorted_by(raids, numbers)
        known = [raid.row.game_day for raid in ordered if raid.row.game_day is not None]
        if len(known) > 1 and known == sorted(set(known), reverse=True):
            raise InputError(
                f"{raids[0].place}: the days fall as the numbers rise. Number the raids oldest first."
            )
        return ordered
    for keys in (days, numbers):
        if len(set(keys) - {None}) > 1:
            return _sorted_by(raids, keys)
    orders = [_sorted_by(raids, dates) for dates in _date_readings([raid.row.date for raid in raids])]
    if any(order != orders[0] for order in orders):
        raise InputError(
            f"{raids[0].place}: the dates could be day or month first. Write them as 2026-01-31."
        )
    if not orders and len(raids) > 1 and None in days:
        notes.append(
            "Raids with no `raid` number, `day` or readable `date` are taken to be listed oldest first."
        )
    return orders[0] if orders else raids


def _sorted_by(raids: list[_Raid], keys: Sequence[Any]) -> list[_Raid]:
    """Sort raids by their keys. Ties, and all rows if a key is missing, follow the direction of the table."""
    known = [key for key in keys if key is not None]
    order = range(len(raids))[:: -1 if known[0] > known[-1] else 1]
    return [raids[nth] for nth in (order if None in keys else sorted(order, key=keys.__getitem__))]


def _date_readings(texts: list[str]) -> Iterator[Sequence[dt.datetime | float]]:
    """Give the dates, without their times, in each format that reads them all."""
    with suppress(ValueError):
        yield [float(text) for text in texts]  # a spreadsheet's serial numbers
    parts = [" ".join(re.findall(r"\d+|[a-z]{3,}", text)[:3]) for text in texts]
    for form in _DATE_FORMATS.split(", "):
        with suppress(ValueError):
            yield [dt.datetime.strptime(text, form) for text in parts]


def _spelling(label: str) -> str:
    """Reduce a colony's label to what stays the same however it is typed."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())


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
        research_depths(set(re.findall(r"\w+", row.combat_research))) | {"health": None}
        if row.combat_research
        else {}
    )
    return {"roster": roster, "research_tier": row.research_tier, "research": lines}


def _counted(text: str) -> list[str]:
    """Spell out a list such as `iron:2 stone:1`."""
    return [name for name, count in _COUNT.findall(text)[:50] for _ in range(int(count))]


def _landed(label: str, raids: list[_Raid]) -> Iterator[Recorded]:
    empty = number = 0
    for _, row, saved in raids:
        number = row.raid or number + 1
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
    """List a raid's landings. A row names each tribe once, so further landings go to the barbarians or the first."""
    tribes = [landing_named(word) for word in _tribes(row)] or ["other"] * bool(row.landings)
    further = ["barbarian"] if "barbarian" in tribes else tribes[:1]
    return tuple(tribes + further * ((row.landings or 0) - len(tribes)))


def _tribes(row: _Row) -> list[str]:
    return re.findall(
        r"[\w:]+", re.sub(r"(?<=drowned)[ -](?=pirate)|(?<=norsemen)[ -](?=ship)", "_", row.tribe)
    )


def landing_named(word: str) -> Any:
    """Give the kind of landing that the mod's id or a tribe's name stands for."""
    kind = word.removeprefix("minecolonies:").removesuffix("_raid").removesuffix("s")
    return kind if kind in get_args(Landing) else "other"
