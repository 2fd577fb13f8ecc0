"""Bounties: how they are posted, and how heroes choose them, gather for them and are paid."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.heroes.activities import end_activity, march_on, start_activity
from balance.games.kingdom.engine.heroes.engagement import accepts_fight, fighting_strength, required_strength
from balance.games.kingdom.engine.heroes.progression import gain_xp
from balance.games.kingdom.engine.town.economy import destroy_gold
from balance.games.kingdom.engine.town.research import with_research
from balance.games.kingdom.engine.world.bookkeeping import Outlay, log_event, record_outlay
from balance.games.kingdom.engine.world.enums import NEVER, Activity, Benefit, BountyKind, LogKind, Stage
from balance.games.kingdom.engine.world.fields import System, layout_of, pack_group
from balance.games.kingdom.engine.world.movement import has_arrived
from balance.games.kingdom.engine.world.terrain import land_towards_castle
from balance.games.kingdom.engine.world.units import apart, length
from balance.games.kingdom.rules.clock import SECOND
from balance.games.kingdom.rules.formulas import quorum
from balance.games.kingdom.rules.limits import MAX_BOUNTIES
from balance.games.kingdom.scenario.heroes import Bounties, Terms
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

_RALLY_REACH = 3.0
_TERMS = {
    BountyKind.EXPLORE: "explore",
    BountyKind.LAIR: "kill",
    BountyKind.MONSTER: "kill",
    BountyKind.DEFEND: "defend",
}


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    for kind, name in _TERMS.items():
        pack_group(world.terms[kind], scenario.bounty_kinds[name], scenario)


# fmt: off
_BOUNTY = record(
    up=bool, kind=int, target=int, x=float, y=float, radius=float, reward=float, raised_at=int, lapses=int,
    holders=int, quorum=int, places=int, taken_at=int, storming=bool, watched=int, worked=bool, gift=float,
)
"""`gift` is the part of the reward that the level gave, which is never refunded."""
# fmt: on
SYSTEM = System(
    groups=dict(bounties=layout_of(Bounties)),
    setup=dict(terms=(layout_of(Terms), len(BountyKind))),
    run=dict(bounty_slots=int, posted=(_BOUNTY, MAX_BOUNTIES)),
    pack=_pack,
)


@rule
def has_room_for_bounty(world: Record) -> bool:
    """Return whether fewer than `MAX_BOUNTIES` are posted."""
    posted = 0
    for index in range(world.bounty_slots):
        posted += world.posted[index].up
    return posted < MAX_BOUNTIES


@rule
def post_bounty(world: Record, kind: BountyKind, target: int, x: float, y: float, reward: float) -> Record:
    """Post one of the player's bounties. The reward leaves the treasury now."""
    bounty = place_bounty(world, kind, target, x, y)
    bounty.reward = reward
    world.treasury -= reward
    world.tally.bounties_posted += kind != BountyKind.WARN
    log_event(world, LogKind.BOUNTY, _subject(world, bounty), kind.value, int(reward), x, y)
    return bounty


@rule
def place_bounty(world: Record, kind: BountyKind, target: int, x: float, y: float) -> Record:
    """Add a bounty with no reward yet. The caller must check `has_room_for_bounty` first."""
    index = 0
    while world.posted[index].up:
        index += 1
    world.bounty_slots = max(world.bounty_slots, index + 1)
    bounty, rules = world.posted[index], world.assault
    bounty.up, bounty.kind, bounty.target, bounty.x, bounty.y = True, kind, target, x, y
    bounty.raised_at, bounty.storming, bounty.watched, bounty.worked = (
        world.tick,
        False,
        0,
        kind != BountyKind.DEFEND,
    )
    lasting = world.strategy.deadline == NONE or kind in (BountyKind.LAIR, BountyKind.WARN)
    bounty.lapses = NEVER if lasting else world.tick + world.strategy.deadline
    bounty.radius = world.buildings[target].radius if kind == BountyKind.DEFEND else 0.0
    bounty.quorum, bounty.places = 1, 1 if kind == BountyKind.EXPLORE else NEVER
    if kind == BountyKind.LAIR:
        bounty.radius = world.lairs[target].radius
        bounty.quorum = quorum(
            2 * bounty.radius, rules.width_per_member, rules.least_quorum, rules.most_quorum
        )
        bounty.quorum = rules.most_quorum if world.lairs[target].boss_post else bounty.quorum
        bounty.places = bounty.quorum + rules.spare_members
    return bounty


@inlined_rule
def _subject(world: Record, bounty: Record) -> int:
    """Return a bounty's target for the event log. A monster is logged by kind, because its slot will be reused."""
    return int(world.monsters[bounty.target].kind if bounty.kind == BountyKind.MONSTER else bounty.target)


@rule
def raise_bounty(world: Record, bounty: Record, gold: float) -> None:
    """Add gold from the treasury to a bounty's reward."""
    world.treasury -= gold
    bounty.reward, bounty.raised_at = bounty.reward + gold, world.tick
    log_event(
        world,
        LogKind.BOUNTY_RAISED,
        _subject(world, bounty),
        bounty.kind,
        int(bounty.reward),
        bounty.x,
        bounty.y,
    )


@rule
def is_warned_off(world: Record, hero: Record, x: float, y: float) -> bool:
    """Return whether a warning flag keeps a hero away from a spot."""
    for index in range(world.bounty_slots if hero.level < world.bounties.warning_level else 0):
        bounty = world.posted[index]
        if (
            bounty.up
            and bounty.kind == BountyKind.WARN
            and length(bounty.x - x, bounty.y - y) < world.bounties.warning_radius
        ):
            return True
    return False


@rule
def score(world: Record, hero: Record, bounty: Record) -> float:
    """Return the manual's score for how much a hero wants a bounty, counting only its own share of the reward."""
    rules, terms = world.bounties, world.terms[bounty.kind]
    worth = hero.greed * rules.per_gold * bounty.reward / (bounty.holders + 1) - rules.per_tile * apart(
        hero, bounty
    )
    points = (
        worth / max(1.0, rules.per_level * hero.level) + hero.glory * terms.fame - hero.safety * terms.danger
    )
    if bounty.kind == BountyKind.EXPLORE:
        points += rules.curiosity * hero.curiosity
    if hero.hp < rules.hurt_below * hero.max_hp:
        points -= rules.hurt_danger * terms.danger
    home = world.buildings[hero.home]
    aggrieved = (
        bounty.kind == BountyKind.DEFEND
        and home.attacked
        and world.tick < home.attacked_at + world.daring.memory
    )
    return float(points * rules.grudge if aggrieved and points > 0 else points)


@rule
def _party_is_strong_enough(world: Record, hero: Record, index: int, lair: Record, setting_out: bool) -> bool:
    """Return whether a bounty's party is strong enough to attack a lair's guards.

    If `setting_out`, the party is the heroes at the rally point. Otherwise `hero` is deciding whether to join, and
    counts the present holders plus enough copies of itself to make the smallest allowed party.
    """
    bounty = world.posted[index]
    missing = 0 if setting_out else 1 if bounty.storming else max(1, bounty.quorum - bounty.holders)
    hp, damage = fighting_strength(world, hero, lair.foes)
    hp, damage = missing * hp, missing * damage
    for slot in range(world.first_hero, world.people_slots):
        other = world.people[slot]
        if other.bounty == index and (not setting_out or has_arrived(other, other.reach)):
            more_hp, more_damage = fighting_strength(world, other, lair.foes)
            hp, damage = hp + more_hp, damage + more_damage
    return hp * damage >= required_strength(world, hero, lair.foes, lair.x, lair.y)


@inlined_rule
def _accepts_bounty(world: Record, hero: Record, index: int) -> bool:
    """Return whether a hero accepts the fight that a bounty involves: its monster, or a known lair near it."""
    bounty = world.posted[index]
    if bounty.kind == BountyKind.MONSTER:
        return accepts_fight(world, hero, world.monsters[bounty.target], 1.0)
    for place in range(0 if bounty.kind == BountyKind.DEFEND else world.lair_count):
        lair = world.lairs[place]
        beside = (
            lair.standing and lair.known and apart(bounty, lair) <= lair.radius + world.assault.rally_distance
        )
        in_the_way = place == bounty.target if bounty.kind == BountyKind.LAIR else beside
        if in_the_way and not _party_is_strong_enough(world, hero, index, lair, False):
            return False
    return True


@rule
def take_bounty(world: Record, hero: Record) -> bool:
    """Give a hero its highest-scoring bounty among those whose danger it accepts. Return whether it took one."""
    best, highest = NONE, world.bounties.least_score
    for index in range(world.bounty_slots):
        bounty = world.posted[index]
        on_offer = bounty.up and bounty.kind != BountyKind.WARN and bounty.holders < bounty.places
        if on_offer and bounty.reward >= world.bounties.least_reward * hero.level:
            points = score(world, hero, bounty)
            wanted = points > highest and not is_warned_off(world, hero, bounty.x, bounty.y)
            if wanted and _accepts_bounty(world, hero, index):
                best, highest = index, points
    if best == NONE:
        return False
    bounty = world.posted[best]
    reach = bounty.radius + world.bounties.station if bounty.kind == BountyKind.DEFEND else 1.0
    start_activity(world, hero, Activity.BOUNTY, NONE, bounty.x, bounty.y, reach)
    if bounty.holders == 0:
        bounty.taken_at, bounty.storming = world.tick, False
    hero.bounty = best
    bounty.holders += 1
    if bounty.storming:
        march_on(world, hero, Activity.STORM, bounty.target)
    elif bounty.kind == BountyKind.LAIR:
        tiles = world.assault.rally_distance + bounty.radius
        hero.goal_x, hero.goal_y = land_towards_castle(world, bounty.x, bounty.y, tiles)
        hero.activity, hero.reach = Activity.RALLY, _RALLY_REACH
    return True


@rule
def update_bounties(world: Record) -> None:
    """Advance every posted bounty by one second: expiry, gathering and payment."""
    for index in range(world.bounty_slots):
        bounty = world.posted[index]
        if not bounty.up:
            continue
        if bounty.kind == BountyKind.MONSTER:
            bounty.x, bounty.y = world.monsters[bounty.target].x, world.monsters[bounty.target].y
        lost = bounty.kind == BountyKind.DEFEND and world.buildings[bounty.target].stage == Stage.EMPTY
        if lost or world.tick >= bounty.lapses:
            close_bounty(world, index, -1.0)
        elif bounty.holders == 0:
            bounty.storming = False
        elif bounty.kind == BountyKind.LAIR:
            _gather(world, index)
        else:
            _follow(world, index)


@inlined_rule
def _follow(world: Record, index: int) -> None:
    """Pay an explore or defend bounty that has been earned, and keep holders heading for a moving target."""
    bounty, present = world.posted[index], False
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.bounty == index:
            hero.goal_x, hero.goal_y = bounty.x, bounty.y
            present |= has_arrived(hero, hero.reach)
            bounty.worked |= hero.target != NONE
    bounty.watched += SECOND * present
    if (
        present
        and bounty.kind != BountyKind.MONSTER
        and (bounty.kind == BountyKind.EXPLORE or bounty.watched > world.bounties.patrol)
    ):
        close_bounty(world, index, world.bounties.station + 1)


@inlined_rule
def _gather(world: Record, index: int) -> None:
    """Launch a lair attack once the quorum has gathered, or after the timeout if those present are strong enough.

    A party that stays too weak disbands after `bounties.patience`.
    """
    bounty, gathered, daring = world.posted[index], 0, False
    if bounty.storming:
        return
    waited = world.tick - bounty.taken_at
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.bounty == index and has_arrived(hero, hero.reach):
            gathered += 1
            if waited >= world.assault.rally_timeout and not daring:
                daring = _party_is_strong_enough(world, hero, index, world.lairs[bounty.target], True)
    bounty.storming = daring or gathered >= bounty.quorum
    bounty.watched = bounty.watched + SECOND if gathered == bounty.holders and not bounty.storming else 0
    if bounty.storming:
        log_event(world, LogKind.PARTY_ATTACKS, bounty.target, bounty.holders, gathered, bounty.x, bounty.y)
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.bounty == index and bounty.storming:
            march_on(world, hero, Activity.STORM, bounty.target)
        elif hero.bounty == index and bounty.watched > world.bounties.patience:
            end_activity(world, hero)
            hero.next_bounty = world.tick + world.bounties.patience


@rule
def close_bounty(world: Record, index: int, within: float) -> None:
    """Remove a bounty. Holders within `within` tiles split the reward untaxed; with none, it is refunded."""
    bounty, earners = world.posted[index], 0
    for slot in range(world.first_hero, world.people_slots):
        earners += _has_earned(world.people[slot], bounty, index, within)
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if _has_earned(hero, bounty, index, within):
            hero.purse += bounty.reward / earners
            gain_xp(
                world,
                hero,
                with_research(world, hero.kind, Benefit.BOUNTY_XP, world.terms[bounty.kind].xp)
                * bounty.worked,
            )
        if hero.bounty == index:
            end_activity(world, hero)
    world.treasury += 0.0 if earners else bounty.reward - bounty.gift
    destroy_gold(world, 0.0 if earners else bounty.gift)
    record_outlay(world, Outlay.BOUNTIES, bounty.reward - bounty.gift if earners else 0.0)
    world.tally.bounties_paid += earners > 0
    entry = LogKind.BOUNTY_PAID if earners else LogKind.BOUNTY_LAPSES
    log_event(world, entry, _subject(world, bounty), bounty.kind, earners, bounty.x, bounty.y)
    bounty.up, bounty.reward, bounty.gift = False, 0.0, 0.0


@inlined_rule
def _has_earned(hero: Record, bounty: Record, index: int, within: float) -> bool:
    return bool(
        hero.bounty == index and hero.alive and within >= 0 and apart(hero, bounty) <= bounty.radius + within
    )


@rule
def find_bounty(world: Record, kind: BountyKind, target: int) -> int:
    """Return the index of a posted bounty of a kind on a target (any target for NONE), or NONE."""
    for index in range(world.bounty_slots):
        bounty = world.posted[index]
        if bounty.up and bounty.kind == kind and target in (NONE, bounty.target):
            return index
    return NONE
