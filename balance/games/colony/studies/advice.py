"""What a colony's player can do next, within the limits of its huts."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from balance.core.compile import Record
from balance.core.formatting import counted
from balance.core.records import new_record
from balance.game import Moves
from balance.games.colony.engine import population
from balance.games.colony.engine.defenders import update_research
from balance.games.colony.engine.pack import in_posts, pack_settings
from balance.games.colony.rules import guards as rules
from balance.games.colony.scenario.builds import DATA
from balance.games.colony.scenario.guards import Guard
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.studies.choices import guard_choices

Move = tuple[str, dict[str, Any]]

TOP_LEVEL = 5
BEST_SWORDS = {1: "stone", 2: "iron", 3: "diamond", 4: "netherite", 5: "netherite"}
BEST_ARMOUR = {1: "gold", 2: "chain", 3: "iron", 4: "diamond", 5: "netherite"}
"""The best gear that a hut of each level allows."""
RECRUIT_SKILL = 10
WALL_SECONDS = 60
_SKILLS = ("adaptability", "stamina", "agility", "mana")
_LINES = {
    "health": "citizens' health",
    "melee_damage": "knights' damage",
    "ranged_damage": "rangers' damage",
    "melee_armour": "knights' armour",
    "ranged_armour": "rangers' armour",
    "blocking": "knights' blocking",
    "fleeing": "safer retreats",
    "critical_hits": "critical hits",
    "shields": "shields",
    "retreat": "retreating",
    "taunt": "knights draw raiders' attacks",
    "arrows": "real arrows",
}


def moves(scenario: ColonyScenario) -> Moves:
    """Offer what the colony's player can build, hire, equip or research next."""
    serving = in_posts(scenario.colony.guards_by_job, scenario.guards.roster, scenario.guards)
    kinds = (_hires, _upgrades, _gear, _research, _wall)
    return Moves(
        dict(move for kind in kinds for move in kind(scenario, serving)),
        metric="mean_loss_share",
        choices=guard_choices,
        guide="-mean_loss_share",
        facts=lambda one: {"raid_level": int(_grown(one).level)},
        caveats=[
            "Each gain counts the raid level that the move adds. Materials and the university's requirements are "
            f"not checked. We assume that a new guard has skills of {RECRUIT_SKILL} and the best gear that the hut "
            f"allows, and that a wall holds raiders for {WALL_SECONDS} s."
        ],
    )


def _grown(scenario: ColonyScenario) -> Record:
    """Build the population record of the fully grown colony, to which the moves apply."""
    people = new_record(population.POPULATION)
    population.reset(
        people,
        pack_settings(scenario.changed({"growth.nights": 0}) if scenario.growth.from_founding else scenario),
        0.5,
    )
    return people


def _roster(serving: Sequence[Guard]) -> dict[str, Any]:
    return {"guards.roster": [guard.model_dump() for guard in serving]}


def _huts(scenario: ColonyScenario, level: int, count: int = 1) -> dict[str, Any]:
    """Bring `count` huts up to `level`, from the one below or from nothing."""
    huts = list(scenario.colony.huts)
    huts[level - 1] += count
    if level > 1:
        huts[level - 2] = max(0, huts[level - 2] - count)
    return {"colony.huts": huts}


def _equipped(guard: Guard, sword: bool, armour: bool) -> Guard:
    """Give a guard the best that the hut allows, unless what they have is as good or is modded."""
    level, changes = max(1, guard.hut_level), dict[str, Any]()
    best, worn = BEST_SWORDS[level], rules.ARMOUR_SETS[BEST_ARMOUR[level]]
    fights = rules.fights_hand_to_hand(rules.JOBS.index(guard.job))
    if (
        sword
        and fights
        and guard.sword != "modded"
        and rules.SWORDS.get(guard.sword, 0) + guard.sharpness / 2 < rules.SWORDS[best]
    ):
        changes |= {"sword": best, "sharpness": 0}
    if armour and not guard.protection and not guard.stand_ins and (guard.armour, guard.toughness) < worn:
        changes |= {"armour": worn[0], "toughness": worn[1], "arrow_protection": 0}
    return guard.model_copy(update=changes)


def _hired(
    scenario: ColonyScenario, serving: Sequence[Guard], job: str, level: int, in_tower: bool
) -> dict[str, Any]:
    """Add a guard, who sleeps at the hut. A newcomer takes the post if there is room, and else a civilian does."""
    colony = scenario.colony
    recruit = Guard.model_validate(
        {"job": job, "hut_level": level, "in_tower": in_tower, "sword": "none"}
        | dict.fromkeys(_SKILLS, RECRUIT_SKILL)
    )
    has_room = colony.citizens < min(colony.research_limit, scenario.server.max_citizens)
    return _roster([*serving, _equipped(recruit, sword=True, armour=True)]) | {
        f"colony.{job}s": getattr(colony, f"{job}s") + 1,
        "colony.citizens": colony.citizens + has_room,
        "colony.beds": (colony.citizens if colony.beds is None else colony.beds) + 1,
    }


def _hires(scenario: ColonyScenario, serving: Sequence[Guard]) -> Iterator[Move]:
    """Offer new guard towers, and hires for free barracks places.

    A barracks tower holds as many guards as its level.
    """
    barracks = Counter(guard.hut_level for guard in serving if _in_barracks(guard))
    for job in ("knight", "ranger"):
        yield (
            f"Build a guard tower and hire a {job}",
            _hired(scenario, serving, job, 1, True) | _huts(scenario, 1),
        )
        for level in (level for level, count in sorted(barracks.items()) if count % level):
            yield (
                f"Hire a {job} for the free place in a level-{level} barracks tower",
                _hired(scenario, serving, job, level, False),
            )


def _in_barracks(guard: Guard) -> bool:
    return not guard.in_tower and guard.job != "cavalry" and guard.hut_level > 0


def _upgrades(scenario: ColonyScenario, serving: Sequence[Guard]) -> Iterator[Move]:
    def raised(places: Sequence[int]) -> list[Guard]:
        return [
            guard.model_copy(update={"hut_level": guard.hut_level + (place in places)})
            for place, guard in enumerate(serving)
        ]

    for level in range(1, TOP_LEVEL):
        here = [(place, guard) for place, guard in enumerate(serving) if guard.hut_level == level]
        towers = [place for place, guard in here if guard.in_tower]
        for count in sorted({1, len(towers)}) if towers else ():
            which = (
                f"a level-{level} guard tower" if count == 1 else f"all {count} level-{level} guard towers"
            )
            yield f"Upgrade {which}", _roster(raised(towers[:count])) | _huts(scenario, level + 1, count)
        if tower := [place for place, guard in here if _in_barracks(guard)][:level]:
            for job in ("knight", "ranger"):
                values = _hired(scenario, raised(tower), job, level + 1, False) | _huts(scenario, level + 1)
                yield f"Upgrade a level-{level} barracks tower and hire a {job} for it", values


def _gear(scenario: ColonyScenario, serving: Sequence[Guard]) -> Iterator[Move]:
    """Offer better swords, armour and bows, except where `guards.refit` would override the change."""
    refit = scenario.guards.refit
    for sword, what in ((True, "swords"), (False, "armour")):
        after = [_equipped(guard, sword, not sword) for guard in serving]
        if (count := sum(one != other for one, other in zip(serving, after, strict=True))) and not (
            refit.sword if sword else refit.armour
        ):
            yield f"Give {counted(count, 'guard')} the best {what} that the hut allows", _roster(after)
    if not refit.bows and (
        count := sum(not guard.bow for guard in serving if rules.shoots(rules.JOBS.index(guard.job)))
    ):
        yield f"Give {counted(count, 'unarmed guard')} a bow", {"guards.refit.bows": True}


def _research(scenario: ColonyScenario, serving: Sequence[Guard]) -> Iterator[Move]:
    lines = tomllib.loads((DATA / "research.toml").read_text(encoding="utf-8"))
    done = new_record(rules.RESEARCH)
    update_research(done, _grown(scenario), pack_settings(scenario))
    for line, effect in _LINES.items():
        for name in list(lines[line].values())[done[line] :][:1]:
            values = {
                f"guards.research.{line}": int(done[line]) + 1,
                "colony.research": scenario.colony.research + 1,
            }
            yield f"Research {name} ({effect})", values


def _wall(scenario: ColonyScenario, serving: Sequence[Guard]) -> Iterator[Move]:
    if not scenario.defences.wall_seconds:
        yield "Build a wall round the colony", {"defences.wall_seconds": WALL_SECONDS}
