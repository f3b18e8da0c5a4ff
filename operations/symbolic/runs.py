"""Runs of equal symbols in a series of zeros and ones."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, Integers, NonNegative, Series, Share, operation

from ..primitives.autocorrelation import autocorrelation_at
from ..primitives.statistics import maximum
from ..primitives.symbols import run_lengths


class Runs(NamedTuple):
    pupstat2: NonNegative  # ones in the second half, over those in the first
    pstretch1: Share  # runs of ones per sample
    longstretch0: NonNegative  # longest run of zeros
    meanstretch0: NonNegative  # mean length of the runs of zeros
    stdstretch0: NonNegative  # SD of the lengths of the runs of zeros
    diff21stretch0: Correlation  # share of the runs of zeros with length 2, less that with length 1
    longstretch1: NonNegative  # longest run of ones
    meanstretch1: NonNegative  # mean length of the runs of ones
    stdstretch1: NonNegative  # SD of the lengths of the runs of ones
    diff21stretch1: Correlation  # share of the runs of ones with length 2, less that with length 1
    longstretch0norm: Share  # longest run of zeros, as a share of the series
    meanstretch0norm: Share  # mean run of zeros, as a share of the series
    stdstretch0norm: Share  # SD of the runs of zeros, as a share of the series
    longstretch1norm: Share  # longest run of ones, as a share of the series
    meanstretch1norm: Share  # mean run of ones, as a share of the series
    stdstretch1norm: Share  # SD of the runs of ones, as a share of the series
    meanstretchdiff: Correlation  # mean run of ones less that of zeros, as a share of the series
    stdstretchdiff: Correlation  # SD of the runs of ones less that of zeros, as a share of the series


class RunsBeyondMemory(NamedTuple):
    ar1_p: Share  # chance that the process keeps its sign for a step
    meanstretch_ar1exp: NonNegative  # mean run that the process would have
    pstretch1_ar1exp: Share  # runs of ones per sample that the process would have
    meanstretch0_ar1rat: NonNegative  # mean run of zeros, observed over expected
    meanstretch1_ar1rat: NonNegative  # mean run of ones, observed over expected
    pstretch1_ar1rat: NonNegative  # runs of ones per sample, observed over expected


@operation
def _alternate_runs(lengths: Series) -> tuple[int, float, float, float, float]:
    """Of every other run: the number, the longest, the mean, the SD, and the excess of length 2 over 1."""
    count, longest, summed, squared, excess = (len(lengths) + 1) // 2, 0, 0, 0, 0
    for run in range(count):
        length = int(lengths[2 * run])
        longest = max(longest, length)
        summed += length
        squared += length * length
        excess += int(length == 2) - int(length == 1)
    spread = np.sqrt(max(squared - summed * (summed / count), 0.0) / max(count - 1, 1)) if count else np.nan
    return count, float(longest), summed / max(count, 1), spread, excess / count


@operation(min_length=2)
def binary_runs(symbols: Integers) -> Runs:
    """The lengths of the runs of zeros and of ones. A symbol that never occurs has runs of length 0."""
    n, lengths, starts_with_one = len(symbols), run_lengths(symbols), int(symbols[0] != 0)
    _, longest0, mean0, spread0, excess0 = _alternate_runs(lengths[starts_with_one:])
    count1, longest1, mean1, spread1, excess1 = _alternate_runs(lengths[1 - starts_with_one :])
    early = ones = 0
    for i in range(n):
        ones += symbols[i]
        early += symbols[i] if i < n // 2 else 0
    return Runs(
        pupstat2=(ones - early) / early,
        pstretch1=count1 / n,
        longstretch0=longest0,
        meanstretch0=mean0,
        stdstretch0=spread0,
        diff21stretch0=excess0,
        longstretch1=longest1,
        meanstretch1=mean1,
        stdstretch1=spread1,
        diff21stretch1=excess1,
        longstretch0norm=longest0 / n,
        meanstretch0norm=mean0 / n,
        stdstretch0norm=spread0 / n,
        longstretch1norm=longest1 / n,
        meanstretch1norm=mean1 / n,
        stdstretch1norm=spread1 / n,
        meanstretchdiff=(mean1 - mean0) / n,
        stdstretchdiff=(spread1 - spread0) / n,
    )


@operation(min_length=2)
def runs_beyond_memory(x: Series, runs: Runs) -> RunsBeyondMemory:
    """The runs of a series' sign, against those of a Gaussian process with its lag-1 autocorrelation.

    With autocorrelation r, such a process keeps its sign with chance p = 1/2 + arcsin(r) / pi, so that its
    runs last 1 / (1 - p) samples on average.
    """
    keeps = 0.5 + np.arcsin(autocorrelation_at(x, 1)) / np.pi
    changes = 1 - keeps
    return RunsBeyondMemory(
        ar1_p=keeps,
        meanstretch_ar1exp=1 / changes,
        pstretch1_ar1exp=changes / 2,
        meanstretch0_ar1rat=runs.meanstretch0 * changes if runs.meanstretch0 else np.nan,
        meanstretch1_ar1rat=runs.meanstretch1 * changes if runs.meanstretch1 else np.nan,
        pstretch1_ar1rat=2 * runs.pstretch1 / changes,
    )


@operation(min_length=2)
def longest_even_stretch(symbols: Integers, symbol: int) -> Share:
    """The longest stretch in which a symbol keeps following itself, or keeps failing to, per sample.

    Each occurrence after the first is marked by whether it directly follows another. This is the longest run
    of equal marks, leaving out the first and the last run; 0 if there is no other.
    """
    marks, count = np.empty(len(symbols), np.int64), 0
    for i in range(len(symbols)):
        marks[count] = i > 0 and symbols[i - 1] == symbol
        count += symbols[i] == symbol
    inner = run_lengths(marks[1:count])[1:-1]
    return maximum(inner) / len(symbols) if len(inner) else 0.0
