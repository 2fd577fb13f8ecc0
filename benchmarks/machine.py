"""The hardware and versions behind a set of figures."""

import platform
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import joblib


@dataclass(frozen=True)
class Machine:
    processor: str
    cores: int
    system: str
    versions: dict[str, str]


def describe_machine() -> Machine:
    packages = {name: version(name) for name in ("raid-balance", "numba", "numpy", "mesa")}
    system = f"{platform.system()} {platform.machine()}"
    return Machine(
        _processor(), joblib.cpu_count(), system, {"Python": platform.python_version(), **packages}
    )


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    for line in details.read_text().splitlines() if details.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or "unknown processor"
