"""The world: one record that holds a scenario's figures and the whole state of a run.

Rules are passed a single pointer to it. Places are in tiles east and north of the castle, times in ticks.
"""

# ruff: noqa: C408  (fields read best as keywords, as they do in `record`)

import numpy as np

from balance.kingdom import bestiary, rules, setting, townsfolk
from balance.kingdom.checks import MOST_HEROES
from balance.kingdom.clock import LONGEST_GAME, MINUTE, SAMPLE
from balance.kingdom.engine.codes import Origin, Terrain, Threat
from balance.kingdom.engine.records import layout_of, listing, record
from balance.kingdom.tables import MOST_ROWS

MOST_MONSTERS = 20_000
MOST_RAIDS = 10_000
MOST_LAIRS = 200
MOST_NEWS = 100_000
MOST_PLOTS = 2 * townsfolk.MOST_STEPS + 1
CASTLE = 0
"""The castle's place among the buildings."""
CELL = 10
"""The side of a terrain cell, in tiles."""
GRID = 155
"""Cells a side, with the castle in the middle one: enough to reach the far edge of the largest map."""

DICE = record(luck=np.uint64)

# fmt: off
MONSTER_KIND = layout_of(bestiary.Monster, "speed danger terrain", pace=float, gifted=bool)
LAIR_KIND = layout_of(
    bestiary.Lair, "faction limit troops raid_cycle", raiders=listing(int), fixed_cycle=bool, unique=bool,
)
TRAINING = layout_of(townsfolk.Skill)
HERO_CLASS = layout_of(
    townsfolk.HeroClass, "level_3 level_6 level_10 level_15", training=(TRAINING, townsfolk.TOP_LEVEL + 1),
)
PLOT = record(kind=int, x=float, y=float, level=int, first_place=int, places=int)
PURCHASE = record(plot=int, level=int, blades=bool)
PLACEMENT = record(kind=int, x=float, y=float)
WAVE = record(tick=int, party=int, aim=int, monsters=listing(int))

_UNIT = dict(
    alive=bool, detouring=bool, x=float, y=float, next_step=float, idle_until=int, target=int,
    goal_x=float, goal_y=float, pace=float, slow_until=int, poison_until=int, poison=float,
    slot=int, kind=int, dice=DICE, hp=float, max_hp=float, atk=float, defence=float, range=float, sight=float,
    shield=float, shield_until=int, via_x=float, via_y=float, detour_x=float, detour_y=float,
)
CHARGE = record(ready_at=int, used=int)
MONSTER = record(
    next_turn=int, heroes_clear_until=int, town_clear_until=int, building=int, conduct=int, gifted=bool, **_UNIT,
    rank=int, xp=float, gold=float, origin=int, birth=int, raid=int, lair=int, threat=int,
    aim=int, objective=int, home_x=float, home_y=float, leash=float, poisoner=int, drained=float,
    ward=CHARGE, heal=CHARGE, strike=CHARGE, summon=CHARGE, last_summon=CHARGE, stood=bool,
    mark_lands=int, mark_x=float, mark_y=float,
)
BLAME = record(kind=int, origin=int, raid=int)
HERO = record(
    errand=int, wary_until=int, sidestep_until=int, shaken=bool, **_UNIT,
    reach=float, venue=int, home=int, calling=int, safe_x=float, safe_y=float, hex=float, hex_until=int,
    base_hp=float, base_atk=float, base_def=float, agility=int, fortune=int, dodge=float, crit=float,
    level=int, xp=float, purse=float, potions=int, antidote=bool, weapon=int, armour=int,
    next_theft=int, next_charity=int, generation=int, hurt_by=BLAME,
)
BUILDING = record(
    stage=int, kind=int, x=float, y=float, radius=float, wary_until=int, safe_from=int,
    level=int, hp=float, max_hp=float, work_left=float, lost=bool, housed=int, guests=int, dice=DICE,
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
NEWS = record(tick=int, kind=int, subject=int, other=int, amount=int, x=float, y=float)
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
    lost_to=(int, len(Origin)), lost_to_kind=(int, MOST_ROWS), castle_hit_by=BLAME,
)

_RUN = dict(
    tick=int, ending=int, seed=int, run=int, dice=DICE, reach=float,
    monster_slots=int, hero_slots=int, building_slots=int, lair_count=int, raid_count=int, news_count=int,
    monsters_alive=int, wild_alive=int, ranked_alive=int, heroes_alive=int, lairs_hidden=int,
    summoned_alive=(int, MOST_ROWS), split_alive=(int, MOST_ROWS), next_landing=int, towers_wary_until=int,
    next_wild=int, wild_spawns=int, next_wave=int,
    next_event=int, invasion_until=int, uprising_until=int, pressing=(PRESSING, len(Threat)),
    corpses=int, grave_x=float, grave_y=float, boss_beaten=bool,
    treasury=float, taxes_due=float, taxes_collected=float, minted=float, spent=float, next_bailout=int,
    bounty_lair=int, bounty_gold=float, party_storming=bool, party_deadline=int, blades=bool,
    town_changed=bool, needs_work=bool, job=int, castle_quiet_from=int, census=CENSUS, tally=TALLY,
    heroes=(HERO, MOST_HEROES), buildings=(BUILDING, MOST_PLOTS), lairs=(LAIR, MOST_LAIRS),
)
RULE_GROUPS = dict(
    map=layout_of(setting.Map, "lairs faction"),
    settings=layout_of(setting.Settings),
    player=layout_of(setting.Player, "strategy"),
    level=layout_of(setting.Level, "town buildings roster monsters waves"),
    strategy=layout_of(townsfolk.Strategy, "build"),
    adjustments=layout_of(rules.Difficulty),
    wilds=layout_of(rules.Wilds), raids=layout_of(rules.Raids), guards=layout_of(rules.Guards),
    assault=layout_of(rules.Assault), events=layout_of(rules.Events), pressure=layout_of(rules.Pressure),
    combat=layout_of(rules.Combat), growth=layout_of(rules.Growth), conduct=layout_of(rules.Conduct),
    goods=layout_of(rules.Goods), economy=layout_of(rules.Economy), crew=layout_of(rules.Crew),
    castle=layout_of(rules.Castle),
)
_SCENARIO = dict(
    horizon=int, chronicling=bool, **RULE_GROUPS,
    move_cost=(float, len(Terrain)), cuts=(float, len(Terrain)), first_reach=float,
    keenest_sight=float, longest_watch=float, guild_price=float, starts_with_blades=bool, has_boss=bool,
    lairs_wanted=int, lairs_listed=bool, rebel_guild=int, dragon_nest=int, guard_class=int,
    lair_pool=listing(int, MOST_ROWS), threats=(THREAT, len(Threat)),
    natives=(listing(int, MOST_ROWS), len(Terrain)),
    plots=listing(PLOT, MOST_PLOTS), purchases=listing(PURCHASE, MOST_PLOTS),
    placements=listing(PLACEMENT, townsfolk.MOST_STEPS), waves=listing(WAVE, setting.MOST_WAVES),
    ranks=(layout_of(bestiary.Rank), 4), monster_kinds=(MONSTER_KIND, MOST_ROWS),
    lair_kinds=(LAIR_KIND, MOST_ROWS), classes=(HERO_CLASS, MOST_ROWS),
    building_kinds=(layout_of(townsfolk.Building), MOST_ROWS), blank_monster=MONSTER,
)
_SCRATCH = dict(
    monsters=(MONSTER, MOST_MONSTERS), raid_log=(RAID, MOST_RAIDS), news=(NEWS, MOST_NEWS),
    ground=(GROUND, GRID * GRID), queue=(int, GRID * GRID),
    snapshots=(SNAPSHOT, LONGEST_GAME * MINUTE // SAMPLE + 1),
)
# fmt: on

WORLD = np.dtype((np.record, record(**_RUN, **_SCENARIO, **_SCRATCH)))
"""A run zeroes the first part. The second is the scenario; the third is written before it is read."""
RUN_BYTES = record(**_RUN).itemsize
PREPARED_BYTES = record(**_RUN, **_SCENARIO).itemsize
