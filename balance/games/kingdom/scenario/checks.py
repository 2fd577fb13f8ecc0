"""Validation across parameters: scenarios that cannot be simulated are refused with the cause."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from balance.core.errors import brief, suggest
from balance.games.kingdom.rules.limits import MAX_HEROES, MAX_STARTING_LAIRS
from balance.games.kingdom.scenario.level import ADAPTIVE
from balance.games.kingdom.scenario.plan import check_conditions, check_on_map, plan_town
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.steps import Step, read_conditions
from balance.scenario.validation import Conflict

# Discs dropped at random jam when they cover 55 % of the ground, and are slow to place well before that.
_PACKING = 0.45
_TRIGGER_NOUNS = {"level.waves": "wave", "level.bounties": "bounty", "level.reveals": "reveal"}


def check(scenario: Setup) -> None:
    """Raise `Conflict` for the first inconsistency in a scenario."""
    for key, names in monster_references(scenario):
        _known(key, names, scenario.monsters, "monster")
    for key, names in _class_references(scenario):
        _known(key, names, scenario.heroes, "hero class")
    for key, names in _lair_references(scenario):
        _known(key, names, scenario.lairs, "lair")
    for name, monster in scenario.monsters.items():
        if monster.casts:
            _known(f"monsters.{name}.casts", monster.casts.all_skills, scenario.skills, "skill")
    for name, research in scenario.research.items():
        _known(f"research.{name}.building", [research.building], scenario.buildings, "building")
    _known("level.buildings", scenario.level.buildings or (), scenario.buildings, "building")
    _known("level.blocked_events", scenario.level.blocked_events, scenario.random_events, "event")
    _known("player.strategy", [scenario.strategy_id], [ADAPTIVE, *scenario.strategies], "strategy")
    _check_lair_kinds(scenario)
    _check_lairs_fit(scenario)
    _check_ranges(scenario)
    _check_level(scenario)
    _check_goal(scenario)
    _check_places(scenario)
    _check_triggers(scenario)
    _check_roster(scenario)
    _check_town(scenario)


def _known(key: str, names: Iterable[str], table: Collection[str], noun: str) -> None:
    for name in names:
        if name not in table:
            raise Conflict(f"{key}: unknown {noun} {brief(name)}. {suggest(name, table)}", key)


def monster_references(scenario: Setup) -> Iterator[tuple[str, Iterable[str]]]:
    """Yield each key that names monsters, with the ids that it names."""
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
    yield "level.monsters", [step.name for step in scenario.placed("monsters")]
    yield "events.risen", [scenario.events.risen]
    yield "events.traitor", [scenario.events.traitor]
    for name, event in scenario.random_events.items():
        yield f"random_events.{name}.spawn.monsters", event.spawn.monsters if event.spawn else ()


def _class_references(scenario: Setup) -> Iterator[tuple[str, Iterable[str]]]:
    for name, building in scenario.buildings.items():
        yield f"buildings.{name}.guild.hero", [building.guild.hero] if building.guild else ()
    for name, research in scenario.research.items():
        yield f"research.{name}.hero", filter(None, [research.hero])
    for name, event in scenario.random_events.items():
        yield f"random_events.{name}.heroes.hero", filter(None, [event.heroes.hero if event.heroes else None])
    yield "level.heroes", [step.name for step in scenario.placed("heroes")]


def _lair_references(scenario: Setup) -> Iterator[tuple[str, Iterable[str]]]:
    yield "map.lairs", () if isinstance(scenario.map.lairs, int) else scenario.map.lairs
    yield "level.lairs", [step.name for step in scenario.placed("lairs")]
    yield "level.bounties", [bounty.lair for bounty in scenario.level.bounties if bounty.lair]
    yield "level.victory_target", filter(None, [scenario.level.victory_target])
    for name, event in scenario.random_events.items():
        yield f"random_events.{name}.new_lair.lair", [event.new_lair.lair] if event.new_lair else ()


def _check_lair_kinds(scenario: Setup) -> None:
    wanted, faction = scenario.map.lairs, scenario.map.faction
    if scenario.lair_count > MAX_STARTING_LAIRS:
        message = f"the map would have {scenario.lair_count:,} lairs; the limit is {MAX_STARTING_LAIRS}."
        raise Conflict(message, "map.lairs", "level.lairs")
    if isinstance(wanted, int):
        pool = scenario.drawable_lairs()
        free = len(set(pool) - set(scenario.named_lairs()))
        if wanted > free and all(scenario.lairs[name].limit for name in pool):
            message = f"map.lairs = {wanted}, but faction {faction} can place only {free}."
            raise Conflict(message, "map.lairs", "map.faction")
        return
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


def _check_lairs_fit(scenario: Setup) -> None:
    land = scenario.map
    free = (land.size**2 - math.pi * land.lair_nearest**2) * (1 - land.water)
    room = max(0, int(_PACKING * free / (math.pi * max(land.lair_spacing, 1) ** 2 / 4)))
    if scenario.lair_count - len(scenario.level.lairs) + scenario.has_boss > max(room, free > 0):
        raise Conflict(
            f"{scenario.lair_count} lairs cannot fit a map of {land.size} tiles a side, {land.lair_nearest:g} "
            f"from the castle and {land.lair_spacing:g} apart: there is room for about {room}. "
            "Lower map.lairs or raise map.size.",
            *("map.lairs", "map.size", "map.lair_nearest", "map.lair_spacing"),
        )


def _check_ranges(scenario: Setup) -> None:
    land, assault, wilds = scenario.map, scenario.assault, scenario.wilds
    growth, chests, rebuilding = scenario.growth, scenario.chests, scenario.rebuilding
    for low, high, least, most in (
        ("map.lair_nearest", "map.lair_farthest", land.lair_nearest, land.lair_farthest),
        (
            "wilds.nearest",
            "wilds.farthest",
            wilds.nearest,
            math.inf if wilds.farthest is None else wilds.farthest,
        ),
        ("growth.main_least", "growth.main_most", growth.main_least, growth.main_most),
        ("growth.second_least", "growth.second_most", growth.second_least, growth.second_most),
        ("chests.least_gold", "chests.most_gold", chests.least_gold, chests.most_gold),
        ("rebuilding.needed", "rebuilding.party", rebuilding.needed, rebuilding.party),
        ("assault.least_quorum", "assault.most_quorum", assault.least_quorum, assault.most_quorum),
    ):
        if least > most:
            raise Conflict(f"{low} = {least:g} is above {high} = {most:g}.", low, high)
    if land.water + land.mountain + land.forest + land.desert + land.swamp > 1 + 1e-9:
        raise Conflict("the shares of water, mountain, forest, desert and swamp add up to over 1.", "map")
    if sum(rank.chance for rank in scenario.ranks.values()) > 1 + 1e-9:
        raise Conflict("the chances of the ranks add up to over 1.", "ranks")


def _check_level(scenario: Setup) -> None:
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


def _check_goal(scenario: Setup) -> None:
    level, goal = scenario.level, scenario.level.victory
    if goal in ("gold", "trips", "trade") and not level.victory_value:
        raise Conflict(f"level.victory = {goal} needs a level.victory_value.", "level.victory")
    if goal == "raze_kind" and level.victory_target not in scenario.named_lairs():
        message = (
            "level.victory = raze_kind needs a level.victory_target that map.lairs or level.lairs names."
        )
        raise Conflict(message, "level.victory", "level.victory_target")
    if goal == "chests" and not (level.chests or scenario.chests.minimum or scenario.chests.density):
        raise Conflict(
            "level.victory = chests needs a chest, but the map has none.", "level.victory", "chests"
        )
    if level.time_limit and not scenario.needs_a_win:
        message = "level.time_limit needs a goal to meet in time. To survive for a time, set minutes."
        raise Conflict(message, "level.time_limit", "level.victory")
    if level.time_limit and level.time_limit > 60 * scenario.minutes:
        message = f"level.time_limit = {level.time_limit} s comes after the game's end. Raise minutes."
        raise Conflict(message, "level.time_limit", "minutes")


def _check_places(scenario: Setup) -> None:
    for what in ("monsters", "lairs", "heroes", "chests"):
        for step in scenario.placed(what):
            if step.spot or what != "heroes":
                check_on_map(scenario, step, f"level.{what}")
            if not 1 <= step.level <= scenario.growth.top_level:
                message = f"level.heroes: levels run from 1 to {scenario.growth.top_level}, not {step.level}."
                raise Conflict(message, "level.heroes", "growth.top_level")
    _known("level.chests", [step.name for step in scenario.placed("chests")], ["chest"], "word")


def _check_triggers(scenario: Setup) -> None:
    triggers = scenario.level.triggers()
    waits_for = {trigger.id: trigger.after for _, trigger in triggers if trigger.id}
    uses = Counter(trigger.id for _, trigger in triggers)
    for key, trigger in triggers:
        if trigger.id and uses[trigger.id] > 1:
            raise Conflict(f"{key}: two triggers have the id {brief(trigger.id)}.", key)
        _known(key, filter(None, [trigger.after]), waits_for, "trigger id")
        check_conditions(scenario, read_conditions(trigger.when or "", key), key)
        if spot := getattr(trigger, "at", None):
            check_on_map(scenario, Step(f"a {_TRIGGER_NOUNS[key]}", spot=spot), key)
    try:
        TopologicalSorter({name: [after] for name, after in waits_for.items() if after}).prepare()
    except CycleError as error:
        circle = " after ".join(reversed(error.args[1]))
        raise Conflict(
            f"level: these triggers wait for each other, so none can fire: {circle}.", "level"
        ) from None


def _check_roster(scenario: Setup) -> None:
    if scenario.level.roster == ():
        raise Conflict("level.roster is empty: list some monsters, or set it to all.", "level.roster")
    for name in scenario.named_lairs():
        if scenario.lairs[name].first_raid_s is not None and not scenario.raiders(name):
            message = f"level.roster has none of the raiders of {name}, so its raids would be empty."
            raise Conflict(message, "level.roster", "map.lairs")


def _check_town(scenario: Setup) -> None:
    strategy = scenario.strategy_id
    guilds = [scenario.buildings[plot.kind].guild for plot in plan_town(scenario).plots]
    places = sum(guild.places for guild in guilds if guild)
    if places > MAX_HEROES:
        message = f"the town would house {places:,} heroes; the limit is {MAX_HEROES}."
        raise Conflict(message, "level.town", f"strategies.{strategy}.build")
