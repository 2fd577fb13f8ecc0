"""The Parquet files of a result folder, which all its scenarios share.

Each table is a folder of files that `pandas.read_parquet` opens as one. A file holds whole pieces, each the rows of
one batch of one scenario, and lists them in its metadata.
"""

import base64
import json
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from balance.core.errors import InputError
from balance.core.writing import TEMPORARY, file_stem, write_atomically
from balance.game.outputs import SCENARIO_HASH
from balance.game.rows import cast, common_schema
from balance.run.manifest import CELLS
from balance.run.tables import RUNS, SUMS, Parts, Span, encode, selected

_INDEX = b"raid-balance"
_WRITE_AFTER_SECONDS, _WRITE_AFTER_BYTES = 2.0, 16_000_000
_CACHE_BYTES = 48_000_000


class _Key(NamedTuple):
    """The name of a piece. In the folder of a single run, `cell` is empty."""

    cell: str
    table: str
    span: Span


@dataclass(eq=False)
class _File:
    """A stored file. `schema` is that of its pieces: the file's own is widened to match the table's other files."""

    path: Path
    schema: pa.Schema
    rows: dict[_Key, range]
    tables: list[str]
    """The tables that its batches have, so that a lost file of any of them is noticed."""
    exact: dict[str, list[int]] = field(default_factory=dict)
    """Columns of whole numbers that were widened to floats, and are too large for those to hold exactly."""
    cached: pa.Table | None = None


class TableFiles:
    """The stored pieces, and new ones that wait to be written together. Only the holder of the folder's lock writes."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._root = folder, folder.absolute()  # a game may change the working folder
        # Formats 1 and 2 kept each cell's tables in a subfolder.
        paths = [
            *self._root.glob(f"{CELLS}/*/*.parquet/*.parquet"),
            *sorted(self._root.glob("*.parquet/*.parquet")),
        ]
        self._files = [file for path in paths if (file := self._opened(path))]
        self._stored = {key: file for file in self._files for key in file.rows}
        self._number = max(
            (int(file.path.stem.partition("part-")[2] or 0) for file in self._files), default=0
        )
        self._waiting: dict[_Key, pa.Table] = {}
        self._waiting_bytes = self._cached_bytes = 0
        self._written_at = time.monotonic()
        self._schemas: dict[str, pa.Schema] = {}
        self._latest: tuple[object, pa.Table] = None, None
        self._cells: dict[str, FolderParts] = {}
        found = defaultdict[str, defaultdict[str, set[Span]]](lambda: defaultdict(set))
        for key, file in self._stored.items():
            if key.table == RUNS:  # written last, so a table that only other files name was never completed
                for table in file.tables:
                    found[key.cell].setdefault(table, set())
        for key in self._stored:
            if key.table in found[key.cell]:
                found[key.cell][key.table].add(key.span)
        for cell, spans in found.items():
            self.parts(cell).find(spans)

    def parts(self, cell: str = "") -> "FolderParts":
        """Give the runs of one cell, or of the folder's only scenario."""
        if cell not in self._cells:
            self._cells[cell] = FolderParts(self, cell)
        return self._cells[cell]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Tidy what an interrupted job or an earlier format left, and write any waiting pieces at the end."""
        for leftover in self._root.glob(f"*.parquet/.*{TEMPORARY}"):
            leftover.unlink()
        kept = {file: [key for key in file.rows if self._is_current(key, file)] for file in self._files}
        stale = [file for file, keys in kept.items() if not self._is_tidy(file, keys)]
        self._files = [file for file in self._files if self._is_tidy(file, kept[file])]
        for key in (key for file in stale for key in kept[file]):
            self.put(key, self.get(key, None))
        self._write_waiting()
        for file in stale:
            file.path.unlink()
        try:
            yield
        finally:
            self._write_waiting()

    def _is_current(self, key: _Key, file: _File) -> bool:
        """Tell whether a piece is part of a complete batch, and has no later copy."""
        return self._stored[key] is file and self._cells[key.cell].has(key)

    def _is_tidy(self, file: _File, current: Sequence[_Key]) -> bool:
        place = file.path.parent, "_" * file.path.name.startswith("_")
        return len(current) == len(file.rows) and all(self._place(key) == place for key in current)

    def get(self, key: _Key, columns: Sequence[str] | None) -> pa.Table:
        if key in self._waiting:
            return selected(self._waiting[key], columns)
        file = self._stored[key]
        return selected(self._read(file, columns), columns).slice(file.rows[key].start, len(file.rows[key]))

    def put(self, key: _Key, piece: pa.Table) -> None:
        self._waiting[key] = piece
        self._waiting_bytes += piece.get_total_buffer_size()
        is_due = time.monotonic() - self._written_at > _WRITE_AFTER_SECONDS
        if key.table == RUNS and (is_due or self._waiting_bytes > _WRITE_AFTER_BYTES):
            self._write_waiting()

    def _write_waiting(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, {}, 0
        self._write(waiting)
        self._written_at = time.monotonic()

    def _write(self, pieces: dict[_Key, pa.Table]) -> None:
        """Write a file for each stretch of a table's pieces that have the same columns and categories."""

        def kind(key: _Key) -> object:
            return self._place(key), self._cells[key.cell].details, _kind_of(pieces[key])

        # The runs go last: a batch counts as stored once they are there.
        for _, keys in groupby(sorted(pieces, key=lambda key: (key.table == RUNS, self._place(key))), kind):
            group = {key: pieces[key] for key in keys}
            first, whole = next(iter(group)), pa.concat_tables(group.values())
            ends = np.cumsum([len(piece) for piece in group.values()]).tolist()
            rows = {key: range(end - len(group[key]), end) for key, end in zip(group, ends, strict=True)}
            folder, mark = self._place(first)
            self._number += 1
            tables = [RUNS, SUMS, *self._cells[first.cell].details]
            file = _File(folder / f"{mark}part-{self._number:07}.parquet", whole.schema, rows, tables)
            _save(file, whole, self._widened(folder, whole.schema))
            self._files.append(file)
            self._stored |= dict.fromkeys(group, file)
            self._cache(file, whole)

    def _place(self, key: _Key) -> tuple[Path, str]:
        """Give a piece's folder, and the start of its file's name.

        A shorter part of sums overlaps a whole one, so its file starts with an underscore, and pandas skips it.
        """
        is_short = key.table == SUMS and key.span in self._cells[key.cell].short_sums
        return self._root / f"{key.table}.parquet", "_" * is_short

    def _widened(self, folder: Path, schema: pa.Schema) -> pa.Schema:
        """Find column types that hold a new file and the table's others, and rewrite those if theirs are narrower."""
        others = (file for file in self._files if file.path.parent == folder)
        before = self._schemas.get(folder.name) or common_schema(file.schema for file in others)
        common = self._schemas[folder.name] = common_schema([before, schema])
        for file in self._files if common != before else ():
            if file.path.parent == folder:
                _save(file, self._read(file, None), common)
        return common

    def _read(self, file: _File, columns: Sequence[str] | None) -> pa.Table:
        """Read a file whole while the cache has room, and after that only the columns that are asked for."""
        if file.cached is not None:
            return file.cached
        whole = columns is None or self._cached_bytes < _CACHE_BYTES
        names = [name for name in file.schema.names if whole or name in (columns or ())]
        wanted, table = self._latest  # the pieces of a file are mostly read one after another
        if wanted != (file.path, names):
            with _parquet(file.path) as stored:
                table = stored.read(names, use_threads=False)
            for name in file.exact.keys() & names:
                table = table.drop_columns(name).append_column(name, pa.array(file.exact[name]))
            table = cast(table, pa.schema(map(file.schema.field, names))).replace_schema_metadata()
            self._latest = (file.path, names), table
            self._cache(file, table)
        return table

    def _cache(self, file: _File, table: pa.Table) -> None:
        if self._cached_bytes < _CACHE_BYTES:
            file.cached = table
            self._cached_bytes += table.get_total_buffer_size()

    def _opened(self, path: Path) -> _File | None:
        """Read a file's index. In formats 1 and 2 a file is one piece, which its path names."""
        table, home = path.parent.stem, path.parent.parent
        if not (name := re.fullmatch(r"_?(?:part-\d{7}|(\d+)-(\d+))", path.stem)):
            return None
        with _parquet(path) as stored:
            if name[1] and _INDEX not in (stored.metadata.metadata or {}):
                key = _Key("" if home == self._root else home.name, table, Span(int(name[1]), int(name[2])))
                tables = [one.stem for one in home.glob("*.parquet") if one.is_dir()]
                return _File(path, stored.schema_arrow, {key: range(stored.metadata.num_rows)}, tables)
            index = json.loads(stored.metadata.metadata[_INDEX])
            rows = {_Key(cell, table, Span(*span)): range(*ends) for cell, span, ends in index["pieces"]}
            schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(index["schema"])))
            return _File(path, schema, rows, index["tables"], index["exact"])


class FolderParts(Parts):
    """One scenario's runs in a result folder. A study's cell has a subfolder too, for its own report and replays."""

    folder: Path

    def __init__(self, files: TableFiles, cell: str) -> None:
        super().__init__()
        self._files, self._cell = files, cell
        self.folder = files.folder / CELLS / file_stem(cell) if cell else files.folder

    def find(self, spans: dict[str, set[Span]]) -> None:
        """Take on the stored batches that have every table, from run 0 up to the first gap."""
        self.details = sorted(spans.keys() - {RUNS, SUMS})
        for span in sorted(spans[SUMS].intersection(spans[RUNS], *spans.values())):
            if span.start == self.stored:
                self.spans.append(span)
        stops = dict(self.spans)
        self.short_sums = {span for span in spans[SUMS] if span.stop < stops.get(span.start, 0)}

    def has(self, key: _Key) -> bool:
        is_short = key.table == SUMS and key.span in self.short_sums
        return is_short or (key.span in self.spans and key.table in (RUNS, SUMS, *self.details))

    def _put(self, table: str, span: Span, content: pa.Table) -> None:
        self._files.put(_Key(self._cell, table, span), content)

    def _get(self, table: str, span: Span, columns: Sequence[str] | None) -> pa.Table:
        return self._files.get(_Key(self._cell, table, span), columns)


def _kind_of(piece: pa.Table) -> Iterable[object]:
    """List what pieces must have in common to come back from one file as they went in."""
    categorical = (piece[one.name] for one in piece.schema if pa.types.is_dictionary(one.type))
    categories = (tuple(chunk.dictionary.to_pylist()) for column in categorical for chunk in column.chunks)
    return piece.schema.serialize().to_pybytes(), *categories


def _save(file: _File, whole: pa.Table, schema: pa.Schema) -> None:
    """Write a file with its index. In a study, a first column gives each row's scenario."""
    table, cells = cast(whole, schema), [key.cell for key in file.rows]
    widened = (
        one.name for one in file.schema if pa.types.is_integer(one.type) and table[one.name].type == "double"
    )
    large = (name for name in widened if np.any(np.abs(table[name].to_numpy()) >= 2**53))
    file.exact = {name: whole[name].to_pylist() for name in large}
    if any(cells):
        names, codes = np.unique(cells, return_inverse=True)
        codes = np.repeat(codes.astype(np.int32), [len(rows) for rows in file.rows.values()])
        table = table.add_column(0, SCENARIO_HASH, pa.DictionaryArray.from_arrays(codes, names.tolist()))
    index = {
        "pieces": [(key.cell, key.span, (rows.start, rows.stop)) for key, rows in file.rows.items()],
        "tables": file.tables,
        "exact": file.exact,
        "schema": base64.b64encode(file.schema.serialize()).decode(),
    }
    write_atomically(file.path, encode(table.replace_schema_metadata({_INDEX: json.dumps(index)})))


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except FileNotFoundError:
        raise InputError(
            f"{path} has been moved or deleted since its folder was opened. Open it again."
        ) from None
    except (OSError, KeyError, TypeError, ValueError, pa.ArrowException) as error:
        raise InputError(
            f"{path} is damaged ({error}). Delete that file and repeat the command that made the folder."
        ) from None
