"""Opening whatever a folder holds."""

from pathlib import Path

from balance.core.errors import InputError, whole_number
from balance.runner import store
from balance.runner.cells import open_cells
from balance.runner.result import Result
from balance.studies.compare.run import Comparison
from balance.studies.sweep.run import Sweep


def read(folder: store.PathLike) -> Result | Sweep | Comparison:
    """The result, sweep or comparison that `out=` or `--out` stored. Tables stay on disk until first used."""
    folder = Path(folder)
    manifest = store.read_manifest(folder)
    with store.readable(folder):
        kind = manifest["kind"]
        if kind in ("run", "cell"):
            return store.open_result(folder)
        if kind in ("sweep", "comparison"):
            return (Sweep if kind == "sweep" else Comparison)(manifest, open_cells(folder, manifest), folder)
    raise InputError(
        f"{folder} holds the report of a {kind}, and no tables. Repeat its command to make that again."
    )


def read_one(folder: Path, cell: int | None) -> Result:
    """A folder's only result, or one cell of its study."""
    study = read(folder)
    if isinstance(study, Comparison):
        results = [study.a, study.b]
    else:
        results = [study] if isinstance(study, Result) else list(study)
    if cell is None and len(results) > 1:
        raise InputError(
            f"{folder} holds {len(results):,} scenarios: choose one with --cell, from 0 to "
            f"{len(results) - 1}."
        )
    return results[whole_number("cell", cell or 0, 0, len(results) - 1)]
