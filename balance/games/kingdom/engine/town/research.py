"""Research: permanent bonuses for one hero class, for all heroes or for the town."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.world.enums import Benefit
from balance.games.kingdom.engine.world.fields import System, layout_of, pack_table
from balance.games.kingdom.rules.limits import MAX_ROWS
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.town import Research

TOWN = MAX_ROWS
"""Stands for a class, where a benefit is the town's."""
_BONUS = record(plus=(float, len(Benefit)), more=(float, len(Benefit)))


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    pack_table(world.research, scenario.research, scenario)


SYSTEM = System(
    setup=dict(research=(layout_of(Research), MAX_ROWS)),
    run=dict(researched=(int, MAX_ROWS), bonuses=(_BONUS, MAX_ROWS + 1)),
    pack=_pack,
)


@inlined_rule
def with_research(world: Record, who: int, benefit: Benefit, value: float) -> float:
    """Apply the completed research to a value. `who` is a hero class or `TOWN`."""
    bonus = world.bonuses[who]
    return float((value + bonus.plus[benefit.value]) * (1 + bonus.more[benefit.value]))


@rule
def complete_research(world: Record, index: int) -> None:
    """Add a research row's bonus, and rescale the buildings if it changes their health."""
    row = world.research[index]
    world.researched[index] = world.heroes_changed = True
    before = with_research(world, TOWN, Benefit.BUILDING_HP, 1.0)
    for who in range(MAX_ROWS + 1):
        if row.hero in (NONE, who):
            bonus = world.bonuses[who]
            bonus.plus[row.stat] += row.plus
            bonus.more[row.stat] = (1 + bonus.more[row.stat]) * row.times - 1
    growth = with_research(world, TOWN, Benefit.BUILDING_HP, 1.0) / before
    for plot in range(world.building_slots):
        world.buildings[plot].hp *= growth
        world.buildings[plot].max_hp *= growth
