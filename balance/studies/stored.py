"""Opening a stored study, and choosing one result from it."""

from pathlib import Path

from balance.core.errors import InputError, whole_number
from balance.loading.presets import find_preset
from balance.run import store
from balance.run.cells import open_cell, open_cells
from balance.run.manifest import CELLS, MANIFEST, SCENARIOS, read_manifest, readable
from balance.run.result import Result
from balance.run.table_files import TableFiles
from balance.studies.compare import Comparison
from balance.studies.sweep.result import Sweep, cell_labels

_CELLS_NAMED = 8


def is_stored(path: Path) -> bool:
    """Tell whether a path is meant as a study's folder, and not as a scenario."""
    is_missing = not (path.exists() or path.suffix or find_preset(path.as_posix()))
    is_empty = path.is_dir() and not any(path.iterdir())
    return is_missing or is_empty or (path / MANIFEST).exists() or _is_cell(path)


def _is_cell(path: Path) -> bool:
    return path.parent.name == CELLS and (path.parent.parent / MANIFEST).exists()


def read(folder: store.PathLike) -> Result | Sweep | Comparison:
    """Open the result, sweep or comparison that `out=` or `--out` stored. Tables are read from disk on first use."""
    folder = Path(folder)
    if _is_cell(folder) and not (folder / MANIFEST).exists():
        study = folder.parent.parent
        with readable(study):
            if folder.name in (manifest := read_manifest(study)).get(SCENARIOS, ()):
                return open_cell(study, manifest, folder.name)
    manifest = read_manifest(folder)
    with readable(folder):
        kind = manifest["kind"]
        if kind in ("run", "cell"):
            result = store.stored_result(folder, manifest, TableFiles(folder).parts())
            result.follow_up = manifest.get("follow_up", {})
            return result
        if kind in ("sweep", "comparison"):
            return (Sweep if kind == "sweep" else Comparison)(manifest, open_cells(folder, manifest), folder)
    raise InputError(
        f"{folder} holds the report of a {kind}, and no tables. Repeat its command to make that again."
    )


def one_result(study: Result | Sweep | Comparison, cell: int | None) -> Result:
    """Return the result of one cell. The cell must be given if the study has several."""
    results = (
        [study.a, study.b]
        if isinstance(study, Comparison)
        else [study]
        if isinstance(study, Result)
        else list(study)
    )
    if cell is None and len(results) > 1:
        labels = cell_labels(study) if isinstance(study, Sweep) else [one.scenario.name for one in results]
        named = "; ".join(f"{number} is {label}" for number, label in enumerate(labels[:_CELLS_NAMED]))
        raise InputError(
            f"{study.folder or 'The study'} holds {len(results):,} scenarios: choose one with --cell, from 0 to "
            f"{len(results) - 1}. Cell {named}."
        )
    return results[whole_number("cell", cell or 0, 0, len(results) - 1)]
