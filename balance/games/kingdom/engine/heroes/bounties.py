"""Bounties: how heroes choose them, gather for them and are paid."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.heroes.activities import march_on, set_out, stand_down
from balance.games.kingdom.engine.heroes.engagement import dares, might, might_wanted
from balance.games.kingdom.engine.heroes.progression import learn
from balance.games.kingdom.engine.town.research import improved
from balance.games.kingdom.engine.world.enums import NEVER, Activity, Benefit, Entry, Flag, Stage
from balance.games.kingdom.engine.world.fields import Part, layout_of, pack_group
from balance.games.kingdom.engine.world.geometry import apart, length
from balance.games.kingdom.engine.world.ledger import Outlay, book_outlay
from balance.games.kingdom.engine.world.log import log_event
from balance.games.kingdom.engine.world.movement import has_arrived
from balance.games.kingdom.engine.world.terrain import is_land
from balance.games.kingdom.rules.clock import SECOND
from balance.games.kingdom.rules.formulas import quorum
from balance.games.kingdom.rules.limits import MAX_BOUNTIES
from balance.games.kingdom.scenario.conduct import Bounties, Terms
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

_RALLY_REACH = 3.0
_TERMS = {Flag.EXPLORE: "explore", Flag.LAIR: "kill", Flag.MONSTER: "kill", Flag.DEFEND: "defend"}


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    for flag, name in _TERMS.items():
        pack_group(world.terms[flag], scenario.bounty_kinds[name], scenario)


# fmt: off
_FLAG = record(
    up=bool, kind=int, target=int, x=float, y=float, radius=float, reward=float, raised_at=int, lapses=int,
    holders=int, quorum=int, places=int, taken_at=int, storming=bool, watched=int, worked=bool,
)
# fmt: on
PART = Part(
    groups=dict(bounties=layout_of(Bounties)),
    setup=dict(terms=(layout_of(Terms), len(Flag))),
    run=dict(flag_slots=int, posted=(_FLAG, MAX_BOUNTIES)),
    pack=_pack,
)


@rule
def post_bounty(world: Record, kind: Flag, target: int, x: float, y: float, reward: float) -> Record:
    """Put up a flag, whose reward leaves the treasury now. The caller has seen that there is room for it."""
    index = 0
    while world.posted[index].up:
        index += 1
    world.flag_slots = max(world.flag_slots, index + 1)
    flag, rules = world.posted[index], world.assault
    flag.up, flag.kind, flag.target, flag.x, flag.y, flag.reward = True, kind, target, x, y, reward
    flag.raised_at, flag.storming, flag.watched, flag.worked = world.tick, False, 0, kind != Flag.DEFEND
    lasting = world.strategy.deadline == NONE or kind in (Flag.LAIR, Flag.WARN)
    flag.lapses = NEVER if lasting else world.tick + world.strategy.deadline
    flag.radius = world.buildings[target].radius if kind == Flag.DEFEND else 0.0
    flag.quorum, flag.places = 1, 1 if kind == Flag.EXPLORE else NEVER
    if kind == Flag.LAIR:
        flag.radius = world.lairs[target].radius
        flag.quorum = quorum(2 * flag.radius, rules.width_per_member, rules.least_quorum, rules.most_quorum)
        flag.quorum = rules.most_quorum if world.lairs[target].boss_post else flag.quorum
        flag.places = flag.quorum + rules.spare_members
    world.treasury -= reward
    log_event(world, Entry.BOUNTY, _subject(world, flag), kind.value, int(reward), x, y)
    return flag


@inlined_rule
def _subject(world: Record, flag: Record) -> int:
    """Name a flag's target for the log, which outlasts a monster's slot."""
    return int(world.monsters[flag.target].kind if flag.kind == Flag.MONSTER else flag.target)


@rule
def raise_bounty(world: Record, flag: Record, gold: float) -> None:
    world.treasury -= gold
    flag.reward, flag.raised_at = flag.reward + gold, world.tick
    log_event(world, Entry.BOUNTY_RAISED, _subject(world, flag), flag.kind, int(flag.reward), flag.x, flag.y)


@rule
def is_warned_off(world: Record, hero: Record, x: float, y: float) -> bool:
    for index in range(world.flag_slots if hero.level < world.bounties.warning_level else 0):
        flag = world.posted[index]
        if (
            flag.up
            and flag.kind == Flag.WARN
            and length(flag.x - x, flag.y - y) < world.bounties.warning_radius
        ):
            return True
    return False


@rule
def score(world: Record, hero: Record, flag: Record) -> float:
    """Work out the manual's score of a bounty, with the reward as the share that this hero would get."""
    rules, terms = world.bounties, world.terms[flag.kind]
    worth = hero.greed * rules.per_gold * flag.reward / (flag.holders + 1) - rules.per_tile * apart(
        hero, flag
    )
    points = (
        worth / max(1.0, rules.per_level * hero.level) + hero.glory * terms.fame - hero.safety * terms.danger
    )
    if flag.kind == Flag.EXPLORE:
        points += rules.curiosity * hero.curiosity
    if hero.hp < rules.hurt_below * hero.max_hp:
        points -= rules.hurt_danger * terms.danger
    home = world.buildings[hero.home]
    aggrieved = (
        flag.kind == Flag.DEFEND and home.attacked and world.tick < home.attacked_at + world.daring.memory
    )
    return float(points * rules.grudge if aggrieved and points > 0 else points)


@rule
def _party_dares(world: Record, hero: Record, index: int, lair: Record, setting_out: bool) -> bool:
    """Weigh a lair's guards against those at the rally or, for a volunteer, all holders and a quorum of its like."""
    flag = world.posted[index]
    missing = 0 if setting_out else 1 if flag.storming else max(1, flag.quorum - flag.holders)
    hp, damage = might(world, hero, lair.foes)
    hp, damage = missing * hp, missing * damage
    for slot in range(world.first_hero, world.people_slots):
        other = world.people[slot]
        if other.bounty == index and (not setting_out or has_arrived(other, other.reach)):
            more_hp, more_damage = might(world, other, lair.foes)
            hp, damage = hp + more_hp, damage + more_damage
    return hp * damage >= might_wanted(world, hero, lair.foes, lair.x, lair.y)


@inlined_rule
def _dares_bounty(world: Record, hero: Record, index: int) -> bool:
    flag = world.posted[index]
    if flag.kind == Flag.MONSTER:
        return dares(world, hero, world.monsters[flag.target], 1.0)
    for place in range(0 if flag.kind == Flag.DEFEND else world.lair_count):
        lair = world.lairs[place]
        beside = (
            lair.standing and lair.known and apart(flag, lair) <= lair.radius + world.assault.rally_distance
        )
        in_the_way = place == flag.target if flag.kind == Flag.LAIR else beside
        if in_the_way and not _party_dares(world, hero, index, lair, False):
            return False
    return True


@rule
def take_bounty(world: Record, hero: Record) -> bool:
    """Have a hero take the bounty that it scores highest, of those that it dares, and say if there was one."""
    best, highest = NONE, world.bounties.least_score
    for index in range(world.flag_slots):
        flag = world.posted[index]
        on_offer = flag.up and flag.kind != Flag.WARN and flag.holders < flag.places
        if on_offer and flag.reward >= world.bounties.least_reward * hero.level:
            points = score(world, hero, flag)
            wanted = points > highest and not is_warned_off(world, hero, flag.x, flag.y)
            if wanted and _dares_bounty(world, hero, index):
                best, highest = index, points
    if best == NONE:
        return False
    flag = world.posted[best]
    reach = flag.radius + world.bounties.station if flag.kind == Flag.DEFEND else 1.0
    set_out(world, hero, Activity.BOUNTY, NONE, flag.x, flag.y, reach)
    if flag.holders == 0:
        flag.taken_at, flag.storming = world.tick, False
    hero.bounty = best
    flag.holders += 1
    if flag.storming:
        march_on(world, hero, Activity.STORM, flag.target)
    elif flag.kind == Flag.LAIR:
        distance = max(1.0, length(flag.x, flag.y))
        share = max(0.0, 1 - (world.assault.rally_distance + flag.radius) / distance)
        while not is_land(world, share * flag.x, share * flag.y):
            share = max(0.0, share - 1 / distance)
        hero.activity, hero.goal_x, hero.goal_y = Activity.RALLY, share * flag.x, share * flag.y
        hero.reach = _RALLY_REACH
    return True


@rule
def bounties_live_a_second(world: Record) -> None:
    for index in range(world.flag_slots):
        flag = world.posted[index]
        if not flag.up:
            continue
        if flag.kind == Flag.MONSTER:
            flag.x, flag.y = world.monsters[flag.target].x, world.monsters[flag.target].y
        lost = flag.kind == Flag.DEFEND and world.buildings[flag.target].stage == Stage.EMPTY
        if lost or world.tick >= flag.lapses:
            close_bounty(world, index, -1.0)
        elif flag.holders == 0:
            flag.storming = False
        elif flag.kind == Flag.LAIR:
            _gather(world, index)
        else:
            _follow(world, index)


@inlined_rule
def _follow(world: Record, index: int) -> None:
    """Pay an explorer that has arrived and a watch that is over, and keep hunters on their monster."""
    flag, present = world.posted[index], False
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.bounty == index:
            hero.goal_x, hero.goal_y = flag.x, flag.y
            present |= has_arrived(hero, hero.reach)
            flag.worked |= hero.target != NONE
    flag.watched += SECOND * present
    if (
        present
        and flag.kind != Flag.MONSTER
        and (flag.kind == Flag.EXPLORE or flag.watched > world.bounties.patrol)
    ):
        close_bounty(world, index, world.bounties.station + 1)


@inlined_rule
def _gather(world: Record, index: int) -> None:
    """Send a party off at its quorum or, after the timeout, once those at the rally dare. They wait only so long."""
    flag, gathered, daring = world.posted[index], 0, False
    if flag.storming:
        return
    waited = world.tick - flag.taken_at
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.bounty == index and has_arrived(hero, hero.reach):
            gathered += 1
            if waited >= world.assault.rally_timeout and not daring:
                daring = _party_dares(world, hero, index, world.lairs[flag.target], True)
    flag.storming = daring or gathered >= flag.quorum
    flag.watched = flag.watched + SECOND if gathered == flag.holders and not flag.storming else 0
    if flag.storming:
        log_event(world, Entry.PARTY_ATTACKS, flag.target, flag.holders, gathered, flag.x, flag.y)
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.bounty == index and flag.storming:
            march_on(world, hero, Activity.STORM, flag.target)
        elif hero.bounty == index and flag.watched > world.bounties.patience:
            stand_down(world, hero)
            hero.next_bounty = world.tick + world.bounties.patience


@rule
def close_bounty(world: Record, index: int, within: float) -> None:
    """Take a flag down. Its holders within a distance split the reward, untaxed; with none, it is returned."""
    flag, earners = world.posted[index], 0
    for slot in range(world.first_hero, world.people_slots):
        earners += _has_earned(world.people[slot], flag, index, within)
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if _has_earned(hero, flag, index, within):
            hero.purse += flag.reward / earners
            learn(
                world,
                hero,
                improved(world, hero.kind, Benefit.BOUNTY_XP, world.terms[flag.kind].xp) * flag.worked,
            )
        if hero.bounty == index:
            stand_down(world, hero)
    world.treasury += 0.0 if earners else flag.reward
    book_outlay(world, Outlay.BOUNTIES, flag.reward if earners else 0.0)
    world.tally.bounties_paid += earners > 0
    entry = Entry.BOUNTY_PAID if earners else Entry.BOUNTY_LAPSES
    log_event(world, entry, _subject(world, flag), flag.kind, earners, flag.x, flag.y)
    flag.up, flag.reward = False, 0.0


@inlined_rule
def _has_earned(hero: Record, flag: Record, index: int, within: float) -> bool:
    return bool(
        hero.bounty == index and hero.alive and within >= 0 and apart(hero, flag) <= flag.radius + within
    )


@rule
def find_flag(world: Record, kind: Flag, target: int) -> int:
    """Find the flag of a kind on a target, or on any for NONE."""
    for index in range(world.flag_slots):
        flag = world.posted[index]
        if flag.up and flag.kind == kind and target in (NONE, flag.target):
            return index
    return NONE
