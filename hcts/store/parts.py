"""One part of a store: its rows in memory, and its Parquet and missing-reason files."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hcts.errors import HctsError
from hcts.store.folder import Folder
from hcts.store.manifest import REASONS, STAGING, Part, Segment, Written

KEYS = ("patient", "start", "end")
# Why a value is missing, by its code in a reason file. Code 0 is a value that is present.
REASON_NAMES = ("present", "undefined", "constant", "too_short", "too_long", "gap", "error")


def coverage_columns(signals: Sequence[str]) -> list[str]:
    return [f"{signal}_{measure}" for signal in signals for measure in ("coverage", "longest_gap")]


def patient_column(segments: Sequence[Segment]) -> pa.Array:
    owners = np.repeat(np.arange(len(segments)), [segment.rows for segment in segments])
    return pa.array([segment.patient for segment in segments], pa.string()).take(owners)


@dataclass
class Block:
    """Rows in memory. `values` and `reasons` are (rows, features), with each feature contiguous."""

    segments: Sequence[Segment]
    features: Sequence[str]
    time_type: pa.DataType
    placement: dict[str, np.ndarray]  # start, end and the coverage columns
    values: np.ndarray
    reasons: np.ndarray

    @classmethod
    def empty(
        cls,
        segments: Sequence[Segment],
        features: Sequence[str],
        signals: Sequence[str],
        time_type: pa.DataType,
    ) -> Self:
        rows = sum(segment.rows for segment in segments)
        times = "datetime64[us]" if pa.types.is_timestamp(time_type) else "float64"
        types = {"start": times, "end": times} | dict.fromkeys(coverage_columns(signals), "float32")
        return cls(
            segments,
            features,
            time_type,
            {name: np.empty(rows, dtype) for name, dtype in types.items()},
            np.empty((rows, len(features)), np.float32, order="F"),
            np.zeros((rows, len(features)), np.uint8, order="F"),
        )

    def key_table(self) -> pa.Table:
        columns = {
            name: pa.array(values, self.time_type if name in KEYS else None)
            for name, values in self.placement.items()
        }
        return pa.table({"patient": patient_column(self.segments), **columns})

    def to_table(self) -> pa.Table:
        keys, rows = self.key_table(), len(self.values)
        cells = pa.array(self.values.ravel(order="F"))
        features = [cells.slice(number * rows, rows) for number in range(len(self.features))]
        # A missing value is NaN, so no column needs Parquet's null levels.
        fields = [*keys.schema, *(pa.field(name, pa.float32(), nullable=False) for name in self.features)]
        return pa.Table.from_arrays([*keys.columns, *features], schema=pa.schema(fields))


def parquet_writer(sink: Any, schema: pa.Schema) -> pq.ParquetWriter:
    """A writer tuned for thousands of float columns, whose footer would otherwise dwarf the data."""
    return pq.ParquetWriter(
        sink,
        schema,
        compression="snappy",  # a sixth larger than zstd, but twice as fast to write and to read
        use_dictionary=["patient"],
        write_statistics=list(KEYS),
        write_batch_size=8192,
        store_schema=False,
    )


@dataclass
class EncodedPart:
    parquet: pa.Buffer
    reasons: pa.Buffer
    written: Written

    def stage(self, folder: Folder) -> Written:
        """Write the files where no reader looks. Only the holder of the store's lock publishes them."""
        folder.write(f"{REASONS}/{self.written.reasons}", memoryview(self.reasons))
        folder.write(f"{STAGING}/{self.written.sha256}", memoryview(self.parquet))
        return self.written


def encode(block: Block, schema: str, errors: dict[str, str]) -> EncodedPart:
    table, sink = block.to_table(), pa.BufferOutputStream()
    with parquet_writer(sink, table.schema) as writer:
        writer.write_table(table)
    parquet, reasons = sink.getvalue(), pa.compress(block.reasons.ravel(order="F"), "zstd")
    written = Written(_sha256(parquet), parquet.size, schema, _sha256(reasons), list(block.segments), errors)
    return EncodedPart(parquet, reasons, written)


@dataclass(frozen=True)
class PartFile:
    """A written part, and the features in it."""

    folder: Folder
    name: str
    written: Written

    @classmethod
    def of(cls, folder: Folder, part: Part, staged: bool = False) -> Self:
        assert part.written
        return cls(folder, f"{STAGING}/{part.written.sha256}" if staged else part.name, part.written)

    @property
    def rows(self) -> int:
        return sum(segment.rows for segment in self.written.segments)

    def table(self, columns: Sequence[str], threads: bool = True) -> pa.Table:
        with self._reading(self.name), self._open() as file:
            if file.seek(0, 2) != self.written.size:
                raise self.damaged(self.name)
            return pq.ParquetFile(file).read(columns, use_threads=threads)

    def matrix(self, columns: Sequence[str], threads: bool = True) -> np.ndarray:
        """(rows, columns) of float32, with each column contiguous."""
        if not columns or not self.rows:
            return np.empty((self.rows, len(columns)), np.float32, order="F")
        [batch] = self.table(columns, threads).combine_chunks().to_batches()
        return batch.to_tensor(row_major=False).to_numpy()

    def reasons(self, feature_count: int) -> np.ndarray:
        """(rows, features) of indices into `REASON_NAMES`."""
        name = f"{REASONS}/{self.written.reasons}"
        with self._reading(name):
            codes = pa.decompress(self.folder.read(name), self.rows * feature_count, "zstd")
        return np.frombuffer(codes, np.uint8).reshape((self.rows, feature_count), order="F")

    def altered_files(self) -> list[str]:
        """Those of the part's files that are missing or do not have their recorded hash."""
        hashes = {self.name: self.written.sha256, f"{REASONS}/{self.written.reasons}": self.written.reasons}
        return [
            name
            for name, expected in hashes.items()
            if not self.folder.exists(name) or self.folder.sha256(name) != expected
        ]

    def damaged(self, name: str) -> HctsError:
        return HctsError(
            f"{self.folder}/{name} is damaged or has changed since the store was opened; "
            "if no run is writing it, delete it and run `hcts extract` again."
        )

    def _open(self) -> Any:
        if self.folder.is_local:
            return pa.OSFile(self.folder.path(self.name))  # unlike a Python file, read without the GIL
        return self.folder.open(self.name)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except PermissionError:
            raise
        except (OSError, pa.ArrowInvalid) as error:
            raise self.damaged(name) from error


def _sha256(content: pa.Buffer) -> str:
    return hashlib.sha256(content).hexdigest()
