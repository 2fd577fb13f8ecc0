"""Playing runs one by one, each with its own seed, in the process that holds the game's code."""

import dataclasses
import inspect
import numbers
import pickle
import random
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stdout
from enum import Enum
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from balance.calling.arguments import fresh, restored
from balance.calling.user_code import Imports, is_ours
from balance.core.errors import InputError, brief

IDLE = -1
_ATOMS = {bool, int, float, str, type(None)}
_TRACEBACK_FRAMES = 12
_LOCK = threading.RLock()

Code = tuple[Any, Imports | None]
"""A function or a game, and the load of the file that it came from, if any."""


class Failure(NamedTuple):
    """Why a run gave no answer: a `cause` of one line, and the traceback or stderr as `detail`.

    By `kind`, the game raised an error or gave a bad answer, its process ended with code 0 or another, or time ran out.
    """

    cause: str
    detail: str = ""
    kind: Literal["error", "exit", "crash", "timeout"] = "error"


Row = dict[str, Any] | Failure


class Order(NamedTuple):
    """The runs to play, and whether to go on after one has failed."""

    seed: int
    runs: range
    keep_going: bool = False

    def seeds(self) -> list[int]:
        """Give each run a seed of its own below 2³². Each step can be undone, so no two runs share one."""
        state = np.arange(self.runs.start, self.runs.stop, dtype=np.uint32)
        for key in np.random.SeedSequence(self.seed).generate_state(2):
            state = state + key
            for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):  # MurmurHash3's finaliser
                state = (state ^ (state >> shift)) * np.uint32(factor)
        return list(state.tolist())


@contextmanager
def sheltered(imports: Imports | None = None) -> Iterator[None]:
    """Run a user's code alone, with its prints sent to stderr, and the global generators seeded and then put back."""
    with _LOCK, redirect_stdout(sys.stderr), imports.active() if imports else nullcontext():
        own, numpys = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(own)
            np.random.set_state(numpys)  # noqa: NPY002


def load_again(path: Path, name: str) -> Code:
    """Run a file, and give what it calls `name`. A worker process gets its game in this way."""
    with sheltered():
        (imports := Imports(path)).run(path.read_bytes(), str(path))
    return getattr(imports.module, name), imports


def _global_state() -> tuple[Any, bytes]:
    return random.getstate(), pickle.dumps(np.random.get_state(legacy=False))  # noqa: NPY002


def _each_run(call: Callable[[int, int], Any], order: Order, beat: Any) -> list[Row]:
    """Call `call(run, seed)` for each run. `beat[0]` holds the run in hand, for a process that watches this one."""
    rows: list[Row] = []
    for run, seed in zip(order.runs, order.seeds(), strict=True):
        beat[0] = run
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        try:
            rows.append(_as_row(call(run, seed)))
        except (Exception, SystemExit) as error:
            rows.append(_failure(error))
            if not order.keep_going:
                break
    beat[0] = IDLE
    return rows


def call_function(code: Code, values: Mapping[str, Any], order: Order, beat: Any) -> list[Row]:
    """Play a plain function. `values` are a scenario's, by argument."""
    function, imports = code
    declared = inspect.signature(function).parameters
    wants_seed = "seed" in declared
    new_rng = _generator_like(declared["rng"]) if "rng" in declared else None
    with sheltered(imports):
        arguments = {name: restored(declared[name].default, value) for name, value in values.items()}

        def call(_: int, seed: int) -> Any:
            given = fresh(arguments)
            if new_rng:  # with a stream apart from any that the game starts from its seed
                given["rng"] = new_rng(seed + 2**32)
            if wants_seed:
                given["seed"] = seed
            return function(**given)

        return _each_run(call, order, beat)


def _generator_like(argument: inspect.Parameter) -> Callable[[int], Any]:
    """Choose the kind of generator for `rng`: NumPy's, unless its default or annotation is the standard library's."""
    is_standard = argument.default is random or isinstance(argument.default, random.Random)
    if is_standard or re.search(r"\bRandom\b", str(argument.annotation)):
        return random.Random
    return lambda seed: np.random.Generator(np.random.PCG64(seed))


def call_batch(code: Code, batch_of: Callable[[Any, range], Any], order: Order, _: Any) -> Any:
    """Play a batch in one call. Returns `NotImplemented` if the game drew from a global generator."""
    with sheltered(code[1]):
        before, returned = _global_state(), batch_of(code[0], order.runs)
        return returned if _global_state() == before else NotImplemented


def call_batches_of_one(
    code: Code, batch_of: Callable[[Any, range], Any], order: Order, beat: Any
) -> list[Row]:
    """Play a batch game one run at a time, so that each run can be seeded, timed and blamed."""

    def call(run: int, _: int) -> Any:
        columns = batch_of(code[0], range(run, run + 1))
        if any(np.shape(values)[:1] != (1,) for _, values in columns.items()):
            raise InputError("it must return a dict of columns, each with len(batch) values")
        return {name: next(iter(values)) for name, values in columns.items()}

    with sheltered(code[1]):
        return _each_run(call, order, beat)


def _as_row(returned: Any) -> dict[str, Any]:
    row = as_plain(returned)
    return row if type(row) is dict else {"result": row}


def as_plain(value: Any) -> Any:
    """Copy what a run returned into plain values, so that a later run cannot change it."""
    if type(value) in _ATOMS:
        return value
    if type(value) is dict or isinstance(value, Mapping):
        return {
            key if type(key) is str else str(as_plain(key)): item if type(item) in _ATOMS else as_plain(item)
            for key, item in value.items()
        }
    if hasattr(value, "_asdict"):
        return as_plain(value._asdict())
    if isinstance(value, list | tuple):
        return [item if type(item) in _ATOMS else as_plain(item) for item in value]
    if isinstance(value, Enum):
        return value.name
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return as_plain(value.tolist())
    if dataclasses.is_dataclass(value):
        return as_plain({one.name: getattr(value, one.name) for one in dataclasses.fields(value)})
    if isinstance(value, numbers.Number) and hasattr(value, "__float__"):
        return float(value)
    if isinstance(value, str):
        return str(value)
    raise InputError(f"it returned {brief(value)}, which is no number, text, list or dict")


def _failure(error: BaseException) -> Failure:
    frames = [one for one in traceback.extract_tb(error.__traceback__) if not is_ours(one.filename)]
    words = " ".join(str(error).split())[:300].rstrip(".")
    if isinstance(error, SystemExit):
        cause = f"it called exit({words})"
    else:
        cause = words if isinstance(error, InputError) else f"{type(error).__name__}: {words}".rstrip(": ")
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return Failure(cause + place, "".join(traceback.format_list(frames[-_TRACEBACK_FRAMES:])).rstrip())
