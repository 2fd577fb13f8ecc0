"""Minecraft's binary format, NBT, read as a stream within limits.

Only tags of the wanted names are kept. So memory stays small beside the data of other mods.
The usual library, nbtlib, reads zeros past the end of a truncated file and
believes any declared length, which is why it is not used here.
"""

import gzip
import io
import struct
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any, BinaryIO

from balance.core.errors import InputError
from balance.core.reading import GZIP

MAX_BYTES = 1_000_000_000
MAX_TAGS = 20_000_000
MAX_TAGS_PER_COMPOUND = 1_000_000
MAX_KEPT_TAGS = 4_000_000
MAX_DEPTH = 512  # Minecraft's own limit

_END, _STRING, _LIST, _COMPOUND = 0, 8, 9, 10
_NUMBERS = {kind: struct.Struct(f">{code}") for kind, code in enumerate("bhiqfd", 1)}
_SIZES = {kind: number.size for kind, number in _NUMBERS.items()}
_ARRAYS = {7: 1, 11: 3, 12: 4}  # the kind of their items
_CHUNK = 1 << 20
_LONGEST_HEAD = 1 << 18  # more than a tag with the longest name and text
_LONGEST_KEPT_TEXT = 256  # ids and the sentences that describe deaths are shorter

Filter = Callable[[Any], bool]


class _Refusal(Exception):
    """Its text follows the name of the file."""


class NbtReader:
    """Keeps the tags in `names`, and every tag directly inside those in `open_names`.

    In a list named in `filters`, it keeps only the items that pass that test. The limits hold for all that
    one reader reads, so an archive of many files cannot multiply them.
    """

    def __init__(
        self, names: Set[str], open_names: Set[str] = frozenset(), filters: Mapping[str, Filter] | None = None
    ) -> None:
        self._filters = {name.encode(): test for name, test in (filters or {}).items()}
        self._names = {name.encode() for name in {*names, *open_names}}
        self._open_names = {name.encode() for name in open_names}
        self._bytes = self._tags = self._kept = 0
        self._stream: BinaryIO | gzip.GzipFile = io.BytesIO()
        self._data, self._at, self._refill_at = b"", 0, 0

    def read(self, file: Any, label: str) -> dict[str, Any]:
        """The root of a binary file that can `peek`, plain or gzip. Errors call the file `label`."""
        try:
            self._stream = gzip.GzipFile(fileobj=file, mode="rb") if file.peek(2)[:2] == GZIP else file
            self._data, self._at = b"", 0
            self._refill()
            if not self._data or self._take(1)[0] != _COMPOUND:
                raise _Refusal("is not a Minecraft data file" if self._data else "is empty")
            self._text()
            root = self._compound(1)
            while self._next_chunk():  # gzip checks its sum at the very end
                pass
        except _Refusal as refusal:
            raise InputError(f"{label} {refusal}.") from None
        except (EOFError, IndexError):
            raise InputError(f"{label} is truncated: it ends in the middle of its data.") from None
        except (gzip.BadGzipFile, zlib.error):
            raise InputError(f"{label} is damaged: its compressed data cannot be unpacked.") from None
        except RecursionError:
            raise InputError(f"{label} is nested too deeply: the limit is {MAX_DEPTH} levels.") from None
        return root

    def _compound(self, depth: int, keep_all: bool = False) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for count in range(MAX_TAGS_PER_COMPOUND):
            kind = self._take(1)[0]
            if kind == _END:
                self._count_tags(count)
                return found
            name = self._text()
            if keep_all or name in self._names:
                self._count_kept(1)
                found[_kept_text(name)] = self._value(
                    kind, depth, name in self._open_names, self._filters.get(name)
                )
            else:
                self._skip(kind, depth)
        raise _too_large(f"{MAX_TAGS_PER_COMPOUND:,} tags side by side")

    def _value(self, kind: int, depth: int, keep_all: bool = False, test: Filter | None = None) -> Any:
        if kind in _NUMBERS:
            return _NUMBERS[kind].unpack(self._take(_NUMBERS[kind].size))[0]
        if kind == _STRING:
            return _kept_text(self._text())
        if depth >= MAX_DEPTH:
            raise RecursionError
        if kind == _COMPOUND:
            return self._compound(depth + 1, keep_all)
        item, length = self._sequence(kind)
        self._count_kept(length)
        if test is None:
            return [self._value(item, depth + 1) for _ in range(length)]
        passed = []
        for _ in range(length):
            before, value = self._kept, self._value(item, depth + 1)
            if test(value):
                passed.append(value)
            else:
                self._kept = before
        return passed

    def _skip(self, kind: int, depth: int) -> None:
        if kind in _SIZES:
            self._take(_SIZES[kind])
        elif kind == _STRING:
            self._text()
        elif depth >= MAX_DEPTH:
            raise RecursionError
        elif kind == _COMPOUND:
            for inner in self._containers():
                self._skip(inner, depth + 1)
        else:
            item, length = self._sequence(kind)
            if item in _SIZES:
                self._discard(length * _SIZES[item])
                return
            self._count_tags(length)
            for _ in range(length):
                self._skip(item, depth + 1)

    def _containers(self) -> Iterator[int]:
        """Pass over a compound, stopping at each tag that holds others. Most of a large file goes by here."""
        data, at = self._data, self._at
        for count in range(MAX_TAGS_PER_COMPOUND):
            if at > self._refill_at:
                self._at = at
                self._refill()
                data, at = self._data, self._at
            kind = data[at]
            if kind == _END:
                self._at = at + 1
                self._count_tags(count)
                return
            at += 3 + 256 * data[at + 1] + data[at + 2]
            if kind in _SIZES:
                at += _SIZES[kind]
            elif kind == _STRING:
                at += 2 + 256 * data[at] + data[at + 1]
            else:
                self._at = at
                yield kind
                data, at = self._data, self._at
        raise _too_large(f"{MAX_TAGS_PER_COMPOUND:,} tags side by side")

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
        if self._at > self._refill_at:
            self._refill()
        self._at += size
        if self._at > len(self._data):
            raise EOFError
        return self._data[self._at - size : self._at]

    def _discard(self, size: int) -> None:
        if size > MAX_BYTES:
            raise _too_large(f"{MAX_BYTES // 10**6:,} MB unpacked")
        while size:
            size -= len(self._take(min(size, _LONGEST_HEAD)))

    def _refill(self) -> None:
        """Afterwards `_LONGEST_HEAD` bytes lie ahead of any place up to `_refill_at`, or else all that is left."""
        chunk = self._next_chunk()
        self._data, self._at = self._data[self._at :] + chunk, 0
        self._refill_at = len(self._data) - _LONGEST_HEAD if len(chunk) == _CHUNK else sys.maxsize

    def _next_chunk(self) -> bytes:
        chunk = self._stream.read(_CHUNK)
        self._bytes += len(chunk)
        if self._bytes > MAX_BYTES:
            raise _too_large(f"{MAX_BYTES // 10**6:,} MB unpacked")
        return chunk

    def _count_tags(self, count: int) -> None:
        self._tags += count
        if self._tags > MAX_TAGS:
            raise _too_large(f"{MAX_TAGS:,} tags")

    def _count_kept(self, count: int) -> None:
        self._kept += count
        if self._kept > MAX_KEPT_TAGS:
            raise _too_large(f"{MAX_KEPT_TAGS:,} tags of colony data")


def _kept_text(text: bytes) -> str:
    return text[:_LONGEST_KEPT_TEXT].decode(errors="replace")


def _too_large(limit: str) -> _Refusal:
    return _Refusal(f"is damaged or too large: the limit is {limit}")
