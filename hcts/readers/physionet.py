"""WFDB records and their beat annotations, through wfdb."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from hcts.errors import HctsError
from hcts.readers.clock import to_microseconds
from hcts.readers.files import InputFile, LocalCopy
from hcts.readers.layout import unique_names
from hcts.readers.names import signal_role
from hcts.readers.options import ReadOptions
from hcts.readers.reader import BrokenRecordError, NotARecordingError, Reader, import_extra, naming
from hcts.readers.signals import Signal, Stretch, Waveform

ANNOTATORS = ("atr", "qrs", "qrsc", "ecg", "gqrs", "sqrs", "wqrs", "xqrs")
_BEAT_SYMBOLS = list("NLRBAaJSVrFejnE/fQ?")
_LONGEST_BEAT = 3.0  # seconds; a longer interval is lost signal
_NO_FILE = "~"
_BYTES_PER_SAMPLE = {
    "8": 1,
    "80": 1,
    "16": 2,
    "61": 2,
    "160": 2,
    "24": 3,
    "32": 4,
    "212": 1.5,
    "310": 4 / 3,
    "311": 4 / 3,
}


@dataclass(frozen=True)
class _Segment:
    """A single-segment record, with its own gains, from frame `first` of the whole."""

    name: str
    first: int
    header: Any

    @property
    def labels(self) -> tuple[str, ...]:
        return unique_names([name or "" for name in self.header.sig_name or ()])

    def frames(self, folder: Path, channel: int) -> int:
        """The number of frames, after checking that the channel's file holds them."""
        header, name = self.header, self.header.file_name[channel]
        if not (folder / name).is_file():
            raise HctsError(f"its data file {name} is missing.")
        if header.fmt[channel] not in _BYTES_PER_SAMPLE:  # compressed
            return header.sig_len
        frame_samples = sum(n for n, other in zip(header.samps_per_frame, header.file_name) if other == name)
        size = (folder / name).stat().st_size - (header.byte_offset[channel] or 0)
        stored = int(size / (frame_samples * _BYTES_PER_SAMPLE[header.fmt[channel]]) + 1e-6)
        if stored < (header.sig_len or 0):
            raise HctsError(
                f"its data file {name} is truncated: it has {stored:,} of {header.sig_len:,} samples."
            )
        return header.sig_len or stored


class WfdbReader(Reader):
    """A record, named by any of its files. One that has no heart rate offers that of its beat annotations."""

    suffixes = (".hea", ".dat", *(f".{suffix}" for suffix in ANNOTATORS))

    def __init__(self, file: InputFile, options: ReadOptions):
        if file.suffix != ".hea":
            options = options if file.suffix == ".dat" else replace(options, beats=file.suffix)
            if not (file := header_of(file)).exists():
                raise NotARecordingError(f"it has no WFDB header {file.name} beside it.")
        super().__init__(file, options)

    def find_labels(self) -> list[str]:
        header = _read_header(self.file)
        self.frame_rate, self.started = header.fs, header.base_datetime
        is_multi = hasattr(header, "seg_name")
        self.segments = self._segments_of(header) if is_multi else [_Segment(self.file.stem, 0, header)]
        names = {name for segment in self.segments for name in segment.header.file_name or ()}
        self.companions += [file.url for name in sorted(names) if (file := self.file.beside(name)).exists()]

        labels = list(dict.fromkeys(label for segment in self.segments for label in segment.labels))
        self.annotators: dict[str, str] = {}
        if self.options.beats or "HR" not in map(signal_role, labels):
            self.annotators = {
                f"HR ({suffix})": suffix for suffix in find_annotators(self.file, self.options.beats)
            }
            self.companions += [_annotations(self.file, suffix).url for suffix in self.annotators.values()]
            labels = [label for label in labels if signal_role(label) != "HR"]
        return [*labels, *self.annotators]

    def _segments_of(self, header: Any) -> list[_Segment]:
        files = {name: self.file.beside(f"{name}.hea") for name in header.seg_name if name != _NO_FILE}
        self.companions += [file.url for file in files.values()]
        listed = sum(header.seg_len)
        try:
            if len(header.seg_name) != header.n_seg or (header.sig_len or listed) != listed:
                raise HctsError(
                    f"its first line promises {header.n_seg} segments with {header.sig_len} samples, "
                    f"but it lists {len(header.seg_name)} with {listed}."
                )
            headers = {name: _read_header(file) for name, file in files.items()}
        except HctsError as error:
            raise BrokenRecordError(str(error), self.companions) from error
        # A segment of no length only lists the signals.
        places = zip(header.seg_name, accumulate(header.seg_len, initial=0), header.seg_len)
        return [
            _Segment(name, first, headers[name]) for name, first, frames in places if frames and name in files
        ]

    def read(self, labels: Sequence[str]) -> dict[str, Signal]:
        sampled = [label for label in labels if label not in self.annotators]
        signals = (
            {label: wave.to_signal() for label, wave in self.waveforms(sampled).items()} if sampled else {}
        )
        return signals | {
            label: self._heart_rate(self.annotators[label]) for label in labels if label not in sampled
        }

    def _heart_rate(self, annotator: str) -> Signal:
        """60 over each interval between beats, at the beat that ends it."""
        samples, rate = beat_samples(self.file, annotator)
        intervals = np.diff(samples)
        values = np.where(intervals <= _LONGEST_BEAT * rate, 60 * rate / intervals, np.nan)
        start, clock = self.start_at(self.started)
        return Signal(start + to_microseconds(samples[1:] / rate), values, clock)

    def waveforms(self, labels: Sequence[str] | None = None) -> dict[str, Waveform]:
        copy = LocalCopy(self.file, self.companions)
        folder, (start, clock) = Path(copy.path).parent, self.start_at(self.started)
        waveforms = {}
        for label in labels or [label for label in self.labels if label not in self.annotators]:
            stretches, per_frame = [], set()
            for segment in (segment for segment in self.segments if label in segment.labels):
                channel = segment.labels.index(label)
                samples, unit = segment.header.samps_per_frame[channel], segment.header.units[channel]
                per_frame.add(samples)
                load = partial(_load, copy, segment, channel)
                stretches.append(
                    Stretch(segment.first * samples, segment.frames(folder, channel) * samples, load)
                )
            if len(per_frame) > 1:
                raise HctsError(f"the rate of {label} changes between its segments.")
            waveforms[label] = Waveform(label, self.frame_rate * samples, stretches, start, clock, unit)
        return waveforms


def header_of(file: InputFile) -> InputFile:
    return file.beside(f"{file.stem}.hea")


def one_file_a_record(files: list[InputFile]) -> list[InputFile]:
    """`files` without the data and annotations of the records whose headers are among them."""
    headers = {file.url for file in files if file.suffix == ".hea"}
    return [
        file
        for file in files
        if file.suffix not in WfdbReader.suffixes[1:] or header_of(file).url not in headers
    ]


def _read_header(file: InputFile) -> Any:
    if not file.exists():
        raise HctsError(f"the header {file.name} is missing.")
    wfdb, copy = import_extra("wfdb"), LocalCopy(file)
    try:
        return wfdb.rdheader(posixpath.splitext(copy.path)[0])
    except (IndexError, ValueError) as error:
        raise HctsError(f"{file.name} is not a sound WFDB header ({error}).") from error


def _load(copy: LocalCopy, segment: _Segment, channel: int, first: int, stop: int) -> np.ndarray:
    per_frame = segment.header.samps_per_frame[channel]
    first_frame, stop_frame = first // per_frame, -(-stop // per_frame)
    record = import_extra("wfdb").rdrecord(
        str(Path(copy.path).with_name(segment.name)),
        sampfrom=first_frame,
        sampto=stop_frame if segment.header.sig_len else None,  # wfdb takes an end only if the header has one
        channels=[channel],
        smooth_frames=False,  # or it averages a fast signal down to the frame rate
    )
    return record.e_p_signal[0][first - first_frame * per_frame :][: stop - first]


def _annotations(header: InputFile, suffix: str) -> InputFile:
    return header.beside(f"{header.stem}.{suffix.lstrip('.')}")


def find_annotators(header: InputFile, named: str | None = None) -> list[str]:
    """The suffixes of the record's beat annotations: the one that is `named`, or all of the usual ones."""
    found = [suffix for suffix in ([named] if named else ANNOTATORS) if _annotations(header, suffix).exists()]
    return [suffix.lstrip(".") for suffix in found]


def _read_annotations(header: InputFile, annotator: str) -> Any:
    copy = LocalCopy(header, [_annotations(header, annotator).url])
    annotations = import_extra("wfdb").rdann(posixpath.splitext(copy.path)[0], annotator)
    if not annotations.fs:
        raise HctsError(f"its rate is unknown without the header {header.name}.")
    return annotations


def beat_samples(header: InputFile, annotator: str) -> tuple[np.ndarray, float]:
    """The sample numbers of the beats, without rhythm and artefact marks, and their rate in hertz."""
    annotations = _read_annotations(header, annotator)
    return np.unique(annotations.sample[np.isin(annotations.symbol, _BEAT_SYMBOLS)]), annotations.fs


def minute_labels(file: InputFile) -> dict[str, Any]:
    """The columns of an outcome table from `.apn` annotations, each of which marks the minute that it starts."""
    with naming(file.url):
        annotations = _read_annotations(header_of(file), "apn")
    start = annotations.sample / annotations.fs
    is_apnea = np.array(annotations.symbol) == "A"
    return {"patient": file.stem, "start": start, "end": start + 60, "label": is_apnea.astype(np.int64)}
