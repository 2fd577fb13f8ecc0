"""A tuning's answer as files that can be used as they are."""

from pathlib import Path

from balance.core.writing import file_stem
from balance.game.registry import game_of
from balance.loading.listing import changes_toml
from balance.run.store import Write
from balance.scenario.edits import resolved
from balance.studies.tune.result import Tuning


def write_answers(study: Tuning, folder: Path, write: Write) -> list[Path]:
    """Write each scenario with the new values, and a copy of each of its game's own files that they change."""
    files: dict[Path, str | bytes] = {}

    def add(name: str, content: str | bytes) -> None:
        taken = {path.name.lower() for path in files}
        names = (name if count == 1 else f"{count}-{name}" for count in range(1, len(files) + 2))
        files[folder / next(free for free in names if free.lower() not in taken)] = content

    plain = {name: resolved(today, study.values) for name, today in study.problem.scenarios.items()}
    rewritten = [
        reader.rewrite(today, plain[name])
        for name, today in study.problem.scenarios.items()
        for reader in game_of(today).readers
    ]
    for path, data in {path: data for some in rewritten for path, data in some.items()}.items():
        add(path.name, data)
    heading = "" if study.met else "The nearest setting found. It is not confirmed to meet the targets."
    for name, scenario in study.scenarios.items():
        add(f"{file_stem(name)}.toml", changes_toml(scenario, folder, plain[name], heading))
    return [write(path.name, content) for path, content in files.items()]
