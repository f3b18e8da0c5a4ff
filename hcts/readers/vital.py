"""Vital Recorder's `.vital` files, through vitaldb."""

import gzip
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from hcts.errors import HctsError
from hcts.readers.clock import Clock, to_microseconds
from hcts.readers.files import LocalCopy
from hcts.readers.names import match_signals, signal_requests
from hcts.readers.reader import Reader, import_extra
from hcts.readers.signals import Signal, Waveform, stretches_at

_WAVE, _NUMBER = 1, 2
_LARGEST = 4e9  # the library takes larger samples for missing
_HEAD_BYTES = 8192


class VitalReader(Reader):
    """Tracks are labelled `device/name`. The library reads whole tracks, so they must fit in memory."""

    suffixes = (".vital",)

    def find_labels(self) -> list[str]:
        # A track may be declared anywhere, but seldom late, so the head usually spares a pass over the file.
        with self.file.open() as stream, TemporaryDirectory(prefix="hcts-") as folder:
            head = Path(folder, "head.vital")
            head.write_bytes(stream.read(_HEAD_BYTES))
            labels = list(_tracks(str(head), header_only=True, must_end=False))
        requests = signal_requests(self.options.signals)
        if len(match_signals(labels, requests)) == len(requests):
            return labels
        return list(self._whole_tracks(header_only=True))

    def _whole_tracks(self, **selection: Any) -> dict[str, Any]:
        copy = LocalCopy(self.file)
        with gzip.open(copy.path) as stream:  # the library passes over a missing end in silence
            try:
                while stream.read(1 << 20):
                    pass
            except EOFError:
                raise HctsError("it is truncated.") from None
        return _tracks(copy.path, **selection)

    def read(self, labels: Sequence[str]) -> dict[str, Signal]:
        tracks = self._whole_tracks(track_names=list(labels))
        return {
            label: _waveform(label, track).to_signal()
            if (track := tracks[label]).type == _WAVE and track.recs
            else Signal.at_seconds(_field(track, "dt"), _field(track, "val"), Clock.UTC)
            for label in labels
        }

    def waveforms(self) -> dict[str, Waveform]:
        tracks = self._whole_tracks().items()
        return {
            label: _waveform(label, track) for label, track in tracks if track.type == _WAVE and track.recs
        }


def _tracks(path: str, must_end: bool = True, **selection: Any) -> dict[str, Any]:
    recording = import_extra("vitaldb").VitalFile()
    if not recording.load_vital(path, **selection) and must_end:
        raise HctsError("it is not a sound Vital Recorder file.")
    return {label: track for label, track in recording.trks.items() if track.type in (_WAVE, _NUMBER)}


def _field(track: Any, name: str) -> np.ndarray:
    return np.array([record[name] for record in track.recs], np.float64)


def _waveform(label: str, track: Any) -> Waveform:
    stored = np.concatenate([record["val"] for record in track.recs])
    offsets = np.cumsum([0, *(len(record["val"]) for record in track.recs)])
    times = to_microseconds(_field(track, "dt"))

    def load(first: int, stop: int) -> np.ndarray:
        values = stored[first:stop].astype(np.float64)
        if stored.dtype.kind != "f":
            # The library packs a track by filling its gaps with the type's most extreme value.
            limits = np.iinfo(stored.dtype)
            values = np.where(
                values == (limits.min or limits.max), np.nan, values * track.gain + track.offset
            )
        return np.where(np.abs(values) < _LARGEST, values, np.nan)

    stretches = stretches_at(times, offsets, track.srate, load)
    return Waveform(label, track.srate, stretches, int(times.min()), Clock.UTC, track.unit)
