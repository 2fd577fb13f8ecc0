"""Opening whatever a folder holds."""

from pathlib import Path

from balance.core.errors import InputError
from balance.run import store
from balance.run.cells import open_cells
from balance.run.manifest import read_manifest, readable
from balance.run.result import Result
from balance.studies.compare.result import Comparison
from balance.studies.sweep.result import Sweep


def read(folder: store.PathLike) -> Result | Sweep | Comparison:
    """Open the result, sweep or comparison that `out=` or `--out` stored. Tables stay on disk until first used."""
    folder = Path(folder)
    manifest = read_manifest(folder)
    with readable(folder):
        kind = manifest["kind"]
        if kind in ("run", "cell"):
            return store.open_result(folder)
        if kind in ("sweep", "comparison"):
            return (Sweep if kind == "sweep" else Comparison)(manifest, open_cells(folder, manifest), folder)
    raise InputError(
        f"{folder} holds the report of a {kind}, and no tables. Repeat its command to make that again."
    )
