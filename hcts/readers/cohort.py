"""From the user's inputs to one source for each patient."""

import logging
import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

from hcts.errors import HctsError
from hcts.progress import progress
from hcts.readers.clock import Clock
from hcts.readers.files import InputFile, list_files, patient_of
from hcts.readers.names import listing, match_signals, missing_signals, role_of, signal_requests
from hcts.readers.options import ReadOptions
from hcts.readers.reader import BrokenRecordError, Failure, NotARecordingError, Reader, naming
from hcts.readers.recording import Part, PatientSource
from hcts.readers.registry import reader_for
from hcts.readers.spool import Spool
from hcts.readers.tables import FrameTable
from hcts.readers.tabular import TableReader

log = logging.getLogger(__name__)

Inputs = Any  # a path, folder, glob, fsspec URL or DataFrame, or a list of them
_FRAME = InputFile("DataFrame")


class NoSignalError(HctsError):
    """The recordings lack a signal. `labels` are those that they have."""

    def __init__(self, message: str, labels: Sequence[str] = ()):
        super().__init__(message)
        self.labels = labels


class Cohort:
    """The patients in some inputs. Close it, or use `with`, to remove the files of split tables.

    Attributes:
        sources: One for each patient, in order of id.
        signals: The canonical names of the signals to be read.
        labels: Every name of a signal in the inputs.
        failures: Files that cannot be read.
        skipped: Files that are no recordings of these signals.
    """

    def __init__(self, options: ReadOptions, scratch: str | None, subject: str):
        self.options, self._subject = options, subject
        self.sources: list[PatientSource] = []
        self.signals: tuple[str, ...] = ()
        self.labels: dict[str, None] = {}
        self.failures: list[Failure] = []
        self.skipped: list[Failure] = []
        self._requests = signal_requests(options.signals)
        self._parts: dict[str, list[Part]] = defaultdict(list)
        self._named_by_stem: list[InputFile] = []
        self._companions: set[str] = set()
        self._untimed_labels: dict[str, None] = {}
        self._spool = Spool(scratch)

    @cached_property
    def clock(self) -> Clock:
        """The kind of time of the first patient who can be read."""
        errors = []
        for source in self.sources:
            try:
                return source.read().clock
            except HctsError as error:
                errors.append(error)
        raise errors[0]

    def close(self) -> None:
        self._spool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _add_file(self, file: InputFile, among_others: bool) -> None:
        # A shell expands `*` before we see it, so a table of outcomes among many files is no error either.
        may_skip = file.listed or among_others
        opened = None
        try:
            reader = reader_for(file)
            if reader is None and may_skip:
                raise NotARecordingError("its format is unknown.")
            self._add(opened := (reader or TableReader)(file, self.options))
        except Exception as error:  # each format's library has its own
            self._companions.update(error.companions if isinstance(error, BrokenRecordError) else ())
            is_notes = file.suffix == ".txt" and opened is None
            is_other = isinstance(error, NotARecordingError) or is_notes
            (self.skipped if may_skip and is_other else self.failures).append(Failure.of(file.url, error))

    def _add(self, reader: Reader) -> None:
        file = reader.file
        self._companions.update(reader.companions)
        (self.labels if reader.has_times or self.options.source_period else self._untimed_labels).update(
            dict.fromkeys(reader.labels)
        )
        labels = match_signals(reader.labels, self._requests)
        if not labels:
            raise NotARecordingError("it has " + missing_signals(list(self._requests), reader.labels))
        files = () if file is _FRAME else (file.url, *reader.companions)
        patients = reader.first_patients() if isinstance(reader, TableReader) else []
        if isinstance(reader, TableReader):
            reader.time_columns()  # fails now, not in a worker
            if len(patients) > 1 or file is _FRAME:
                for patient, rows in self._spool.split(reader, list(dict.fromkeys(labels.values()))).items():
                    self._parts[patient].append(Part(file.url, rows, labels, files, rows.size))
                return
        if not patients:
            patients = [patient_of(file, self.options.patient_pattern)]
            if patients == [file.stem]:
                self._named_by_stem.append(file)
        size = file.size + sum(InputFile(url).stored_size() for url in reader.companions)
        self._parts[patients[0]].append(Part(file.url, reader, labels, files, size))

    def _drop_companions(self) -> None:
        """Forget files that turned out to belong to another, such as the segments of a WFDB record."""
        if not self._companions:
            return
        own = {
            p: [part for part in parts if part.name not in self._companions]
            for p, parts in self._parts.items()
        }
        self._parts = {patient: parts for patient, parts in own.items() if parts}
        self.failures = [failure for failure in self.failures if failure.file not in self._companions]
        self.skipped = [skipped for skipped in self.skipped if skipped.file not in self._companions]

    def _finish(self) -> None:
        self._drop_companions()
        found = {name for parts in self._parts.values() for part in parts for name in part.labels}
        absent = [name for name in self._requests if name not in found]
        if not found and self.failures:
            others = f" {len(self.failures) - 1:,} other files failed too." if len(self.failures) > 1 else ""
            raise HctsError(f"{self.failures[0]}{others}")
        labels = list(self.labels or self._untimed_labels)
        if not found and not labels:
            raise HctsError(f"No recording was found; {self.skipped[0]}")
        if not found or (absent and self.options.signals):
            asked = [self._requests[name] or name for name in absent]
            raise NoSignalError(f"{self._subject} has {missing_signals(asked, labels)}", list(self.labels))
        stems = self._named_by_stem
        if len(self._parts) == 1 and len({posixpath.dirname(file.url) for file in stems}) > 1:
            raise HctsError(
                f"Every recording is called {stems[0].stem}, which would make them one patient; take the patient "
                "from the folder with --patient-pattern '([^/]+)/[^/]+$'."
            )
        self.signals = tuple(name for name in self._requests if name in found)
        self.sources = [
            PatientSource(p, self.signals, tuple(parts)) for p, parts in sorted(self._parts.items())
        ]

    def _log(self) -> None:
        count, patients = len(self.sources), listing((source.patient for source in self.sources), 5)
        log.info(f"Found {count:,} patient{'s' * (count != 1)} ({patients}) with {listing(self.signals)}.")
        if self.skipped:
            names = listing((posixpath.basename(skipped.file) for skipped in self.skipped), 5)
            log.info(f"Passed over files that hold no {' or '.join(self._requests)}: {names}.")


def find_patients(
    inputs: Inputs, options: ReadOptions | None = None, scratch: str | os.PathLike[str] | None = None
) -> Cohort:
    """Find the patients and signals in `inputs`, reading no more than it takes.

    Tables of several patients are split at once. Those too large for memory go to `scratch`, a folder or URL
    that every worker must be able to read; by default it is the system's temporary folder.
    """
    is_single = isinstance(inputs, str | os.PathLike) or hasattr(inputs, "columns")
    given = [inputs] if is_single else list(inputs)
    frames = [each for each in given if hasattr(each, "columns")]
    files = list_files([each for each in given if not hasattr(each, "columns")])
    if not frames and not files:
        raise HctsError("No input was given.")
    options = options or ReadOptions()
    cohort = Cohort(
        options,
        os.fspath(scratch) if scratch else None,
        os.fspath(given[0]) if len(given) == 1 and files else "The input",
    )
    try:
        for number, frame in enumerate(frames, 1):
            with naming(_FRAME.url):
                table = FrameTable(frame)
                if not options.patient_column and "patient" not in map(role_of, table.columns):
                    table = FrameTable(table.frame.assign(patient=str(number)))
                cohort._add(TableReader(_FRAME, options, table))
        with progress("Finding patients", len(files)) as advance:
            for file in files:
                cohort._add_file(file, among_others=len(files) > 1)
                advance(1)
        cohort._finish()
    except BaseException:
        cohort.close()
        raise
    cohort._log()
    return cohort
