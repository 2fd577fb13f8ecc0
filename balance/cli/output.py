"""Printing a command's answer and its warnings."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import balance
from balance.core.formatting import printable
from balance.core.writing import last_output
from balance.document.blocks import Section

_LOG = logging.getLogger("balance")


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage()) not in self.seen:
            self.seen.add(note)
            print(f"Warning: {printable(note)}", file=sys.stderr)


@contextmanager
def printing_warnings() -> Iterator[None]:
    """Print each distinct warning that is logged during the block."""
    _LOG.addHandler(handler := _Warnings())
    try:
        yield
    finally:
        _LOG.removeHandler(handler)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        _LOG.warning("%s", note)


def emit(as_json: bool, data: Any, sections: Sequence[Section], **written: Path) -> None:
    """Print a command's answer, and name the files that it wrote."""
    if as_json:
        from balance.document.json_output import to_json

        print(to_json(data))
    else:
        from balance.document.terminal import print_sections

        print_sections(sections)
    for what, path in written.items():
        print(f"{what.capitalize()}: {printable(str(path))}", file=sys.stderr if as_json else sys.stdout)


def report_in(folder: Path | None) -> Path:
    """Return the path of the report that a study wrote into its folder."""
    path = (folder or Path()) / "report.html"
    return last_output(path) or path


def rules(*scenarios: "balance.Scenario") -> dict[str, Any]:
    """Return the JSON entry that names the version of the game's rules, if the game has several."""
    from balance.views.common import rules_in_use

    return {"rules": texts} if (texts := rules_in_use(scenarios)) else {}


def emit_sweep(study: "balance.Sweep", csv: bool, as_json: bool) -> None:
    """Write a sweep's report, and print its answer."""
    path = balance.report(study, csv=csv)
    data = {"seed": study.seed, "report": path, "cells": study.cells, "summary": study.summary()}
    emit(as_json, data | rules(*(cell.scenario for cell in study)), study.sections(), report=path)


def default_source(table: str | None) -> Any:
    """Choose the scenario for `show` when none is named: that of the game that has `table`, or else the default."""
    from balance.loading.listing import sheet_reader
    from balance.loading.scenarios import DEFAULT_PRESET

    return DEFAULT_PRESET if table is None else sheet_reader(table)[0]
