"""A scenario: one frozen, validated set of parameters that knows where each value came from."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pydantic import PrivateAttr, ValidationError

from balance.core.errors import InputError, suggest
from balance.core.keys import flatten, nest
from balance.document.blocks import Section, Table, to_html
from balance.scenario.parameters import Declaration, Group, walk
from balance.scenario.validation import explain

DEFAULT = "default"


@dataclass(frozen=True)
class Parameter:
    key: str
    value: Any
    declared: Declaration
    origin: str


class Scenario(Group):
    """Every parameter of one case. Read one with `scenario["server.max_raiders"]`; make one with `load`."""

    game: ClassVar[str]
    _name: str = PrivateAttr("")
    _origins: dict[str, str] = PrivateAttr(default_factory=dict)
    _notes: tuple[str, ...] = PrivateAttr(())

    @classmethod
    def build(
        cls,
        values: Mapping[str, Any],
        *,
        name: str = "",
        origins: Mapping[str, str] | None = None,
        notes: tuple[str, ...] = (),
    ) -> Self:
        """Validate dotted `values`. `origins` says where each came from, the latest last."""
        name, origins = name or cls.game, dict(origins or {})
        try:
            scenario = cls.model_validate(nest(flatten(values)))
        except ValidationError as error:
            raise explain(error, cls, origins, name) from None
        except InputError as error:
            raise InputError(f"{next(reversed(origins.values()), name)}: {error}") from None
        scenario._name, scenario._origins, scenario._notes = name, origins, notes
        return scenario

    def changed(self, values: Mapping[str, Any], origin: str = "override", name: str | None = None) -> Self:
        """A copy with some values replaced."""
        values = flatten(values)
        kept = {key: source for key, source in self._origins.items() if key not in values}
        return self.build(
            self.values() | values,
            name=name or self._name,
            origins=kept | dict.fromkeys(values, origin),
            notes=self._notes,
        )

    @property
    def name(self) -> str:
        return self._name or self.game

    @property
    def notes(self) -> tuple[str, ...]:
        """Warnings from reading the scenario's files."""
        return self._notes

    @property
    def origins(self) -> dict[str, str]:
        """Where each value that is not a default came from."""
        return dict(self._origins)

    def values(self) -> dict[str, Any]:
        """Every value by dotted key, as JSON would hold it."""
        return flatten(self.model_dump(mode="json"))

    def parameters(self) -> Iterator[Parameter]:
        values = self.values()
        for key, _, declared in walk(self):
            yield Parameter(key, values.get(key), declared, self._origins.get(key, DEFAULT))

    def fingerprint(self) -> str:
        """Equal for scenarios with equal values, whatever their names and origins."""
        text = json.dumps([self.game, self.values()], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def __getitem__(self, key: str) -> Any:
        values = self.values()
        if key not in values:
            raise UnknownKey(f"Unknown key '{key}'. {suggest(key, values)}")
        return values[key]

    def __contains__(self, key: object) -> bool:
        return key in self.values()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self.fingerprint() == other.fingerprint()

    def __hash__(self) -> int:
        return hash(self.fingerprint())

    def __repr__(self) -> str:
        return f"<{self.game} scenario {self.name!r}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        parameters = list(self.parameters())
        given = [one for one in parameters if one.origin != DEFAULT]
        tables = [parameter_table(given)] if given else []
        tables.append(parameter_table(parameters, f"All {len(parameters):,} parameters", folded=True))
        return to_html([Section(f"Scenario {self.name}", [*self.notes, *tables])])


class UnknownKey(InputError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


def show_value(value: Any, width: int = 60) -> str:
    """A parameter's value for a table cell."""
    if value is None:
        return "none"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return f"{len(value)} entries"
    text = (
        f"{value:.6g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False).replace('"', "")
    )
    return text if len(text) <= width else text[: width - 1] + "…"


def parameter_table(parameters: list[Parameter], caption: str = "", folded: bool = False) -> Table:
    rows = [
        [
            one.key,
            f"{show_value(one.value)} {one.declared.unit if one.value is not None else ''}".strip(),
            one.origin,
            one.declared.source,
            one.declared.description,
        ]
        for one in parameters
    ]
    return Table(["Key", "Value", "From", "Source", "Meaning"], rows, caption, folded)


def differences(a: Mapping[str, Any], b: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The keys whose values differ between two scenarios' `values()`."""
    return {key: (a.get(key), b.get(key)) for key in {**a, **b} if a.get(key) != b.get(key)}
