"""Reading text and TOML as people save them."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief

MAX_TEXT_BYTES = 2_000_000


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is {'a folder' if path.is_dir() else 'a device or pipe'}, not a file.")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    if len(data) > limit:
        raise InputError(f"{path} is over the limit of {limit / 1e6:,.0f} MB for this kind of file.")
    return data


def read_text(path: Path) -> str:
    data = read_bytes(path, MAX_TEXT_BYTES)
    try:
        return data.decode(
            "utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
        )
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text.") from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def split_assignment(text: str, option: str, example: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (equals and key.strip()):
        raise InputError(f"{option} {brief(text)} needs the form {example}.")
    return key.strip(), value.strip()


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    items, depth = [""], 0
    for token in re.findall(r"\"[^\"]*\"|'[^']*'|.", text, re.DOTALL):
        depth += (token in "[{") - (token in "]}")
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return [item.strip() for item in items]


def parse_value(text: str, depth: int = 0) -> Any:
    """A value from the command line: TOML, a bare word, or a list of bare words."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        if text.startswith("[") and text.endswith("]") and depth < 4:
            return [parse_value(item, depth + 1) for item in split_list(text[1:-1])]
        return text
