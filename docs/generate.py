"""Write the parts of the docs that come from the product: the API, the parameters, and commands' real output.

python -m docs.generate [PAGE...]
"""

import contextlib
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from typer.testing import CliRunner

import balance
from balance.cli import app
from balance.core.formatting import span
from balance.document.blocks import Section, Table
from balance.document.markdown import to_markdown
from balance.game.registry import BUILT_IN, game_named
from balance.scenario.model import show_value
from balance.scenario.parameters import walk
from balance.views.common import basis_labels
from docs.api_page import api_page

DOCS = Path(__file__).resolve().parent
_CONSOLE = re.compile(r"```console\n\$ (?P<command>balance .*?)(?: \| head -n (?P<lines>\d+))?\n(?s:.*?)```")
_INTRODUCTION = """# Parameters and metrics

Generated from the declarations by `make docs`. `balance show SCENARIO` gives the same for any scenario.

A **documented** value comes from the game's code or manual. A **fitted** one is estimated from real play, and an
**assumed** one is our judgement; both have a plausible range. A **chosen** one describes the case. Values are those of
each game's main preset. `*` stands for any id in a table, whose values `balance show` lists.

"""
# Some keys exist only in rows that no preset has.
_WITH_EVERY_KEY = {"kingdom": {"plugins": DOCS.parent / "configs" / "plugins"}}


def parameters_page() -> str:
    sections = []
    for name in BUILT_IN:
        game, rows = game_named(name), {}
        for key, value, declared in walk(balance.load(name, _WITH_EVERY_KEY.get(name))):
            pattern = re.sub(r"^(\w+)\.\w+\.", r"\1.*.", re.sub(r"\.passives\.\w+", ".passives.*", key))
            plain = list(value) if isinstance(value, tuple) else value
            shown = (
                "" if pattern != key else f"{show_value(plain)} {declared.unit if value is not None else ''}"
            )
            source = declared.source + (f" ({span(*declared.plausible)})" if declared.plausible else "")
            rows.setdefault(pattern, [pattern, shown.strip(), declared.allowed, source, declared.description])
        metrics = [
            [one.name, one.unit, one.description, basis_labels(game)[one.basis][0]] for one in game.metrics
        ]
        sections += [
            Section(
                f"{name.capitalize()} metrics", [Table(["Metric", "Unit", "Meaning", "Source"], metrics)]
            ),
            Section(
                f"{name.capitalize()} parameters",
                [Table(["Key", "Value", "Allowed", "Source", "Meaning"], list(rows.values()))],
            ),
        ]
    return _INTRODUCTION + "\n".join(to_markdown([section]) for section in sections)


def front_page() -> str:
    """The front page, with each console block's command run afresh in a copy of the examples."""

    def rerun(block: re.Match[str]) -> str:
        done = CliRunner().invoke(app, shlex.split(block["command"])[1:], catch_exceptions=False)
        if done.exit_code > 1:
            raise RuntimeError(done.stderr)
        lines = [line.rstrip() for line in done.stdout.splitlines()][: int(block["lines"] or 10**6)]
        return "\n".join([*block[0].splitlines()[:2], "\n".join(lines).rstrip(), "```"])

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(DOCS.parent / "configs", "configs")
        Path("reports").mkdir()
        shutil.copy(DOCS.parent / "reports/baseline.json", "reports")
        return _CONSOLE.sub(rerun, (DOCS / "README.md").read_text(encoding="utf-8"))


PAGES = {"api.md": api_page, "parameters.md": parameters_page, "README.md": front_page}

if __name__ == "__main__":
    for name in sys.argv[1:] or PAGES:
        (DOCS / name).write_text(PAGES[name](), encoding="utf-8")
