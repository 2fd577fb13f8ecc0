"""Setups that cannot be played, each refused with its cause."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from balance.core.errors import brief, suggest
from balance.games.kingdom.scenario.level import MAX_LAIRS
from balance.games.kingdom.scenario.plan import check_on_map, plan_town, read_step
from balance.scenario.validation import Conflict

if TYPE_CHECKING:
    from balance.games.kingdom.scenario.model import Kingdom

MAX_HEROES = 512
# Discs dropped at random jam when they cover 55 % of the ground, and are slow to place well before that.
_PACKING = 0.45


def check(scenario: "Kingdom") -> None:
    for key, names in _monster_references(scenario):
        _known(key, names, scenario.monsters, "monster")
    for name, building in scenario.buildings.items():
        if building.guild:
            _known(f"buildings.{name}.guild.hero", [building.guild.hero], scenario.heroes, "hero class")
    _known("level.buildings", scenario.level.buildings or (), scenario.buildings, "building")
    _known("player.strategy", [scenario.player.strategy], scenario.strategies, "strategy")
    for one in (_check_lair_kinds, _check_lairs_fit, _check_ranges, _check_level, _check_roster, _check_town):
        one(scenario)


def _known(key: str, names: Iterable[str], table: Collection[str], noun: str) -> None:
    for name in names:
        if name not in table:
            raise Conflict(f"{key}: unknown {noun} {brief(name)}. {suggest(name, table)}", key)


def _monster_references(scenario: "Kingdom") -> Iterator[tuple[str, Iterable[str]]]:
    for name, lair in scenario.lairs.items():
        for column in ("troops", "garrison", "raid_cycle"):
            yield f"lairs.{name}.{column}", getattr(lair, column)
    for name, monster in scenario.monsters.items():
        for ability, summon in (("summon", monster.summon), ("last_summon", monster.last_summon)):
            yield f"monsters.{name}.{ability}.monsters", summon.monsters if summon else ()
        yield f"monsters.{name}.split.into", [monster.split.into] if monster.split else ()
    for threat in ("squalor_sends", "dead_sends", "wilds_sends"):
        yield f"pressure.{threat}", [getattr(scenario.pressure, threat)]
    yield "settings.boss", [scenario.settings.boss]
    yield "level.roster", scenario.level.roster or ()
    yield "level.waves", [name for wave in scenario.level.waves for name in wave.monsters]
    yield "level.monsters", [read_step(step, "level.monsters")[1] for step in scenario.level.monsters]


def _check_lair_kinds(scenario: "Kingdom") -> None:
    wanted, faction = scenario.map.lairs, scenario.map.faction
    if scenario.lair_count > MAX_LAIRS:
        raise Conflict(f"map.lairs lists {scenario.lair_count:,}; the limit is {MAX_LAIRS}.", "map.lairs")
    if isinstance(wanted, int):
        pool = scenario.lair_pool()
        if wanted > len(pool) and all(scenario.lairs[name].limit for name in pool):
            message = f"map.lairs = {wanted}, but faction {faction} can place only {len(pool)}."
            raise Conflict(message, "map.lairs", "map.faction")
        return
    _known("map.lairs", wanted, scenario.lairs, "lair")
    for name, copies in Counter(wanted).items():
        lair = scenario.lairs[name]
        if lair.limit == "event_only":
            advice = f"To place it anyway, set lairs.{name}.limit = none."
            raise Conflict(f"map.lairs: {name} appears only through an event. {advice}", "map.lairs")
        if lair.limit == "one_per_map" and copies > 1:
            raise Conflict(f"map.lairs lists {name} {copies} times, but a map holds only one.", "map.lairs")
        if faction not in ("any", lair.faction):
            message = f"map.lairs lists {name}, which is not of the faction {faction} in map.faction."
            raise Conflict(message, "map.lairs", "map.faction")


def _check_lairs_fit(scenario: "Kingdom") -> None:
    land = scenario.map
    free = (land.size**2 - math.pi * land.lair_nearest**2) * (1 - land.water)
    room = max(0, int(_PACKING * free / (math.pi * max(land.lair_spacing, 1) ** 2 / 4)))
    if scenario.lair_count + scenario.has_boss > max(room, free > 0):
        raise Conflict(
            f"{scenario.lair_count} lairs cannot fit a map of {land.size} tiles a side, {land.lair_nearest:g} "
            f"from the castle and {land.lair_spacing:g} apart: there is room for about {room}. "
            "Lower map.lairs or raise map.size.",
            *("map.lairs", "map.size", "map.lair_nearest", "map.lair_spacing"),
        )


def _check_ranges(scenario: "Kingdom") -> None:
    land, events, assault = scenario.map, scenario.events, scenario.assault
    for low, high, least, most in (
        ("map.lair_nearest", "map.lair_farthest", land.lair_nearest, land.lair_farthest),
        ("wilds.nearest", "wilds.farthest", scenario.wilds.nearest, scenario.wilds.farthest),
        ("assault.least_quorum", "assault.most_quorum", assault.least_quorum, assault.most_quorum),
    ):
        if least > most:
            raise Conflict(f"{low} = {least:g} is above {high} = {most:g}.", low, high)
    if land.water + land.mountain + land.forest + land.desert + land.swamp > 1 + 1e-9:
        raise Conflict("the shares of water, mountain, forest, desert and swamp add up to over 1.", "map")
    if sum(rank.chance for rank in scenario.ranks.values()) > 1 + 1e-9:
        raise Conflict("the chances of the ranks add up to over 1.", "ranks")
    threats = events.invasion_weight + events.uprising_weight
    if threats + events.rebel_guild_weight + events.dragon_nest_weight > events.total_weight:
        raise Conflict("the four events' weights add up to more than events.total_weight.", "events")


def _check_level(scenario: "Kingdom") -> None:
    level, castle = scenario.level, scenario.buildings["castle"]
    if level.victory == "raze" and not scenario.lair_count:
        raise Conflict(
            "level.victory = raze needs a lair, but map.lairs has none.", "level.victory", "map.lairs"
        )
    if level.victory == "boss" and scenario.settings.boss_arrives >= 60 * scenario.minutes:
        message = "level.victory = boss, but the game ends before settings.boss_arrives."
        raise Conflict(message, "level.victory", "minutes", "settings.boss_arrives")
    if not level.castle_level - 1 <= len(castle.upgrades) <= 2:
        message = "buildings.castle.upgrades must reach level.castle_level, and level 3 at most."
        raise Conflict(message, "buildings.castle.upgrades", "level.castle_level")
    for step in level.monsters:
        spot = read_step(step, "level.monsters")[2]
        if spot is None:
            raise Conflict(f"level.monsters: say where, as in `{step} at 40,-25`.", "level.monsters")
        check_on_map(scenario, spot, f"level.monsters: {step}", "level.monsters")


def _check_roster(scenario: "Kingdom") -> None:
    if scenario.level.roster == ():
        raise Conflict("level.roster is empty: list some monsters, or set it to none.", "level.roster")
    for name in () if isinstance(scenario.map.lairs, int) else scenario.map.lairs:
        if scenario.lairs[name].first_raid_s is not None and not scenario.raiders(name):
            message = f"level.roster has none of the raiders of {name}, so its raids would be empty."
            raise Conflict(message, "level.roster", "map.lairs")


def _check_town(scenario: "Kingdom") -> None:
    strategy = scenario.player.strategy
    places = sum(scenario.hero_places(plot.kind) for plot in plan_town(scenario, strategy).plots)
    if places > MAX_HEROES:
        message = f"the town would house {places:,} heroes; the limit is {MAX_HEROES}."
        raise Conflict(message, "level.town", f"strategies.{strategy}.build")
