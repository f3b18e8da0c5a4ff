"""A piece of a waveform in memory."""

import math
from typing import NamedTuple

import numpy as np


class Samples(NamedTuple):
    """Evenly spaced `values`, NaN where missing, at `rate` hertz from `start` seconds."""

    values: np.ndarray
    rate: float
    start: float = 0.0

    @property
    def end(self) -> float:
        return self.start + len(self.values) / self.rate

    @property
    def times(self) -> np.ndarray:
        return self.start + np.arange(len(self.values)) / self.rate

    def between(self, start: float, end: float) -> "Samples":
        first, stop = index_range(start - self.start, end - self.start, self.rate, len(self.values))
        return Samples(self.values[first:stop], self.rate, self.start + first / self.rate)

    def bridged(self) -> np.ndarray:
        """The values with straight lines across the gaps, so that they can be filtered."""
        present = np.isfinite(self.values)
        if present.all():
            return self.values
        if not present.any():
            return np.zeros(len(present))
        return np.interp(np.arange(len(present)), np.flatnonzero(present), self.values[present])


def index_range(start: float, end: float, rate: float, length: int) -> tuple[int, int]:
    """The samples in [start, end) seconds from the first. The slack absorbs rounding in epoch times."""
    first, stop = (math.ceil(min(max(time * rate - 0.01, 0), length)) for time in (start, end))
    return first, stop
