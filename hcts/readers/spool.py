"""Splitting a table of many patients, in any order and of any size, in one pass."""

import hashlib
import tempfile
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hcts.errors import HctsError
from hcts.readers.clock import NO_TIME
from hcts.readers.files import locate
from hcts.readers.signals import Signal, require_size
from hcts.readers.tabular import Rows, TableReader, Timing

MEMORY_BYTES = 128 << 20
_RUN_BYTES = 64 << 20


@dataclass(frozen=True)
class PatientRows:
    """One patient's rows of a table, in their order: `held` here, or at `extents` of the file `url`.

    A row is the time's eight bytes, then a float64 for each label.
    """

    labels: tuple[str, ...]
    timing: Timing
    size: int
    held: np.ndarray | None = None
    url: str = ""
    extents: np.ndarray | None = None  # (runs, 2): first byte and number of bytes

    def _rows(self) -> np.ndarray:
        if self.held is not None:
            return self.held
        assert self.extents is not None
        require_size(self.size // (8 + 8 * len(self.labels)), "it")
        filesystem, path = locate(self.url)
        first, size = self.extents.T
        pieces = filesystem.cat_ranges(
            [path] * len(first), first.tolist(), (first + size).tolist(), on_error="raise"
        )
        return np.frombuffer(b"".join(pieces), np.float64).reshape(-1, 1 + len(self.labels))

    def read(self, labels: Sequence[str]) -> dict[str, Signal]:
        rows = self._rows()
        values = {label: rows[:, 1 + self.labels.index(label)].copy() for label in labels}
        return self.timing.signals(rows[:, 0].copy().view(np.int64), values)

    def sha256(self) -> str:
        digest = hashlib.sha256(repr((self.labels, str(self.timing.clock), self.timing.wraps)).encode())
        digest.update(self._rows().data)
        return digest.hexdigest()


class Spool:
    """Keeps split tables in memory while they are small, and otherwise in a private folder under `scratch`."""

    def __init__(self, scratch: str | None = None):
        self._scratch, self._folder = scratch, ""
        self._memory_left = MEMORY_BYTES

    def split(self, reader: TableReader, labels: Sequence[str]) -> dict[str, PatientRows]:
        """Each patient's rows. Runs of rows are sorted by patient in memory and appended to one file."""
        codes: dict[str, int] = {}
        run: list[tuple[np.ndarray, np.ndarray]] = []
        extents: list[np.ndarray] = []
        with ExitStack() as stack:
            stream, url = None, ""

            def write_run() -> None:
                nonlocal stream, url
                if stream is None:
                    url = self._new_url()
                    filesystem, path = locate(url)
                    stream = stack.enter_context(filesystem.open(path, "wb"))
                rows, present, first, count = _sort_by_patient(run)
                row_bytes = rows.strides[0]
                extents.append(
                    np.column_stack([present, stream.tell() + first * row_bytes, count * row_bytes])
                )
                stream.write(rows.data.cast("B"))
                run.clear()

            for chunk in reader.rows(labels, with_patients=True):
                if sum(rows.nbytes for _, rows in run) > _RUN_BYTES:
                    write_run()
                run.append(_encode(chunk, codes))
            names, size = list(codes), sum(rows.nbytes for _, rows in run)
            if stream is None and size <= self._memory_left:
                self._memory_left -= size
                rows, present, first, count = _sort_by_patient(run)
                held = {names[code]: rows[a : a + n] for code, a, n in zip(present, first, count)}
                return {
                    name: PatientRows(tuple(labels), chunk.timing, own.nbytes, own)
                    for name, own in held.items()
                }
            write_run()

        index = np.concatenate(extents)
        index = index[np.argsort(index[:, 0], kind="stable")]
        return {
            names[own[0, 0]]: PatientRows(
                tuple(labels), chunk.timing, int(own[:, 2].sum()), None, url, own[:, 1:]
            )
            for own in np.split(index, np.flatnonzero(np.diff(index[:, 0])) + 1)
        }

    def _new_url(self) -> str:
        if not self._folder and self._scratch and "://" in self._scratch:
            self._folder = f"{self._scratch.rstrip('/')}/_split-{uuid.uuid4().hex}"
            filesystem, path = locate(self._folder)
            filesystem.makedirs(path, exist_ok=True)
        elif not self._folder:
            if self._scratch:
                Path(self._scratch).mkdir(parents=True, exist_ok=True)
            self._folder = str(Path(tempfile.mkdtemp(prefix="_split-", dir=self._scratch)).absolute())
        return f"{self._folder}/{uuid.uuid4().hex}"

    def close(self) -> None:
        """Remove the files that were written."""
        if self._folder:
            filesystem, path = locate(self._folder)
            if filesystem.exists(path):
                filesystem.rm(path, recursive=True)
            self._folder = ""


def _encode(chunk: Rows, codes: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """The number of each row's patient, with new patients added to `codes`, and the rows as a matrix."""
    assert chunk.patients is not None
    rows = np.column_stack([chunk.times.view(np.float64), *chunk.values.values()])
    patients = chunk.patients
    if patients.null_count:
        is_named = patients.is_valid().to_numpy(zero_copy_only=False)
        if (chunk.times[~is_named] != NO_TIME).any() and np.isfinite(rows[~is_named, 1:]).any():
            raise HctsError("some of its rows have samples but no patient.")
        rows, patients = rows[is_named], patients.drop_null()
    distinct = patients.dictionary_encode()
    numbers = np.array(
        [codes.setdefault(name, len(codes)) for name in distinct.dictionary.to_pylist()], np.int32
    )
    return numbers[distinct.indices.to_numpy()], rows


def _sort_by_patient(run: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, ...]:
    """The rows grouped by patient, the patients among them, and each one's first row and number of rows."""
    patients, rows = (np.concatenate(arrays) for arrays in zip(*run))
    counts = np.bincount(patients)
    if (patients[1:] < patients[:-1]).any():
        # NumPy sorts 16-bit keys by radix, in linear time.
        keys = patients.astype(np.uint16) if len(counts) <= 1 << 16 else patients
        rows = rows.take(np.argsort(keys, kind="stable"), axis=0)
    present = np.flatnonzero(counts)
    return rows, present, (np.cumsum(counts) - counts)[present], counts[present]
