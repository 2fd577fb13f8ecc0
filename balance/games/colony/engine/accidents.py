"""Deaths that no raider causes. The mod counts them as losses while a raid is on."""

from balance.core.compile import Record, rule
from balance.core.rng import draw, draw_below
from balance.games.colony.engine import attacks, defenders, population, state
from balance.games.colony.engine.state import COLONY_TICK
from balance.games.colony.rules import guards
from balance.games.colony.rules.calendar import TICKS_PER_SECOND

_HOUR_TICKS = 3600 * TICKS_PER_SECOND


@rule
def colony_tick(battle: Record) -> None:
    """Guards have mishaps as they fight, and anyone may die as they would on any day."""
    model, people = battle.settings.battle, battle.people
    mishaps = model.mishap_rate * battle.exposure * battle.ticks_fought / _HOUR_TICKS
    battle.ticks_fought = 0
    while battle.running > 0 and population.guards_serving(people) > 0 and draw(battle) < mishaps:
        _one_dies(battle, population.guards_serving(people))
        mishaps -= 1
    chance = model.other_deaths * population.citizens(people) * COLONY_TICK / battle.settings.day_ticks
    if battle.running > 0 and draw(battle) < chance:
        if not battle.civilians_placed:
            defenders.place_civilians(battle)
        _one_dies(battle, population.citizens(people))


@rule
def _one_dies(battle: Record, among: int) -> None:
    """Kill one of the first so many living citizens. Guards come first."""
    before = draw_below(battle, among)
    for index in range(1, battle.defender_count + 1):
        unit = battle.units[index]
        if unit.kind != guards.PLAYER and unit.state != state.DEAD:
            if before == 0:
                attacks.citizen_dies(battle, unit, state.NO_ROLE)
                return
            before -= 1
