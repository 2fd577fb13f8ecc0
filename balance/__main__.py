"""The `balance` command's way in. It imports next to nothing, so that it is ready for Ctrl-C at once."""

import gc
import os
import signal
import sys
from contextlib import suppress
from types import TracebackType

_FAULT, _INTERRUPTED = 3, 130
_COLLECT_AFTER = 200_000
"""New objects between two collections. Imports make a million that all stay, and the usual is 700."""


def _end_children() -> None:
    getattr(sys.modules.get("balance.calling.child"), "kill_all", int)()


def _terminated(number: int, _: object) -> None:
    """End a game's processes, which are in groups of their own, and then die of the signal as usual."""
    _end_children()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _interrupted(*_: object) -> None:
    """Leave at once. Files appear whole or not at all, and an exception could be lost inside an import or a compile."""
    cursor = b"\x1b[?25h\n" if os.isatty(2) else b""  # the progress bar hides it
    with suppress(OSError):
        os.write(
            2, cursor + b"Interrupted. A run, sweep or comparison will resume if you repeat the command.\n"
        )
    _end_children()
    os._exit(_INTERRUPTED)


def _uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Show an error that no command caught, such as a broken install. Python would exit with 1."""
    sys.__excepthook__(kind, error, trace)
    os._exit(_FAULT)


def main() -> None:
    sys.excepthook = _uncaught
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _interrupted)
    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _terminated)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are tiny, and its idle threads spin
    gc.set_threshold(_COLLECT_AFTER)
    from balance import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # or Python would search every object for cycles, several times, on its way out


if __name__ == "__main__":
    main()
