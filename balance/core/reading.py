"""Reading text and TOML as people save them."""

import codecs
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief

MAX_TEXT_BYTES = 2_000_000
MAX_NESTING = 32
GZIP, ZIP, OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

# A short file cannot tell many code pages apart. Latin-1 reads every byte, so it stands for any other in a comment.
_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251", "latin-1")
_OTHER_LANGUAGES = {r"\{\\rtf": "rich text", r"\{|\[\s*\{": "JSON", "<": "HTML or XML", "---": "YAML"}
_REMEDIES = {
    "^```": "Remove the lines of backticks.",
    "[“”‘’«»]": "Use straight quotes.",
    "\xa0": "Replace the no-break space with an ordinary one.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"=\s*-?\d+[, ]\d": "Write a number with a decimal point, and no separator of thousands.",
    r'=\s*"[^"]*\\': "Write a path with forward slashes, or in single quotes.",
    r"=\s*(?!true|false)[^\W\d]": "Put text in quotes.",
    r"^[\w.]+:": "Write key = value.",
}
_LONG_KEY = re.compile(
    rf"""(?:^|[{{,])[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_NESTING}}}""",
    re.MULTILINE,
)


def is_archive(path: Path) -> bool:
    """Tell whether a path is named as a zip or tar archive is."""
    return path.name.lower().endswith((".zip", ".mrpack", ".tar", ".tar.gz", ".tgz"))


@contextmanager
def opened(path: Path, label: str = "") -> Iterator[BufferedReader]:
    """A regular file, for reading only. Errors call it `label`, or else by its path."""
    label = label or str(path)
    if "\0" in str(path):
        raise InputError(f"{brief(label)} is not a possible name for a file.")
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{label} is {'a folder' if path.is_dir() else 'a device or pipe'}, not a file.")
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise InputError(f"{label}: no such file.") from None
    except OSError as error:
        raise InputError(f"{label}: cannot be read ({error.strerror}).") from None


def read_bytes(path: Path, limit: int) -> bytes:
    with opened(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{path} is over the limit of {limit / 1e6:,.0f} MB for this kind of file.")
    return data


def decoded(data: bytes, path: Path) -> tuple[str, str]:
    """Give the text in a file's bytes, and its encoding."""
    import chardet  # a preset needs none of it

    data = data.removeprefix(codecs.BOM_UTF8)
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    with suppress(UnicodeDecodeError):
        if (encoding := found["encoding"]) and "\0" not in (text := data.decode(encoding)):
            return text, encoding
    raise InputError(f"{path} is not a text file, or is damaged or cut short.")


def read_text(path: Path) -> str:
    """Read a file as text whose lines end in a line feed."""
    text = re.sub(r"\r\n?", "\n", decoded(read_bytes(path, MAX_TEXT_BYTES), path)[0]).lstrip("\ufeff")
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        # tomllib takes quadratic time and memory over the parts of one key.
        if _LONG_KEY.search(text):
            raise RecursionError
        table = tomllib.loads(text)
        _descend(table, 0)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply: the limit is {MAX_NESTING} levels.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {_toml_problem(text, error)}") from None
    return table


def _descend(value: object, depth: int) -> None:
    if depth > MAX_NESTING:
        raise RecursionError
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _descend(item, depth + 1)


def _toml_problem(text: str, error: ValueError) -> str:
    """The parser's complaint, the line at fault, and the usual remedy for a line like it."""
    for start, kind in _OTHER_LANGUAGES.items():
        if re.match(start, text.lstrip()):
            return f"it looks like {kind}."
    place = re.search(r"at line (\d+)", str(error))
    if not place and "end of document" not in str(error):
        return f"{str(error).partition(';')[0]}."
    line = (text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]).strip()
    remedy = next((remedy for sign, remedy in _REMEDIES.items() if re.search(sign, line[:200])), "")
    if not (place or remedy):
        remedy = "The file may be cut short."
    return f"{error}: {brief(line)}. {remedy}".strip()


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
