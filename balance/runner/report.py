"""The report of one scenario: the frame that every game fills."""

from pathlib import Path

import pandas as pd

from balance.core.formatting import counted, number, percent, span
from balance.document.blocks import Block, Command, Section, Table
from balance.document.page import Page, command, noted
from balance.registry import game_module
from balance.runner.result import Result, summary_table
from balance.scenario.model import DEFAULT, Scenario, parameter_table, show_value


def run_page(result: Result) -> Page:
    game, own = result.game, game_module("reporting", result.game.name)
    sections = [
        Section("Findings", [*own.findings(result), *noted(result.scenario.notes)]),
        *own.sections(result),
        Section("All metrics", [summary_table(result)]),
        _notable_runs(result),
        assumptions(result.scenario),
        provenance(result),
    ]
    subtitle = f"{counted(result.count, *game.run_noun)} simulated with seed {result.seed}"
    return Page(f"{game.title} balance report", result.scenario.name, subtitle, sections, game.basis_labels)


def _notable_runs(result: Result) -> Section:
    own = game_module("reporting", result.game.name)
    keys = pd.concat(result.chunks("runs", ["survived", "lasted", own.BADNESS]))
    ranked = keys.sort_values(
        ["survived", "lasted", own.BADNESS, "run"], ascending=[True, True, False, True]
    )["run"]
    picks = {
        "Worst": int(ranked.iloc[0]),
        "Median": int(ranked.iloc[len(ranked) // 2]),
        "Best": int(ranked.iloc[-1]),
    }
    columns = {"lasted": f"Lasted, {result.game.time_unit}", **own.RUN_COLUMNS}
    chunks = result.chunks("runs", list(columns))
    runs = pd.concat(chunk[chunk["run"].isin(picks.values())] for chunk in chunks).set_index("run")
    shares = {metric.column for metric in result.game.metrics if metric.unit == "share"}
    rows = [
        [
            label,
            str(run),
            *((percent if name in shares else number)(float(runs.loc[run, name])) for name in columns),
        ]
        for label, run in picks.items()
    ]
    blocks: list[Block] = [
        f"Ranked by how long they lasted, and then by {columns[own.BADNESS].lower()}. "
        "A replay tells one event by event.",
        Table(["", "Run", *columns.values()], rows),
    ]
    if result.folder:
        blocks += [command("replay", _as_typed(result.folder), run) for run in picks.values()]
    else:
        blocks += [Command(f"result.replay({run}).events") for run in picks.values()]
    return Section("Worst, median and best runs", blocks, "model")


def _as_typed(folder: Path) -> str:
    return f"./{folder}" if str(folder).startswith("-") else str(folder)


def assumptions(scenario: Scenario) -> Section:
    assumed = [one for one in scenario.parameters() if one.declared.source == "assumed"]
    rows = [
        [
            one.key,
            f"{show_value(one.value)} {one.declared.unit}".strip(),
            span(*one.declared.plausible) if one.declared.plausible else "",
            one.declared.description,
        ]
        for one in assumed
    ]
    text = (
        "The game does not document these values, so they are our judgement. "
        "Comparisons between scenarios depend on them less than levels do. "
        "The command balance sensitivity shows how far they move an answer."
    )
    table = Table(
        ["Key", "Value", "Plausible", "Meaning"], rows, f"{len(rows)} assumed values", folded=len(rows) > 40
    )
    return Section("Assumptions", [text, table])


def provenance(result: Result, title: str = "Scenario, seed and versions") -> Section:
    parameters = list(result.scenario.parameters())
    given = [one for one in parameters if one.origin != DEFAULT]
    blocks: list[Block] = [
        f"Made by balance {result.version} with {result.game.name} ruleset {result.ruleset}, "
        f"seed {result.seed} and {counted(result.count, 'run')}. "
        "The same scenario, seed and ruleset give the same runs with any number of workers.",
    ]
    if given:
        blocks.append(parameter_table(given, "The values that this scenario sets", folded=len(given) > 25))
    blocks.append(parameter_table(parameters, f"All {len(parameters):,} parameters", folded=True))
    return Section(title, blocks)
