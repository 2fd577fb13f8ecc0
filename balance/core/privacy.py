"""Removing private folders from paths, since an absolute path usually contains the user's name.

These functions work on text, with Windows or POSIX separators. They never open a path, because it may come from
someone else's result.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from balance.core.writing import digest

UPLOADS = "balance-uploads-"
"""The start of a temporary folder's name. It is private wherever it lies, even within the working folder."""
_ABSOLUTE = re.compile(r"[\\/]|[A-Za-z]:[\\/]")
_SEPARATOR = re.compile(r"[\\/]")


def home_folder() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user who has none)


def without_folders(text: str, *paths: str | os.PathLike[str]) -> str:
    """Remove from `text` the folders above each of `paths`, wherever they begin a path.

    A path within the working folder becomes relative to it, and a relative path stays unless it names the user.
    """
    folders = sorted(
        {one for path in paths for one in _private_folders(os.fspath(path))}, key=len, reverse=True
    )
    return re.sub(rf"(?<![\w.\\/])(?:{'|'.join(map(re.escape, folders))})", "", text) if folders else text


def _private_folders(path: str) -> list[str]:
    here, user = f"{Path.cwd()}{os.sep}", home_folder().name
    rest = path.removeprefix(here)
    if not _ABSOLUTE.match(rest) and user not in _SEPARATOR.split(rest) and UPLOADS not in rest:
        path = "" if rest == path else here
    # A lone "/" says nothing, and also begins a game's commands.
    return [path[: end.end()] for end in _SEPARATOR.finditer(path) if end.start()]


def shown(path: str | os.PathLike[str]) -> str:
    """Return a path without its private folders, for use in a report."""
    return without_folders(str(Path(path)), Path(path))


def is_absolute_path(value: object) -> bool:
    """Tell whether a parameter's value is an absolute path that includes a folder."""
    text = os.fspath(value) if isinstance(value, str | os.PathLike) else ""
    return bool((root := _ABSOLUTE.match(text)) and _SEPARATOR.search(text, root.end()))


def masked(value: Any) -> Any:
    """Replace the folder of each absolute path in a value by its hash, so that different paths still differ."""
    if isinstance(value, dict):
        return {key: masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(masked, value))
    if not is_absolute_path(value):
        return value
    *folders, name = _SEPARATOR.split(os.fspath(value).rstrip("\\/"))
    return f"<{digest(*folders)[:8]}>/{name}"


def short_names(values: Iterable[object]) -> dict[str, str]:
    """Name each absolute path among `values` by as few of its last parts as tell them all apart."""
    parts = {str(one): Path(str(one)).parts[1:] for one in values if is_absolute_path(one)}
    distinct = set(parts.values())
    lengths = range(1, max(map(len, distinct), default=0))
    length = next((count for count in lengths if len({one[-count:] for one in distinct}) == len(distinct)), 0)
    return {path: "/".join(one[-length:]) for path, one in parts.items()}
