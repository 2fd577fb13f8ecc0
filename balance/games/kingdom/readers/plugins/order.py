"""Finding plugins, and putting them in the game's load order."""

import operator
import re
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from balance.core.errors import InputError, brief
from balance.games.kingdom.readers.plugins.files import MANIFEST, SIGNS, is_project, read_json
from balance.games.kingdom.readers.plugins.formats import Dependency, Manifest
from balance.games.kingdom.readers.plugins.project import Plugin, read_plugin

_DISABLED = "disabled.json"
_VERSION = r"v?(\d{1,9}(?:\.\d{1,9}){0,3})(?:[-+][\w.+-]*)?"
_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
    "": operator.eq,
}


def projects_at(path: Path) -> list[Path]:
    """List the projects that a path stands for: a folder or zip, a main file of one, or a folder of them."""
    if path.name in SIGNS:
        return [path.parent]
    if is_project(path):
        return [path]
    return sorted(filter(is_project, path.glob("*")), key=lambda found: found.name.lower())


def read_plugins(paths: Iterable[Path]) -> list[Plugin]:
    """Read the plugins at some paths, each once, and put them in load order."""
    plugins: dict[Path, Plugin] = {}
    for path in paths:
        for plugin in _enabled(path):
            plugins.setdefault(plugin.path.resolve(), plugin)
    legacy = sorted((one for one in plugins.values() if not one.manifest), key=lambda one: one.name.lower())
    versioned = _by_dependency([(one, one.manifest) for one in plugins.values() if one.manifest])
    if legacy and versioned:
        versioned[0].remark("Guessed", "legacy plugins load before versioned ones")
    return legacy + versioned


def _enabled(path: Path) -> list[Plugin]:
    """Read a path's plugins. In a folder of them, the legacy ones that `disabled.json` names are left out."""
    found, switch = projects_at(path) or [path], path / _DISABLED
    if found == [path] or not switch.is_file():
        return [read_plugin(one) for one in found]
    names = read_json(switch)
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise InputError(f"{switch} should be a list of the names of plugins' folders.")
    off = [one for one in found if one.name in names and one.is_dir() and not (one / MANIFEST).exists()]
    plugins = [read_plugin(one) for one in found if one not in off]
    if not plugins:
        raise InputError(f"{switch} disables every plugin in {path}.")
    if off:
        plugins[0].remark("Dropped", f"{switch} names it", *(one.name for one in off))
    return plugins


def _by_dependency(given: Sequence[tuple[Plugin, Manifest]]) -> list[Plugin]:
    """Put each plugin after those that it depends on, and otherwise keep the order given."""
    projects: dict[str, tuple[Plugin, Manifest]] = {}
    for plugin, manifest in given:
        first = projects.setdefault(manifest.project_id, (plugin, manifest))[0]
        if first is not plugin:
            raise InputError(
                f"{first.path} and {plugin.path} are both the project {brief(manifest.project_id)}. Give only one."
            )
    needs = {
        name: [one.project_id for one in manifest.dependencies if _is_met(one, plugin, projects)]
        for name, (plugin, manifest) in projects.items()
    }
    sorter = TopologicalSorter(needs)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        file = projects[cycle[0]][0].path / MANIFEST
        raise InputError(f"{file}: the dependencies go round in a loop: {' → '.join(cycle)}.") from None
    order: list[Plugin] = []
    ready: set[str] = set()
    while ready := ready | set(sorter.get_ready()):
        name = next(name for name in projects if name in ready)
        order.append(projects[name][0])
        ready.remove(name)
        sorter.done(name)
    return order


def _is_met(need: Dependency, plugin: Plugin, projects: dict[str, tuple[Plugin, Manifest]]) -> bool:
    """Return whether a dependency is present. Raises if a required one is missing or if any conflicts."""
    wanted = f"{plugin.path / MANIFEST}: it depends on {brief(need.project_id)}, version {need.version}"
    if need.project_id not in projects:
        if need.optional:
            return False
        raise InputError(f"{wanted}, which is missing. List both plugins in `plugins`.")
    other, manifest = projects[need.project_id]
    for clause in (part.strip() for part in need.version.split(",")):
        if clause == "*":
            continue
        bound = re.fullmatch(rf"({'|'.join(_COMPARISONS)})\s*{_VERSION}", clause)
        version = re.fullmatch(_VERSION, manifest.version.strip())
        if not bound:
            raise InputError(f"{wanted}, which is not a range such as >=1.0.0,<2.0.0.")
        if not version:
            raise InputError(
                f"{other.path / MANIFEST}: {brief(manifest.version)} is not a version such as 1.0.0."
            )
        if not _COMPARISONS[bound[1]](_numbers(version[1]), _numbers(bound[2])):
            raise InputError(f"{wanted}, but {other.path} is version {manifest.version}.")
    return True


def _numbers(version: str) -> list[int]:
    return [*map(int, version.split(".")), 0, 0, 0][:4]
