"""Raids that a server's logs show were called off."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from balance.core.errors import InputError
from balance.core.reading import GZIP, opened

MAX_LOGS = 200
MAX_LOG_BYTES = 50_000_000

_CALLED_OFF = r"Trying to spawn raid on colony with no loaded buildings, aborting! Colony: ?(\d{1,9})"
_CHUNK = 1 << 20


def called_off(text: str) -> Counter[int]:
    """Count the raids that a log's text shows were called off, by colony id."""
    return Counter(map(int, re.findall(_CALLED_OFF, text)))


def log_chunks(file: Any) -> Iterator[bytes]:
    """Read a binary log that can `peek`, plain or gzip, in chunks of whole lines, as far as it is undamaged."""
    stream = gzip.GzipFile(fileobj=file, mode="rb") if file.peek(len(GZIP)).startswith(GZIP) else file
    with suppress(EOFError, zlib.error, gzip.BadGzipFile):
        for chunk in islice(iter(partial(stream.read, _CHUNK), b""), MAX_LOG_BYTES // _CHUNK + 1):
            yield chunk + stream.readline(_CHUNK)


def called_off_lines(chunk: bytes) -> bytes:
    """Keep only the messages that `called_off` counts."""
    return b"".join(match[0] + b"\n" for match in re.finditer(_CALLED_OFF.encode(), chunk))


def logs_in(folder: Path) -> list[Path]:
    """List a folder's latest logs. The debug logs repeat the others, so they count only if there are no others."""
    logs = sorted([*folder.glob("*.log"), *folder.glob("*.log.gz")])
    return ([path for path in logs if not path.name.startswith("debug")] or logs)[-MAX_LOGS:]


def called_off_in(paths: Iterable[Path]) -> Counter[int]:
    counts = Counter[int]()
    for path in paths:
        with suppress(InputError), opened(path) as file:
            counts += called_off(b"".join(map(called_off_lines, log_chunks(file))).decode())
    return counts
