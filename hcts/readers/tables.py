"""One face for every kind of table: delimited text, spreadsheets, Parquet, Arrow and DataFrames."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, Protocol

import pyarrow as pa

from hcts.errors import HctsError
from hcts.readers.delimited import DelimitedTable
from hcts.readers.files import InputFile
from hcts.readers.layout import unique_names
from hcts.readers.names import role_of

CHUNK_ROWS = 1 << 17
TEXT_SUFFIXES = (".csv", ".tsv", ".psv", ".txt", ".tab")
PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")
ARROW_SUFFIXES = (".arrow", ".feather", ".ipc", ".arrows")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")


class Table(Protocol):
    """Named columns that can be read in chunks. `decimal` is the mark of numbers kept as text."""

    columns: tuple[str, ...]
    decimal: str | None

    def holds_times(self, column: str) -> bool:
        """Whether the column's values are plainly dates or clock times."""

    def chunks(self, columns: Sequence[str], text: Collection[str] = ()) -> Iterator[pa.Table]:
        """Successive rows of `columns`. A format without types leaves the columns in `text` unparsed."""


def open_table(file: InputFile, encoding: str = "utf-8", named: Collection[str] = ()) -> Table:
    """The table in `file`, which is delimited text unless its suffix says otherwise."""
    if file.suffix in PARQUET_SUFFIXES:
        return ParquetTable(file)
    if file.suffix in ARROW_SUFFIXES:
        return ArrowTable(file)
    if file.suffix in WORKBOOK_SUFFIXES:
        return Worksheet(file, named=named)
    if file.suffix in (".xls", ".ods"):
        raise HctsError("its format is not supported; save it as .xlsx or CSV.")
    return DelimitedTable(file, encoding, named)


class _TypedTable:
    decimal: str | None = "."

    def __init__(self, schema: pa.Schema):
        self.columns = unique_names(schema.names)
        self._fields = dict(zip(self.columns, schema))

    def holds_times(self, column: str) -> bool:
        return pa.types.is_temporal(self._fields[column].type)


def _seekable(file: InputFile) -> Any:
    return pa.OSFile(file.url) if file.is_local and not file.compression else file.open()


class ParquetTable(_TypedTable):
    def __init__(self, file: InputFile):
        from pyarrow import parquet

        self.file = file
        with _seekable(file) as stream:
            super().__init__(parquet.ParquetFile(stream).schema_arrow)

    def chunks(self, columns: Sequence[str], text: Collection[str] = ()) -> Iterator[pa.Table]:
        from pyarrow import parquet

        stored = [self._fields[name].name for name in columns]
        with _seekable(self.file) as stream:
            table = parquet.ParquetFile(stream, pre_buffer=False)
            for batch in table.iter_batches(CHUNK_ROWS, columns=stored, use_threads=False):
                yield pa.table(batch.select(stored).columns, names=list(columns))


class ArrowTable(_TypedTable):
    """Arrow's file (Feather 2) or stream format."""

    def __init__(self, file: InputFile):
        self.file = file
        with _seekable(file) as stream:
            super().__init__(self._batches(stream)[0])

    @staticmethod
    def _batches(stream: BinaryIO) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        is_file_format = stream.read(6) == b"ARROW1"
        stream.seek(0)
        if is_file_format:
            reader = pa.ipc.open_file(stream)
            return reader.schema, map(reader.get_batch, range(reader.num_record_batches))
        reader = pa.ipc.open_stream(stream)
        return reader.schema, iter(reader)

    def chunks(self, columns: Sequence[str], text: Collection[str] = ()) -> Iterator[pa.Table]:
        positions = [self.columns.index(name) for name in columns]
        with _seekable(self.file) as stream:
            for batch in self._batches(stream)[1]:
                yield pa.table(batch.select(positions).columns, names=list(columns))


class FrameTable:
    """A pandas DataFrame. An index of times, or one with a name, counts as columns."""

    decimal: str | None = "."

    def __init__(self, frame: Any):
        index = frame.index
        if index.dtype.kind in "Mm" and index.name is None:
            frame = frame.rename_axis("time")
        is_informative = any(name is not None and name not in frame.columns for name in frame.index.names)
        frame = frame.reset_index(drop=not is_informative)
        self.columns = unique_names([str(name) for name in frame.columns])
        self.frame = frame.set_axis(self.columns, axis="columns")

    def holds_times(self, column: str) -> bool:
        return self.frame[column].dtype.kind in "Mm"

    def chunks(self, columns: Sequence[str], text: Collection[str] = ()) -> Iterator[pa.Table]:
        for first in range(0, len(self.frame), CHUNK_ROWS):
            rows = self.frame.iloc[first : first + CHUNK_ROWS]
            yield pa.table({name: to_arrow(rows[name]) for name in columns})


def to_arrow(column: Any) -> pa.Array | pa.ChunkedArray:
    """A pandas column in Arrow. One that mixes numbers and words becomes text."""
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array(column.map(str, na_action="ignore"), pa.string(), from_pandas=True)


class Worksheet(DelimitedTable):
    """The first sheet of a workbook that has a known column, with titles and footers treated as in text."""

    @contextmanager
    def _open(self) -> Iterator[BinaryIO]:
        from openpyxl import load_workbook

        with self.file.open() as stream:
            workbook = load_workbook(stream, read_only=True, data_only=True)
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            sheet = next(filter(_has_known_column, sheets), sheets[0])
            sheet.reset_dimensions()  # many programs write a wrong size
            rows = [[_as_shown(cell) for cell in row] for row in sheet.iter_rows()]
        width = max(map(len, rows), default=0)
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(row + [""] * (width - len(row)) for row in rows)
        yield io.BytesIO(text.getvalue().encode())


def _has_known_column(sheet: Any) -> bool:
    rows = sheet.iter_rows(max_row=30, values_only=True)
    return any(role_of(cell) in ("patient", "time") for row in rows for cell in row if isinstance(cell, str))


def _as_shown(cell: Any) -> str:
    if cell.value is None:
        return ""
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):  # the id 007, typed as a number
        return str(cell.value).zfill(len(cell.number_format))
    return " ".join(str(cell.value).splitlines())
