"""A small, quiet world in which a test puts a few units and watches one rule."""

import numpy as np

from balance.games.kingdom.engine import progression, spawning
from balance.games.kingdom.engine.damage import wound_hero, wound_monster
from balance.games.kingdom.engine.enums import NEVER, Entry, Origin
from balance.games.kingdom.engine.pack import new_worlds, run_state
from balance.games.kingdom.engine.reset import reset
from balance.games.kingdom.engine.state import CASTLE
from balance.games.kingdom.engine.tick import play
from balance.games.kingdom.rules.clock import ticks
from balance.games.kingdom.scenario.model import Kingdom

FLAT = {f"map.{terrain}": 0 for terrain in ("water", "mountain", "forest", "desert", "swamp")}
QUIET = {
    "wilds.enabled": False,
    "events.enabled": False,
    "pressure.enabled": False,
    "player.strategy": "idle",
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
FIELD = 80.0
"""How far east units stand unless told otherwise: out of everyone's sight of the town."""


def builds(*steps, **strategy):
    """The values for a player with this build order."""
    given = {f"strategies.own.{name}": value for name, value in strategy.items()}
    return {"player.strategy": "own", "strategies.own.build": steps, "player.decides_every": 1, **given}


class Stage:
    """Flat grass, no lairs, no orders and no dodging, unless `values` say otherwise."""

    def __init__(self, values=None, *, town=(), run=0):
        staged = FLAT | QUIET | NO_RNG | {"map.lairs": 0, "level.town": town}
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
        """Play up to and including the blows of that second."""
        play(self.worlds, ticks(second) + 1)

    def monster(self, name, x=FIELD, y=0.0, *, rank=0, still=True, **fields):
        kind = list(self.scenario.monsters).index(name)
        monster = spawning.spawn(self.world, kind, rank, Origin.WILD.value, float(x), float(y))
        return _changed(monster, ({"next_step": NEVER} if still else {}) | fields)

    def hero(self, name="warrior", x=FIELD, y=0.0, **fields):
        """A hero of 1000 HP, 10 ATK and no DEF, who has no errand."""
        hero = self.world.heroes[self.world.hero_slots]
        hero.slot = self.world.hero_slots
        progression.recruit(self.world, hero, list(self.scenario.heroes).index(name))
        hero.base_hp, hero.base_atk, hero.base_def = 1000, 10, 0
        progression.enter_world(self.world, hero, CASTLE)
        place = {"x": x, "y": y, "goal_x": x, "goal_y": y, "idle_until": NEVER}
        return _changed(hero, place | fields)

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
            wound_hero(self.world, unit, unit.hp)
        else:
            wound_monster(self.world, unit, unit.hp, -1)

    def monsters(self, name=None):
        slots = [self.world.monsters[slot] for slot in range(self.world.monster_slots)]
        return [one for one in slots if one.alive and name in (None, self.name_of(one))]

    def heroes(self):
        return [
            self.world.heroes[slot] for slot in range(self.world.hero_slots) if self.world.heroes[slot].alive
        ]

    def name_of(self, monster):
        return list(self.scenario.monsters)[monster.kind]

    def log(self, kind: Entry):
        entries = self.world.log[: self.world.log_count]
        return entries[entries["kind"] == kind]

    def times(self, kind: Entry):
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
