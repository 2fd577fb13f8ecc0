"""Standard output and error that survive a closed pipe, and that replace characters which their encoding lacks."""

import codecs
import errno
import io
import os
import sys
from typing import Any

_PLAIN_SIGNS = {
    "–": "-",
    "−": "-",
    "×": "x",
    "±": "+/-",
    "…": "...",
    "→": "->",
    "≥": ">=",
    "≤": "<=",
    "’": "'",
}
_PLAINLY = "balance.plainly"


class _Pipe(io.FileIO):
    """A stream that discards output once its reader has gone, as after `| head`, so that the exit code is kept."""

    failed = False
    essential = True
    """Whether any other failure, such as a full disk, is an error."""

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.failed else super().write(data)
        except OSError as error:
            self.failed = True
            if self.essential and error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows'
                raise
            return len(data)


def _plainly(error: Any) -> tuple[str, int]:
    """Replace characters that the stream cannot encode with ASCII."""
    lacking = error.object[error.start : error.end]
    return "".join(_PLAIN_SIGNS.get(sign, "?") for sign in lacking), error.end


def prepare() -> None:
    """Replace `sys.stdout` and `sys.stderr` with such streams."""
    codecs.register_error(_PLAINLY, _plainly)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # it was closed before we started
            setattr(sys, name, io.TextIOWrapper(_Pipe(os.devnull, "w"), "utf-8", _PLAINLY))
        elif isinstance(stream, io.TextIOWrapper):
            if not stream.isatty():
                pipe = _Pipe(os.dup(stream.fileno()), "w", closefd=False)
                if (
                    name == "stdout" and sys.stderr
                ):  # what a game or its subprocess prints must not reach --json
                    os.dup2(sys.stderr.fileno(), stream.fileno())
                pipe.essential = name == "stdout"
                stream = io.TextIOWrapper(io.BufferedWriter(pipe), stream.encoding, line_buffering=True)
                setattr(sys, name, stream)
            stream.reconfigure(errors=_PLAINLY)
