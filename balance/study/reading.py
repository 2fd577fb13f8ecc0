"""Opening whatever a folder holds."""

from pathlib import Path

from balance.study import store
from balance.study.result import Result


def read(folder: store.PathLike) -> Result:
    """The result, sweep or comparison that `out=` or `--out` stored. Tables stay on disk until first used."""
    return store.open_result(Path(folder))
