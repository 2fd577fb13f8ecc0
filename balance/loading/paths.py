"""Finding the files that a scenario names."""

import os
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from balance.core.errors import InputError, brief
from balance.core.reading import is_archive
from balance.game.registry import all_games, game_names
from balance.loading.presets import presets_of
from balance.scenario.origins import Origin

MAX_EXTENDS = 32
Folder = Path | None
"""The folder that a file's paths are relative to, or None for an upload, whose paths are refused."""


@dataclass(frozen=True)
class Upload:
    """A source that someone else may have written. It is read as data alone: never run, and no path in it followed."""

    path: Path


def upload_refusal(what: str) -> InputError:
    return InputError(f"{what} If you trust the file, name it on the command line: balance explore FILE.")


def named_paths(key: str, value: object, takes_list: bool, origin: Origin, folder: Folder) -> list[Path]:
    """Find the files that a key names, relative to `folder`. Where it takes a list, one path will also do."""
    paths = []
    for name in value if takes_list and isinstance(value, list | tuple) else [value]:
        if not isinstance(name, str | os.PathLike) or name == "":
            raise InputError(f"{origin}: {key} = {brief(name)} is not allowed: give a file's path.")
        paths.append(_located(name, folder))
        if not _exists(paths[-1]):
            raise InputError(f"{origin}: {key}: there is no file {brief(str(paths[-1]), 200)}.")
    return paths


def existing(source: str | os.PathLike[str], folder: Folder, chain: tuple[Path, ...]) -> Path:
    """Find a scenario's file. `chain` holds the files that extend it."""
    path = _located(source, folder)
    if not _exists(path):
        where = f"{chain[-1]}: extends " if chain else ""
        raise InputError(f"{where}{brief(str(source), 200)}: {_absence(str(source), path)}")
    if path.resolve() in [link.resolve() for link in chain]:
        raise InputError(
            f"{chain[-1]}: extends goes round in a loop: {' → '.join(map(str, (*chain, path)))}."
        )
    if len(chain) > MAX_EXTENDS:
        raise InputError(f"{chain[0]}: extends goes more than {MAX_EXTENDS} files deep.")
    return path


def _absence(source: str, path: Path) -> str:
    if path.suffix.lower() == ".py":
        return f"no such file. It was looked for at {path.absolute()}."
    if _exists(Path(f"{path}.py")):
        return f"no such file or preset. Did you mean '{source}.py'?"
    known = list(dict.fromkeys([*(name for game in all_games() for name in presets_of(game)), *game_names()]))
    nearest = get_close_matches(source, known, n=1) or [name for name in known if name.endswith(f"/{source}")]
    advice = f"Did you mean '{nearest[0]}'?" if nearest else f"The presets are {', '.join(known)}."
    return f"no such file or preset. {advice}"


def _located(name: str | os.PathLike[str], folder: Folder) -> Path:
    """Resolve a name against `folder`. A path written on Windows, with backslashes, works on any system."""
    if folder is None:
        raise upload_refusal(
            f"An upload may extend a preset, but may name no file, and this one names {brief(name)}."
        )
    path = folder / os.path.expanduser(name)  # noqa: PTH111 (the pathlib form raises for an unknown user)
    forward = Path(str(path).replace("\\", "/"))
    return forward if _exists(forward) and not _exists(path) else path


def _exists(path: Path) -> bool:
    """A path through an archive counts: its reader will look inside."""
    places = [path, *filter(is_archive, path.parents)]
    return os.path.exists(path) or any(map(os.path.isfile, places))  # noqa: PTH110 (the pathlib form raises for a name that is too long)
