"""Tables as CSV for a spreadsheet, in which users' text never becomes a formula."""

import codecs
from collections.abc import Iterable, Iterator

import pandas as pd

from balance.core.formatting import inert


def csv_file(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """Encode frames of the same columns as one table, holding one at a time. A named index is kept."""
    yield codecs.BOM_UTF8  # without it, Excel reads UTF-8 as the system's code page
    for index, frame in enumerate(frames):
        yield csv_text(frame, header=index == 0).encode(errors="replace")


def csv_text(frame: pd.DataFrame, *, header: bool = True) -> str:
    frame = frame.reset_index(drop=not any(frame.index.names))
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            frame.isetitem(position, frame.iloc[:, position].map(inert, na_action="ignore"))
    return str(frame.rename(columns=inert).to_csv(index=False, header=header, lineterminator="\r\n"))
