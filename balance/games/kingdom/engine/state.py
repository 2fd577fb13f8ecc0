"""The world: one record that holds a scenario's figures and the whole state of a run.

Rules are passed a single pointer to it. Places are in tiles east and north of the castle, times in ticks.
"""

# ruff: noqa: C408  (fields read best as keywords, as they do in `record`)

import numpy as np

from balance.core.records import Packer, listing, record
from balance.games.kingdom.engine.enums import Origin, Terrain, Threat
from balance.games.kingdom.rules.clock import LONGEST_GAME, MINUTE, SAMPLE, ticks
from balance.games.kingdom.scenario import level, monsters, parameters, town
from balance.games.kingdom.scenario.checks import MAX_HEROES
from balance.games.kingdom.scenario.tables import LONGEST_LIST, MAX_ROWS

MAX_MONSTERS = 20_000
MAX_RAIDS = 10_000
MAX_LAIRS = 200
MAX_ENTRIES = 100_000
MAX_PLOTS = 2 * town.MAX_STEPS + 1
CASTLE = 0
"""The castle's place among the buildings."""
CELL = 10
"""The side of a terrain cell, in tiles."""
GRID = 155
"""Cells a side, with the castle in the middle one: enough to reach the far edge of the largest map."""

PACKER = Packer(
    longest={int: 5, float: 5, str: LONGEST_LIST},
    clock={"s": ticks},
    renamed={
        "def": "defence",
        "calling": "role",
        "size": "width",
        "first_raid_s": "first_raid",
        "raid_every_s": "raid_every",
    },
    skipped=("based_on", "name_ru"),
)
layout_of = PACKER.layout

RNG = record(rng_state=np.uint64)

# fmt: off
MONSTER_KIND = layout_of(monsters.Monster, "speed danger terrain", pace=float, has_abilities=bool)
LAIR_KIND = layout_of(
    monsters.Lair, "faction limit troops raid_cycle", raiders=listing(int, LONGEST_LIST), fixed_cycle=bool, unique=bool,
)
TRAINING = layout_of(town.Skill)
HERO_CLASS = layout_of(
    town.HeroClass, "level_3 level_6 level_10 level_15", training=(TRAINING, town.TOP_LEVEL + 1),
)
PLOT = record(kind=int, x=float, y=float, level=int, first_place=int, places=int)
PURCHASE = record(plot=int, level=int, blades=bool)
PLACEMENT = record(kind=int, x=float, y=float)
WAVE = record(tick=int, party=int, aim=int, monsters=listing(int, LONGEST_LIST))

_UNIT = dict(
    alive=bool, detouring=bool, x=float, y=float, next_step=float, idle_until=int, target=int,
    goal_x=float, goal_y=float, pace=float, slow_until=int, poison_until=int, poison=float,
    slot=int, kind=int, rng=RNG, hp=float, max_hp=float, atk=float, defence=float, range=float, sight=float,
    shield=float, shield_until=int, via_x=float, via_y=float, detour_x=float, detour_y=float,
)
CHARGE = record(ready_at=int, used=int)
MONSTER = record(
    next_turn=int, heroes_clear_until=int, town_clear_until=int, building=int, conduct=int, has_abilities=bool, **_UNIT,
    rank=int, xp=float, gold=float, origin=int, birth=int, raid=int, lair=int, threat=int,
    aim=int, objective=int, home_x=float, home_y=float, leash=float, poisoner=int, drained=float,
    ward=CHARGE, heal=CHARGE, strike=CHARGE, summon=CHARGE, last_summon=CHARGE, stood=bool,
    mark_lands=int, mark_x=float, mark_y=float,
)
BLAME = record(kind=int, origin=int, raid=int)
HERO = record(
    activity=int, wary_until=int, sidestep_until=int, shaken=bool, **_UNIT,
    reach=float, venue=int, home=int, role=int, safe_x=float, safe_y=float, hex=float, hex_until=int,
    base_hp=float, base_atk=float, base_def=float, agility=int, fortune=int, dodge=float, crit=float,
    level=int, xp=float, purse=float, potions=int, antidote=bool, weapon=int, armour=int,
    next_theft=int, next_charity=int, generation=int, hurt_by=BLAME,
)
BUILDING = record(
    stage=int, kind=int, x=float, y=float, radius=float, wary_until=int, safe_from=int,
    level=int, hp=float, max_hp=float, work_left=float, lost=bool, housed=int, guests=int, rng=RNG,
    next_recruit=int, next_shot=int, next_frost=int, next_cleansing=int, next_pay=int, next_caravan=float,
)
LAIR = record(
    standing=bool, known=bool, plundered=bool, boss_post=bool, kind=int, source=int,
    x=float, y=float, radius=float, hp=float, gold=float,
    might=float, guards=int, guards_sent=int, next_guard=int,
    next_raid=int, warned=bool, warned_with_place=bool, raids=int, raiders_sent=int,
)
RAID = record(
    lair=int, source=int, nth=int, left=int, cleared=int, party=int, alive=int, announced_place=bool,
    heroes_lost=int, buildings_lost=int, castle_damage=float,
)
THREAT = record(sends=int, allowed=bool)
PRESSING = record(pack_at=int, calm_until=int, alive=int, packs=int)
GROUND = record(cost=float, terrain=int, towards=int, journey=float, seen=bool, queued=bool)
ENTRY = record(tick=int, kind=int, subject=int, other=int, amount=int, x=float, y=float)
SNAPSHOT = record(
    survival=int, guild=int, best_level=int, gold=int, buildings=int, castle_health=int,
    monsters=int, attackers=int, ranked=int, lairs=int,
)
CENSUS = record(
    buildings=int, shops=int, guilds=int, markets=int, cover=int,
    market=int, forge=int, temple=int, ossuary=int, exposed=int,
)
TALLY = record(
    monsters_slain=int, heroes_lost=int, buildings_lost=int, lairs_razed=int, castle_damage=float,
    lost_to=(int, len(Origin)), lost_to_kind=(int, MAX_ROWS), castle_hit_by=BLAME,
)

_RUN = dict(
    tick=int, ending=int, seed=int, run=int, rng=RNG, reach=float,
    monster_slots=int, hero_slots=int, building_slots=int, lair_count=int, raid_count=int, log_count=int,
    monsters_alive=int, wild_alive=int, ranked_alive=int, heroes_alive=int, lairs_hidden=int,
    summoned_alive=(int, MAX_ROWS), split_alive=(int, MAX_ROWS), next_landing=int, towers_wary_until=int,
    next_wild=int, wild_spawns=int, next_wave=int,
    next_event=int, invasion_until=int, uprising_until=int, pressing=(PRESSING, len(Threat)),
    corpses=int, grave_x=float, grave_y=float, boss_beaten=bool,
    treasury=float, taxes_due=float, taxes_collected=float, minted=float, spent=float, next_bailout=int,
    bounty_lair=int, bounty_gold=float, party_storming=bool, party_deadline=int, blades=bool,
    town_changed=bool, needs_work=bool, job=int, castle_quiet_from=int, census=CENSUS, tally=TALLY,
    heroes=(HERO, MAX_HEROES), buildings=(BUILDING, MAX_PLOTS), lairs=(LAIR, MAX_LAIRS),
)
RULE_GROUPS = dict(
    map=layout_of(level.Map, "lairs faction"),
    settings=layout_of(level.Settings),
    player=layout_of(level.Player, "strategy"),
    level=layout_of(level.Level, "town buildings roster monsters waves"),
    strategy=layout_of(town.Strategy, "build"),
    adjustments=layout_of(parameters.Difficulty),
    wilds=layout_of(parameters.Wilds), raids=layout_of(parameters.Raids), guards=layout_of(parameters.Guards),
    assault=layout_of(parameters.Assault), events=layout_of(parameters.Events), pressure=layout_of(parameters.Pressure),
    combat=layout_of(parameters.Combat), growth=layout_of(parameters.Growth), conduct=layout_of(parameters.Conduct),
    goods=layout_of(parameters.Goods), economy=layout_of(parameters.Economy), crew=layout_of(parameters.Crew),
    castle=layout_of(parameters.Castle),
)
_SCENARIO = dict(
    horizon=int, logging=bool, **RULE_GROUPS,
    move_cost=(float, len(Terrain)), cuts=(float, len(Terrain)), first_reach=float,
    keenest_sight=float, longest_watch=float, guild_price=float, starts_with_blades=bool, has_boss=bool,
    lairs_wanted=int, lairs_listed=bool, rebel_guild=int, dragon_nest=int, guard_class=int,
    lair_pool=listing(int, MAX_ROWS), threats=(THREAT, len(Threat)),
    natives=(listing(int, MAX_ROWS), len(Terrain)),
    plots=listing(PLOT, MAX_PLOTS), purchases=listing(PURCHASE, MAX_PLOTS),
    placements=listing(PLACEMENT, town.MAX_STEPS), waves=listing(WAVE, level.MAX_WAVES),
    ranks=(layout_of(monsters.Rank), 4), monster_kinds=(MONSTER_KIND, MAX_ROWS),
    lair_kinds=(LAIR_KIND, MAX_ROWS), classes=(HERO_CLASS, MAX_ROWS),
    building_kinds=(layout_of(town.Building), MAX_ROWS), blank_monster=MONSTER,
)
_SCRATCH = dict(
    monsters=(MONSTER, MAX_MONSTERS), raid_log=(RAID, MAX_RAIDS), log=(ENTRY, MAX_ENTRIES),
    ground=(GROUND, GRID * GRID), queue=(int, GRID * GRID),
    snapshots=(SNAPSHOT, LONGEST_GAME * MINUTE // SAMPLE + 1),
)
# fmt: on

WORLD = np.dtype((np.record, record(**_RUN, **_SCENARIO, **_SCRATCH)))
"""A run zeroes the first part. The second is the scenario; the third is written before it is read."""
RUN_BYTES = record(**_RUN).itemsize
PREPARED_BYTES = record(**_RUN, **_SCENARIO).itemsize
