"""The sample plugins, and a way to write others."""

import json
import zipfile
from pathlib import Path

import balance

SAMPLES = Path(__file__).parents[4] / "configs" / "plugins"
FENLAND, OLD_MARSH = SAMPLES / "fenland", SAMPLES / "old_marsh"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return folder


def legacy(folder, **content):
    files = {f"content/{kind}.json": definitions for kind, definitions in content.items()}
    listing = {kind: f"content/{kind}.json" for kind in content}
    return write(folder, files | {"plugin.json": {"id": folder.name, "content": listing}})


def versioned(folder, manifest=None, **content):
    """A plugin whose namespace and project id are its folder's name."""
    usual = {"project_id": folder.name, "namespace": folder.name, "version": "1.2.0"}
    return write(legacy(folder, **content), {"content-manifest.json": usual | (manifest or {})})


def zipped(folder, path, prefix=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.rglob("*"):
            archive.write(file, prefix + file.relative_to(folder).as_posix())
    return path


def slime(**stats):
    return [{"id": "SLIME", "base": "SLIME", "stats": stats}]


def load(*plugins, values=None):
    return balance.load("kingdom", {"plugins": list(plugins)} | (values or {}))


def said(scenario, *words):
    """The notes that hold all the words."""
    return [note for note in scenario.notes if all(word in note for word in words)]
