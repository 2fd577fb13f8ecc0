"""A small, quiet world in which a test puts a few units and watches one rule."""

import numpy as np

from balance.games.kingdom.engine.combat.damage import wound_monster, wound_person
from balance.games.kingdom.engine.combat.deaths import process_deaths
from balance.games.kingdom.engine.heroes import guilds
from balance.games.kingdom.engine.monsters import spawning
from balance.games.kingdom.engine.tick import play
from balance.games.kingdom.engine.world.bookkeeping import DamageKind
from balance.games.kingdom.engine.world.enums import CASTLE, NEVER, Activity, LogKind, Origin
from balance.games.kingdom.engine.world.reset import reset
from balance.games.kingdom.engine.world.state import new_worlds, run_state
from balance.games.kingdom.engine.world.units import locate, wake_monsters, wake_town
from balance.games.kingdom.rules.clock import ticks
from balance.games.kingdom.scenario.model import Kingdom

FLAT = {f"map.{terrain}": 0 for terrain in ("water", "mountain", "forest", "desert", "swamp")}
QUIET = {
    "wilds.enabled": False,
    "events.enabled": False,
    "pressure.enabled": False,
    "player.strategy": "idle",
    "chests.density": 0,
    "chests.minimum": 0,
    "collectors.number": 0,
    "rebuilding.enabled": False,
    "map.goblin_tent": False,
}
NO_RNG = dict.fromkeys(
    (
        "combat.monster_dodge",
        "combat.hero_dodge",
        "combat.dodge_per_agi",
        "combat.monster_draw",
        "conduct.sidestep",
    ),
    0,
)
RECKLESS = {"daring.odds": 0, "daring.per_safety": 0, "conduct.flight_chance": 0, "conduct.flight_rise": 0}
_SHIPPED = Kingdom.build({})
FIELD = 80.0
"""How far east units stand unless told otherwise: out of everyone's sight of the town."""


def shipped(*keys):
    """The shipped values of keys that a stage would otherwise switch off."""
    return {key: _SHIPPED[key] for key in keys}


def builds(*steps, **strategy):
    """The values for a player with this build order."""
    given = {f"strategies.own.{name}": value for name, value in strategy.items()}
    return {"player.strategy": "own", "strategies.own.build": steps, "player.decides_every": 1, **given}


class Stage:
    """Flat grass, no lairs, no orders, no dodging and no fear, unless `values` say otherwise."""

    def __init__(self, values=None, *, town=(), run=0):
        staged = FLAT | QUIET | NO_RNG | RECKLESS | {"map.lairs": 0, "level.town": town}
        self.scenario = Kingdom.build(staged | (values or {}))
        self.worlds = new_worlds(self.scenario)
        self.world = self.worlds[0]
        self.restart(run)

    def restart(self, run):
        run_state(self.worlds)[:] = 0
        self.world.logging = True
        reset(self.worlds, 1, run)

    def play(self, seconds):
        play(self.worlds, int(self.world.tick) + ticks(seconds))

    def play_to(self, second):
        """Play up to and including the attacks of that second."""
        play(self.worlds, ticks(second) + 1)

    def begin(self, event):
        """Play the second in which an event begins."""
        self.world.forced_event = list(self.scenario.random_events).index(event)
        self.play(1)

    def move(self, unit, x, y):
        unit.x, unit.y = x, y
        locate(
            self.world.people_points if "activity" in unit.dtype.names else self.world.monster_points, unit
        )
        wake_town(self.world)
        wake_monsters(self.world)

    def monster(self, name, x=FIELD, y=0.0, *, rank=0, still=True, **fields):
        kind = list(self.scenario.monsters).index(name)
        monster = spawning.spawn(self.world, kind, rank, Origin.WILD, float(x), float(y))
        return _changed(monster, ({"next_step": NEVER} if still else {}) | fields)

    def hero(self, name="warrior", x=FIELD, y=0.0, **fields):
        """A hero of 1000 HP, 10 ATK and no DEF, who has no activity."""
        hero = guilds.recruit(self.world, list(self.scenario.heroes).index(name), CASTLE)
        hero.base_hp, hero.base_atk, hero.base_def, hero.x, hero.y = 1000, 10, 0, x, y
        hero.stats[:] = 0
        guilds.enter_world(self.world, hero, LogKind.HERO_JOINS)
        waiting = {
            "activity": Activity.EXPLORE,
            "goal_x": x,
            "goal_y": y,
            "idle_until": NEVER,
            "reconsider_at": NEVER,
        }
        return _changed(hero, waiting | fields)

    def dummy(self, name="warrior", x=FIELD, y=0.0, **fields):
        """A hero who neither moves nor strikes."""
        return self.hero(name, x, y, **{"next_step": NEVER, "range": -1} | fields)

    def target(self, x=FIELD, y=0.0, **fields):
        """A monster of 1000 HP and no DEF that neither moves nor strikes, and is worth nothing."""
        harmless = {"hp": 1000, "max_hp": 1000, "defence": 0, "range": -99, "xp": 0, "gold": 0}
        return self.monster("goblin", x, y, **harmless | fields)

    def kill(self, unit):
        if "activity" in unit.dtype.names:
            unit.hurt_by.raid = -1
            wound_person(self.world, unit, unit.hp, DamageKind.ATTACKS)
        else:
            wound_monster(self.world, unit, unit.hp, -1, DamageKind.ATTACKS)
        process_deaths(self.world)

    def monsters(self, name=None):
        slots = [self.world.monsters[slot] for slot in range(self.world.monster_slots)]
        return [one for one in slots if one.alive and name in (None, self.name_of(one))]

    def heroes(self):
        slots = range(self.world.first_hero, self.world.people_slots)
        return [self.world.people[slot] for slot in slots if self.world.people[slot].alive]

    def workers(self, job):
        return [one for one in self.world.people[: self.world.first_hero] if one.job == job and one.alive]

    def name_of(self, monster):
        return list(self.scenario.monsters)[monster.kind]

    def log(self, kind: LogKind):
        entries = self.world.log[: self.world.log_count]
        return entries[entries["kind"] == kind]

    def times(self, kind: LogKind):
        """The seconds at which something happened."""
        return [tick / 5 for tick in self.log(kind)["tick"].tolist()]

    def watch(self, seconds, look):
        """What `look` returns after each of the next seconds."""
        seen = []
        for _ in range(seconds):
            self.play(1)
            seen.append(look())
        return seen


def _changed(record, fields):
    for name, value in fields.items():
        record[name] = value
    return record


def distance(one, other=None):
    """Between two records, or from one to the castle."""
    return float(
        np.hypot(one.x - (other.x if other is not None else 0), one.y - (other.y if other is not None else 0))
    )


def near(count, trials, chance):
    """Whether a count is within four standard deviations of its binomial mean."""
    return abs(count - trials * chance) <= 4 * (trials * chance * (1 - chance)) ** 0.5
