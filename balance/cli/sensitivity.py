"""`balance sensitivity`"""

from typing import Annotated

from typer import Option

import balance
from balance.cli import options, output
from balance.core.reading import parse_value


def sensitivity(
    scenario: options.Source,
    metric: Annotated[str, Option(help="The metric or expression to explain.")] = "survival",
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="KEY[=LOW,HIGH]",
            help="Vary this key in place of our assumptions: over its plausible range, or else by ±10 %. Repeatable.",
        ),
    ] = None,
    samples: Annotated[
        int, Option(help="Base samples for the Sobol indices, a power of two; 0 for none.")
    ] = 64,
    top: Annotated[int, Option(help="How many of the largest movers get Sobol indices.")] = 6,
    sets: options.Sets = None,
    runs: Annotated[int | None, Option(help="Runs at each point.")] = None,
    seed: options.Seed = 1,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
) -> None:
    """Show which parameters move a metric, and how far our assumptions leave it open."""
    given = (text.partition("=") for text in vary or ())
    study = balance.sensitivity(
        balance.load(scenario, options.assignments(sets), colony=colony),
        metric=metric,
        vary={
            key.strip(): parse_value(f"[{values.strip('[] ')}]") if "," in values else values.strip()
            for key, _, values in given
        },
        samples=samples,
        top=top,
        runs=runs,
        seed=seed,
        jobs=jobs,
        out=out or True,
        scheduler=scheduler,
        progress=True,
    )
    path = output.report_in(study.folder)
    data = {
        "metric": metric,
        **study.estimate._asdict(),
        "plausible_range": study.plausible_range,
        "runs": study.runs,
        "seed": seed,
        "report": path,
        "tornado": study.tornado,
        "sobol": study.sobol,
    }
    output.emit(as_json, data | output.rules(study.scenario), study.sections(), report=path)
