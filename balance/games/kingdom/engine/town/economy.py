"""The flow of gold between purses, tills and the treasury.

`minted` is all the gold that has entered the kingdom and `spent` all that has left it, so the books balance.
"""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.world.enums import CASTLE
from balance.games.kingdom.engine.world.fields import Part, layout_of
from balance.games.kingdom.engine.world.ledger import Income, Outlay, book_income, book_outlay
from balance.games.kingdom.scenario.parameters import Economy

PART = Part(
    groups=dict(economy=layout_of(Economy)),
    run=dict(treasury=float, minted=float, spent=float),
    person=dict(purse=float),
    building=dict(till=float),
)


@inlined_rule
def mint(world: Record, gold: float) -> float:
    """Bring gold into the kingdom, for the caller to put somewhere."""
    world.minted += gold
    return gold


@inlined_rule
def lose(world: Record, gold: float) -> None:
    """Take out of the kingdom gold that the caller has taken from somewhere."""
    world.spent += gold


@inlined_rule
def crown_pays(world: Record, gold: float, sink: Outlay) -> None:
    book_outlay(world, sink, gold)
    world.treasury -= gold
    lose(world, gold)


@inlined_rule
def crown_gains(world: Record, gold: float, source: Income) -> None:
    book_income(world, source, gold)
    world.treasury += gold


@inlined_rule
def bank(world: Record, gold: float) -> None:
    """Bring taxes home."""
    world.treasury += gold
    world.tally.taxes += gold


@rule
def into_till(world: Record, index: int, gold: float, source: Income) -> None:
    """Put gold in a building's till, and lose what does not fit. The castle's needs no collector."""
    book_income(world, source, gold)
    if index == CASTLE:
        bank(world, gold)
        return
    building = world.buildings[index]
    kept = min(gold, world.economy.till - building.till)
    building.till += kept
    lose(world, gold - kept)
    book_outlay(world, Outlay.FULL_TILLS, gold - kept)


@inlined_rule
def _tax_on(world: Record, gold: float) -> float:
    return float(gold * (world.economy.tax if world.modifiers.tax == NONE else world.modifiers.tax))


@rule
def take_loot(world: Record, hero: Record, gold: float) -> None:
    """Give a hero gold from a kill or a chest. The tax on it waits at its guild."""
    tax = _tax_on(world, gold)
    hero.purse += gold - tax
    into_till(world, hero.home, tax, Income.TAX_ON_LOOT)


@rule
def pay_shop(world: Record, hero: Record, gold: float) -> None:
    """Have a hero pay at the shop that it is visiting, where the tax waits."""
    tax = _tax_on(world, gold)
    hero.purse -= gold
    lose(world, gold - tax)
    into_till(world, hero.venue, tax, Income.TAX_ON_SHOPS)
