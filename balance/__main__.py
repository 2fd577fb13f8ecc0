"""The `balance` command's way in. It imports next to nothing, so that it is ready for Ctrl-C at once."""

import os
import signal
from contextlib import suppress

_INTERRUPTED = 130


def _interrupted(*_: object) -> None:
    """Leave at once. Files appear whole or not at all, and an exception could be lost inside an import or a compile."""
    cursor = b"\x1b[?25h\n" if os.isatty(2) else b""  # the progress bar hides it
    with suppress(OSError):
        os.write(
            2, cursor + b"Interrupted. A run, sweep or comparison will resume if you repeat the command.\n"
        )
    os._exit(_INTERRUPTED)


def main() -> None:
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _interrupted)
    from balance import cli

    cli.main()


if __name__ == "__main__":
    main()
