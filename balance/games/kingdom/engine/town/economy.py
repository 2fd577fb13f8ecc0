"""The flow of gold between heroes' purses, buildings' tills and the treasury.

`minted` totals the gold created and `spent` the gold destroyed, so that tests can check that gold is conserved.
"""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.world.bookkeeping import Income, Outlay, record_income, record_outlay
from balance.games.kingdom.engine.world.enums import CASTLE
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.scenario.parameters import Economy

SYSTEM = System(
    groups=dict(economy=layout_of(Economy)),
    run=dict(treasury=float, minted=float, spent=float),
    person=dict(purse=float),
    building=dict(till=float),
)


@inlined_rule
def create_gold(world: Record, gold: float) -> float:
    """Record the creation of gold and return the amount, which the caller must store somewhere."""
    world.minted += gold
    return gold


@inlined_rule
def destroy_gold(world: Record, gold: float) -> None:
    """Record the destruction of gold that the caller has removed from somewhere."""
    world.spent += gold


@inlined_rule
def crown_pays(world: Record, gold: float, sink: Outlay) -> None:
    """Spend gold from the treasury."""
    record_outlay(world, sink, gold)
    world.treasury -= gold
    destroy_gold(world, gold)


@inlined_rule
def crown_gains(world: Record, gold: float, source: Income) -> None:
    """Add gold to the treasury."""
    record_income(world, source, gold)
    world.treasury += gold


@inlined_rule
def bank(world: Record, gold: float) -> None:
    """Add collected taxes to the treasury."""
    world.treasury += gold
    world.tally.taxes += gold


@rule
def into_till(world: Record, index: int, gold: float, source: Income) -> None:
    """Add gold to a building's till, and destroy any excess. The castle's goes straight to the treasury."""
    record_income(world, source, gold)
    if index == CASTLE:
        bank(world, gold)
        return
    building = world.buildings[index]
    kept = min(gold, world.economy.till - building.till)
    building.till += kept
    destroy_gold(world, gold - kept)
    record_outlay(world, Outlay.FULL_TILLS, gold - kept)


@inlined_rule
def _tax_on(world: Record, gold: float) -> float:
    return float(gold * (world.economy.tax if world.modifiers.tax == NONE else world.modifiers.tax))


@rule
def take_loot(world: Record, hero: Record, gold: float) -> None:
    """Give a hero gold from a kill or a chest. The tax on it goes into the till of the hero's guild."""
    tax = _tax_on(world, gold)
    hero.purse += gold - tax
    into_till(world, hero.home, tax, Income.TAX_ON_LOOT)


@rule
def pay_shop(world: Record, hero: Record, gold: float) -> None:
    """Make a hero pay the shop it is visiting. The tax goes into that shop's till."""
    tax = _tax_on(world, gold)
    hero.purse -= gold
    destroy_gold(world, gold - tax)
    into_till(world, hero.venue, tax, Income.TAX_ON_SHOPS)
