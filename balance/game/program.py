"""A game in any language: a program that is sent a line of JSON for each run, and answers with one."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance.calling.arguments import NOT_PLAIN, plain
from balance.calling.child import Child, Lost
from balance.calling.runs import IDLE, Failure, Order, Row
from balance.calling.supervisor import DEFAULT_TIMEOUT, Supervisor, checked_timeout
from balance.core.errors import InputError, brief, suggest
from balance.core.keys import flatten
from balance.game.function import ByRun
from balance.scenario.model import Scenario

PROGRAM, _PARAMETERS = "program", "parameters"
MAX_LINE_BYTES = 10_000_000
_HINTS = {
    "exit": ". It must go on reading lines until its input ends",
    "timeout": ". It must end each answer with a line break, and flush it",
}


class Program(ByRun):
    """The game that a file with a `[program]` table describes."""

    _travels = False
    _repeatable_by = (
        "Seed every generator from the seed that each line gives, keep nothing from one run to the next, and write "
        "exactly one line for each"
    )

    def __init__(self, path: Path, table: Mapping[str, Any]) -> None:
        self.path, self._source = path, str(path.resolve())
        settings, parameters = table[PROGRAM], table.get(_PARAMETERS, {})
        for given, known in ((table, (PROGRAM, _PARAMETERS)), (settings, ("command", "timeout"))):
            for key in given.keys() - known:
                raise InputError(f"{path}: unknown key {brief(key)}. {suggest(key, known)}")
        self.command = settings.get("command")
        if not (isinstance(self.command, list) and self.command and {*map(type, self.command)} == {str}):
            raise InputError(f'{path}: command must be a list of words, such as ["node", "sim.js"].')
        if not isinstance(parameters, dict):
            raise InputError(f"{path}: parameters must be a table, under [parameters].")
        for key, value in flatten(parameters).items():
            if plain(value) is NOT_PLAIN or key.startswith("_"):
                raise InputError(
                    f"{path}: the parameter {brief(key)} = {brief(value)} cannot be sent as JSON."
                )
        self.timeout = checked_timeout(settings.get("timeout", DEFAULT_TIMEOUT), f"{path}: ")
        super().__init__(path.stem, parameters, {})

    def _place(self) -> tuple[str, int]:
        return str(self.path), 0

    def _start(self) -> Child:
        folder, (name, *words) = Path(self._source).parent, self.command
        found = shutil.which(str(folder / name)) or shutil.which(name)
        try:
            return Child([found or name, *words], folder, [IDLE], os.environ)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error) if found else "it is not installed, or not executable"
            raise InputError(f"{self.path}: {brief(name)} cannot be started: {cause}.") from None

    def _returned(self, scenario: Scenario, order: Order, supervisor: Supervisor, apart: bool) -> list[Row]:
        parameters = json.dumps(self._arguments(scenario)).encode()
        seeds, rows = order.seeds(), list[Row]()
        while len(rows) < len(seeds) and (order.keep_going or not rows):
            try:
                with (
                    supervisor.pool.lent(self._source, self._start) as child,
                    child.asked(supervisor.timeout or self.timeout),
                ):
                    for run, seed in zip(order.runs[len(rows) :], seeds[len(rows) :], strict=True):
                        child.beat[0] = run
                        child.requests.write(b'{"seed": %d, "parameters": %b}\n' % (seed, parameters))
                        child.requests.flush()
                        rows.append(_answer(child, run))
            except Lost as lost:
                cause, detail, kind = lost.failure
                rows.append(Failure(cause + _HINTS.get(kind, ""), detail, kind))
        return rows


def _answer(child: Child, run: int) -> dict[str, Any]:
    """Read one answer. After any other line the program is out of step, so it is given up."""
    while (line := child.replies.readline(MAX_LINE_BYTES + 1)).isspace():
        pass
    if not line:
        raise EOFError
    if len(line) > MAX_LINE_BYTES:
        raise Lost(run, Failure(f"it wrote a line of over {MAX_LINE_BYTES // 10**6} MB", child.printed()))
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        text = brief(line[:400].decode(errors="replace").strip(), 200)
        cause = f"it wrote {text} where a JSON object on one line was due. Write anything else to stderr"
        raise Lost(run, Failure(cause, child.printed()))
    return answer
