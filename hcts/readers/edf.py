"""EDF and EDF+, through edfio."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hcts.errors import HctsError
from hcts.readers.clock import to_microseconds
from hcts.readers.files import LocalCopy
from hcts.readers.layout import unique_names
from hcts.readers.names import signal_role
from hcts.readers.reader import Reader, import_extra
from hcts.readers.signals import Signal, Stretch, Waveform, stretches_at


class EdfReader(Reader):
    """A file with a date is read on its local clock, and an anonymised one in seconds from its start."""

    suffixes = (".edf",)

    def find_labels(self) -> list[str]:
        # edfio only warns of a truncated file, and needs all of a remote one, so the header is read here.
        with self.file.open() as stream:
            fixed = stream.read(256)
            if len(fixed) < 256 or fixed[:8].strip() != b"0":
                raise HctsError("it does not start with an EDF header.")
            count = int(fixed[252:])
            fields = stream.read(256 * count).decode("latin-1")
        record_bytes = 2 * sum(int(fields[at : at + 8]) for at in range(216 * count, 224 * count, 8))
        self.promised_bytes = 256 * (count + 1) + int(fixed[236:244]) * record_bytes
        labels = [fields[at : at + 16].strip() for at in range(0, 16 * count, 16)]
        return list(unique_names([label for label in labels if label != "EDF Annotations"]))

    def read(self, labels: Sequence[str]) -> dict[str, Signal]:
        signals: dict[str, Signal] = {}
        by_rate: dict[float, Signal] = {}
        for label, waveform in self.waveforms(labels).items():
            signals[label] = by_rate[waveform.rate] = waveform.to_signal(like=by_rate.get(waveform.rate))
        return signals

    def waveforms(self, labels: Sequence[str] | None = None) -> dict[str, Waveform]:
        edfio = import_extra("edfio")
        copy = LocalCopy(self.file)
        if (size := Path(copy.path).stat().st_size) < self.promised_bytes:
            raise HctsError(
                f"it is truncated: it has {size:,} of the {self.promised_bytes:,} bytes in its header."
            )
        edf = edfio.read_edf(copy.path, header_encoding="latin-1")
        try:
            start, clock = self.start_at(edf.startdatetime)
        except edfio.AnonymizedDateError:
            start, clock = self.start_at(None)
        onsets = _record_onsets(edf) if edf.reserved.startswith("EDF+D") else None
        waveforms = {}
        for label, signal in zip(self.labels, edf.signals):
            if labels is None or label in labels:
                load, rate = partial(_load, signal, copy), signal.sampling_frequency
                if onsets is None:
                    stretches = [Stretch(0, edf.num_data_records * signal.samples_per_data_record, load)]
                else:
                    offsets = np.arange(len(onsets) + 1) * signal.samples_per_data_record
                    stretches = stretches_at(onsets, offsets, rate, load, jitter=0)
                waveforms[label] = Waveform(label, rate, stretches, start, clock, signal.physical_dimension)
        return waveforms


def _record_onsets(edf: Any) -> np.ndarray:
    """When each data record of a discontinuous file starts. edfio has no public way to ask."""
    records = edf._timekeeping_signal.digital.reshape(edf.num_data_records, -1)
    return to_microseconds(np.array([float(re.split(b"[\x14\x15]", row.tobytes())[0]) for row in records]))


def _load(signal: Any, copy: LocalCopy, first: int, stop: int) -> np.ndarray:
    """Samples in physical units. `copy` is passed to keep it alive."""
    values = signal.get_data_slice(first / signal.sampling_frequency, stop / signal.sampling_frequency)
    if signal_role(signal.label) and signal.physical_min:
        # Zero means missing, but may lie between two steps of the converter.
        step = (signal.physical_max - signal.physical_min) / (signal.digital_max - signal.digital_min)
        values = np.where(np.abs(values) < abs(step), 0.0, values)
    return values
