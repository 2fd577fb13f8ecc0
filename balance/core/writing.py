"""Writing files, so that a reader never meets half of one."""

import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import tomlkit

from balance.scenario.model import Parameter

TEMPORARY = ".partial"


def file_stem(name: str) -> str:
    """A user's name for something, made safe as a file's name on any system."""
    return re.sub(r"[^\w.]+", "-", name).strip("-.")[:60] or "results"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}{TEMPORARY}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if temporary.exists():
            temporary.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def scenario_toml(extends: str, parameters: Iterable[Parameter]) -> str:
    """A scenario file that sets `parameters`, each with its meaning as a comment."""
    tables: dict[str, list[str]] = {"": [f"extends = {_value(extends)}"]}
    for parameter in parameters:
        table, _, name = parameter.key.rpartition(".")
        declared = parameter.declared
        unit = f" ({declared.unit})" if declared.unit else ""
        tables.setdefault(table, []).append(
            f"{name} = {_value(parameter.value)}  # {declared.source}{unit}: {declared.description}"
        )
    blocks = [
        [f"[{tomlkit.key(table.split('.')).as_string()}]", *lines] if table else lines
        for table, lines in tables.items()
    ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def typed_value(value: Any) -> str:
    """`value` as `--set` would take it."""
    if isinstance(value, str | os.PathLike):
        return str(value)
    return _value(value.tolist() if hasattr(value, "tolist") else value)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{tomlkit.key(key).as_string()} = {_value(item)}" for key, item in value.items())
            + "}"
        )
    if isinstance(value, list):
        items = [_value(item) for item in value]
        tall = any(isinstance(item, dict) for item in value)
        return "[\n" + "".join(f"    {item},\n" for item in items) + "]" if tall else f"[{', '.join(items)}]"
    return str(tomlkit.item("none" if value is None else value).as_string())
