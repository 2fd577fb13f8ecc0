"""The `balance` command, which is a thin layer over the Python API.

The API's functions are imported on first use, so that `balance --help` answers quickly.
"""

import errno
import functools
import logging
import sys
import traceback
from collections.abc import Callable
from typing import Annotated, Any

import typer

from balance.cli import explore, output, scenarios, streams, studies
from balance.core.errors import InputError, RunFailed
from balance.core.formatting import printable
from balance.core.version import VERSION

BAD_INPUT, FAULT = 2, 3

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


def _about(error: OSError) -> str:
    """Write the message for an error from the operating system."""
    where = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            f"Error: {where}the disk is full ({error.strerror}). Make room, and the same command will resume."
        )
    if error.errno in (
        errno.EEXIST,
        errno.ENOTDIR,
    ):  # Windows and POSIX, for a path that leads through a file
        return f"Error: {where}a file stands where a folder is needed. Choose another path."
    return f"Error: {where}{error.strerror or error}."


def _with_plain_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command, so that each kind of error prints a message and sets its own exit code."""

    @functools.wraps(command)
    def guarded(*arguments: Any, **options: Any) -> None:
        from balance.calling.supervisor import supervised

        try:
            with output.answer_first(), supervised(isolated=True):
                command(*arguments, **options)
            sys.stdout.flush()
            return
        except RunFailed as error:
            print(*map(printable, f"Error: {error}".splitlines()), sep="\n", file=sys.stderr)
            raise typer.Exit(BAD_INPUT) from None
        except InputError as error:
            message, code = f"Error: {error}", BAD_INPUT
        except typer.Exit:
            raise
        except OSError as error:
            message, code = _about(error), BAD_INPUT
        except MemoryError:
            message, code = "Error: the memory ran out. Ask for fewer jobs, or a smaller case.", BAD_INPUT
        except Exception:  # Python would exit with 1, which CI must be able to read as a failed gate
            traceback.print_exc()
            message, code = f"Error: this is a fault in balance {VERSION}, and not in your input.", FAULT
        print(printable(message), file=sys.stderr)
        raise typer.Exit(code)

    return guarded


for _command in (
    scenarios.run,
    explore.explore,
    scenarios.show,
    scenarios.forecast,
    scenarios.replay,
    scenarios.report,
    studies.sweep,
    studies.compare,
    studies.matchups,
    studies.check,
    studies.sensitivity,
    studies.tune,
    studies.validate,
    studies.advise,
    studies.tabulate,
):
    app.command()(_with_plain_errors(_command))


def main() -> None:
    streams.prepare()
    logging.root.addHandler(logging.NullHandler())  # or Dask would log the tracebacks of a lost cluster
    try:
        app(prog_name="balance")
    except OSError as error:  # from printing the help or the version
        print(_about(error), file=sys.stderr)
        sys.exit(BAD_INPUT)
