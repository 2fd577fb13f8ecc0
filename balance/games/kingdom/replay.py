"""One run again, with its event log and its map."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balance.contract import Replay
from balance.core.compile import Record
from balance.core.formatting import counted, listed
from balance.core.records import NONE
from balance.games.kingdom.engine.enums import (
    CASTLE,
    Ending,
    Entry,
    Flag,
    Job,
    Origin,
    Source,
    Terrain,
    Threat,
)
from balance.games.kingdom.engine.terrain import CELL, GRID, MIDDLE
from balance.games.kingdom.engine.world import new_worlds
from balance.games.kingdom.rules.clock import SECOND, clock
from balance.games.kingdom.rules.limits import MAX_ENTRIES, MAX_ROWS
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.simulation import play_runs
from balance.games.kingdom.timetable import party, roll_call, spoken, waves

_COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")
_FLAGS = {
    Flag.EXPLORE: "explore bounty",
    Flag.LAIR: "kill bounty",
    Flag.MONSTER: "kill bounty",
    Flag.DEFEND: "defend bounty",
    Flag.WARN: "warning flag",
}
_WORKERS = {Job.COLLECTOR: "a tax collector", Job.HAND: "a hand of the crew", Job.CARAVAN: "a caravan"}
_ENDINGS = {
    Ending.WON: "The level is won.",
    Ending.FALLEN: "The kingdom is lost.",
    Ending.HEROES_LOST: "The level is lost: too many heroes have died.",
    Ending.BUILDINGS_LOST: "The level is lost: too many buildings have fallen.",
    Ending.CARAVANS_LOST: "The level is lost: too many caravans are gone.",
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
_NOTABLE_LEVELS = (6, 10, 15, 20)


@dataclass(frozen=True)
class KingdomReplay(Replay):
    """`terrain` holds `Terrain` codes for a square of cells centred on the castle, from the south-west.

    `places` has every lair and building, with `name`, `role`, `x`, `y`, `radius` and `standing`, and `deaths`
    where each hero and monster fell. `events` also has `x` and `y`. All are in tiles from the castle.
    """

    terrain: NDArray[np.int64]
    reach: float
    places: pd.DataFrame
    deaths: pd.DataFrame


def replay(scenario: Kingdom, seed: int, run: int) -> KingdomReplay:
    worlds = new_worlds(scenario)
    world = worlds[0]
    world.logging = True
    batch = play_runs(scenario, worlds, seed, run, run + 1)
    narrator = Narrator(scenario, world)
    log = pd.DataFrame(world.log[: world.log_count])
    deaths = log[log["kind"].isin([Entry.HERO_DIES, Entry.MONSTER_SLAIN])]
    deaths = deaths[["x", "y"]].assign(time=deaths["tick"] // SECOND, hero=deaths["kind"] == Entry.HERO_DIES)
    cells = int(world.reach // CELL)
    window = slice(MIDDLE - cells, MIDDLE + cells + 1)
    ground = world.ground.reshape(GRID, GRID)[window, window]
    terrain = np.where(ground["cost"] > 0, ground["terrain"], Terrain.WATER)
    events = narrator.events(log)
    return KingdomReplay(
        scenario, run, batch, events, terrain, (cells + 0.5) * CELL, narrator.places(), deaths
    )


def whereabouts(x: float, y: float) -> str:
    return f"{np.hypot(x, y):.0f} tiles {_COMPASS[round(np.arctan2(y, x) / (np.pi / 4)) % 8]}"


def _cost(raid: Record) -> str:
    losses = ((raid.heroes_lost, "hero", "heroes"), (raid.buildings_lost, "building", "buildings"))
    lost = [counted(*loss) for loss in losses if loss[0]]
    return f"at a cost of {listed(lost)}" if lost else "with no loss"


class Narrator:
    """Puts a finished world's event log into words."""

    def __init__(self, scenario: Kingdom, world: Record) -> None:
        self.scenario, self.world = scenario, world
        self.monsters = [spoken(name) for name in scenario.monsters]
        self.classes = [spoken(name) for name in scenario.heroes]
        lairs, buildings = [*scenario.lairs, "boss's post"], list(scenario.buildings)
        self.lairs = [spoken(lairs[kind]) for kind in world.lairs["kind"][: world.lair_count]]
        self.buildings = [spoken(buildings[kind]) for kind in world.plots.items["kind"][: world.plots.count]]

    def events(self, log: pd.DataFrame) -> pd.DataFrame:
        told = [(one, self._tell(one)) for one in log.itertuples()]
        rows = [
            (one.tick // SECOND, Entry(one.kind).name.lower(), text, one.x, one.y)
            for one, text in told
            if text
        ]
        last = self.world.tick // SECOND
        if self.world.log_count > MAX_ENTRIES:
            rows.append(
                (last, "note", f"The event log is full: it keeps the first {MAX_ENTRIES:,} entries.", 0, 0)
            )
        rows.append((last, "end", self._ending(), 0, 0))
        events = pd.DataFrame(rows, columns=["time", "kind", "text", "x", "y"])
        events.insert(1, "when", events["time"].map(clock))
        return events

    def _ending(self) -> str:
        if self.world.ending in _ENDINGS:
            return _ENDINGS[self.world.ending]
        if self.scenario.needs_a_win:
            return "Time is up: the castle stands, but the level's goal is not met."
        return "Time is up, and the castle stands."

    def places(self) -> pd.DataFrame:
        world = self.world
        lairs = [
            (name, "lair", lair.x, lair.y, lair.radius, bool(lair.standing))
            for name, lair in zip(self.lairs, world.lairs, strict=False)
            if lair.radius or lair.boss_post
        ]
        buildings = [
            (name, "building" if index else "castle", one.x, one.y, one.radius, one.hp > 0)
            for index, (name, one) in enumerate(zip(self.buildings, world.buildings, strict=False))
            if one.max_hp
        ]
        return pd.DataFrame(lairs + buildings, columns=["name", "role", "x", "y", "radius", "standing"])

    def _tell(self, log: Any) -> str:
        """The entry in words, or nothing if it is too small to mention."""
        for teller in (self._of_lairs, self._of_threats, self._of_heroes, self._of_flags, self._of_the_town):
            if text := teller(log, whereabouts(log.x, log.y)):
                return text[0].upper() + text[1:] + "."
        return ""

    def _of_lairs(self, log: Any, where: str) -> str | None:
        match log.kind:
            case Entry.LAIR_APPEARS:
                return f"{self.lairs[log.subject]} stands {where}"
            case Entry.LAIR_FOUND:
                finder = "the crown" if log.other == NONE else self.classes[log.other]
                return f"{finder} finds the {self.lairs[log.subject]}, {where}"
            case Entry.SETTLERS:
                return f"{log.amount} monsters come to rebuild the {self.lairs[log.subject]}, from {where}"
            case Entry.LAIR_RETURNS:
                return f"the {self.lairs[log.subject]} stands again"
            case Entry.PARTY_ATTACKS:
                return f"a party of {log.other} attacks the {self.lairs[log.subject]}, with {log.amount} at the rally"
            case Entry.LAIR_PLUNDERED:
                return f"the gold of the {self.lairs[log.subject]} is gone, and its walls lie open"
            case Entry.LAIR_RAZED:
                return f"the {self.lairs[log.subject]} is razed; the crown gets {log.amount} gold"
            case Entry.BOSS_ARRIVES:
                return f"{self.monsters[log.subject]} takes up his post, {where}"
            case Entry.BOSS_BEATEN:
                return f"{spoken(self.scenario.settings.boss)} is beaten"
        return None

    def _of_threats(self, log: Any, where: str) -> str | None:
        match log.kind:
            case Entry.RAID_WARNING:
                seen = f"the {self.lairs[log.subject]}, {where}," if log.amount else "an unseen lair"
                return f"{seen} prepares a raid"
            case Entry.RAID_LEAVES:
                return f"raid {log.subject + 1} sets out {self._raid(log.subject, log.amount)}"
            case Entry.RAID_CLEARED:
                return f"raid {log.subject + 1} is cleared, {_cost(self.world.raid_log[log.subject])}"
            case Entry.EVENT:
                lasting = f", for {log.amount // SECOND} s" if log.amount else ""
                return f"event: {spoken(list(self.scenario.random_events)[log.subject])}{lasting}"
            case Entry.PRESSURE_WARNING:
                return f"{_THREATS[log.subject]}: a pack will come unless that is mended"
            case Entry.PRESSURE_PACK if log.amount:
                return f"{_THREATS[log.subject]}: {log.amount} × {self.monsters[log.other]}, {where}"
        return None

    def _raid(self, index: int, first: int) -> str:
        raid = self.world.raid_log[index]
        if raid.source == Source.SCRIPT:
            return f"as wave {raid.nth}: {roll_call(list(waves(self.scenario))[raid.nth - 1].troops)}"
        lair = list(self.scenario.lairs)[raid.lair]
        return f"from the {spoken(lair)}: {roll_call(party(self.scenario.raiders(lair), first, raid.party))}"

    def _of_heroes(self, log: Any, where: str) -> str | None:
        match log.kind:
            case Entry.HERO_REVIVED:
                return f"a level-{log.amount} {self.classes[log.subject]} is revived"
            case Entry.HERO_LEVELS if log.amount in _NOTABLE_LEVELS:
                return f"{self.classes[log.subject]} reaches level {log.amount}"
            case Entry.HERO_DIES:
                origin, kind = divmod(log.other, MAX_ROWS + 1)
                killer = _KILLERS[origin].format(self.monsters[kind - 1]) if kind else "the event"
                return f"{killer} kills a level-{log.amount} {self.classes[log.subject]}, {where}"
            case Entry.HERO_LEAVES:
                return f"a level-{log.amount} {self.classes[log.subject]} leaves the crown"
            case Entry.HEALING:
                return f"the crown pays {log.amount} gold to heal a level-{log.other} {self.classes[log.subject]}"
            case Entry.DEAD_ENLIST if log.amount:
                return f"{counted(log.amount, 'guard')} from the restless dead join the ossuary"
            case Entry.MONSTER_SLAIN if log.amount and log.other == NONE:
                rank = list(self.scenario.ranks)[log.amount - 1]
                return f"{rank} {self.monsters[log.subject]} is slain, {where}"
        return None

    def _of_flags(self, log: Any, where: str) -> str | None:
        if log.kind not in (Entry.BOUNTY, Entry.BOUNTY_RAISED, Entry.BOUNTY_PAID, Entry.BOUNTY_LAPSES):
            return None
        names = {Flag.MONSTER: self.monsters, Flag.DEFEND: self.buildings}.get(log.other, self.lairs)
        flag, target = _FLAGS[log.other], where if log.subject == NONE else f"on the {names[log.subject]}"
        texts: dict[int, str] = {
            Entry.BOUNTY: f"{flag} {target}" + f", for {log.amount} gold" * (log.other != Flag.WARN),
            Entry.BOUNTY_RAISED: f"the {flag} {target} is raised to {log.amount} gold",
            Entry.BOUNTY_PAID: f"the {flag} {target} is paid to {counted(log.amount, 'hero', 'heroes')}",
            Entry.BOUNTY_LAPSES: f"the {flag} {target} comes down unpaid",
        }
        return texts[log.kind]

    def _of_the_town(self, log: Any, where: str) -> str | None:
        match log.kind:
            case Entry.ORDERED:
                what = f"level {log.other} of the " if log.other > 1 else "a new "
                return f"the crown pays {log.amount} gold for {what}{self.buildings[log.subject]}"
            case Entry.BUILT if log.tick:
                state = f"reaches level {log.amount}" if log.amount > 1 else "is built"
                return f"the {self.buildings[log.subject]} {state}"
            case Entry.RESEARCH:
                return f"the crown pays {log.amount} gold for {spoken(list(self.scenario.research)[log.subject])}"
            case Entry.ROAD:
                return f"a road is laid to the {self.buildings[log.subject]}"
            case Entry.SCOUTING:
                return f"the crown pays {log.amount} gold to scout {where}"
            case Entry.CARAVAN_PAID if self.scenario.level.victory in ("trips", "trade"):
                return f"the caravan ends trip {log.other}, for {log.amount} gold"
            case Entry.WORKER_DIES:
                return f"{self.monsters[log.other]} kills {_WORKERS[log.subject]}, {where}"
            case Entry.DESTROYED if log.other == NONE:
                return f"the event destroys the {self.buildings[log.subject]}"
            case Entry.DESTROYED:
                verb = "breaks" if log.subject == CASTLE else "destroys"
                return f"{self.monsters[log.other]} {verb} the {self.buildings[log.subject]}"
            case Entry.CASTLE_ATTACKED:
                return f"{self.monsters[log.subject]} attacks the castle"
            case Entry.BAILOUT:
                return f"with no guild left, the treasury is bailed out with {log.amount} gold"
        return None
