"""`balance run` in a process of its own, watched: python probe.py FIGURES.json SCENARIO [OPTION...]"""

import json
import os
import resource
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Interval = tuple[float, float]


def watch_kernels(scenario: str) -> dict[Interval, float]:
    """Put a stopwatch on every compiled function. The result fills with each call's CPU time, by its interval."""
    import balance

    balance.simulate(scenario, runs=1, jobs=1)  # loading the machine code is not time in the kernels
    calls: dict[Interval, float] = {}

    def watched(kernel: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start, used = time.perf_counter(), time.thread_time()
            value = kernel(*arguments)
            calls[start, time.perf_counter()] = time.thread_time() - used
            return value

        return call

    for name, module in list(sys.modules.items()):
        if name.startswith("balance."):
            kernels = {
                key: one for key, one in vars(module).items() if getattr(one, "is_kernel", None) is True
            }
            vars(module).update({key: watched(one) for key, one in kernels.items()})
    return calls


def covered(intervals: Iterable[Interval]) -> float:
    """The time within at least one of the intervals."""
    total, reached = 0.0, float("-inf")
    for start, stop in sorted(intervals):
        total += max(0, stop - max(start, reached))
        reached = max(reached, stop)
    return total


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage would give the parent's size if that is larger
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, before NumPy is imported
    from balance import __main__, cli

    figures, scenario, *options = sys.argv[1:]
    sys.argv, calls, command = ["balance", "run", scenario, *options], {}, cli.main

    def watched_command() -> None:
        nonlocal calls
        calls = watch_kernels(scenario)
        command()

    cli.main = watched_command
    try:
        __main__.main()
    finally:
        if not calls:
            sys.exit(f"No kernel was called in `balance run {scenario}`.")
        seen = {"kernel_seconds": covered(calls), "kernel_cpu_seconds": sum(calls.values())}
        Path(figures).write_text(json.dumps(seen | {"peak_mb": peak_megabytes()}))


if __name__ == "__main__":
    main()
