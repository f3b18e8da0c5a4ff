"""The strongest slow rhythm in the steps of a vital sign."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, operation

from ..primitives.spectrum import periodogram
from ..primitives.statistics import maximum, position_of, total
from ..primitives.transforms import centred

_FRAME, _OVERLAP_DIVISOR, _TAPERED_SHARE = 256, 8, 0.25

# Frequencies are in cycles per 60 samples. The band holds periods of 10 to 60 samples.
_UNIT, _SLOWEST, _FASTEST = 60, 1, 6


class Rhythm(NamedTuple):
    Pstat: float  # log of the peak density over the mean density
    Pmax: NonNegative  # peak density
    Pmean: NonNegative  # mean density
    Pf: NonNegative  # frequency of the peak, in cycles per 60 samples


@operation
def rhythm_taper(n: int) -> Series:
    """Tukey's periodic window for the steps of n samples, or for 256 of them if there are more."""
    taper = np.empty(max(min(n - 1, _FRAME), 0))
    for i in range(len(taper)):
        from_edge = min(i, len(taper) - i) / len(taper)
        taper[i] = np.sin(np.pi * min(from_edge / _TAPERED_SHARE, 0.5)) ** 2
    return taper


@operation(min_length=20)
def slow_rhythm(steps: Series, taper: Series) -> Rhythm | None:
    """The strongest rhythm with a period of 10 to 60 samples, in a spectrogram of the steps.

    Frames overlap by an eighth, and each loses its mean. Niestroy et al., npj Digit. Med. 5:6, 2022.
    """
    width = len(taper)
    first, last = -(-width * _SLOWEST // _UNIT), width * _FASTEST // _UNIT
    peak = whole = 0.0
    peak_bin = cells = 0
    for start in range(0, len(steps) - width + 1, width - width // _OVERLAP_DIVISOR):
        band = periodogram(centred(steps[start : start + width]), taper, width)[first : last + 1]
        whole, cells, highest = whole + total(band), cells + len(band), maximum(band)
        if highest > peak:
            peak, peak_bin = highest, first + position_of(band, highest)
    if not peak > 0:
        return None
    per_cycle = 2 * np.pi / _UNIT
    return Rhythm(
        np.log(peak * cells / whole), per_cycle * peak, per_cycle * whole / cells, peak_bin * _UNIT / width
    )
