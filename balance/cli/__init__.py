"""The `balance` command: thin wrappers over the Python API.

The package loads its functions on first use, so that `balance --help` answers at once.
"""

import errno
import functools
import io
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from balance.cli import check, compare, forecast, output, replay, report, run, sensitivity, show, sweep, tune
from balance.core.errors import InputError
from balance.core.formatting import printable
from balance.core.version import VERSION

BAD_INPUT, INTERRUPTED = 2, 130

app = typer.Typer(
    help="Monte Carlo balance toolkit for games with raids. Start with: balance run",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"balance {VERSION}")
        raise typer.Exit


@app.callback()
def _main_options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _with_plain_errors(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def guarded(*arguments: Any, **options: Any) -> None:
        try:
            with output.printing_warnings():
                return command(*arguments, **options)
        except InputError as error:
            message, code = f"Error: {error}", BAD_INPUT
        except BrokenPipeError:
            raise
        except OSError as error:
            message, code = f"Error: {error.filename or 'a file'}: {error.strerror or error}.", BAD_INPUT
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                message += " Make room, and the same command will resume."
        except KeyboardInterrupt:
            message = "Interrupted. A run, sweep or comparison will resume if you repeat the command."
            code = INTERRUPTED
        print(printable(message), file=sys.stderr)
        raise typer.Exit(code)

    return guarded


for _command in (
    run.run,
    show.show,
    forecast.forecast,
    replay.replay,
    report.report,
    sweep.sweep,
    compare.compare,
    check.check,
    sensitivity.sensitivity,
    tune.tune,
):
    app.command()(_with_plain_errors(_command))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows code page lacks some of the signs that we print
    app(prog_name="balance")
