"""Turning a run's event log into sentences, with names for its heroes."""

from typing import Any, cast

import numpy as np
import pandas as pd

from balance.core.compile import Record
from balance.core.formatting import counted, listed
from balance.core.records import NONE
from balance.games.kingdom.engine.world.enums import (
    CASTLE,
    BountyKind,
    Job,
    LogKind,
    Origin,
    Source,
    Threat,
)
from balance.games.kingdom.forecast.timetable import describe_monsters, id_as_words, party
from balance.games.kingdom.rules.clock import SECOND, clock
from balance.games.kingdom.rules.limits import MAX_ENTRIES, MAX_ROWS
from balance.games.kingdom.scenario.level import Wave
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.simulation import ENDINGS, WON, name_ending

_COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")
_FLAGS = {
    BountyKind.EXPLORE: "explore bounty",
    BountyKind.LAIR: "kill bounty",
    BountyKind.MONSTER: "kill bounty",
    BountyKind.DEFEND: "defend bounty",
    BountyKind.WARN: "warning flag",
}
_WORKERS = {
    Job.COLLECTOR: "a tax collector",
    Job.HAND: "a member of the building crew",
    Job.CARAVAN: "a caravan",
}
_THREATS = {
    Threat.SQUALOR: "The town is squalid",
    Threat.RESTLESS_DEAD: "The dead are restless",
    Threat.WILDS: "A building stands unwatched in the wilds",
}
_KILLERS = {
    Origin.WILD: "wild {}",
    Origin.RAID: "raiding {}",
    Origin.GUARD: "{} on guard",
    Origin.INVASION: "invading {}",
    Origin.PRESSURE: "{} from a pack",
    Origin.BOSS: "{} at the boss's post",
    Origin.EVENT: "{} from an event",
}
_OF_A_BOUNTY = (
    LogKind.BOUNTY,
    LogKind.FREE_BOUNTY,
    LogKind.BOUNTY_RAISED,
    LogKind.BOUNTY_PAID,
    LogKind.BOUNTY_LAPSES,
)
_NOTABLE_LEVELS = (6, 10, 15, 20)
_MINOR = (LogKind.HERO_JOINS, LogKind.HERO_KILLS, LogKind.HERO_LEVELS, LogKind.BLESSED, LogKind.STRUCK)
"""Entries that matter only to someone who follows their hero."""
_OF_A_HERO = (*_MINOR, LogKind.HERO_REVIVED, LogKind.HERO_DIES, LogKind.HERO_LEAVES, LogKind.HEALING)


def whereabouts(x: float, y: float) -> str:
    return f"{np.hypot(x, y):.0f} tiles {_COMPASS[round(np.arctan2(y, x) / (np.pi / 4)) % 8]}"


def losses(record: Any) -> str:
    """Count the heroes and buildings that a raid or a run cost, in words that are empty if it cost none."""
    lost = ((record.heroes_lost, "hero", "heroes"), (record.buildings_lost, "building", "buildings"))
    return listed([counted(*one) for one in lost if one[0]])


def _merge_offspring(log: pd.DataFrame) -> pd.DataFrame:
    """Merge the entries for monsters of one kind that are summoned or split together, counted in `amount`."""
    born, alike = log[log["kind"].isin([LogKind.SUMMONS, LogKind.SPLITS])], ["tick", "kind", "unit", "other"]
    broods = born.assign(amount=born.groupby(alike)["amount"].transform("size")).drop_duplicates(alike)
    return pd.concat([log.drop(born.index), broods]).sort_index()


class Narrator:
    """Puts a finished world's event log into words."""

    def __init__(self, scenario: Kingdom, world: Record, heroes: pd.DataFrame) -> None:
        self.scenario, self.world = scenario, world
        self.newcomers = heroes.itertuples()
        self.in_slot: dict[int, Any] = {}
        self.monsters = [id_as_words(name) for name in scenario.monsters]
        lairs, buildings = [*scenario.lairs, "boss's post"], list(scenario.buildings)
        self.lairs = [id_as_words(lairs[kind]) for kind in world.lairs["kind"][: world.lair_count]]
        self.buildings = [
            id_as_words(buildings[kind]) for kind in world.plots.items["kind"][: world.plots.count]
        ]

    def story(self, log: pd.DataFrame) -> pd.DataFrame:
        """Describe the log, a row for each event: its time, position, `topic`, any `hero`, and `minor`.

        Call it only once, because it consumes the list of heroes.
        """
        rows = []
        for entry in _merge_offspring(log).itertuples():
            if entry.kind == LogKind.HERO_JOINS:
                self.in_slot[entry.unit] = next(self.newcomers)
            topic, text = self._tell(entry)
            if text:
                hero, kind = self._hero(entry), LogKind(entry.kind).name.lower()
                notable = entry.kind == LogKind.HERO_LEVELS and entry.amount in _NOTABLE_LEVELS
                minor = entry.kind in _MINOR and not notable
                rows.append(
                    (entry.tick, kind, text, topic, hero.name if hero else "", entry.x, entry.y, minor)
                )
        closing = {"end": self._ending()}
        if self.world.log_count > MAX_ENTRIES:
            closing = {
                "note": f"The event log is full: it keeps the first {MAX_ENTRIES:,} entries."
            } | closing
        rows += [(self.world.tick, kind, text, "Town", "", 0, 0, False) for kind, text in closing.items()]
        story = pd.DataFrame(rows, columns=["tick", "kind", "text", "topic", "hero", "x", "y", "minor"])
        seconds = story["tick"] // SECOND
        return story.assign(time=seconds, when=seconds.map(clock))

    def _hero(self, log: Any) -> Any:
        """Return the hero that a log entry is about, or None."""
        slot = log.other if log.kind == LogKind.LAIR_FOUND else log.unit if log.kind in _OF_A_HERO else NONE
        return self.in_slot.get(slot)

    def _ending(self) -> str:
        ending = name_ending(self.scenario, self.world.ending, self.world.lairs)
        if ending == WON:
            return (
                "The level is won." if self.scenario.level.victory else "Time is up, and the castle stands."
            )
        return f"The game is lost: {ENDINGS[ending]}."

    def _tell(self, log: Any) -> tuple[str, str]:
        """Return a log entry's topic and sentence. Both are empty for an entry that is not worth showing."""
        tellers = {
            "Lairs": self._of_lairs,
            "Raids": self._of_threats,
            "Heroes": self._of_heroes,
            "Abilities": self._of_abilities,
            "Bounties": self._of_bounties,
            "Town": self._of_the_town,
        }
        where = whereabouts(log.x, log.y)
        for topic, teller in tellers.items():
            if text := teller(log, where):
                return topic, text[0].upper() + text[1:] + "."
        return "", ""

    def _of_lairs(self, log: Any, where: str) -> str | None:
        match log.kind:
            case LogKind.LAIR_APPEARS:
                return f"{self.lairs[log.subject]} stands {where}"
            case LogKind.LAIR_FOUND:
                finder = f"{hero.name} the {hero.hero_class}" if (hero := self._hero(log)) else "the crown"
                return f"{finder} finds the {self.lairs[log.subject]}, {where}"
            case LogKind.SETTLERS:
                return f"{log.amount} monsters come to rebuild the {self.lairs[log.subject]}, from {where}"
            case LogKind.LAIR_RETURNS:
                return f"the {self.lairs[log.subject]} stands again"
            case LogKind.PARTY_ATTACKS:
                return f"a party of {log.other} attacks the {self.lairs[log.subject]} once {log.amount} have gathered"
            case LogKind.LAIR_PLUNDERED:
                return f"the gold of the {self.lairs[log.subject]} is gone, and its walls lie open"
            case LogKind.LAIR_RAZED:
                return f"the {self.lairs[log.subject]} is razed; the crown gets {log.amount} gold"
            case LogKind.BOSS_ARRIVES:
                return f"{self.monsters[log.subject]} takes up his post, {where}"
            case LogKind.BOSS_BEATEN:
                return f"{id_as_words(self.scenario.settings.boss)} is beaten"
        return None

    def _of_threats(self, log: Any, where: str) -> str | None:
        match log.kind:
            case LogKind.RAID_WARNING:
                seen = f"the {self.lairs[log.subject]}, {where}," if log.amount else "an unseen lair"
                return f"{seen} prepares a raid"
            case LogKind.RAID_LEAVES:
                return f"raid {log.subject + 1} sets out {self._raid(log.subject, log.amount)}"
            case LogKind.RAID_CLEARED:
                lost = losses(self.world.raid_log[log.subject])
                return (
                    f"raid {log.subject + 1} is cleared, {f'at a cost of {lost}' if lost else 'with no loss'}"
                )
            case LogKind.EVENT:
                lasting = f", for {log.amount // SECOND} s" if log.amount else ""
                return f"event: {id_as_words(list(self.scenario.random_events)[log.subject])}{lasting}"
            case LogKind.PRESSURE_WARNING:
                return f"{_THREATS[log.subject]}: a pack will come unless the cause is removed"
            case LogKind.PRESSURE_PACK if log.amount:
                return f"{_THREATS[log.subject]}: {log.amount} × {self.monsters[log.other]}, {where}"
            case LogKind.DEAD_ENLIST if log.amount:
                return f"{counted(log.amount, 'guard')} from the restless dead join the ossuary"
            case LogKind.MONSTER_SLAIN if log.amount and log.other == NONE:
                return f"{self._ranked(log.subject, log.amount)} is slain, {where}"
        return None

    def _raid(self, index: int, first: int) -> str:
        raid = self.world.raid_log[index]
        if raid.source == Source.SCRIPT:
            wave = cast(Wave, self.scenario.level.triggers()[raid.trigger][1])
            return f"as wave {raid.nth}: {describe_monsters(party(wave.monsters, 0, raid.party))}"
        lair = list(self.scenario.lairs)[raid.lair]
        raiders = party(self.scenario.raiders(lair), first, raid.party)
        return f"from the {id_as_words(lair)}: {describe_monsters(raiders)}"

    def _of_heroes(self, log: Any, where: str) -> str | None:
        if not (hero := self._hero(log)):
            return None
        name, known_as = hero.name, f"{hero.name} the {hero.hero_class}"
        in_full = f"{name}, a level-{log.amount} {hero.hero_class},"
        match log.kind:
            case LogKind.HERO_JOINS:
                return f"{in_full} joins the crown"
            case LogKind.HERO_REVIVED:
                return f"{in_full} is revived"
            case LogKind.HERO_LEVELS:
                return f"{known_as} reaches level {log.amount}"
            case LogKind.HERO_KILLS:
                return f"{name} kills the {self._ranked(log.other, log.amount)}, {where}"
            case LogKind.HERO_DIES:
                origin, kind = divmod(log.other, MAX_ROWS + 1)
                killer = _KILLERS[origin].format(self.monsters[kind - 1]) if kind else "the event"
                return f"{killer} kills {in_full} {where}"
            case LogKind.HERO_LEAVES:
                return f"{in_full} leaves the crown"
            case LogKind.HEALING:
                return f"the crown pays {log.amount} gold to heal {known_as}"
            case LogKind.BLESSED:
                return f"{name} is blessed with a shield of {log.amount} HP"
            case LogKind.STRUCK:
                return f"{name} is caught in the {self.monsters[log.other]}'s strike"
        return None

    def _ranked(self, kind: int, rank: int) -> str:
        return f"{list(self.scenario.ranks)[rank - 1]} {self.monsters[kind]}" if rank else self.monsters[kind]

    def _of_abilities(self, log: Any, where: str) -> str | None:
        match log.kind:
            case LogKind.HEALS:
                deed = f"heals {counted(log.other, 'monster')} by up to {log.amount} HP"
            case LogKind.WARDS:
                deed = f"shields {counted(log.other, 'monster')} for {log.amount} HP"
            case LogKind.LAST_STAND:
                deed = f"makes a last stand, behind a shield of {log.amount} HP"
            case LogKind.SUMMONS:
                deed = f"summons {log.amount} × {self.monsters[log.other]}"
            case LogKind.SPLITS:
                deed = f"splits into {log.amount} × {self.monsters[log.other]}"
            case LogKind.CASTS:
                deed = f"casts {id_as_words(list(self.scenario.skills)[log.other])}"
            case LogKind.MARKS:
                deed = "marks the ground for a strike"
            case _:
                return None
        return f"{self.monsters[log.subject]} {deed}, {where}"

    def _of_bounties(self, log: Any, where: str) -> str | None:
        if log.kind not in _OF_A_BOUNTY:
            return None
        names = {BountyKind.MONSTER: self.monsters, BountyKind.DEFEND: self.buildings}.get(
            log.other, self.lairs
        )
        flag, target = _FLAGS[log.other], where if log.subject == NONE else f"on the {names[log.subject]}"
        texts: dict[int, str] = {
            LogKind.BOUNTY: f"{flag} {target}" + f", for {log.amount} gold" * (log.other != BountyKind.WARN),
            LogKind.FREE_BOUNTY: f"the level puts {log.amount} gold on the {flag} {target}",
            LogKind.BOUNTY_RAISED: f"the {flag} {target} is raised to {log.amount} gold",
            LogKind.BOUNTY_PAID: f"the {flag} {target} is paid to {counted(log.amount, 'hero', 'heroes')}",
            LogKind.BOUNTY_LAPSES: f"the {flag} {target} comes down unpaid",
        }
        return texts[log.kind]

    def _of_the_town(self, log: Any, where: str) -> str | None:
        match log.kind:
            case LogKind.ORDERED:
                what = f"level {log.other} of the " if log.other > 1 else "a new "
                return f"the crown pays {log.amount} gold for {what}{self.buildings[log.subject]}"
            case LogKind.BUILT if log.tick:
                state = f"reaches level {log.amount}" if log.amount > 1 else "is built"
                return f"the {self.buildings[log.subject]} {state}"
            case LogKind.RESEARCH:
                return f"the crown pays {log.amount} gold for {id_as_words(list(self.scenario.research)[log.subject])}"
            case LogKind.ROAD:
                return f"a road is laid to the {self.buildings[log.subject]}"
            case LogKind.SCOUTING:
                return f"the crown pays {log.amount} gold to scout {where}"
            case LogKind.CARAVAN_PAID if self.scenario.level.victory in ("trips", "trade"):
                return f"the caravan ends trip {log.other}, for {log.amount} gold"
            case LogKind.WORKER_DIES:
                return f"{self.monsters[log.other]} kills {_WORKERS[log.subject]}, {where}"
            case LogKind.DESTROYED if log.other == NONE:
                return f"the event destroys the {self.buildings[log.subject]}"
            case LogKind.DESTROYED:
                verb = "breaks" if log.subject == CASTLE else "destroys"
                return f"{self.monsters[log.other]} {verb} the {self.buildings[log.subject]}"
            case LogKind.CASTLE_ATTACKED:
                return f"{self.monsters[log.subject]} attacks the castle"
            case LogKind.GRANT:
                return f"the level grants {log.amount} gold"
            case LogKind.REVEAL:
                return f"the level reveals the ground within {log.amount} tiles of a spot {where}"
            case LogKind.BAILOUT:
                return f"with no guild left, the treasury is bailed out with {log.amount} gold"
        return None


# fmt: off
_NAMES = (
    "Aldric", "Brenna", "Cedric", "Dagny", "Edmund", "Freya", "Gareth", "Hilda", "Ivo", "Jorunn", "Kenric", "Linnet",
    "Merrick", "Nessa", "Osric", "Petra", "Quentin", "Rowena", "Sigurd", "Tamsin", "Ulric", "Vesna", "Wystan", "Yrsa",
    "Ansel", "Berit", "Corin", "Delia", "Emeric", "Fenna", "Godwin", "Hedda", "Ingram", "Jessamy", "Kell", "Lorna",
    "Maddoc", "Nerys", "Odo", "Perrin", "Ragna", "Stellan", "Thora", "Una", "Viggo", "Wilma", "Yorick", "Zora",
)
_BYNAMES = ("", "Ash", "Birch", "Crow", "Dale", "Fell", "Heath", "Marsh", "Pike", "Reed", "Stone", "Thorn", "Wren")
# fmt: on


def name_heroes(scenario: Kingdom, log: pd.DataFrame) -> pd.DataFrame:
    """List every hero's `name` and `hero_class`, the `tick` at which it joined, and its `slot` in the world."""
    joined, classes = log[log["kind"] == LogKind.HERO_JOINS], list(scenario.heroes)
    rows = [
        (_name(number), id_as_words(classes[one.subject]), one.tick, one.unit)
        for number, one in enumerate(joined.itertuples())
    ]
    return pd.DataFrame(rows, columns=["name", "hero_class", "tick", "slot"])


def _name(number: int) -> str:
    laps, place = divmod(number, len(_NAMES))
    byname = _BYNAMES[laps] if laps < len(_BYNAMES) else laps + 1
    return f"{_NAMES[place]} {byname}".strip()
