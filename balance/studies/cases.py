"""One study for each case of a save that holds several."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from balance.core.errors import InputError
from balance.core.writing import file_stem
from balance.game.inference import blockers
from balance.game.registry import game_of
from balance.loading.scenarios import every_case, load
from balance.run import store
from balance.run.manifest import Manifest, report_manifest
from balance.run.progress import warn
from balance.run.result import Result
from balance.run.viewed import Viewed
from balance.scenario.model import Scenario

_IDENTIFYING = ("seed", "metric", "steps", "minimize")


@dataclass(frozen=True, repr=False, eq=False)
class ByCase(Viewed, Mapping[str, Any]):
    """A comparison or advice for each case of a save, as a mapping from the case's id, such as `study["2"]`."""

    name: str
    notes: list[str]
    folder: Path | None
    _manifest: Manifest
    _labels: dict[str, str]
    _studies: dict[str, Any] = field(default_factory=dict)

    def __getitem__(self, case: str | int) -> Any:
        return self._studies[str(case)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._studies)

    def __len__(self) -> int:
        return len(self._studies)

    def summary(self) -> pd.DataFrame:
        """Stack the studies' summaries, with the `case` as the first level of the index."""
        return pd.concat({case: study.summary() for case, study in self.items()}, names=["case"])


def cases_in(source: Any) -> dict[str, Any]:
    """Load the cases of a save or of a dict, or else the one scenario. A result stays as it is."""
    if isinstance(source, Mapping):
        if not source:
            raise InputError("The dict of scenarios is empty.")
        return {str(case): load(one) for case, one in source.items()}
    return {"": source} if isinstance(source, Result) else every_case(source)


def for_each_case(
    study: Callable[..., Any], kind: str, sides: Sequence[dict[str, Any]], options: Mapping[str, Any]
) -> ByCase:
    """Run a study on each case that all sides have. A side with one scenario stands beside every case."""
    several = [side for side in sides if len(side) > 1]
    shared = [case for case in several[0] if all(case in side for side in several)]
    if not shared or any(isinstance(one, Result) for side in sides for one in side.values()):
        raise InputError("The two sides have no case in common. Choose one with --colony (colony= in load).")
    each: dict[str, list[Scenario]] = {
        case: [side[case] if len(side) > 1 else next(iter(side.values())) for side in sides]
        for case in shared
    }
    names = {case: side[case].name.removesuffix(", changed") for side in several[::-1] for case in side}
    notes = [f"{name} is left out: only one side has it." for case, name in names.items() if case not in each]
    causes = {case: [blockers(game_of(one), one) for one in own] for case, own in each.items()}
    blocked = {case: own[0][0] for case, own in causes.items() if all(own)}
    if len(blocked) < len(each):
        notes += [f"{names[case]} is left out. {cause}" for case, cause in blocked.items()]
        each = {case: own for case, own in each.items() if case not in blocked}
    warn(notes)

    name = names[shared[0]].rpartition(", ")[0] or f"{len(shared)} scenarios"
    labels = {case: names[case].removeprefix(f"{name}, ") if case.isdigit() else case for case in each}
    scenarios = [one for own in each.values() for one in own]
    manifest = report_manifest(f"{kind} by case", *scenarios, *map(options.get, _IDENTIFYING))
    found = ByCase(
        name, notes, store.folder_for(options.get("out"), f"{name} {kind}", manifest), manifest, labels
    )
    if found.folder:
        with store.claim(found.folder, manifest):  # or the cases' folders would make it look like another's
            pass
    for case, own in each.items():
        out = found.folder and found.folder / file_stem(labels[case])
        found._studies[case] = study(*own, **{**options, "out": out})
    return found
