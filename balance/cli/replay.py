"""`balance replay`"""

from typing import Annotated

from typer import Argument, Option

import balance
from balance.cli import options, output
from balance.document.blocks import Section, Table


def replay(
    folder: options.Folder,
    run: Annotated[str, Argument(help="The run's number, from 0, or worst, median or best.")],
    cell: Annotated[
        int | None, Option(help="Which cell of a sweep; in a comparison, 0 for a and 1 for b.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Play one stored run again, as an event log, a picture and a page to watch."""
    played = balance.replay(folder, run, cell=cell, out=True)
    log = Table(["When", "What"], played.events[["when", "text"]].to_numpy().tolist())
    section = Section(
        f"{played.scenario.name}: run {played.run}",
        [*output.rules(played.scenario).get("rules", ()), log if log.rows else "Nothing happened."],
    )
    output.emit(
        as_json, {"run": played.run, **played.files, "events": played.events}, [section], **played.files
    )
