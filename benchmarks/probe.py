"""`balance run` in a process of its own, watched: python probe.py FIGURES.json SCENARIO [OPTION...]"""

import json
import resource
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Interval = tuple[float, float]


def watch_kernels(scenario: str) -> list[Interval]:
    """Put a stopwatch on every compiled function. The list fills as they are called."""
    import balance

    balance.simulate(scenario, runs=1, jobs=1)  # loading the machine code is not time in the kernels
    calls: list[Interval] = []

    def watched(kernel: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.perf_counter()
            value = kernel(*arguments)
            calls.append((start, time.perf_counter()))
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
    from balance.cli import main as command

    figures, scenario, *options = sys.argv[1:]
    calls = watch_kernels(scenario)
    sys.argv = ["balance", "run", scenario, *options]
    try:
        command()
    finally:
        Path(figures).write_text(json.dumps({"kernel_seconds": covered(calls), "peak_mb": peak_megabytes()}))


if __name__ == "__main__":
    main()
