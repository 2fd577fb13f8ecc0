"""A staged battle, on which the rules run as plain Python."""

import numpy as np

from balance.core.records import new_record
from balance.games.colony.calibration import uncertainty
from balance.games.colony.engine import (
    attacks,
    deaths,
    defenders,
    deploy,
    groups,
    population,
    response,
    state,
)
from balance.games.colony.engine.pack import pack_posts, pack_settings
from balance.games.colony.rules import guards, tribes
from balance.games.colony.rules.raiders import MELEE
from balance.games.colony.scenario.posterior import POSTERIOR
from tests.games.colony.support import duel


class Field:
    """A duel's defenders, arrived and facing one group. Its first raider fights in melee."""

    def __init__(self, values=None, size=10, tribe=tribes.BARBARIAN, by_ship=False, modifier=1.0):
        scenario = duel(values)
        self.battle = battle = new_record(state.BATTLE)
        battle.settings = pack_settings(scenario)
        population.reset(battle.people, battle.settings, 0.5)
        drawn = uncertainty.draws(scenario, POSTERIOR[:1], np.array([0.5]), np.array([0.5]))
        battle.drawn = tuple(drawn[name][0] for name in state.DRAWN.names)
        deploy.clear_field(battle, modifier)
        deploy.land_group(battle, tribe, size, by_ship)
        defenders.muster(battle, pack_posts(scenario))
        response.set_call_rate(battle)
        self.group, battle.now = battle.groups[0], 2000
        for index in range(1, battle.defender_count + 1):
            state.enter(battle, self.group.defenders, index)
        for index, raider in enumerate(self.raiders, state.FIRST_RAIDER):
            if raider.state == state.MARCHING:
                state.enter(battle, self.group.raiders, index)
        self.group.marching, self.group.next_call = 0, 10**9
        self.defender, self.raider = battle.units[1], self.raiders[0]

    @property
    def raiders(self):
        return list(self.battle.units[state.FIRST_RAIDER :][: self.battle.spawned])

    def hit(self, strike, attacker, index, wait=True):
        """The health that one strike takes from unit `index`."""
        target = self.battle.units[index]
        self.battle.now += state.STEP_TICKS * wait
        attacker.target, attacker.target_visit, before = index, target.visit, target.health
        strike(self.battle, attacker)
        return before - target.health

    def hit_raider(self, wait=True):
        strike = attacks.player_strikes if self.defender.kind == guards.PLAYER else attacks.guard_strikes
        return self.hit(lambda battle, unit: strike(battle, unit, 1), self.defender, state.FIRST_RAIDER, wait)

    def hit_defender(self, role=MELEE):
        return self.hit(attacks.raider_strikes, next(one for one in self.raiders if one.kind == role), 1)

    def sample(self, hit, target, count=600):
        """Many hits, each on the target as it is now."""
        health, damage = target.health, []
        for _ in range(count):
            damage.append(hit())
            target.health = health
        return np.round(damage, 6)

    def kill(self, count):
        for raider in [raider for raider in self.raiders if raider.state != state.DEAD][:count]:
            deaths.raider_dies(self.battle, raider)

    def tick(self):
        self.battle.now += state.COLONY_TICK
        groups.colony_tick(self.battle, 0)
