"""Layers of values, and their merge. Every source of a scenario gives layers, and a later layer wins."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

from balance.core.errors import InputError
from balance.scenario.edits import is_edit, resolved
from balance.scenario.model import Scenario, provenance
from balance.scenario.origins import DEFAULT, Note, Origin, Provenance, SourceFile, as_note

DEFAULTS = Origin(DEFAULT, "default")
S = TypeVar("S", bound=Scenario)


@dataclass(frozen=True)
class Layer:
    """The values and warnings that one source gives a scenario.

    Attributes:
        origin: The source, usually `Origin.file(path)`.
        values: Parameter values by dotted key.
        notes: Warnings for the user, each a `Note` or plain text.
        file_key: The reader's `key`, if the scenario should remember this file.
        content: Anything parsed from that file that the game will need again.
        replaces: Prefixes of the keys that are removed from the layers below.
    """

    origin: Origin
    values: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[Note | str] = ()
    file_key: str = ""
    content: Any = None
    replaces: tuple[str, ...] = ()

    def without_folders(self, *paths: Path) -> "Layer":
        """Make a copy whose origin and warnings do not show the folders above `paths`."""
        notes = [as_note(note).without_folders(*paths) for note in self.notes]
        return replace(self, origin=self.origin.without_folders(*paths), notes=notes)


class Edits(Layer):
    """A layer with relative changes, wildcards or list items, whose values depend on the layers below."""


def merge(
    model: type[Scenario], layers: Iterable[Layer], name: str = ""
) -> tuple[dict[str, Any], Provenance]:
    """Combine layers into one set of values, not yet validated, and the record of where each came from."""
    values, origins = dict[str, Any](), dict[str, Origin]()
    notes, files = list[Note](), list[SourceFile]()
    for layer in layers:
        given = layer.values
        if isinstance(layer, Edits):
            given = _resolve(layer, model, values, Provenance(name, origins, files=tuple(files)))
        removed = [key for key in values if key.startswith(layer.replaces)] if layer.replaces else []
        for key in removed:
            del values[key]
        for key in (*removed, *given):
            origins.pop(key, None)
        values |= given
        if layer.origin != DEFAULTS:
            origins |= dict.fromkeys(given, layer.origin)
        if layer.origin.is_users:
            answered = {*given, layer.file_key}
            notes = [note for note in notes if answered.isdisjoint(note.keys)]
        notes += map(as_note, layer.notes)
        if layer.file_key:
            files = [file for file in files if (file.key, file.origin) != (layer.file_key, layer.origin)]
            files.append(SourceFile(layer.file_key, layer.origin, layer.content))
    return values, Provenance(name, origins, tuple(notes), tuple(files))


def build_scenario(model: type[S], layers: Iterable[Layer], name: str = "") -> S:
    """Merge layers, and validate the result."""
    values, sources = merge(model, layers, name)
    return model.build(values, **vars(sources))


def _resolve(
    edits: Edits, model: type[Scenario], values: dict[str, Any], below: Provenance
) -> dict[str, Any]:
    """Turn edits into plain values. They apply over the plain values beside them, unless those are invalid alone."""
    plain = {key: value for key, value in edits.values.items() if not is_edit(key, value)}
    try:
        origins = {**below.origins, **dict.fromkeys(plain, edits.origin)}
        before = model.build(values | plain, **vars(replace(below, origins=origins)))
    except InputError:
        before = model.build(values, **vars(below))
    try:
        return resolved(before, edits.values)
    except InputError as error:
        raise InputError(f"{edits.origin}: {error}") from None


def layers_of(scenario: Scenario) -> tuple[Layer, ...]:
    """Split a scenario into layers whose merge gives it back."""
    values, sources = scenario.values(), provenance(scenario)
    by_origin = groupby((key for key in sources.origins if key in values), sources.origins.__getitem__)
    return (
        Layer(DEFAULTS, values),
        *(Layer(origin, {key: values[key] for key in keys}) for origin, keys in by_origin),
        *(Layer(file.origin, file_key=file.key, content=file.content) for file in sources.files),
        *(Layer(note.origin or Origin(scenario.name), notes=[note]) for note in sources.notes),
    )
