"""Writing files atomically, and the rule for when an existing file may be replaced.

A file is replaced only if balance wrote it, for the same job, and it has not changed since. To check that,
`write_output` keeps a receipt with each file's checksum in a hidden folder beside it.
"""

import hashlib
import itertools
import json
import logging
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from balance.core.errors import InputError

TEMPORARY = ".partial"
RECEIPTS = ".balance"
Content = str | bytes | Iterable[bytes]
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³])(?= *(\.|$))", re.IGNORECASE)


def file_stem(name: str) -> str:
    """Turn a name into one that is valid for a file or folder on any system."""
    stem = re.sub(r"[^\w.]+", "-", name).strip("-.")[:60].rstrip("-.") or "results"
    return f"_{stem}" if _DEVICE.match(stem) else stem


def refuse_reserved(path: Path, windows: bool = os.name == "nt") -> None:
    """Refuse a path that Windows would take for a device, or would silently shorten."""
    for name in path.parts[bool(path.anchor) :] if windows else ():
        if _DEVICE.match(name) or (name != ".." and name.endswith((".", " "))):
            raise InputError(
                f"Windows does not allow '{name}' as the name of a file or folder. Choose another."
            )


def digest(*parts: object) -> str:
    """Return a short hash of the parts' text, to identify a job."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


@contextmanager
def _staged(path: Path, content: Content) -> Iterator[Path]:
    """Write `content` to a temporary file beside `path`. Errors name `path`."""
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}{TEMPORARY}")
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        yield temporary
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if temporary.exists():
            temporary.unlink()


def write_atomically(path: Path, content: Content) -> None:
    """Write a file atomically. The caller must already know that any file at `path` is balance's own."""
    with _staged(path, content) as temporary:
        temporary.replace(path)


def write_output(path: Path, content: Content, work: str = "", *, exact: bool = False) -> Path:
    """Write an output file without overwriting the user's work, and return the path that was used.

    If the file at `path` must be kept, or another program holds it open, the new one gets a numbered name
    such as `runs-2.csv`, with a warning.

    Args:
        work: What the file is made for. A file that was written for other work is kept.
        exact: The user chose this name, so raise an error in place of choosing another.
    """
    refuse_reserved(path)
    causes = []
    with _staged(path, content) as temporary:
        checksum = _checksum(temporary)
        for count in itertools.count(1):
            target = path.with_stem(f"{path.stem}-{count}") if count > 1 else path
            try:
                if not (cause := _reason_to_keep(target, work, checksum)):
                    temporary.replace(target)
                    break
            except PermissionError:
                if not target.exists():
                    raise
                cause = "is open in another program, or is protected"
            if exact:
                raise InputError(
                    f"{path} {cause}, so it is left as it is. Name another file, or delete that one."
                )
            causes.append(cause)
    receipt = {"for": path.name, "work": work, "sha256": checksum}
    write_atomically(_receipt_path(target), json.dumps(receipt))
    if causes:
        logging.getLogger("balance").warning("%s %s, so the new one is %s.", path, causes[0], target.name)
    return target


def last_output(path: Path) -> Path | None:
    """Find the file that `write_output` last wrote when it was asked for `path`, if there is one."""
    files = (path.with_name(receipt.stem) for receipt in (path.parent / RECEIPTS).glob("*.json"))
    written = [file for file in files if _receipt(file).get("for") == path.name and file.exists()]
    return max(written, key=lambda file: _receipt_path(file).stat().st_mtime_ns, default=None)


def _reason_to_keep(path: Path, work: str, new_checksum: str) -> str:
    """Return the reason why the file at `path` must not be replaced, or "" if it may be."""
    if not os.path.lexists(path):
        return ""
    if not path.is_file():
        return "is not a file"
    receipt, checksum = _receipt(path), _checksum(path)
    if receipt and receipt.get("work") != work:
        return "was written for other work"
    if checksum in (receipt.get("sha256"), new_checksum):
        return ""
    return "has been changed since balance wrote it" if receipt else "is not on record as written by balance"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _receipt_path(path: Path) -> Path:
    return path.parent / RECEIPTS / f"{path.name}.json"


def _receipt(path: Path) -> dict[str, str]:
    """Read a file's receipt. Without a readable one, the file counts as the user's."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(_receipt_path(path).read_bytes()))
    return {}
