"""Why a key cannot matter in a scenario."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from balance.games.colony.rules.guards import JOBS, RESEARCH_LINES
from balance.games.colony.scenario.parameters import ColonyParameters

Case = tuple[bool, str, str]
"""Whether it holds, the keys that it then makes idle (a * stands for any text), and why."""

USUAL_GUARD = (
    "guards.skill guards.sword guards.armour guards.tower_share guards.tower_level guards.barracks_level"
)
_FIGHTING = (
    "players.bane players.board_ships players.hit* players.effort players.kill_share players.dodge players.armour "
    "players.healing players.*_seconds battle.effort_*"
)


def idle(scenario: ColonyParameters, key: str) -> str:
    """Say why no value of `key` would change the runs, or give nothing if one might."""
    cases = (*_fight(scenario), *_guards(scenario), *_colony(scenario), *_build(scenario))
    causes = (
        why for holds, keys, why in cases if holds and any(fnmatchcase(key, one) for one in keys.split())
    )
    return next(causes, "")


def _fight(scenario: ColonyParameters) -> Iterator[Case]:
    defences, server, players, world = scenario.defences, scenario.server, scenario.players, scenario.world
    yield (
        scenario.battle.fixed_losses is not None,
        f"battle.[!f]* battle.find_seconds guards.* defences.* server.guard_* server.break_* players.fight {_FIGHTING}",
        "no battle is played (battle.fixed_losses)",
    )
    yield (
        not scenario.colony.history,
        "battle.use_history players.kill_share",
        "no raid is on record (colony.history)",
    )
    yield (
        not scenario.battle.use_history,
        "players.kill_share",
        "the history is not used (battle.use_history)",
    )
    yield players.effort is not None, "battle.effort_*", "the effort is set (players.effort)"
    yield (
        scenario.battle.exposure_rank is not None and players.effort is not None,
        "battle.use_history players.kill_share",
        "the exposure and the effort are set (battle.exposure_rank and players.effort)",
    )
    yield (
        not defences.wall_seconds,
        "server.break_blocks",
        "the colony has no walls (defences.wall_seconds is 0)",
    )
    yield (
        not defences.door_seconds,
        "server.break_doors",
        "no door delays raiders (defences.door_seconds is 0)",
    )
    doors_break = server.break_doors and world.difficulty != "easy"
    yield world.difficulty == "easy", "server.break_doors", "raiders break no doors on easy"
    holds = (defences.wall_seconds and not server.break_blocks) or (defences.door_seconds and not doors_break)
    yield (
        not holds,
        "defences.unbreakable_factor",
        "the colony has no wall or door that raiders may not break",
    )
    yield not defences.trap_rate, "defences.trap_damage", "the colony has no traps (defences.trap_rate is 0)"
    yield not players.count, f"players.fight {_FIGHTING}", "no player is there (players.count is 0)"
    yield not players.fight, _FIGHTING, "no player fights (players.fight)"
    yield not players.board_ships, "players.spawner_seconds", "nobody boards ships (players.board_ships)"
    yield players.online == 1, "players.guests", "a manager is always online (players.online)"
    yield (
        not world.coast,
        "world.ship_room world.deep_water world.submerged server.ship_days players.board_ships players.spawner_seconds",
        "no landing is on water (world.coast is 0)",
    )


def _guards(scenario: ColonyParameters) -> Iterator[Case]:
    guards, counts = scenario.guards, dict(zip(JOBS, scenario.colony.guards_by_job, strict=True))
    grows_on = scenario.growth.to_citizens is not None
    unnamed = any(count > sum(guard.job == job for guard in guards.roster) for job, count in counts.items())
    yield (
        not any(counts.values()) and not grows_on,
        f"{USUAL_GUARD} guards.refit.* server.guard_* server.ranger_damage",
        "the colony has no guards",
    )
    for name in ("skill", "sword", "armour"):
        yield getattr(guards.refit, name) is not None, f"guards.{name}", f"guards.refit.{name} replaces it"
        advice = (
            f"it describes only guards beyond those of the save. Set guards.refit.{name} to reach them all"
        )
        yield not unnamed and not grows_on, f"guards.{name}", advice
    yield (
        not unnamed and not grows_on,
        USUAL_GUARD,
        "it describes only guards beyond those of the save. Set guards.roster = [] for it to describe all",
    )
    yield (
        not counts["ranger"] + counts["marksman"],
        "guards.research.ranged_* guards.research.arrows server.ranger_damage battle.ranger_accuracy",
        "the colony has no rangers or marksmen",
    )
    yield (
        not counts["knight"] + counts["huscarl"] + counts["cavalry"] and not grows_on,
        "guards.research.melee_* guards.research.blocking guards.research.shields guards.research.taunt "
        "guards.*sword battle.shield_share",
        "no guard fights hand to hand",
    )
    yield not any(guard.stand_ins for guard in guards.roster), "guards.gear", "no guard carries modded gear"
    yield all(guard.bow for guard in guards.roster), "guards.refit.bows", "no guard lacks a bow"
    origins = [scenario.origins.get(f"guards.research.{line}") for line in RESEARCH_LINES if line != "arrows"]
    given = [getattr(guards.research, line) is not None for line in RESEARCH_LINES if line != "arrows"]
    yield (
        all(given) and all(origin and origin.is_users for origin in origins),
        "guards.research_tier",
        "guards.research gives every line",
    )


def _colony(scenario: ColonyParameters) -> Iterator[Case]:
    growth = scenario.growth
    founding = "growth.guard_curve growth.citizens growth.huts"
    yield growth.to_citizens is not None, founding, "the colony starts as described (growth.to_citizens)"
    yield growth.to_citizens is None, "growth.to_guards", "the colony is not grown on (growth.to_citizens)"
    yield (
        growth.to_citizens is None and not growth.nights,
        f"{founding} growth.spread",
        "the colony does not grow (growth.nights is 0)",
    )
    yield (
        scenario.colony.raid_level is not None,
        "colony.skill_sum colony.huts colony.research growth.huts",
        "the raid level is pinned (colony.raid_level)",
    )


def _build(scenario: ColonyParameters) -> Iterator[Case]:
    name, rules = scenario.mod_build.name, scenario.mod_build.rules
    yield not rules["delays"], "colony.extra_delay rules.delay_moves_deadline", f"{name} has no extra delay"
    yield not rules["skills_count"], "colony.skill_sum", f"in {name} skills add nothing to the raid level"
    yield (
        not rules["research_points"],
        "colony.research",
        f"in {name} research adds nothing to the raid level",
    )
    yield not rules["drowned"], "world.deep_water world.submerged", f"{name} has no drowned raiders"
    yield not rules["critical_hits"], "guards.research.critical_hits", f"{name} has no critical hits"
    yield not rules["ship_days_setting"], "server.ship_days", f"in {name} ships always stay three nights"
    yield (
        not rules["desert_rain"] or scenario.world.biome != "desert",
        "world.rain",
        "rain calls raids only on a desert colony of Minecraft 1.16.5",
    )
