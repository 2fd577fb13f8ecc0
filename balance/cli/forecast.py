"""`balance forecast`"""

from collections.abc import Sequence

import balance
from balance.cli import options, output
from balance.document.blocks import Section


def forecast(
    scenario: options.Source,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
) -> None:
    """Give exact answers: when raids come, how large, and what blocks them.

    A server file given alone is forecast for each of the four colony sizes.
    """
    cases = balance.variants(scenario, options.assignments(sets), colony=colony)
    output.warn(note for case in cases.values() for note in case.notes)
    forecasts = {name: balance.forecast(case) for name, case in cases.items()}
    data = forecasts if len(forecasts) > 1 else next(iter(forecasts.values()))
    output.emit(as_json, data, _merged([exact.sections() for exact in forecasts.values()]))


def _merged(reports: Sequence[Sequence[Section]]) -> list[Section]:
    """Say what several forecasts have in common once, at the end."""
    common = [section for section in reports[0] if all(section in report for report in reports)]
    return [section for report in reports for section in report if section not in common] + common
