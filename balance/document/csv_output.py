"""Tables as CSV for a spreadsheet, in which users' text never becomes a formula."""

import codecs
import re
from collections.abc import Iterable, Iterator

import pandas as pd

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
# Where the list separator is a semicolon, Excel starts a new cell at each one, and at each line break.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[-+=@＝＋－＠])|^(?=\s+[-+=@])""")


def csv_file(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """Encode frames of the same columns as one table, holding one at a time. A named index is kept."""
    yield codecs.BOM_UTF8  # without it, Excel reads UTF-8 as the system's code page
    for index, frame in enumerate(frames):
        yield csv_text(frame, header=index == 0).encode(errors="replace")


def csv_text(frame: pd.DataFrame, *, header: bool = True) -> str:
    frame = frame.reset_index(drop=not any(frame.index.names))
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            frame.isetitem(position, frame.iloc[:, position].map(_inert, na_action="ignore"))
    return str(frame.rename(columns=_inert).to_csv(index=False, header=header, lineterminator="\r\n"))


def _inert(value: object) -> str:
    """Convert a value to text, with an apostrophe before anything that a spreadsheet would evaluate."""
    text = str(value)
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)
