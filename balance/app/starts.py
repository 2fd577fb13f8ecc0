"""The page's starting points: a preset, the user's source or an upload, and the cases in it."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

import balance
from balance.core.errors import InputError
from balance.core.privacy import without_folders
from balance.game.readers import case_keys
from balance.game.registry import game_of
from balance.loading.paths import Upload
from balance.loading.scenarios import EXTENDS, ScenarioLike
from balance.run.progress import Progress

MAX_UPLOAD_MB = 200
_NAME_BYTES = 140  # with its folders, within the 260 characters of a path on Windows
_RANKING_RUNS, _LEAST_RANKING_RUNS = 800, 100


@dataclass(frozen=True)
class Start:
    """A scenario that changes are compared with.

    Attributes:
        source: What a command calls its source. It is empty for an object that was given in Python.
        case: The overrides that choose it among its source's cases.
        label: A line that tells it from those other cases.
    """

    scenario: balance.Scenario
    source: str
    case: Mapping[str, Any] = field(default_factory=dict)
    label: str = ""


def starts_in(source: ScenarioLike, progress: Progress = False) -> list[Start]:
    """Load each case of a source. Those of a save are simulated briefly, and listed riskiest first."""
    try:
        cases = balance.variants(source)
    except InputError as error:
        raise (
            InputError(without_folders(str(error), source.path)) if isinstance(source, Upload) else error
        ) from None
    first, name = next(iter(cases.values())), _name_in_commands(source)
    if len(cases) == 1:
        return [Start(first, name)]
    if not next(iter(cases)).isdigit():  # settings alone, which are tried on several presets
        presets = balance.show().data
        return [Start(one, name, {EXTENDS: case}, f"{case}: {presets[case]}") for case, one in cases.items()]
    game = game_of(first)
    runs = min(game.default_runs, max(_LEAST_RANKING_RUNS, _RANKING_RUNS // len(cases)))
    results = {case: balance.simulate(one, runs=runs, progress=progress) for case, one in cases.items()}
    return [
        Start(cases[case], name, {case_keys(game.readers)[0]: int(case)}, label)
        for case, label in game.report(results).by_risk().items()
    ]


def first_choice(starts: Sequence[Start]) -> int:
    """Choose the riskiest case of a save, or for settings alone, a middling preset."""
    return len(starts) // 2 if EXTENDS in starts[0].case else 0


def _name_in_commands(source: ScenarioLike) -> str:
    if isinstance(source, Upload):  # a name with no dot could be a preset's
        return ("" if re.match(r"\w.*\.", source.path.name) else "./") + source.path.name
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    return "./" * name.startswith("-") + name


def saved_upload(name: str, content: bytes | str, folder: Path) -> Upload:
    """Save a dropped file alone in a new folder within `folder`, so that no reader finds another beside it."""
    data = content.encode() if isinstance(content, str) else content
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", PureWindowsPath(name).name).rstrip(". ") or "upload"
    name = name.encode(errors="replace")[-_NAME_BYTES:].decode(errors="ignore")
    if len(data) > MAX_UPLOAD_MB * 10**6:
        raise InputError(
            f"{name} is over the limit of {MAX_UPLOAD_MB} MB. Name it on the command line instead."
        )
    path = Path(tempfile.mkdtemp(dir=folder), "upload", name)
    path.parent.mkdir()
    path.write_bytes(data)
    return Upload(path)
