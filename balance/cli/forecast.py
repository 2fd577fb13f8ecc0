"""`balance forecast`"""

from pathlib import Path
from typing import Annotated

from typer import Option

import balance
from balance.cli import options, output
from balance.scenario.model import shared_notes


def forecast(
    scenario: options.Source,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also write it as a page, in this folder.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Give exact answers: when raids come, how large, and what blocks them.

    A world is forecast for all its colonies, and a server file for each of the four colony sizes.
    """
    cases = balance.variants(scenario, options.assignments(sets), colony=colony)
    output.warn(shared_notes(cases.values()))
    exact = balance.forecast(cases, out=out)
    output.emit(as_json, exact, exact.sections(), **({"report": output.report_in(out)} if out else {}))
