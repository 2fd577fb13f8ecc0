"""Printing a command's answer and its warnings."""

import logging
import re
import sys
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import balance
from balance.core.errors import InputError
from balance.core.formatting import listed, printable
from balance.core.writing import last_output
from balance.document.blocks import Section
from balance.document.page import postponing, write_postponed

_LOG = logging.getLogger("balance")
_WARNINGS_SHOWN, _GIST_LETTERS = 3, 150
_HELD: dict[str, bool] = {}
"""Each warning of the running command, and whether it has been printed."""


class _Holder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _HELD.setdefault(record.getMessage(), False)


@contextmanager
def answer_first() -> Iterator[None]:
    """Hold back a command's warnings, and the drawing of its pages, until its answer has been printed."""
    _LOG.addHandler(holder := _Holder())
    try:
        with postponing():
            yield
    finally:
        _LOG.removeHandler(holder)
        _print_warnings()
        _HELD.clear()


def _print_warnings(elsewhere: Collection[str] = (), where: str = "the report") -> None:
    """Print the warnings so far. If several are also given `elsewhere`, a few first sentences stand for those."""
    notes = [note for note, printed in _HELD.items() if not printed]
    _HELD.update(dict.fromkeys(notes, True))
    summed = [note for note in dict.fromkeys(elsewhere) if note in notes]
    summed = summed if len(summed) > 2 else []
    lines = [f"Warning: {note}" for note in notes if note not in summed]
    if summed:
        gists = (re.split(r"(?<=\.) (?=[A-Z])", note)[0] for note in summed[:_WARNINGS_SHOWN])
        lines.append(f"{len(summed)} warnings, which {where} gives in full:")
        lines += [f"  {textwrap.shorten(gist, _GIST_LETTERS, placeholder=' …')}" for gist in gists]
        lines += [f"  And {len(summed) - _WARNINGS_SHOWN} more."] * (len(summed) > _WARNINGS_SHOWN)
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        _LOG.warning("%s", note)


def emit(as_json: bool, data: Any, sections: Sequence[Section], **written: Path) -> None:
    """Print a command's answer, then its warnings, and name the files that it wrote."""
    if as_json:
        from balance.document.json_output import to_json

        print(to_json(data))
    elif sections:
        _print(sections)
    _print_warnings()
    for what, path in written.items():
        print(f"{what.capitalize()}: {printable(str(path))}", file=sys.stderr if as_json else sys.stdout)


def _print(sections: Sequence[Section]) -> None:
    from balance.document.terminal import print_sections

    print_sections(sections)
    sys.stdout.flush()


def answer(study: Any, as_json: bool, data: Callable[[], dict[str, Any]], csv: bool = False) -> None:
    """Print a study's answer, and only then draw its report."""
    if not as_json:
        page = study.page()
        _print(page.summary())
        _print_warnings(page.notes)
    write_postponed()
    is_stored = isinstance(study, balance.Result | balance.Sweep | balance.Comparison)
    path = balance.report(study, csv=csv) if is_stored else report_in(study.folder)
    emit(as_json, data() | {"report": path} if as_json else None, [], report=path)


def emit_forecast(exact: "balance.Forecast", as_json: bool, out: Path | None, full: bool) -> None:
    """Print a forecast, and only then draw its page, if it has one."""
    if full and not as_json:
        cases = exact.values() if isinstance(exact, Mapping) else [exact]
        _print([section for one in cases for section in one.sections()])
    elif not as_json:
        _print([*exact.brief(), Section("", ["--full prints every table, and --out DIR writes a page."])])
        _print_warnings(_HELD, "--full")
    write_postponed()
    emit(as_json, exact, [], **({"report": report_in(out)} if out else {}))


def report_in(folder: Path | None) -> Path:
    """Return the path of the report that a study wrote into its folder."""
    path = (folder or Path()) / "report.html"
    return last_output(path) or path


def rules(*scenarios: "balance.Scenario") -> dict[str, Any]:
    """Return the JSON entry that names the version of the game's rules, if the game has several."""
    from balance.views.common import rules_in_use

    return {"rules": texts} if (texts := rules_in_use(scenarios)) else {}


def emit_sweep(study: "balance.Sweep", csv: bool, as_json: bool) -> None:
    def data() -> dict[str, Any]:
        figures = {"seed": study.seed, "cells": study.cells, "summary": study.summary()}
        return figures | rules(*(cell.scenario for cell in study))

    answer(study, as_json, data, csv)


def stored_cases(source: str, choice: int | None) -> dict[str, "balance.Scenario"]:
    """Give the scenarios of a run's folder by case, or only the chosen one. Any other source has none."""
    from balance.studies.sweep.result import cases_of

    if not all((Path(source) / name).is_file() for name in ("manifest.json", "report.html")):
        return {}
    study = balance.read(source)
    if isinstance(study, balance.Result):
        return {"": study.scenario}
    if not (cases := cases_of(study) if isinstance(study, balance.Sweep) else {}):
        raise InputError(f"{source} holds several scenarios. Name one scenario, or the folder of one run.")
    if choice is not None and str(choice) not in cases:
        raise InputError(f"{source} has no case {choice}. It has {listed(list(cases))}.")
    return {case: one.scenario for case, one in cases.items() if choice is None or case == str(choice)}


def default_source(table: str | None) -> Any:
    """Choose the scenario for `show` when none is named: that of the game that has `table`, or else the default."""
    from balance.loading.listing import sheet_reader
    from balance.loading.scenarios import DEFAULT_PRESET

    return DEFAULT_PRESET if table is None else sheet_reader(table)[0]
