"""The player: a strategy's build order and bounties, and the bail-out."""

from balance.core.compile import Record, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.assault import takes_bounties, withdraw_bounty
from balance.games.kingdom.engine.attacks import nearest_monster
from balance.games.kingdom.engine.basics import crown_pays, is_standing, report
from balance.games.kingdom.engine.construction import begin_upgrade, open_site
from balance.games.kingdom.engine.enums import FAR, Entry, Goal, Stage, Use
from balance.games.kingdom.engine.progression import best_level
from balance.games.kingdom.engine.state import CASTLE
from balance.games.kingdom.rules.clock import MINUTE


@rule
def bail_out(world: Record) -> None:
    if world.census.guilds == 0 and world.treasury < world.guild_price and world.tick >= world.next_bailout:
        report(world, Entry.BAILOUT, NONE, NONE, int(world.guild_price - world.treasury), 0.0, 0.0)
        world.minted += world.guild_price - world.treasury
        world.treasury, world.next_bailout = world.guild_price, world.tick + world.economy.bailout_every


@rule
def give_orders(world: Record) -> None:
    """A due bounty comes first, then the first purchase that is open. The player saves up for either."""
    if _bounty_keeps_heroes_from_the_boss(world):
        withdraw_bounty(world)
    lair = _lair_for_bounty(world)
    if lair != NONE:
        if world.treasury >= world.assault.bounty:
            world.treasury -= world.assault.bounty
            world.bounty_lair, world.bounty_gold = lair, world.assault.bounty
            report(
                world,
                Entry.BOUNTY,
                lair,
                NONE,
                int(world.bounty_gold),
                world.lairs[lair].x,
                world.lairs[lair].y,
            )
        return
    for index in range(world.purchases.count):
        purchase = world.purchases.items[index]
        if _is_open(world, purchase):
            if world.treasury >= price(world, purchase):
                _buy(world, purchase)
            return


@rule
def _bounty_keeps_heroes_from_the_boss(world: Record) -> bool:
    post = world.lairs_wanted
    waiting = world.level.victory == Goal.BOSS and world.lairs[post].standing
    return bool(waiting and world.bounty_lair != NONE and world.bounty_lair != post)


@rule
def _lair_for_bounty(world: Record) -> int:
    """The known lair with the weakest guards, or the boss if he is the level's goal."""
    start = world.strategy.bounty_minute
    if start == NONE or world.tick < start * MINUTE or world.bounty_lair != NONE:
        return NONE
    takers = 0
    for slot in range(world.hero_slots):
        takers += takes_bounties(world.heroes[slot])
    best, least = NONE, FAR
    for index in range(world.lair_count):
        lair = world.lairs[index]
        might = -1.0 if lair.boss_post and world.level.victory == Goal.BOSS else lair.might
        if lair.standing and lair.known and might < least:
            best, least = index, might
    return best if takers >= world.strategy.bounty_heroes else NONE


@rule
def _is_open(world: Record, purchase: Record) -> bool:
    """Whether a purchase is still wanted, and all that it needs but gold is there."""
    building, castle = world.buildings[purchase.plot], world.buildings[CASTLE]
    if purchase.blades:
        return bool(not world.blades and is_standing(building) and building.level >= purchase.level)
    if purchase.level == 1:
        if building.stage != Stage.EMPTY or (building.lost and not world.strategy.rebuild):
            return False
        plot = world.plots.items[purchase.plot]
        return bool(castle.level >= world.building_kinds[plot.kind].castle_level and _is_safe(world, plot))
    ready = is_standing(building) and building.level == purchase.level - 1 and building.work_left == 0
    return bool(ready and (purchase.plot != CASTLE or castle_may_rise(world)))


@rule
def _is_safe(world: Record, plot: Record) -> bool:
    return nearest_monster(world, plot.x, plot.y, world.crew.danger) == NONE


@rule
def castle_may_rise(world: Record) -> bool:
    needs, step = world.castle, world.buildings[CASTLE].level - 1
    return bool(
        world.census.shops >= needs.shops.items[step]
        and world.heroes_alive >= needs.heroes.items[step]
        and world.taxes_collected >= needs.taxes.items[step]
        and best_level(world) >= needs.hero_level.items[step]
        and world.tally.lairs_razed >= needs.razed.items[step]
    )


@rule
def price(world: Record, purchase: Record) -> float:
    index = world.plots.items[purchase.plot].kind
    kind = world.building_kinds[index]
    if purchase.blades:
        return float(world.goods.blades_price)
    if purchase.level > 1:
        return float(kind.upgrades.items[purchase.level - 2])
    copies = 0
    for other in range(world.building_slots):
        copies += world.buildings[other].kind == index and world.buildings[other].stage != Stage.EMPTY
    return float(kind.gold * (1 + world.economy.copy_markup * copies * (kind.use != Use.DECORATION)))


@rule
def _buy(world: Record, purchase: Record) -> None:
    gold, plot = price(world, purchase), world.plots.items[purchase.plot]
    crown_pays(world, gold)
    report(
        world,
        Entry.BLADES if purchase.blades else Entry.ORDERED,
        purchase.plot,
        purchase.level,
        int(gold),
        plot.x,
        plot.y,
    )
    if purchase.blades:
        world.blades = True
    elif purchase.level == 1:
        open_site(world, purchase.plot)
    else:
        begin_upgrade(world, world.buildings[purchase.plot])
