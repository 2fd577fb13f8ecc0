"""One run again, with its chronicle and its map."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balance.core.compile import Record
from balance.core.game import Replay
from balance.core.wording import counted, listed
from balance.kingdom.clock import SECOND, clock
from balance.kingdom.engine.codes import NONE, Ending, Event, News, Origin, Source, Terrain, Threat
from balance.kingdom.engine.preparation import new_worlds
from balance.kingdom.engine.state import CASTLE, CELL, GRID, MOST_NEWS
from balance.kingdom.engine.terrain import MIDDLE
from balance.kingdom.scenario import Kingdom
from balance.kingdom.simulation import play_runs
from balance.kingdom.tables import MOST_ROWS
from balance.kingdom.timetable import party, roll_call, spoken, waves

_COMPASS = ("east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east")
_EVENTS = {
    Event.INVASION: "Invasion: every monster but the lairs' guards makes for the castle",
    Event.UPRISING: "Monster uprising: every newcomer is a veteran or better",
    Event.REBEL_GUILD: "Rebels rise against the crown",
    Event.DRAGON_NEST: "Dragons come to nest",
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
    world.chronicling = True
    batch = play_runs(scenario, worlds, seed, run, run + 1)
    chronicle = Chronicle(scenario, world)
    news = pd.DataFrame(world.news[: world.news_count])
    deaths = news[news["kind"].isin([News.HERO_DIES, News.MONSTER_SLAIN])]
    deaths = deaths[["x", "y"]].assign(time=deaths["tick"] // SECOND, hero=deaths["kind"] == News.HERO_DIES)
    cells = int(world.reach // CELL)
    window = slice(MIDDLE - cells, MIDDLE + cells + 1)
    ground = world.ground.reshape(GRID, GRID)[window, window]
    terrain = np.where(ground["cost"] > 0, ground["terrain"], Terrain.WATER)
    events = chronicle.events(news)
    return KingdomReplay(
        scenario, run, batch, events, terrain, (cells + 0.5) * CELL, chronicle.places(), deaths
    )


def whereabouts(x: float, y: float) -> str:
    return f"{np.hypot(x, y):.0f} tiles {_COMPASS[round(np.arctan2(y, x) / (np.pi / 4)) % 8]}"


def _cost(raid: Record) -> str:
    losses = ((raid.heroes_lost, "hero", "heroes"), (raid.buildings_lost, "building", "buildings"))
    lost = [counted(*loss) for loss in losses if loss[0]]
    return f"at a cost of {listed(lost)}" if lost else "with no loss"


class Chronicle:
    """Puts a finished world's news into words."""

    def __init__(self, scenario: Kingdom, world: Record) -> None:
        self.scenario, self.world = scenario, world
        self.monsters = [spoken(name) for name in scenario.monsters]
        self.classes = [spoken(name) for name in scenario.heroes]
        lairs, buildings = [*scenario.lairs, "boss's post"], list(scenario.buildings)
        self.lairs = [spoken(lairs[kind]) for kind in world.lairs["kind"][: world.lair_count]]
        self.buildings = [spoken(buildings[kind]) for kind in world.plots.items["kind"][: world.plots.count]]

    def events(self, news: pd.DataFrame) -> pd.DataFrame:
        told = [(one, self._tell(one)) for one in news.itertuples()]
        rows = [
            (one.tick // SECOND, News(one.kind).name.lower(), text, one.x, one.y)
            for one, text in told
            if text
        ]
        last = self.world.tick // SECOND
        if self.world.news_count > MOST_NEWS:
            rows.append(
                (last, "note", f"The chronicle is full: it keeps the first {MOST_NEWS:,} entries.", 0, 0)
            )
        rows.append((last, "end", self._ending(), 0, 0))
        events = pd.DataFrame(rows, columns=["time", "kind", "text", "x", "y"])
        events.insert(1, "when", events["time"].map(clock))
        return events

    def _ending(self) -> str:
        if self.world.ending != Ending.PLAYING:
            return "The level is won." if self.world.ending == Ending.WON else "The kingdom is lost."
        if self.scenario.level.victory in ("raze", "boss"):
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

    def _tell(self, news: Any) -> str:
        """The entry in words, or nothing if it is too small to mention."""
        for teller in (self._of_lairs, self._of_threats, self._of_heroes, self._of_the_town):
            if text := teller(news, whereabouts(news.x, news.y)):
                return text[0].upper() + text[1:] + "."
        return ""

    def _of_lairs(self, news: Any, where: str) -> str | None:
        match news.kind:
            case News.LAIR_APPEARS:
                return f"{self.lairs[news.subject]} stands {where}"
            case News.LAIR_FOUND:
                return f"{self.classes[news.other]} finds the {self.lairs[news.subject]}, {where}"
            case News.BOUNTY:
                return f"a bounty of {news.amount} gold goes up on the {self.lairs[news.subject]}"
            case News.PARTY_ATTACKS:
                return f"a party attacks the {self.lairs[news.subject]}, with {news.amount} at the rally"
            case News.LAIR_PLUNDERED:
                return f"the gold of the {self.lairs[news.subject]} is gone, and its walls lie open"
            case News.LAIR_RAZED:
                return f"the {self.lairs[news.subject]} is razed; the crown gets {news.amount} gold"
            case News.BOSS_ARRIVES:
                return f"{self.monsters[news.subject]} takes up his post, {where}"
            case News.BOSS_BEATEN:
                return f"{spoken(self.scenario.settings.boss)} is beaten"
        return None

    def _of_threats(self, news: Any, where: str) -> str | None:
        match news.kind:
            case News.RAID_WARNING:
                seen = f"the {self.lairs[news.subject]}, {where}," if news.amount else "an unseen lair"
                return f"{seen} prepares a raid"
            case News.RAID_LEAVES:
                return f"raid {news.subject + 1} sets out {self._raid(news.subject, news.amount)}"
            case News.RAID_CLEARED:
                return f"raid {news.subject + 1} is cleared, {_cost(self.world.raid_log[news.subject])}"
            case News.EVENT:
                return _EVENTS.get(news.subject)
            case News.PRESSURE_WARNING:
                return f"{_THREATS[news.subject]}: a pack will come unless that is mended"
            case News.PRESSURE_PACK if news.amount:
                return f"{_THREATS[news.subject]}: {news.amount} × {self.monsters[news.other]}, {where}"
        return None

    def _raid(self, index: int, first: int) -> str:
        raid = self.world.raid_log[index]
        if raid.source == Source.SCRIPT:
            return f"as wave {raid.nth}: {roll_call(list(waves(self.scenario))[raid.nth - 1].troops)}"
        lair = list(self.scenario.lairs)[raid.lair]
        return f"from the {spoken(lair)}: {roll_call(party(self.scenario.raiders(lair), first, raid.party))}"

    def _of_heroes(self, news: Any, where: str) -> str | None:
        match news.kind:
            case News.HERO_REVIVED:
                return f"a level-{news.amount} {self.classes[news.subject]} is revived"
            case News.HERO_LEVELS if news.amount in _NOTABLE_LEVELS:
                return f"{self.classes[news.subject]} reaches level {news.amount}"
            case News.HERO_DIES:
                origin, kind = divmod(news.other, MOST_ROWS)
                killer = _KILLERS[origin].format(self.monsters[kind])
                return f"{killer} kills a level-{news.amount} {self.classes[news.subject]}, {where}"
            case News.DEAD_ENLIST if news.amount:
                return f"{counted(news.amount, 'guard')} from the restless dead join the ossuary"
            case News.MONSTER_SLAIN if news.amount and news.other == NONE:
                rank = list(self.scenario.ranks)[news.amount - 1]
                return f"{rank} {self.monsters[news.subject]} is slain, {where}"
        return None

    def _of_the_town(self, news: Any, where: str) -> str | None:
        match news.kind:
            case News.ORDERED:
                what = f"level {news.other} of the " if news.other > 1 else "a new "
                return f"the crown pays {news.amount} gold for {what}{self.buildings[news.subject]}"
            case News.BUILT if news.tick:
                state = f"reaches level {news.amount}" if news.amount > 1 else "is built"
                return f"the {self.buildings[news.subject]} {state}"
            case News.BLADES:
                return f"the crown pays {news.amount} gold for poisoned blades"
            case News.DESTROYED:
                verb = "breaks" if news.subject == CASTLE else "destroys"
                return f"{self.monsters[news.other]} {verb} the {self.buildings[news.subject]}"
            case News.CASTLE_ATTACKED:
                return f"{self.monsters[news.subject]} attacks the castle"
            case News.BAILOUT:
                return f"with no guild left, the treasury is bailed out with {news.amount} gold"
        return None
