"""What sweep, gate and tuning files share."""

import math
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ValidationError, model_validator

from balance.core.errors import InputError, brief, suggest
from balance.core.keys import MAX_DEPTH, flatten
from balance.core.privacy import shown
from balance.core.reading import read_toml
from balance.game.inference import blockers
from balance.loading.scenarios import Draft, draft, draft_from_table
from balance.scenario.origins import Origin, origin_of
from balance.scenario.parameters import Group, chosen
from balance.scenario.validation import Conflict, explain

MAX_RUNS = 10_000_000
MAX_SEED = 2**63 - 1
MIN_RUNS_FOR_A_VERDICT = 30
StudyLike = str | os.PathLike[str] | Mapping[str, Any]
Model = TypeVar("Model", bound=Group)


class Band(Group):
    """A metric, and the limits within which it must lie."""

    metric: str = chosen(..., "The metric's name.")
    min: float | None = chosen(None, "The least allowed.")
    max: float | None = chosen(None, "The most allowed.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise Conflict(f"min = {self.min:g} is above max = {self.max:g}.")
        return self

    @property
    def limits(self) -> tuple[float, float]:
        return -math.inf if self.min is None else self.min, math.inf if self.max is None else self.max

    @property
    def has_band(self) -> bool:
        return self.min is not None or self.max is not None


@dataclass(frozen=True)
class StudyFile:
    """A study's table, from a file or given in Python. Paths in it are relative to `folder`.

    `where` names the file in messages and reports.
    """

    table: Mapping[str, Any]
    name: str
    where: str
    folder: Path

    @classmethod
    def open(cls, source: StudyLike, kind: str) -> Self:
        if isinstance(source, Mapping):
            return cls(source, kind, kind, Path())
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"A {kind} is a file's path or a dict, not {brief(source)}.")
        path = Path(source)
        return cls(read_toml(path), path.stem, shown(path), path.parent)

    def validated(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.table)
        except ValidationError as error:
            raise explain(error, model, {}, self.where) from None

    def with_every_case(
        self, users: str, overrides: Mapping[str, Any] | None, own_keys: Collection[str] = ()
    ) -> tuple[Self, list[str]]:
        """Replace each scenario that is a save of several cases by one scenario for each case.

        `users` names the list, such as `checks`, whose entries refer to scenarios and are repeated likewise. A case
        whose metrics would have no data is left out, unless all are. Returns the new file, and a warning for each
        case left out.
        """
        tables, entries, notes = self.table.get("scenarios"), self.table.get(users), []
        if not isinstance(tables, Mapping) or not tables or not isinstance(entries, list | tuple):
            return self, []
        scenarios: dict[str, Any] = {}
        for name, table in tables.items():
            own = {key: table[key] for key in own_keys if key in table} if isinstance(table, Mapping) else {}
            (found,) = self.drafts(
                {name: {key: table[key] for key in table if key not in own} if own else table}, None
            ).values()
            file = found.file
            each = found.each_case() if file and file.key not in (overrides or {}) else {}
            cases = {f"{name}, {file and file.noun} {choice}": one.build() for choice, one in each.items()}
            blocked = {
                label: causes[0] for label, one in cases.items() if (causes := blockers(found.game, one))
            }
            if len(blocked) < len(cases):
                notes += [f"{label} is left out. {cause}" for label, cause in blocked.items()]
                cases = {label: one for label, one in cases.items() if label not in blocked}
            scenarios |= {label: {"extends": one, **own} for label, one in cases.items()} or {name: table}
            entries = [copy for entry in entries for copy in _for_each(entry, name, list(cases))]
        return replace(self, table={**self.table, "scenarios": scenarios, users: entries}), notes

    def error(self, message: str) -> InputError:
        return InputError(f"{self.where}: {message}")

    def drafts(self, tables: Mapping[str, Any], overrides: Mapping[str, Any] | None) -> dict[str, Draft]:
        """Open the `[scenarios.NAME]` tables. Each override goes to the scenarios whose game has its key."""
        if not tables:
            raise self.error(
                'there is no scenario. Add one, such as [scenarios.base] with extends = "PRESET".'
            )
        drafts = {
            name: draft_from_table(table, Origin(f"{self.where} [scenarios.{name}]", "file"), self.folder)
            if isinstance(table, Mapping)
            else draft(table, self.folder)
            for name, table in tables.items()
        }
        for key, value in flatten(overrides or {}).items():
            owners = [name for name, one in drafts.items() if one.takes(key)]
            drafts |= {
                name: drafts[name].overlaid({key: value}, origin_of(overrides)) for name in owners or drafts
            }
        return drafts

    def require_scenario(self, name: str, known: Mapping[str, Any], user: str) -> None:
        if name not in known:
            raise self.error(
                f"{user} names the scenario {brief(name)}, which the file lacks. {suggest(name, known)}"
            )


def _for_each(entry: Any, name: str, labels: list[str]) -> list[Any]:
    names_it = labels and isinstance(entry, Mapping) and entry.get("scenario") == name
    return [{**entry, "scenario": label} for label in labels] if names_it else [entry]


def dotted(table: Mapping[Any, Any], markers: frozenset[str], prefix: str = "") -> list[tuple[Any, Any]]:
    """Like `flatten`, but a table with one of the `markers` is a value, and a repeated key stays repeated."""
    if prefix.count(".") > MAX_DEPTH:
        raise InputError(f"The key {brief(prefix)} is nested too deeply.")
    items = []
    for key, value in table.items():
        if isinstance(value, Mapping) and value and not markers & set(value):
            items += dotted(value, markers, f"{prefix}{key}.")
        else:
            items.append((f"{prefix}{key}" if prefix else key, value))
    return items
