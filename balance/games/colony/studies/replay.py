"""Simulating one run again, and describing its events in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from balance.core.formatting import counted, listed, percent
from balance.document.blocks import Table
from balance.document.replay_viewer import Severity, Viewer
from balance.game import Replay
from balance.games.colony.engine import campaign, course, state
from balance.games.colony.forecast.exact import forecast
from balance.games.colony.rules import calendar
from balance.games.colony.rules.guards import JOBS
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.simulation import play

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRIBE_NAMES = ("barbarians", "Egyptians", "Amazons", "Norsemen", "pirates", "drowned pirates")
ENDINGS = {
    "beaten": "is beaten",
    "retreat": "retreats",
    "ship_destroyed": "is beaten and its ship destroyed",
    "expired": "expires",
    "mercy": "ends in mercy: the colony is routed",
    "aborted": "is aborted, with no room for the drowned ship",
    "unfinished": "is still running at the horizon",
}
SEVERITIES: dict[Severity, str] = {"none": "no loss", "light": "some", "heavy": "heavy", "fatal": "rout"}
_RAIDS_SHOWN = 5
_NIGHTFALLS = {
    calendar.WARNING: ("warning", "The ancient tome glints: a raid is called for the next night."),
    calendar.WAITING: ("waiting", "The raid waits for a manager to come online."),
    calendar.DROPPED: ("dropped", "The raid is called off, with no manager online."),
    calendar.FALSE_ALARM: ("false_alarm", "False alarm: the raid level is too low."),
}
_FATES = (
    "is killed by a melee raider",
    "is killed by an archer",
    "is killed by a chief",
    "dies of another cause, which counts as a loss",
)
Event = tuple[int, int, str, str]  # night, second of the raid, kind, text


@dataclass(frozen=True)
class ColonyReplay(Replay):
    """`events` also has the `second` of the raid, and `landings` the `night` and `name` of every group.

    `course` has a row for each change in a battle: `night`, `second`, `group`, `measure` and its new `value`.
    """

    landings: pd.DataFrame
    course: pd.DataFrame

    @cached_property
    def raids(self) -> pd.DataFrame:
        """The run's raids with their `severity`, the costliest first."""
        raids: pd.DataFrame = self.batch.raids.to_pandas()
        share = raids["loss_share"]
        tests = [raids["outcome"] == "mercy", share > self.scenario.rules.heavy_losses, share > 0]
        raids["severity"] = np.select(tests, ["fatal", "heavy", "light"], "none")
        return raids.sort_values(["loss_share", "spawned"], ascending=False, kind="stable")

    def setting(self) -> str:
        from balance.games.colony.report.outlook_text import described

        return described(self.scenario)

    def ending(self) -> str:
        raids, nights = self.raids, counted(self.scenario.nights, "night")
        if raids.empty:
            return " ".join([f"No raid came in {nights}.", *forecast(self.scenario).blockers[:1]])
        worst, routs = next(raids.itertuples()), raids["night"][raids["severity"] == "fatal"]
        among = f"{counted(len(raids), 'raid')} in {nights}"
        if len(routs):
            times = {1: "", 2: " twice, first"}.get(len(routs), f" {len(routs):,} times, first")
            verdict = f"The colony was routed{times} on night {routs.min()}. It faced {among}."
        else:
            verdict = f"The colony came through {among} without a rout."
        if not (dead := the_dead(worst)):
            return verdict if worst.loss_share else f"{verdict} No raid killed a citizen."
        return f"{verdict} The worst, on night {worst.night}, killed {dead}."

    def highlights(self) -> Table:
        columns = {
            "raid": "Raid",
            "night": "Night",
            "horde": "Announced",
            "spawned": "Spawned",
            "guards_lost": "Guards killed",
            "civilians_lost": "Civilians killed",
        }
        rows = [
            [
                *(getattr(raid, name) for name in columns),
                percent(raid.loss_share, 0),
                SEVERITIES[raid.severity],
            ]
            for raid in cast(Any, self.raids).head(_RAIDS_SHOWN).itertuples()
            if raid.loss_share or raid.Index == self.raids.index[0]
        ]
        return Table([*columns.values(), "Losses", ""], rows, "The costliest raids")

    def draw(self, figure: "Figure") -> None:
        from balance.games.colony.report.plots import draw_replay

        draw_replay(self, figure)

    def viewer(self) -> Viewer:
        from balance.games.colony.report.replay_page import viewer

        return viewer(self)


def replay(scenario: ColonyScenario, seed: int, run: int) -> ColonyReplay:
    _, entries = play(scenario, seed, run, run + 1, np.zeros(0, campaign.ENTRY), recording=True)
    event_log = np.zeros(entries, campaign.ENTRY)
    batch, _ = play(scenario, seed, run, run + 1, event_log, recording=True)
    raids = {raid.night: raid for raid in batch.raids.to_pandas().itertuples()}
    log = pd.DataFrame(event_log)
    told, landed = log[log["kind"] < course.FIRST_KIND], log[log["kind"] == state.LANDED]

    events = [event for entry in told.itertuples() for event in _describe_entry(entry, raids)]
    events += [(raid.night, raid.seconds, "outcome", _outcome(raid)) for raid in raids.values()]
    events.sort(key=lambda event: (event[0], event[2] == "outcome"))
    rows = [
        (
            night,
            f"night {night}" + (f" +{second // 60}:{second % 60:02}" if second else ""),
            kind,
            text,
            second,
        )
        for night, second, kind, text in events
    ]
    table = pd.DataFrame(rows, columns=["time", "when", "kind", "text", "second"])
    landings = landed[["night"]].assign(name=landed["detail"].map(_landing))
    return ColonyReplay(scenario, run, batch, table, landings, _course(log[log["kind"] >= course.FIRST_KIND]))


def _course(log: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "night": log["night"],
        "second": log["tick"] // calendar.TICKS_PER_SECOND,
        "group": log["group"],
        "measure": np.take(course.MEASURES, log["kind"] - course.FIRST_KIND),
        "value": log["detail"],
    }
    return pd.DataFrame(columns).reset_index(drop=True)


def _landing(detail: int) -> str:
    tribe, by_ship = divmod(detail, 2)
    return f"{TRIBE_NAMES[tribe]} {'by ship' if by_ship else 'on foot'}"


def _describe_entry(entry: Any, raids: dict[int, Any]) -> Iterator[Event]:
    night, detail, group = int(entry.night), int(entry.detail), f"Group {entry.group + 1}"
    when = night, int(entry.tick) // calendar.TICKS_PER_SECOND
    if entry.kind == campaign.NIGHTFALL and detail == calendar.LAUNCH:
        yield *when, "raid", _launch(raids[night])
    elif entry.kind == campaign.NIGHTFALL:
        yield *when, *_NIGHTFALLS[detail]
    elif entry.kind == state.LANDED:
        yield *when, "landing", f"{group} lands: {_landing(detail)}."
    elif entry.kind == state.CITIZEN_DIED:
        job, role = divmod(detail, state.NO_ROLE + 1)
        victim = JOBS[job] if job < len(JOBS) else "civilian"
        yield *when, "death", f"A {victim} {_FATES[role]}."
    elif entry.kind == state.GLOWING:
        yield *when, "glow", f"{group} starts to glow, with {detail} left."
    elif entry.kind == state.SPAWNER_BROKE:
        yield *when, "spawner", f"{group} loses a spawner, and has {detail} left."
    elif raids[night].landings > 1:
        yield *when, "group_end", f"{group} {ENDINGS[state.OUTCOMES[detail]]}."


def the_dead(raid: Any) -> str:
    """Count a raid's victims in words, which are empty if it had none."""
    dead = {"guard": raid.guards_lost, "civilian": raid.civilians_lost}
    return listed([counted(count, noun) for noun, count in dead.items() if count])


def _launch(raid: Any) -> str:
    why = "ships spawn raiders in waves" if raid.by_ship else "groups are rounded up"
    more = f" {raid.spawned} spawn, as {why}." if raid.spawned > raid.horde else ""
    return (
        f"Raid {raid.raid}: {raid.horde} announced at level {raid.raid_level:,} and step {raid.step}, "
        f"with {raid.raider_health:.0f} health and {raid.raider_damage:.1f} damage each.{more}"
    )


def _outcome(raid: Any) -> str:
    step = f"stays at {raid.step}" if raid.step_after == raid.step else f"moves to {raid.step_after}"
    return (
        f"Raid {raid.raid} {ENDINGS[raid.outcome]}. Lost: {counted(raid.guards_lost, 'guard')} and "
        f"{counted(raid.civilians_lost, 'civilian')} ({percent(raid.loss_share)}). "
        f"Dropped: {counted(raid.tomes, 'tome')} and {counted(raid.weapons, 'weapon')}. The step {step}."
    )
