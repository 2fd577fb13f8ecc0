"""A scenario: one frozen, validated set of parameters that knows where each value came from."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pydantic import PrivateAttr, ValidationError

from balance.core.errors import InputError, suggest
from balance.core.formatting import Number
from balance.core.keys import flatten, nest
from balance.core.privacy import masked
from balance.document.blocks import Section, Table
from balance.document.html import to_html
from balance.scenario.edits import is_edit, places, resolved
from balance.scenario.migration import Migration
from balance.scenario.origins import DEFAULT, Note, Origin, Provenance, SourceFile, as_note
from balance.scenario.parameters import Declaration, Group, Unset, walk
from balance.scenario.tables import new_entries
from balance.scenario.validation import explain


@dataclass(frozen=True)
class Parameter:
    key: str
    value: Any
    declared: Declaration
    origin: str


class Scenario(Group):
    """Every parameter of one case. Read one with `scenario["days"]`; make one with `load`.

    For a game of your own, subclass it, and declare each parameter with `documented`, `assumed` or `chosen`.
    """

    __slots__ = ("_fingerprint",)  # not a private attribute, which pydantic would pass on to a changed copy
    game: ClassVar[str] = ""
    _migration: ClassVar[Migration] = Migration()
    _featured: ClassVar[Mapping[str, str]] = {}
    """The parameters that `explore` shows first, each with its name in plain words, by key."""
    _provenance: Provenance = PrivateAttr(Provenance())

    @classmethod
    def build(
        cls,
        values: Mapping[str, Any],
        *,
        name: str = "",
        origins: Mapping[str, Origin] | None = None,
        notes: Iterable[Note | str] = (),
        files: Iterable[SourceFile] = (),
    ) -> Self:
        """Validate `values`, given by dotted key. `origins` has each key's source, in the order they were applied."""
        name, sources = name or cls.game, dict(origins or {})
        retired = cls._migration.retired
        gone = {key: sources.pop(key) for key in retired if key in sources}
        try:
            flat = {key: value for key, value in flatten(values).items() if key not in retired}
            scenario = cls.model_validate(given := nest(flat))
            added = new_entries(cls, given)
            _refuse_ambiguous_none(scenario, flat, sources)
        except ValidationError as error:
            raise explain(error, cls, sources, name) from None
        except InputError as error:
            raise InputError(f"{next(reversed(sources.values()), name)}: {error}") from None
        notes = [
            *notes,
            *(f"{key} no longer has any effect. {retired[key]}" for key in gone if gone[key].is_users),
            *(
                f"{key} is a new entry of its table. If you meant another, check its spelling."
                for key in added
            ),
        ]
        scenario._provenance = Provenance(
            name, sources, tuple(dict.fromkeys(map(as_note, notes))), tuple(files)
        )
        return scenario

    def changed(self, values: Mapping[str, Any], origin: str = "override", name: str | None = None) -> Self:
        """Make a copy with some values replaced.

        A value may be relative, such as `"+10%"`. A key may have a wildcard, or name an item of a list.
        """
        values, before = flatten(values), self._provenance
        if any(is_edit(key, value) for key, value in values.items()):
            values = resolved(self, values)
        kept = {key: source for key, source in before.origins.items() if key not in values}
        return self.build(
            self.values() | values,
            name=name or before.name,
            origins=kept | dict.fromkeys(values, Origin(origin)),
            notes=[note for note in before.notes if values.keys().isdisjoint(note.keys)],
            files=before.files,
        )

    @property
    def name(self) -> str:
        return self._provenance.name or self.game

    @property
    def notes(self) -> tuple[str, ...]:
        """Warnings about the scenario's files, and about values that do not do what they seem to."""
        return tuple(dict.fromkeys(map(str, notes_of(self))))

    def _warnings(self) -> Iterator[Note | str]:
        """Find the warnings that follow from the values and their origins. A game's subclass extends this."""
        yield from ()

    def _rules_in_use(self) -> str:
        """Say which of a game's several sets of rules applies, and how that is known. Every output prints it."""
        return ""

    def _following(self) -> Iterable[str]:
        """Name the parameters whose default is derived from other parameters, unless they are set."""
        return ()

    @property
    def origins(self) -> dict[str, str]:
        """Where each value that is not a default came from."""
        return {key: origin.text for key, origin in self._provenance.origins.items()}

    def values(self) -> dict[str, Any]:
        """Every value by dotted key, as JSON would hold it."""
        return flatten(self.model_dump(mode="json"))

    def parameters(self) -> Iterator[Parameter]:
        """List every parameter, with its value, declaration and origin."""
        values, origins = self.values(), self.origins
        for key, _, declared in walk(self):
            yield Parameter(key, values.get(key), declared, origins.get(key, DEFAULT))

    def fingerprint(self) -> str:
        """Hash the game's name and the values. The scenario's name and origins do not count."""
        if not hasattr(self, "_fingerprint"):
            text = json.dumps([self.game, self.values()], sort_keys=True)
            object.__setattr__(self, "_fingerprint", hashlib.sha256(text.encode()).hexdigest()[:16])
        return str(self._fingerprint)  # type: ignore[attr-defined]

    def __getitem__(self, key: str) -> Any:
        values = self.values()
        if key not in values and is_edit(key):
            values = {name: place.value for name, place in places(self).items()}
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
        given = [one for one in parameters if one.key in self._provenance.origins]
        tables = [parameter_table(given)] if given else []
        tables.append(parameter_table(parameters, f"All {len(parameters):,} parameters", folded=True))
        return to_html([Section(f"Scenario {self.name}", [*self.notes, *tables])])


def _refuse_ambiguous_none(
    scenario: Scenario, values: Mapping[str, Any], origins: Mapping[str, Origin]
) -> None:
    """Refuse `none` on the command line for a parameter where users could take it for zero or empty.

    In a file, `none` always means that the parameter is not set.
    """
    for key, origin in origins.items():
        typed = origin.text.startswith("--") and str(values.get(key) or "").strip().lower() == "none"
        if typed and (unset := unset_of(scenario, key)):
            nothing = f"For nothing at all, give {unset.nothing}. " if unset.nothing else ""
            word = unset.word.replace(" ", "-")
            raise InputError(f"{key}=none is ambiguous. {nothing}To leave it unset, give {word}.")


def unset_of(scenario: Scenario, key: str) -> Unset | None:
    """Find a parameter's `Unset` annotation, if it has one."""
    return next((declared.unset for name, _, declared in walk(scenario) if name == key), None)


def worded(scenario: Scenario, key: str, value: Any) -> Any:
    """Replace None by a key's own word for being unset, such as "as is", if it has one."""
    return unset.word if value is None and (unset := unset_of(scenario, key)) else value


def provenance(scenario: Scenario) -> Provenance:
    """Give a scenario's origins, warnings and files. As an attribute, this could clash with a parameter's name."""
    return scenario._provenance


def notes_of(scenario: Scenario) -> list[Note]:
    """List a scenario's warnings with their details, where `scenario.notes` gives only their text."""
    return list(dict.fromkeys((*scenario._provenance.notes, *map(as_note, scenario._warnings()))))


def shared_notes(scenarios: Iterable[Scenario], varied: Iterable[str] = ()) -> list[str]:
    """List the warnings of several scenarios, giving once any that differs only in its origin.

    A warning that asks for one of the `varied` keys is left out, since it holds for only some of the scenarios.
    """
    keys, alike = set(varied), dict[str, dict[str, None]]()
    for note in (note for one in scenarios for note in notes_of(one) if keys.isdisjoint(note.keys)):
        alike.setdefault(note.text, {})[str(note)] = None
    return [f"{first} (Likewise for {len(more)} more.)" if more else first for first, *more in alike.values()]


def unpinned(scenario: Scenario) -> list[str]:
    """List the parameters that are still derived from others. An exported copy must leave them unset to stay so."""
    return [key for key in scenario._following() if key not in scenario._provenance.origins]


class UnknownKey(InputError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


def show_value(value: Any, width: int = 60) -> str:
    """Format a parameter's value for a table cell."""
    if value is None:
        return Number("none")
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return f"{len(value)} entries"
    if type(value) in (int, float) or isinstance(value, float):
        return Number(f"{value:.6g}" if isinstance(value, float) else str(value), value)
    text = json.dumps(masked(value), ensure_ascii=False).replace('"', "")
    return text if len(text) <= width else text[: width - 1] + "…"


def value_text(parameter: Parameter) -> str:
    """Write a parameter's value with its unit, or its own word for being unset."""
    declared = parameter.declared
    if parameter.value is None:
        return declared.unset.word if declared.unset else "none"
    return f"{show_value(parameter.value)} {declared.unit}".strip()


def parameter_table(parameters: list[Parameter], caption: str = "", folded: bool = False) -> Table:
    rows = [
        [
            one.key,
            value_text(one),
            one.origin,
            one.declared.source,
            one.declared.description,
        ]
        for one in parameters
    ]
    return Table(["Key", "Value", "From", "Source", "Meaning"], rows, caption, folded)


def differences(a: Mapping[str, Any], b: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Find the keys whose values differ between two scenarios' `values()`, with both values.

    A path counts as equal to the masked form in which results store it.
    """
    pairs = {key: (a.get(key), b.get(key)) for key in {**a, **b}}
    return {key: (old, new) for key, (old, new) in pairs.items() if old != new and masked(old) != masked(new)}
