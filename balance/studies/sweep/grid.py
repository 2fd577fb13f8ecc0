"""Expanding a sweep's axes into validated scenarios, one for each cell."""

import itertools
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, whole_number
from balance.core.keys import flatten
from balance.core.privacy import short_names
from balance.core.reading import read_toml
from balance.game import Game
from balance.game.registry import comparable, game_of
from balance.loading.scenarios import Draft, ScenarioLike, draft
from balance.loading.studies import MAX_SEED, StudyFile
from balance.run.cells import study_manifest
from balance.run.contents import as_list
from balance.run.manifest import CELLS, Manifest
from balance.run.metrics import metric_named
from balance.run.stopping import StoppingRule
from balance.scenario.edits import Relative
from balance.scenario.model import Scenario
from balance.scenario.origins import Origin, Overrides, origin_of
from balance.studies.inactive import study_notes
from balance.studies.space import dimensions, point, ranges_by_key, unit_sample
from balance.studies.sweep.spec import AXIS_TABLES, BASE_AXIS, MAX_CELLS, Axis, Sample, SweepFile, axes_of


@dataclass(frozen=True)
class Grid:
    """A sweep's cells. `labels` holds each cell's swept values, and `axes` groups the keys that vary together."""

    name: str
    settings: SweepFile
    seed: int
    axes: list[tuple[str, ...]]
    labels: list[dict[str, Any]]
    scenarios: list[Scenario]

    @property
    def game(self) -> Game:
        return game_of(self.scenarios[0])

    def notes(self) -> list[str]:
        return study_notes(self.scenarios, self.labels[0])

    def stopping_rule(
        self, runs: int | None, precision: Mapping[str, float | str] | None, max_runs: int | None
    ) -> StoppingRule:
        """Build the stopping rule. These arguments override the sweep file's values."""
        file = self.settings
        return StoppingRule.of(
            self.game,
            file.runs if runs is None else runs,
            precision or file.precision,
            file.max_runs if max_runs is None else max_runs,
        )

    def manifest(self) -> Manifest:
        manifest = study_manifest("sweep", self.scenarios, self.seed)
        cells = [
            entry | {"values": labels} for entry, labels in zip(manifest.pop(CELLS), self.labels, strict=True)
        ]
        about = {"name": self.name, "question": self.settings.question, "metrics": self.settings.metrics}
        return manifest | about | {"axes": self.axes, CELLS: cells}


def is_sweep_file(source: object) -> bool:
    if (
        not isinstance(source, str | os.PathLike)
        or Path(source).suffix.lower() != ".toml"
        or not Path(source).is_file()
    ):
        return False
    return any(key in read_toml(Path(source)) for key in (*AXIS_TABLES, "question", BASE_AXIS))


def plan_grid(
    source: ScenarioLike,
    grid: Mapping[Any, Any] | None = None,
    sample: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int | None = None,
    choice: int | None = None,
    metrics: Sequence[str] = (),
) -> Grid:
    """Build a sweep's grid. `source` is the base scenario, or a sweep file that the other arguments add to."""
    from_file, given = is_sweep_file(source), axes_of({} if grid is None else grid)
    file = StudyFile.open(source if from_file else {}, "sweep")  # type: ignore[arg-type]
    settings = file.validated(SweepFile)
    settings = settings.model_copy(update={"metrics": tuple(as_list(metrics)) or settings.metrics})
    seed = settings.seed if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    base_draft = None if from_file else draft(source, choice=choice)
    cases = base_draft.file if base_draft and base_draft.open_choices else None
    if cases and cases.key not in {one for axis in given for one in axis.keys}:
        given = [*axes_of({cases.key: list(cases.cases)}), *given]
    try:
        folders = dict.fromkeys((key for axis in settings.axes() for key in axis.keys), file.folder)
        axes = [*settings.axes(), *given]
        sampled = settings.sample if sample is None else StudyFile.open(sample, "sample").validated(Sample)
        _check_axes(axes, sampled, flatten(overrides or {}))
    except InputError as error:
        raise (file.error(str(error)) if from_file else error) from None

    def base(given: ScenarioLike | None, folder: Path) -> Draft:
        if given is None:
            raise file.error('there is no base scenario. Add one, such as scenario = "PRESET".')
        found = base_draft if base_draft and given is source else draft(given, folder, choice=choice)
        return found.overlaid(settings.set, Origin(file.where, "file"), file.folder).overlaid(
            overrides or {}, origin_of(overrides)
        )

    named = [
        values[axis.keys.index(BASE_AXIS)]
        for axis in axes
        if BASE_AXIS in axis.keys
        for values in axis.points
    ]
    bases = {id(given): base(given, folders.get(BASE_AXIS, Path())) for given in named}
    first = (
        next(iter(bases.values())) if bases else base(settings.scenario if from_file else source, file.folder)
    )
    for name in settings.metrics:
        metric_named(first.game, name)

    groups = [axis.keys for axis in axes]
    if sampled:
        axes.append(_sampled_axis(first.build(), sampled, seed))
        groups += [(key,) for key in axes[-1].keys]
    keys = [key for axis in axes for key in axis.keys]
    labels, scenarios = [], []
    names = short_names(item for axis in axes for row in axis.points for one in row for item in _items(one))
    for points in itertools.product(*(axis.points for axis in axes)):
        values = dict(zip(keys, itertools.chain(*points), strict=True))
        cell = bases[id(values[BASE_AXIS])] if bases else first
        for key in filter(BASE_AXIS.__ne__, keys):
            origin = (
                grid.origin
                if isinstance(grid, Overrides) and key not in folders
                else Origin(f"{file.where} axis")
            )
            cell = cell.overlaid({key: values[key]}, origin, folders.get(key, Path()))
        if not comparable(cell.game, first.game):
            raise InputError("A sweep's scenarios must all be of one game, as games have different metrics.")
        scenarios.append(cell.build())
        labels.append(_labels(values, scenarios[-1], names))
    return Grid(
        file.name
        if from_file
        else first.name
        if first.file and groups == [(first.file.key,)]
        else f"{first.name} sweep",
        settings,
        seed,
        groups,
        labels,
        scenarios,
    )


def _check_axes(axes: Sequence[Axis], sample: Sample | None, fixed: Mapping[str, Any]) -> None:
    keys = [key for axis in axes for key in axis.keys]
    keys += [key for key, _ in ranges_by_key(sample.ranges)] if sample else []
    if not keys:
        raise InputError("The sweep has no axis. Give one, such as --grid KEY=40,80.")
    for key in keys:
        if keys.count(key) > 1:
            raise InputError(f"The axis {key} is repeated: a key can be on one axis only.")
        if key in fixed:
            raise InputError(f"{key} is both swept and set: drop one of the two.")
    cells = math.prod(len(axis.points) for axis in axes) * (sample.points if sample else 1)
    if cells > MAX_CELLS:
        raise InputError(
            f"The grid has {cells:,} cells, over the limit of {MAX_CELLS:,}. Use fewer values, or a sample."
        )


def _sampled_axis(scenario: Scenario, sample: Sample, seed: int) -> Axis:
    space = dimensions(scenario, sample.ranges)
    points = unit_sample(sample.method, len(space), sample.points, seed)
    return Axis(tuple(one.key for one in space), tuple(tuple(point(space, row).values()) for row in points))


def _items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _labels(values: Mapping[str, Any], scenario: Scenario, names: Mapping[str, str]) -> dict[str, Any]:
    """Return a cell's swept values as its scenario normalised them. A list becomes text, so pandas can group by it."""
    resolved = scenario.values()
    labels = {}
    for key, given in values.items():
        value = (
            given
            if Relative.of(given)
            else resolved.get(key, given.name if isinstance(given, Scenario) else given)
        )
        if isinstance(value, list | tuple):
            value = " + ".join(names.get(str(one), str(one)) for one in value) or "none"
        value = names.get(str(value), value)
        labels[key] = value if value is None or isinstance(value, int | float | str) else str(value)
    return labels
