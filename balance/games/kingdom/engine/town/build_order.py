"""The player's build order, and the bail-out."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing, record
from balance.games.kingdom.engine.heroes.bounties import post_bounty, raise_bounty
from balance.games.kingdom.engine.town.commands import can_post, can_scout, scout, warn_off
from balance.games.kingdom.engine.town.construction import begin_upgrade, is_safe, open_site
from balance.games.kingdom.engine.town.economy import crown_pays, mint
from balance.games.kingdom.engine.town.research import complete_research
from balance.games.kingdom.engine.world.enums import CASTLE, Action, Entry, Flag, Stage, Trigger, Use
from balance.games.kingdom.engine.world.fields import Part, layout_of
from balance.games.kingdom.engine.world.ledger import Income, Outlay, book_income
from balance.games.kingdom.engine.world.log import log_event
from balance.games.kingdom.engine.world.terrain import lay_way
from balance.games.kingdom.rules.clock import MINUTE
from balance.games.kingdom.rules.limits import MAX_PLOTS
from balance.games.kingdom.scenario.level import Player
from balance.games.kingdom.scenario.plan import Order, Plan
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.town import Strategy

_MAX_ORDERS = 2 * MAX_PLOTS
_ORDER = record(
    action=int, subject=int, level=int, at_start=bool, x=float, y=float, gold=float, trigger=int, value=float
)


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    fill(world.orders, [_packed(scenario, order) for order in plan.orders])
    planned = [scenario.buildings[plot.kind] for plot in plan.plots]
    world.guild_price = next((row for row in planned if row.guild), scenario.buildings["barracks"]).gold


def _packed(scenario: Setup, order: Order) -> tuple[float, ...]:
    step = order.step
    value = (
        ["any", *scenario.lairs].index(step.value) - 1 if step.trigger == "seen" else float(step.value or 0)
    )
    gold = scenario.assault.bounty if step.gold is None else step.gold
    what = (Action[order.action.upper()], order.subject, order.level, order.done_at_start)
    return (*what, *(step.spot or (0, 0)), gold, Trigger[(step.trigger or "minute").upper()], value)


PART = Part(
    groups=dict(player=layout_of(Player, "strategy"), strategy=layout_of(Strategy, "build")),
    setup=dict(orders=listing(_ORDER, _MAX_ORDERS), guild_price=float),
    run=dict(next_bailout=int, given=(int, _MAX_ORDERS)),
    pack=_pack,
)


@rule
def bail_out(world: Record) -> None:
    if world.census.guilds == 0 and world.treasury < world.guild_price and world.tick >= world.next_bailout:
        gold = mint(world, world.guild_price - world.treasury)
        world.treasury, world.next_bailout = world.guild_price, world.tick + world.economy.bailout_every
        book_income(world, Income.BAILOUTS, gold)
        log_event(world, Entry.BAILOUT, NONE, NONE, int(gold), 0.0, 0.0)


@rule
def follow_build_order(world: Record) -> None:
    """Give the first order that is open, or save up for it. Those that wait for something are passed over."""
    for index in range(world.orders.count):
        order = world.orders.items[index]
        if not world.given[index] and _is_open(world, order) and _has_come(world, order):
            gold = _price(world, order)
            # With no guild there is nothing for a reserve to pay for.
            reserve = world.strategy.reserve if gold and world.census.guilds else 0.0
            if world.treasury >= gold + reserve:
                world.given[index] = order.action not in (
                    Action.BUILD.value,
                    Action.UPGRADE.value,
                    Action.ROAD.value,
                )
                _give(world, order, gold)
            return


@inlined_rule
def _has_come(world: Record, order: Record) -> bool:
    """Say whether an order's condition holds."""
    if order.trigger == Trigger.SEEN:
        seen = False
        for index in range(world.lair_count):
            lair = world.lairs[index]
            seen |= lair.standing and lair.known and int(order.value) in (NONE, lair.kind)
        return seen
    tally = world.tally
    reached = (
        (order.trigger == Trigger.MINUTE) * world.tick / MINUTE
        + (order.trigger == Trigger.GOLD) * world.treasury
        + (order.trigger == Trigger.HEROES) * world.heroes_alive
        + (order.trigger == Trigger.HEROES_LOST) * tally.heroes_lost
        + (order.trigger == Trigger.BUILDINGS_LOST) * tally.buildings_lost
        + (order.trigger == Trigger.LAIRS_RAZED) * tally.lairs_razed
    )
    return bool(reached >= order.value)


@inlined_rule
def _is_open(world: Record, order: Record) -> bool:
    """Say whether an order is still wanted, and all that it needs but gold is there."""
    building = world.buildings[order.subject]
    if order.action == Action.BUILD:
        if building.stage != Stage.EMPTY or (building.lost and not world.strategy.rebuild):
            return False
        plot = world.plots.items[order.subject]
        kind = world.building_kinds[plot.kind]
        return bool(
            world.buildings[CASTLE].level >= kind.castle_level
            and is_safe(world, plot.x, plot.y, kind.width / 2)
        )
    if order.action == Action.UPGRADE:
        ready = (
            building.stage == Stage.STANDING and building.level == order.level - 1 and building.work_left == 0
        )
        return bool(ready and (order.subject != CASTLE or castle_may_rise(world)))
    if order.action == Action.ROAD:
        return bool(
            building.stage == Stage.STANDING
            and not building.paved
            and (world.strategy.rebuild or not order.at_start)
        )
    if order.action == Action.RESEARCH:
        row, offered = world.research[order.subject], False
        for index in range(0 if world.researched[order.subject] else world.building_slots):
            other = world.buildings[index]
            offered |= (
                other.stage == Stage.STANDING
                and other.kind == row.building
                and other.level >= row.building_level
            )
        return offered
    return can_scout(world, order.x, order.y) if order.action == Action.SCOUT else can_post(world, 0.0)


@rule
def castle_may_rise(world: Record) -> bool:
    needs, step = world.castle, world.buildings[CASTLE].level - 1
    return bool(
        world.census.shops >= needs.shops.items[step]
        and world.heroes_alive >= needs.heroes.items[step]
        and world.tally.taxes >= needs.taxes.items[step]
        and world.highest_level >= needs.hero_level.items[step]
        and world.tally.lairs_razed >= needs.razed.items[step]
    )


@inlined_rule
def _price(world: Record, order: Record) -> float:
    if order.action == Action.RESEARCH:
        return float(world.research[order.subject].gold)
    if order.action not in (Action.BUILD.value, Action.UPGRADE.value):
        return float(
            (order.action == Action.EXPLORE) * order.gold
            + (order.action == Action.WARN) * world.bounties.warning_fee
            + (order.action == Action.SCOUT) * world.spells.scouting_price
        )
    row = world.plots.items[order.subject].kind
    kind, copies = world.building_kinds[row], 0
    if order.action == Action.UPGRADE:
        return float(kind.upgrades.items[order.level - 2])
    for index in range(0 if kind.use == Use.DECORATION else world.building_slots):
        copies += world.buildings[index].kind == row and world.buildings[index].stage != Stage.EMPTY
    return float(kind.gold * (1 + world.economy.copy_markup * copies) * world.modifiers.building_price)


@inlined_rule
def _give(world: Record, order: Record, gold: float) -> None:
    plot = world.plots.items[order.subject]
    if order.action in (Action.BUILD.value, Action.UPGRADE.value):
        crown_pays(world, gold, Outlay.BUILDINGS if order.action == Action.BUILD else Outlay.UPGRADES)
        log_event(world, Entry.ORDERED, order.subject, order.level, int(gold), plot.x, plot.y)
        if order.action == Action.BUILD:
            open_site(world, order.subject)
        else:
            begin_upgrade(world, world.buildings[order.subject])
    elif order.action == Action.RESEARCH:
        crown_pays(world, gold, Outlay.RESEARCH)
        log_event(world, Entry.RESEARCH, order.subject, NONE, int(gold), 0.0, 0.0)
        complete_research(world, order.subject)
    elif order.action == Action.ROAD:
        log_event(world, Entry.ROAD, order.subject, NONE, 0, plot.x, plot.y)
        pave(world, order.subject, True)
    elif order.action == Action.EXPLORE:
        post_bounty(world, Flag.EXPLORE, NONE, order.x, order.y, gold)
    elif order.action == Action.WARN:
        warn_off(world, NONE, order.x, order.y)
    elif order.action == Action.SCOUT:
        scout(world, order.x, order.y)
    else:
        world.lair_bounty, world.bounties_begun = order.gold, True
        for index in range(world.flag_slots):
            flag = world.posted[index]
            if flag.up and flag.kind == Flag.LAIR and 0 < order.gold - flag.reward <= world.treasury:
                raise_bounty(world, flag, order.gold - flag.reward)


@rule
def pave(world: Record, index: int, paved: bool) -> None:
    """Lay or take up the road from the castle to a plot."""
    world.buildings[index].paved = paved
    lay_way(world, world.plots.items[index].x, world.plots.items[index].y, paved)
