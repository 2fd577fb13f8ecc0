"""Minecraft's binary format, NBT, read as a stream within limits.

Only tags of the wanted names are kept. So memory stays small beside the data of other mods, and players'
names are never taken in. The usual library, nbtlib, reads zeros past the end of a truncated file and
believes any declared length, which is why it is not used here.
"""

import gzip
import io
import struct
import zlib
from collections.abc import Set
from typing import Any, BinaryIO

from balance.core.errors import InputError
from balance.files.text import GZIP

MAX_BYTES = 1_000_000_000
MAX_TAGS = 20_000_000
MAX_KEPT_TAGS = 4_000_000
MAX_DEPTH = 512  # Minecraft's own limit

_END, _STRING, _LIST, _COMPOUND = 0, 8, 9, 10
_NUMBERS = {kind: struct.Struct(f">{code}") for kind, code in enumerate("bhiqfd", 1)}
_ARRAYS = {7: 1, 11: 3, 12: 4}  # the kind of their items
_CHUNK = 1 << 20


class _Refusal(Exception):
    """Its text follows the name of the file."""


class NbtReader:
    """Keeps the tags in `names`, and every tag directly inside those in `open_names`.

    The limits hold for all that one reader reads, so an archive of many files cannot multiply them.
    """

    def __init__(self, names: Set[str], open_names: Set[str] = frozenset()) -> None:
        self._names = {name.encode() for name in {*names, *open_names}}
        self._open_names = {name.encode() for name in open_names}
        self._bytes = self._tags = self._kept = 0
        self._stream: BinaryIO = io.BytesIO()

    def read(self, file: Any, label: str) -> dict[str, Any]:
        """The root of a binary file that can `peek`, plain or gzip. Errors call the file `label`."""
        try:
            self._stream = io.BufferedReader(
                gzip.GzipFile(fileobj=file, mode="rb") if file.peek(2)[:2] == GZIP else file
            )
            kind = self._stream.read(1)
            if kind != bytes([_COMPOUND]):
                raise _Refusal("is not a Minecraft data file" if kind else "is empty")
            self._text()
            root = self._compound(1)
            while padding := self._stream.read(_CHUNK):  # gzip checks its sum at the very end
                self._count_bytes(len(padding))
        except _Refusal as refusal:
            raise InputError(f"{label} {refusal}.") from None
        except EOFError:
            raise InputError(f"{label} is truncated: it ends in the middle of its data.") from None
        except (gzip.BadGzipFile, zlib.error):
            raise InputError(f"{label} is damaged: its compressed data cannot be unpacked.") from None
        except RecursionError:
            raise InputError(f"{label} is nested too deeply: the limit is {MAX_DEPTH} levels.") from None
        return root

    def _compound(self, depth: int, keep_all: bool = False) -> dict[str, Any]:
        found = {}
        while kind := self._take(1)[0]:
            name = self._text()
            self._count_tags(1)
            if keep_all or name in self._names:
                self._count_kept(1)
                found[name.decode(errors="replace")] = self._value(kind, depth, name in self._open_names)
            else:
                self._skip(kind, depth)
        return found

    def _value(self, kind: int, depth: int, keep_all: bool = False) -> Any:
        if kind in _NUMBERS:
            return _NUMBERS[kind].unpack(self._take(_NUMBERS[kind].size))[0]
        if kind == _STRING:
            return self._text().decode(errors="replace")
        if depth >= MAX_DEPTH:
            raise RecursionError
        if kind == _COMPOUND:
            return self._compound(depth + 1, keep_all)
        item, length = self._sequence(kind)
        self._count_kept(length)
        return [self._value(item, depth + 1) for _ in range(length)]

    def _skip(self, kind: int, depth: int) -> None:
        if kind in _NUMBERS:
            self._take(_NUMBERS[kind].size)
        elif kind == _STRING:
            self._text()
        elif depth >= MAX_DEPTH:
            raise RecursionError
        elif kind == _COMPOUND:
            while item := self._take(1)[0]:
                self._text()
                self._count_tags(1)
                self._skip(item, depth + 1)
        else:
            item, length = self._sequence(kind)
            if item in _NUMBERS:
                self._discard(length * _NUMBERS[item].size)
                return
            self._count_tags(length)
            for _ in range(length):
                self._skip(item, depth + 1)

    def _sequence(self, kind: int) -> tuple[int, int]:
        """The kind and number of the items of a list or array."""
        if kind != _LIST and kind not in _ARRAYS:
            raise _Refusal("is damaged, or is not a Minecraft data file: it has a tag of no known kind")
        item = _ARRAYS.get(kind) or self._take(1)[0]
        length = int.from_bytes(self._take(4), signed=True)
        if length < 0 or (length and item == _END):
            raise _Refusal("is damaged: it has a list of an impossible length")
        return item, length

    def _text(self) -> bytes:
        return self._take(int.from_bytes(self._take(2)))

    def _take(self, size: int) -> bytes:
        self._count_bytes(size)
        data = self._stream.read(size)
        if len(data) < size:
            raise EOFError
        return data

    def _discard(self, size: int) -> None:
        self._count_bytes(size)
        while size:
            taken = len(self._stream.read(min(size, _CHUNK)))
            if not taken:
                raise EOFError
            size -= taken

    def _count_bytes(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_BYTES:
            raise _Refusal(f"is damaged or too large: the limit is {MAX_BYTES // 10**6:,} MB unpacked")

    def _count_tags(self, count: int) -> None:
        self._tags += count
        if self._tags > MAX_TAGS:
            raise _Refusal(f"is damaged or too large: the limit is {MAX_TAGS:,} tags")

    def _count_kept(self, count: int) -> None:
        self._kept += count
        if self._kept > MAX_KEPT_TAGS:
            raise _Refusal(f"is damaged or too large: the limit is {MAX_KEPT_TAGS:,} tags of colony data")
