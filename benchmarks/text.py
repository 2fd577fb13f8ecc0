"""The benchmark's figures as Markdown tables, which read well in a terminal and paste into the docs."""

from collections.abc import Sequence

from benchmarks.race import Race
from benchmarks.suite import GAMES, Figures
from benchmarks.timing import Spread

Rows = list[list[str]]


def as_text(figures: Figures) -> str:
    machine, effort = figures.machine, figures.effort
    versions = ", ".join(f"{name} {number}" for name, number in machine.versions.items())
    heading = (
        f"{machine.processor}, {machine.cores} cores, {machine.system}; {versions}.\n"
        f"Medians, with the least and greatest of {effort.repeats} repeats for rates "
        f"and of {effort.slow_repeats} for the rest."
    )
    tables = [_speed(figures), _whole_runs(figures), _agreement(figures.colony), _agreement(figures.kingdom)]
    return "\n\n".join([heading, *map(_table, tables)])


def _speed(figures: Figures) -> Rows:
    races, cold = (figures.colony, figures.kingdom), figures.cold_start_seconds
    return [
        ["", "Colony", "Kingdom"],
        ["Runs a second, one core", *(_spread(race.one_core) for race in races)],
        ["Runs a second, all cores", *(_spread(race.all_cores) for race in races)],
        ["Runs a second, Mesa", *(_spread(race.mesa) for race in races)],
        ["One core against Mesa, ×", *(_spread(race.speedup_spread) for race in races)],
        ["All cores against one, ×", *(_spread(race.parallel_spread) for race in races)],
        ["Full `kingdom`, game hours a second, one core", "", _spread(figures.full_kingdom_hours_a_second)],
        *(
            [f"Time at ten times the {what}, ×", *(_spread(figures.growth[game][what]) for game in GAMES)]
            for what in figures.growth["colony"]
        ),
        ["Warm start, s", *(_spread(figures.warm_start_seconds[game]) for game in GAMES)],
        ["Cold start with compile, s", *(_number(cold[game]) if cold else "skipped" for game in GAMES)],
    ]


def _whole_runs(figures: Figures) -> Rows:
    return [["`balance run`, with report", "Runs", "Seconds", "Share outside kernels", "Peak MB"]] + [
        [f"`{one.scenario}`", f"{one.runs:,}", *map(_spread, (one.seconds, one.outside_kernels, one.peak_mb))]
        for one in figures.whole_runs
    ]


def _agreement(race: Race) -> Rows:
    rows = [
        [f"`{race.scenario}`", f"balance, {race.runs:,} runs", f"Mesa, {race.mesa_runs:,}", "Margin", "Agree"]
    ]
    for one in race.outcomes:
        means = (f"{mean:.5g}" for mean in (one.balance, one.mesa))
        rows.append([one.outcome, *means, _number(one.margin), "yes" if one.agrees else "NO"])
    return rows


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _spread(spread: Spread) -> str:
    middle, low, high = map(_number, (spread.median, spread.low, spread.high))
    return middle if low == high else f"{middle} ({low}–{high})"


def _table(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(str.ljust, cells, widths))} |"

    return "\n".join(map(line, [rows[0], ["-" * width for width in widths], *rows[1:]]))
