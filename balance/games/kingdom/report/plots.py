"""Figures of a kingdom's raids, growth and losses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from balance.document import style
from balance.game import Replay
from balance.games.kingdom.forecast.timetable import id_as_words, timetable
from balance.games.kingdom.report import aggregates as data
from balance.games.kingdom.simulation import OUTCOMES, QUANTITIES
from balance.games.kingdom.studies.replay import KingdomReplay
from balance.run.result import Result
from balance.run.timeline import curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NO_RAIDS = "No raid took place."
_OUTCOME_COLOURS = dict(zip(OUTCOMES, (style.SKY, style.ORANGE, style.RED, style.LIGHT), strict=True))
_TERRAIN_COLOURS = {
    "Grassland": "#eef3df",
    "Forest": "#b9d7ae",
    "Desert": "#f5e6b8",
    "Mountain": "#cfc9c2",
    "Swamp": "#a9bfb4",
    "Water": "#b5d6ee",
}
_STRIP = (0, -0.3, 1, 0.22)
"""Where the timetable lies, as shares of the survival chart above it."""


def _in_minutes(ax: Axes, minutes: int) -> None:
    ax.set_xlim(0, 60 * minutes)
    style.as_minutes(ax)


def mark_survival(result: Result, ax: Axes) -> None:
    """Mark the boss's coming, and draw the timetable of raids in a strip of its own below."""
    scenario = data.scenario_of(result)
    _in_minutes(ax, scenario.minutes)
    if scenario.has_boss:
        ax.axvline(scenario.settings.boss_arrives, color=style.RED, linestyle="--", label="The boss comes")
    if raids := timetable(scenario):
        raiders, strip = pd.DataFrame(raids).groupby("second")["size"].sum(), ax.inset_axes(_STRIP)
        strip.vlines(raiders.index, 0, raiders, color=style.ORANGE)
        strip.set(ylabel="Raiders", ylim=(0, None), yticks=[0, raiders.max()])
        strip.grid(False)
        _in_minutes(strip, scenario.minutes)
        ax.set_xlabel("")
        ax.tick_params(labelbottom=False)


@style.figure
def time_to_win(result: Result, ax: Axes) -> None:
    """The share of all kingdoms that have met the level's goal, through time."""
    style.band(ax, data.won_by(result), style.GREEN, "Goal met", steps=True, linewidth=2)
    standing = curve(result, "survival")["mean"]
    ax.step(standing.index, standing, where="post", color=style.GREY, linestyle="--", label="Castle standing")
    ax.set_ylim(0, 1.03)
    style.as_percent(ax.yaxis)
    _in_minutes(ax, data.scenario_of(result).minutes)
    style.legend_above(ax)


def _over_time(result: Result, ax: Axes, lines: dict[str, str], label: str) -> None:
    for (quantity, name), colour in zip(lines.items(), style.PALETTE, strict=False):
        style.band(ax, curve(result, quantity), colour, name, linewidth=2)
    ax.set(ylabel=label, ylim=(0, None))
    _in_minutes(ax, data.scenario_of(result).minutes)
    style.legend_above(ax)


@style.figure
def guild(result: Result, ax: Axes) -> None:
    """Mean guild size, beside the sizes that unlock ranks."""
    _over_time(result, ax, {"guild": "Guild size"}, "Heroes and markets")
    largest = curve(result, "guild")["high"].max()
    for name, rank in data.scenario_of(result).ranks.items():
        ax.axhline(rank.min_guild, color=style.RED, linestyle="--", linewidth=1)
        text = f"{name} from {rank.min_guild}"
        place = {"xycoords": ("axes fraction", "data"), "xytext": (0, -11), "textcoords": "offset points"}
        ax.annotate(text, (0.99, rank.min_guild), ha="right", color=style.RED, **cast(Any, place))
        largest = np.nanmax([largest, rank.min_guild])
    ax.set_ylim(0, 1.12 * largest + 1)


@style.figure
def gold(result: Result, ax: Axes) -> None:
    """The mean treasury."""
    _over_time(result, ax, {"gold": "Treasury"}, "Gold")


@style.figure
def monsters(result: Result, ax: Axes) -> None:
    """Mean numbers of monsters alive, of those marching on the town and those ranked, and of lairs."""
    lines = {"monsters": "Monsters alive", "attackers": "Marching", "ranked": "Ranked"}
    _over_time(result, ax, lines | {"lairs": "Lairs standing"}, "Mean")


def _bars(ax: Axes, estimates: pd.DataFrame, names: Sequence[str], label: str) -> None:
    style.bars(ax, names, estimates)
    ax.set(xlabel=label, xlim=(0, None))


@style.figure
def raid_outcomes(result: Result, ax: Axes, *, most_rows: int = 40) -> None:
    """How each lair's raids end, the most harmful lair first."""
    outcomes = data.outcomes_by_lair(result).head(most_rows)
    if outcomes.empty:
        return style.no_data(ax, _NO_RAIDS)
    thickness = style.rows(ax, [id_as_words(lair) for lair in outcomes.index])
    shares, left = outcomes.div(outcomes.sum(axis=1), axis=0), 0
    for outcome, colour in _OUTCOME_COLOURS.items():
        label = id_as_words(outcome).capitalize()
        ax.barh(range(len(shares)), shares[outcome], thickness, left, color=colour, label=label)
        left += shares[outcome]
    ax.set_xlim(0, 1)
    style.as_percent(ax.xaxis)
    style.legend_above(ax, "right")
    return None


@style.figure
def raid_losses(result: Result, ax: Axes) -> None:
    """Heroes killed a raid by lair, with intervals."""
    losses = data.by_lair(result, "heroes_lost").sort_values("estimate", ascending=False)
    if losses.empty:
        return style.no_data(ax, _NO_RAIDS)
    return _bars(ax, losses, [id_as_words(lair) for lair in losses.index], "Heroes killed a raid")


@style.figure
def hero_killers(result: Result, ax: Axes) -> None:
    """Heroes killed a game, by why their killer was in the world."""
    losses = data.deaths_by_origin(result)
    if losses.empty:
        return style.no_data(ax, "No hero died.")
    return _bars(ax, losses, [data.ORIGINS[origin] for origin in losses.index], "Heroes killed a game")


@style.figure
def castle_killers(result: Result, ax: Axes) -> None:
    """The monsters that most often strike a castle's last blow."""
    shares = data.shares_of(result, "felled_by").head(data.LEADERS)
    if shares.empty:
        return style.no_data(ax, "No castle fell.")
    _bars(ax, shares, [id_as_words(name) for name in shares.index], "Share of fallen castles")
    style.as_percent(ax.xaxis)
    return None


def draw_replay(replay: Replay, figure: Figure) -> None:
    played = cast(KingdomReplay, replay)
    figure.set_size_inches(13, 8)
    panels = figure.subplot_mosaic(
        [["map", "units"], ["map", "castle"], ["map", "town"]], width_ratios=(3, 2), height_ratios=(2, 2, 3)
    )
    _draw_land(played, panels["map"], played.reach)
    _label_lairs(played, panels["map"])
    _draw_land(played, panels["town"], 2.5 * played.scenario.castle.clearance)
    panels["town"].set(xlabel="The town, closer", xticks=[], yticks=[])
    _draw_course(played, panels["units"], panels["castle"])


def _draw_land(replay: KingdomReplay, ax: Axes, reach: float) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Circle

    colours, edge = ListedColormap(list(_TERRAIN_COLOURS.values())), replay.reach
    extent = (-edge, edge, -edge, edge)
    ax.imshow(replay.terrain, cmap=colours, vmin=-0.5, vmax=colours.N - 0.5, origin="lower", extent=extent)
    slain, dead = (replay.deaths[replay.deaths["hero"] == hero] for hero in (False, True))
    ax.scatter(slain["x"], slain["y"], s=6, c=style.GREY, linewidths=0, label="Monster slain")
    ax.scatter(dead["x"], dead["y"], s=16, c=style.RED, marker="x", linewidths=0.9, label="Hero killed")
    for place in replay.places[replay.places["role"] != "building"].itertuples():
        colour = style.BLUE if place.role == "castle" else style.INK
        disc = Circle((place.x, place.y), max(place.radius, 2), color=colour, fill=place.standing, alpha=0.65)
        ax.add_patch(disc)
    buildings = replay.places[replay.places["role"] == "building"]
    faces = [style.BLUE if standing else "white" for standing in buildings["standing"]]
    ax.scatter(
        buildings["x"], buildings["y"], s=18, c=faces, marker="s", edgecolors=style.BLUE, label="Building"
    )
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach))
    ax.grid(False)


def _label_lairs(replay: KingdomReplay, ax: Axes) -> None:
    from matplotlib.patches import Patch

    for lair in replay.places[replay.places["role"] == "lair"].itertuples():
        box = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1.5}
        text = lair.name + ("" if lair.standing else " (razed)")
        ax.text(lair.x, lair.y + lair.radius + 4, text, ha="center", fontsize=9, bbox=box)
    ax.set(xlabel="Tiles east of the castle (hollow: destroyed)", ylabel="Tiles north")
    terrains = [Patch(color=colour, label=name) for name, colour in _TERRAIN_COLOURS.items()]
    handles = [*ax.get_legend_handles_labels()[0], *terrains]
    ax.legend(handles=handles, loc="lower left", bbox_to_anchor=(0, 1), ncols=5, borderaxespad=0.2)


def _draw_course(replay: KingdomReplay, units: Axes, castle: Axes) -> None:
    series = pd.DataFrame(replay.batch.sums[:, :, 1], replay.batch.times, QUANTITIES)
    series = series[series.index < replay.events["time"].iloc[-1] + series.index[1]]
    for quantity, label in (("guild", "Guild size"), ("monsters", "Monsters"), ("attackers", "Marching")):
        units.plot(series[quantity], label=label)
    castle.plot(series["castle_health"] / 100, label="Castle health")
    for index, second in enumerate(replay.batch.raids["second"].unique().to_pylist()):
        units.axvline(second, color=style.LIGHT, zorder=0, label=None if index else "Raid")
    style.as_percent(castle.yaxis)
    for ax in (units, castle):
        ax.set_ylim(bottom=0)
        _in_minutes(ax, replay.scenario.minutes)
        style.legend_above(ax)
