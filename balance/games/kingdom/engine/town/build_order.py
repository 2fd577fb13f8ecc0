"""Following the strategy's build order, and the game's bail-out of a kingdom with no guild."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, listing, record
from balance.games.kingdom.engine.heroes.bounties import post_bounty, raise_bounty
from balance.games.kingdom.engine.town.construction import begin_upgrade, is_safe, open_site
from balance.games.kingdom.engine.town.economy import create_gold, crown_pays
from balance.games.kingdom.engine.town.research import complete_research
from balance.games.kingdom.engine.town.standing_orders import can_post, can_scout, overlooks, scout, warn_off
from balance.games.kingdom.engine.world.bookkeeping import Income, Outlay, log_event, record_income
from balance.games.kingdom.engine.world.conditions import CONDITIONS, conditions_hold, pack_conditions
from balance.games.kingdom.engine.world.enums import CASTLE, Action, BountyKind, LogKind, Stage, Use
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.terrain import lay_way
from balance.games.kingdom.rules.limits import MAX_PLOTS
from balance.games.kingdom.scenario.level import Player
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.town import Strategy

_MAX_ORDERS = 2 * MAX_PLOTS
_ORDER = record(
    action=int, subject=int, level=int, at_start=bool, x=float, y=float, gold=float, conditions=CONDITIONS
)


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    world.orders.count = len(plan.orders)
    for target, order in zip(world.orders.items, plan.orders, strict=False):
        target.action, target.subject, target.level = Action[order.action.upper()], order.subject, order.level
        target.at_start, (target.x, target.y) = order.done_at_start, order.step.spot or (0, 0)
        target.gold = scenario.assault.bounty if order.step.gold is None else order.step.gold
        pack_conditions(target.conditions, order.step.conditions, scenario)
    planned = [scenario.buildings[plot.kind] for plot in plan.plots]
    world.guild_price = next((row for row in planned if row.guild), scenario.buildings["barracks"]).gold


SYSTEM = System(
    groups=dict(player=layout_of(Player, "strategy"), strategy=layout_of(Strategy, "build")),
    setup=dict(orders=listing(_ORDER, _MAX_ORDERS), guild_price=float),
    run=dict(next_bailout=int, given=(int, _MAX_ORDERS)),
    pack=_pack,
)


@rule
def bail_out(world: Record) -> None:
    """Top the treasury up to the price of a guild, if the kingdom has none and cannot afford one."""
    if world.census.guilds == 0 and world.treasury < world.guild_price and world.tick >= world.next_bailout:
        gold = create_gold(world, world.guild_price - world.treasury)
        world.treasury, world.next_bailout = world.guild_price, world.tick + world.economy.bailout_every
        record_income(world, Income.BAILOUTS, gold)
        log_event(world, LogKind.BAILOUT, NONE, NONE, int(gold), 0.0, 0.0)


@rule
def follow_build_order(world: Record) -> None:
    """Carry out the first available step, or save up for it. Steps that are waiting are skipped."""
    for index in range(world.orders.count):
        order = world.orders.items[index]
        if not world.given[index] and _is_open(world, order) and not overlooks(world):
            gold = _price(world, order)
            # With no guild there is nothing for a reserve to pay for.
            reserve = world.strategy.reserve + world.idle_gold if gold and world.census.guilds else 0.0
            if world.treasury >= gold + reserve:
                world.given[index] = order.action not in (
                    Action.BUILD.value,
                    Action.UPGRADE.value,
                    Action.ROAD.value,
                )
                _give(world, order, gold)
            return


@inlined_rule
def _is_open(world: Record, order: Record) -> bool:
    """Return whether a step is still needed and everything it requires, except gold, is in place."""
    building = world.buildings[order.subject]
    if order.action == Action.BUILD and (
        building.stage != Stage.EMPTY or (building.lost and not world.strategy.rebuild)
    ):
        return False
    if not conditions_hold(world, order.conditions):
        return False
    if order.action == Action.BUILD:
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
        return bool(ready and (order.subject != CASTLE or can_upgrade_castle(world)))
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
def can_upgrade_castle(world: Record) -> bool:
    """Return whether the kingdom meets the requirements of the castle's next level."""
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
        log_event(world, LogKind.ORDERED, order.subject, order.level, int(gold), plot.x, plot.y)
        if order.action == Action.BUILD:
            open_site(world, order.subject)
        else:
            begin_upgrade(world, world.buildings[order.subject])
    elif order.action == Action.RESEARCH:
        crown_pays(world, gold, Outlay.RESEARCH)
        log_event(world, LogKind.RESEARCH, order.subject, NONE, int(gold), 0.0, 0.0)
        complete_research(world, order.subject)
    elif order.action == Action.ROAD:
        log_event(world, LogKind.ROAD, order.subject, NONE, 0, plot.x, plot.y)
        pave(world, order.subject, True)
    elif order.action == Action.EXPLORE:
        post_bounty(world, BountyKind.EXPLORE, NONE, order.x, order.y, gold)
    elif order.action == Action.WARN:
        warn_off(world, NONE, order.x, order.y)
    elif order.action == Action.SCOUT:
        scout(world, order.x, order.y)
    else:
        world.lair_bounty, world.bounties_begun = order.gold, True
        for index in range(world.bounty_slots):
            bounty = world.posted[index]
            if (
                bounty.up
                and bounty.kind == BountyKind.LAIR
                and 0 < order.gold - bounty.reward <= world.treasury
            ):
                raise_bounty(world, bounty, order.gold - bounty.reward)


@rule
def pave(world: Record, index: int, paved: bool) -> None:
    """Lay or remove the road from the castle to a plot."""
    world.buildings[index].paved = paved
    lay_way(world, world.plots.items[index].x, world.plots.items[index].y, paved)
