"""The command `explore`, which serves the live page until it is stopped."""

import os
import signal
import time
import webbrowser
from typing import Annotated

from typer import Argument, Option

import balance
from balance.cli import options

_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def explore(
    source: Annotated[str, Argument(metavar="SOURCE", help=options.SCENARIO_HELP)] = "colony",
    port: Annotated[
        int, Option(metavar="N", show_default=False, help="The port to listen on. [default: any free one]")
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
) -> None:
    """Open a live page, on which the answer moves with the controls. It needs the extra "explore"."""
    page, received = balance.explore(source, port=port), list[int]()

    def stop(number: int, _: object) -> None:
        received.append(number)

    for number in (getattr(signal, name) for name in _ENDINGS if hasattr(signal, name)):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, stop)
    print(f"The page is at {page.url} (Ctrl-C stops it).", flush=True)
    if not no_browser:
        webbrowser.open(page.url)
    while not received:
        time.sleep(0.1)  # on Windows, Ctrl-C does not interrupt a wait for a lock
    page.stop()
    os._exit(128 + received[0])  # Python's own way out would wait for a compile, or a batch
