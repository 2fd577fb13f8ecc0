"""The table of random events, and the effects that an event can combine."""

from typing import Literal

from balance.games.kingdom.rules.clock import DURATION, PERIOD
from balance.games.kingdom.rules.limits import TOP_LEVEL
from balance.games.kingdom.scenario.monsters import AMOUNT, COUNT, FACTOR, REACH, SHARE
from balance.games.kingdom.scenario.tables import Id, Ids, Row, Sparse
from balance.scenario.parameters import documented

RankName = Literal["plain", "veteran", "elite", "champion"]
EventTarget = Literal["town", "trade_route", "construction", "castle", "shops"]
HeroAction = Literal[
    "change", "leave", "betray", "scatter", "shuffle_levels", "shuffle_stats", "swap_stats", "clone", "join"
]
PACE = (0.1, 10)


class Modifiers(Sparse):
    """Changes to the rules that apply while the event lasts."""

    monster_atk: float = documented(1, "Multiplies monsters' ATK.", "×", FACTOR)
    monster_sight: float = documented(1, "Multiplies monsters' sight.", "×", (0.1, 10))
    monster_speed: float = documented(1, "Multiplies monsters' speed, up to a step a turn.", "×", PACE)
    monster_gold: float = documented(1, "Multiplies the gold for a kill.", "×", FACTOR)
    invasion: bool = documented(False, "Whether all monsters but the lairs' guards make for the castle.")
    uprising: bool = documented(False, "Whether every newcomer is a veteran or better.")
    barrier: float = documented(0, "Monsters this near the castle's centre are driven back.", "tiles", REACH)
    hero_atk: float = documented(1, "Multiplies heroes' ATK.", "×", FACTOR)
    mage_atk: float = documented(1, "Multiplies the ATK of classes that attack with INT.", "×", FACTOR)
    hero_speed: float = documented(1, "Multiplies the speed of heroes and workers.", "×", PACE)
    hero_healing: float = documented(0, "Healing for every hero; under 0, damage.", "HP/s", (-1000, 1000))
    gear_tiers: int = documented(0, "Added to the tier of every weapon and armour.", "", (0, 10))
    self_damage: float = documented(0, "The share of its damage that a hero takes itself.", "share", SHARE)
    dead_rise: bool = documented(False, "Whether heroes that die rise as `events.risen`.")
    ranged_damage: float = documented(1, "Multiplies every shot, of either side or a tower.", "×", FACTOR)
    sight: float = documented(1, "Multiplies the sight of heroes and buildings.", "×", (0.1, 10))
    fog: bool = documented(False, "Whether explored ground is forgotten. Lairs stay known.")
    xp: float = documented(1, "Multiplies all experience.", "×", FACTOR)
    kill_xp: float = documented(1, "Multiplies the experience for a kill.", "×", FACTOR)
    hit_xp: float = documented(1, "Multiplies the experience for a landed hit.", "×", FACTOR)
    shared_xp: float = documented(0, "The share of experience that is split among all.", "share", SHARE)
    recruiting: float = documented(1, "Multiplies the speed of recruiting.", "×", PACE)
    guild_places: int = documented(0, "Added to each guild's places.", "", (0, 3))
    building_damage: float = documented(1, "Multiplies monsters' hits on buildings.", "×", FACTOR)
    decay: float = documented(0, "Full HP that buildings but the castle lose in all.", "share", SHARE)
    repairs: float = documented(1, "Multiplies the speed of repairs.", "×", FACTOR)
    building_price: float = documented(1, "Multiplies the price of new buildings.", "×", FACTOR)
    potion_price: float = documented(1, "Multiplies the price of potions.", "×", FACTOR)
    gear_price: float = documented(1, "Multiplies the price of weapons and armour.", "×", FACTOR)
    tax: float | None = documented(None, "Replaces `economy.tax`.", "share", SHARE)
    timers: int = documented(1, "Multiplies the pace of wild spawns, recruits and markets.", "×", (1, 10))
    raid_timers: int = documented(1, "Multiplies the pace of the lairs' timetables.", "×", (1, 10))


class Spawn(Sparse):
    """Monsters that the event brings."""

    monsters: Ids = documented(
        (), "The kinds of monster, taken in turn; empty for those native to the terrain."
    )
    size: int = documented(1, "The number of monsters that come if there are no heroes.", "", (0, 200))
    per_hero: float = documented(0, "Extra monsters for each living hero, rounded down.", "", (0, 10))
    waves: int = documented(
        1, "The number of waves that the monsters come in. Each wave's size is rounded up.", "", (1, 20)
    )
    every: int = documented(20, "Time between waves.", "s", PERIOD)
    distance: float | None = documented(
        None, "The monsters' starting distance from the castle; none for `raids.march`.", "tiles", (20, 500)
    )
    target: EventTarget | None = documented(None, "What the monsters march on; none to roam.")
    rank: RankName | None = documented(None, "The monsters' rank; none to draw it as for wild monsters.")
    steals: float = documented(0, "What each hit on a building takes from its till.", "gold", AMOUNT)


class NewLair(Sparse):
    lair: Id = documented("rebel_guild", "The lair that appears, known at once.")
    stays: bool = documented(
        True,
        "Whether the lair outlasts the event. If false, it raids at once and vanishes when the event ends.",
    )


class HeroEffect(Sparse):
    """What happens once to some of the heroes, chosen at random."""

    action: HeroAction = documented(
        "change",
        "What happens to the chosen heroes. `change` applies only this group's levels, tiers and multipliers.",
    )
    number: int | None = documented(None, "The minimum number of heroes affected; none for all.", "", COUNT)
    share: float = documented(
        0, "The share of living heroes affected, if that is more than `number`.", "share", SHARE
    )
    levels: int = documented(0, "Levels gained or lost; for `join`, the level.", "", (-TOP_LEVEL, TOP_LEVEL))
    tiers: int = documented(0, "Tiers of weapon and armour gained or lost, up to the best sold.", "", (-9, 9))
    hp_times: float = documented(1, "Permanently multiplies the chosen heroes' maximum HP.", "×", (0.1, 10))
    atk_times: float = documented(1, "Permanently multiplies the chosen heroes' ATK.", "×", (0.1, 10))
    heals: bool = documented(False, "Whether the chosen heroes regain full health.")
    distance: float = documented(140, "For `scatter`, how far from the castle they land.", "tiles", (10, 500))
    hero: Id | None = documented(None, "For `join`, the class; none for any that adventures.")
    stays: bool = documented(
        True, "For `join` and `clone`, whether the new heroes stay after the event ends."
    )


class TownEffect(Sparse):
    """What happens once to the castle and every finished building."""

    damage: float = documented(
        0, "The share of maximum HP that each building loses. It never destroys one.", "share", SHARE
    )
    hp_times: float = documented(1, "Permanently multiplies each building's maximum HP.", "×", (0.1, 10))
    heals: bool = documented(False, "Whether buildings regain full health.")
    breaks_roads: bool = documented(False, "Whether roads are destroyed.")
    gold: float = documented(0, "Paid to the treasury for each building.", "gold", AMOUNT)


class Treasure(Sparse):
    """Chests that the event leaves."""

    chests: int = documented(1, "The number of chests.", "", (0, 200))
    gold: float | None = documented(
        None, "The gold in each chest; none for an ordinary chest's.", "gold", AMOUNT
    )
    xp: float = documented(0, "Experience for opening one of the chests.", "XP", AMOUNT)
    revealed: bool = documented(
        False, "Whether the chests lie together on revealed ground, and not scattered over the map."
    )
    stays: bool = documented(True, "Whether unopened chests stay after the event ends.")


class RandomEvent(Row):
    kind: Literal["threat", "boon", "instant", "structure"] = documented(
        ..., "The manual's category for the event."
    )
    weight: float = documented(..., "The event's relative chance of being drawn.", "", AMOUNT)
    duration: int = documented(0, "How long the event lasts.", "s", DURATION)
    promotes: RankName | None = documented(None, "The rank that the event gives to one living monster.")
    redraws: bool = documented(False, "Whether drawing this event draws another in its place.")
    modifiers: Modifiers | None = None
    spawn: Spawn | None = None
    new_lair: NewLair | None = None
    heroes: HeroEffect | None = None
    town: TownEffect | None = None
    treasure: Treasure | None = None
