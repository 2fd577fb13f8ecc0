"""Reading one plugin: its manifest, its texts and its definitions, before they are validated."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal, TypeVar

from balance.core.errors import InputError, brief, suggest
from balance.games.kingdom.readers.plugins.files import CAMPAIGN, ENTRY, MANIFEST, MIB, Files
from balance.games.kingdom.readers.plugins.formats import Entry, Fault, Manifest, Shape

KINDS = ("skills", "enemies", "bosses", "adventurer_classes")
_UNREAD_KINDS = ("buildings", "enemy_buildings", "research", "events", "castle_branches")
_LOOKS = ("skins", "assets", "languages")
MAX_DEFINITIONS = 1000
"""Of one kind in one plugin. It is our limit, not the game's."""

Verdict = Literal["Skipped", "Dropped", "Guessed"]
Shaped = TypeVar("Shaped", bound=Shape)


@dataclass
class Plugin:
    """A plugin as read. It is legacy if it has no `manifest`.

    Attributes:
        definitions: By kind, each with the name of its file.
        texts: The English texts, by key.
        remarks: What the user should know, each with the ids or files that it concerns.
    """

    path: Path
    manifest: Manifest | None = None
    title: str = ""
    definitions: dict[str, list[tuple[str, Any]]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    remarks: dict[tuple[Verdict, str], dict[str, None]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The name of its folder, or of its zip without the suffix."""
        return self.path.resolve().name if self.path.is_dir() else self.path.stem

    def remark(self, verdict: Verdict, text: str, *subjects: str) -> None:
        self.remarks.setdefault((verdict, text), {}).update(dict.fromkeys(subjects))

    def text(self, given: str) -> str:
        """Look up `i18n:key` in English, or else give the key. Any other text stands for itself."""
        key = given.removeprefix("i18n:")
        return given if key == given else self.texts.get(key, key)


def read_plugin(path: Path) -> Plugin:
    files = Files(path)
    plugin = Plugin(path, _shaped(Manifest, files, MANIFEST) if MANIFEST in files.sizes else None)
    if plugin.manifest:
        entries = _check_manifest(plugin, plugin.manifest, files)
    elif ENTRY in files.sizes:
        entries = [ENTRY]
    elif CAMPAIGN in files.sizes:
        raise _not_a_plugin(path, "campaign")
    else:
        raise InputError(f"{path} is not a plugin: it has neither {ENTRY} nor {MANIFEST}.")
    read = set(entries)
    for name in entries:
        entry = _shaped(Entry, files, name)
        for kind, file in _content(plugin, entry, files, name):
            if file not in read:
                _read_file(plugin, files, kind, file)
            read.add(file)
        plugin.title = plugin.title or plugin.text(entry.name)
    for file in _json_files(files, "content", "lang"):
        if file not in read:
            plugin.remark("Dropped", f"`content` in {entries[0]} does not list it", file)
    return plugin


def _shaped(shape: type[Shaped], files: Files, name: str) -> Shaped:
    try:
        return shape.of(files.json(name))
    except Fault as fault:
        raise InputError(f"{files.label(name)}: {fault}.") from None


def _not_a_plugin(path: Path, kind: str) -> InputError:
    return InputError(
        f"{path} is a project of the kind {brief(kind)}, and only plugins are read. "
        "Write a level as a scenario file, with [level]."
    )


def _check_manifest(plugin: Plugin, manifest: Manifest, files: Files) -> list[str]:
    """Check the paths that a manifest names, and return its entry points."""
    if manifest.kind.lower() != "plugin":
        raise _not_a_plugin(plugin.path, manifest.kind.lower())
    for art in filter(None, (*manifest.assets, manifest.preview)):
        if files.inside(art, MANIFEST) not in files.sizes:
            plugin.remark("Guessed", "the game loads the plugin although this art is missing", art)
    if manifest.preview and files.sizes.get(files.inside(manifest.preview, MANIFEST), 0) >= MIB:
        raise InputError(
            f"{files.label(manifest.preview)} is not under the game's limit of 1 MiB for a preview."
        )
    if manifest.game_version.strip() not in ("*", ""):
        plugin.remark("Guessed", f"your game meets game_version {brief(manifest.game_version)}")
    return [files.required(name, MANIFEST) for name in manifest.entry_points]


def _json_files(files: Files, *folders: str) -> list[str]:
    return [name for name in files.sizes if name.endswith(".json") and name.rpartition("/")[0] in folders]


def _content(plugin: Plugin, entry: Entry, files: Files, entry_name: str) -> Iterator[tuple[str, str]]:
    """List each file with its kind: those that `content` lists or, without it, those with the usual names."""
    if entry.content is not None:
        for kind, names in entry.content.items():
            yield from ((kind, files.required(name, entry_name)) for name in names)
        return
    found = [(PurePosixPath(name).stem, name) for name in _json_files(files, "content")]
    found += [("languages", name) for name in _json_files(files, "lang")]
    if found:
        text = f"the game still finds files by their names, as {entry_name} has no `content` to list them"
        plugin.remark("Guessed", text)
    yield from found


def _read_file(plugin: Plugin, files: Files, kind: str, name: str) -> None:
    known = (*KINDS, *_UNREAD_KINDS, *_LOOKS)
    if kind not in known:
        plugin.remark(
            "Dropped", f"{brief(kind)} is no known kind of content. {suggest(kind[:60], known)}", name
        )
        return
    if kind == "assets":
        return
    content = files.json(name)
    if kind == "languages":
        _read_texts(plugin, content, files.label(name))
    elif not isinstance(content, list):
        raise InputError(f"{files.label(name)} should be a list of definitions, in square brackets.")
    elif len(content) + len(plugin.definitions.get(kind, ())) > MAX_DEFINITIONS:
        raise InputError(
            f"{files.label(name)}: balance reads at most {MAX_DEFINITIONS:,} {kind} of a plugin."
        )
    elif kind in KINDS:
        plugin.definitions.setdefault(kind, []).extend((name, one) for one in content)
    elif kind in _UNREAD_KINDS and content:
        ids = (id_of(one, name) for one in content)
        plugin.remark("Dropped", f"the manual does not give the keys of {kind}", *ids)


def id_of(definition: Any, otherwise: str) -> str:
    given = definition.get("id") if isinstance(definition, dict) else None
    return given[:200] if isinstance(given, str) and given else otherwise


def _read_texts(plugin: Plugin, content: Any, label: str) -> None:
    if not isinstance(content, dict):
        raise InputError(f"{label} should be an object of texts by key.")
    meta = content.get("_meta")
    language = (meta.get("language") if isinstance(meta, dict) else None) or Path(label).stem
    if str(language).lower().replace("_", "-").partition("-")[0] == "en":
        plugin.texts |= {key: text for key, text in content.items() if isinstance(text, str)}
