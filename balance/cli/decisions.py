"""The commands that end in a verdict or a recommendation."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import balance
from balance.cli import options
from balance.core.errors import InputError, suggest
from balance.document.blocks import Section, Table

GATE_FAILED = 1


def check(
    gate: Annotated[Path, Argument(help="A gate file.")],
    update: Annotated[bool, Option("--update", help="Write the baseline, and check nothing.")] = False,
    strict: Annotated[bool, Option("--strict", help="Fail on an inconclusive check too.")] = False,
    only: Annotated[
        str | None, Option(metavar="NAME", help="Check just this one of the gate's scenarios.")
    ] = None,
    sets: options.Sets = None,
    runs: Annotated[int | None, Option(help="Runs at the first look, in place of the file's.")] = None,
    seed: options.OwnSeed = None,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Hold metrics to design bands, or to a committed baseline."""
    from balance.core.writing import write_atomically
    from balance.runner import store
    from balance.runner.workers import Workers
    from balance.studies.gate.cases import open_gate, update_baseline
    from balance.studies.gate.run import run_gate

    opened, workers = open_gate(gate, options.assignments(sets), runs, seed), Workers(jobs)
    options.warn(opened.notes)
    if only is not None:
        names = [subject.name for subject in opened.subjects]
        if update:
            raise InputError("--update writes every scenario: drop --only.")
        if only not in names:
            raise InputError(f"The gate checks no scenario '{only}'. {suggest(only, names)}")
        opened = replace(opened, subjects=[opened.subjects[names.index(only)]])
    if update:
        counts = {result.scenario.name: result.count for result in update_baseline(opened, workers)}
        table = Table(["Scenario", "Runs"], [[name, f"{count:,}"] for name, count in counts.items()])
        return options.emit(
            as_json,
            {"baseline": opened.baseline, "runs": counts},
            [Section("", [table])],
            opened.baseline,
            "Baseline",
        )

    manifest = store.report_manifest("gate")
    folder = out or options.default_folder(opened.file.name, manifest)
    store.refuse_conflict(folder, manifest)
    result = run_gate(opened, workers, strict)

    from balance.document.markdown import to_markdown
    from balance.studies.gate.junit import to_junit
    from balance.studies.gate.report import gate_sections
    from balance.studies.reports import REPORT

    sections = gate_sections(result)
    with store.claim(folder, manifest):
        write_atomically(folder / "summary.md", to_markdown(sections))
        write_atomically(folder / "junit.xml", to_junit(result))
        path = balance.report(result, folder / REPORT)
    changes = {trial.result.scenario.name: trial.changes for trial in result.trials}
    data = {
        "verdict": result.verdict,
        "passed": result.passed,
        "report": path,
        "checks": result.summary(),
        "changes": changes,
    }
    options.emit(as_json, data, sections, path)
    raise Exit(0 if result.passed else GATE_FAILED)


def sensitivity(
    scenario: options.Source,
    metric: Annotated[str, Option(help="The metric to explain.")] = "survival",
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY[=LOW,HIGH]", help="Vary this key in place of our assumptions. Repeatable."),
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
    from balance.core.reading import parse_value
    from balance.runner import store
    from balance.studies.reports import REPORT
    from balance.studies.sensitivity.run import sensitivity_sections

    loaded = options.load_scenario(scenario, sets, colony)
    given = (text.partition("=") for text in vary or ())
    ranges = {
        key.strip(): parse_value(f"[{values.strip('[] ')}]") if values else None for key, _, values in given
    }
    manifest = store.report_manifest("sensitivity study", loaded.fingerprint(), metric, ranges)
    folder = out or options.default_folder(f"{loaded.name} sensitivity", manifest)
    store.refuse_conflict(folder, manifest)
    study = balance.sensitivity(
        loaded,
        metric=metric,
        vary=ranges,
        samples=samples,
        top=top,
        runs=runs,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
    )
    with store.claim(folder, manifest):
        path = balance.report(study, folder / REPORT)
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
    options.emit(as_json, data, sensitivity_sections(study), path)


def tune(
    file: Annotated[Path, Argument(help="A tuning file.")],
    sets: options.Sets = None,
    runs: Annotated[int | None, Option(help="Runs for each setting tried, in place of the file's.")] = None,
    seed: options.OwnSeed = None,
    jobs: options.Jobs = -1,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Find the smallest change of settings that meets some targets."""
    from balance.runner import store
    from balance.runner.workers import Workers
    from balance.studies.reports import REPORT
    from balance.studies.tune.export import write_answers
    from balance.studies.tune.run import open_problem, solve, tuning_sections

    problem = open_problem(file, options.assignments(sets), runs, seed)
    options.warn([note for scenario in problem.scenarios.values() for note in scenario.notes])
    fingerprints = [scenario.fingerprint() for scenario in problem.scenarios.values()]
    manifest = store.report_manifest("tuning", fingerprints, problem.knobs, problem.goals)
    folder = out or options.default_folder(problem.name, manifest)
    store.refuse_conflict(folder, manifest)
    study = solve(problem, Workers(jobs, scheduler, progress=True))
    with store.claim(folder, manifest):
        written, path = write_answers(study, folder), balance.report(study, folder / REPORT)
    data = {
        "met": study.met,
        "values": study.values,
        "changes": study.changes,
        "targets": study.summary(),
        "tried": study.tried,
        "files": written,
        "report": path,
    }
    options.emit(as_json, data, [*tuning_sections(study), Section("Written", list(map(str, written)))], path)
