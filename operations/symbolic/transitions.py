"""The matrix of transitions between symbols.

Entry (i, j) is the share of all steps that go from symbol i to symbol j, so the whole matrix sums to 1.
Campanharo et al., PLoS ONE 6:e23378, 2011.
"""

from typing import NamedTuple

import numpy as np

from hcts.kernels import Correlation, Integers, Matrix, NonNegative, Share, Shares, operation

from ..primitives.eigenvalues import eigenvalues, real_parts, symmetric_eigenvalues
from ..primitives.statistics import standard_deviation, total
from ..primitives.symbols import code_counts, count_shares, word_codes


class Transitions(NamedTuple):
    entries: Shares  # share of the steps between two symbols, numbered down the matrix's columns
    diagonal: Shares  # share of the steps that stay at this symbol
    ondiag: Share  # share of the steps that keep their symbol
    stddiag: NonNegative  # SD over symbols of the share of steps that stay there
    symdiff: NonNegative  # total difference between the matrix and its transpose
    symsumdiff: Correlation  # share of the steps to a lower symbol, less that to a higher one
    transKLdiv: NonNegative  # divergence from the same steps in reversed time
    transEntropy: NonNegative  # entropy of the next symbol, given the present one
    sumdiagcov: NonNegative  # trace of the covariance of the matrix's columns


class TransitionModes(NamedTuple):
    maxeig: float  # greatest real part of an eigenvalue
    secondeig: float  # second greatest real part of an eigenvalue
    mineig: float  # least real part of an eigenvalue
    specgap: NonNegative  # gap between the two greatest real parts
    maximeig: NonNegative  # greatest imaginary part of an eigenvalue
    stdeig: NonNegative  # SD of the eigenvalues


class TransitionSpread(NamedTuple):
    maxeigcov: NonNegative  # greatest eigenvalue of the covariance of the matrix's columns
    mineigcov: NonNegative  # least eigenvalue of that covariance, which is always zero
    stdeigcov: NonNegative  # SD of the eigenvalues of that covariance


@operation(min_length=2)
def transition_matrix(symbols: Integers, kinds: int) -> Matrix:
    """The share of the steps from each symbol (row) to each symbol (column)."""
    return count_shares(code_counts(word_codes(symbols, kinds, 2), kinds * kinds)).reshape((kinds, kinds))


@operation
def _centred_columns(matrix: Matrix) -> Matrix:
    """Scaled so that the products of two columns sum to their covariance."""
    kinds = len(matrix)
    centred, scale = np.empty((kinds, kinds)), 1 / np.sqrt(kinds - 1)
    for j in range(kinds):
        summed = 0.0
        for i in range(kinds):
            summed += matrix[i, j]
        for i in range(kinds):
            centred[i, j] = (matrix[i, j] - summed / kinds) * scale
    return centred


@operation(min_length=2)
def transition_statistics(symbols: Integers, matrix: Matrix) -> Transitions:
    """How the series moves between a few levels from one sample to the next.

    The divergence leaves out pairs of symbols seen in only one direction. The entropy is in nats, with
    the Miller-Madow correction (transitions seen - symbols seen) / (2 steps).
    """
    kinds, centred = len(matrix), _centred_columns(matrix)
    entries, diagonal = np.empty(kinds * kinds), np.empty(kinds)
    asymmetry = descent = divergence = entropy = variance = 0.0
    freedom = 0
    for i in range(kinds):
        diagonal[i], leaving = matrix[i, i], total(matrix[i])
        freedom -= leaving > 0
        for j in range(kinds):
            entries[j * kinds + i] = forward = matrix[i, j]
            variance += centred[i, j] * centred[i, j]
            if forward > 0:
                entropy += forward * np.log(leaving / forward)
                freedom += 1
        for j in range(i):
            down, up = matrix[i, j], matrix[j, i]
            asymmetry += 2 * abs(down - up)
            descent += down - up
            if down * up > 0:
                divergence += (down - up) * np.log(down / up)
    return Transitions(
        entries=entries,
        diagonal=diagonal,
        ondiag=min(total(diagonal), 1.0),
        stddiag=standard_deviation(diagonal),
        symdiff=asymmetry,
        symsumdiff=descent,
        transKLdiv=divergence,
        transEntropy=entropy + freedom / (2 * (len(symbols) - 1)),
        sumdiagcov=variance,
    )


@operation
def transition_modes(matrix: Matrix) -> TransitionModes:
    """The eigenvalues of the matrix of transitions between levels, which show how fast the series forgets."""
    values = eigenvalues(matrix)
    real, rotation, imaginary_squares = real_parts(values), 0.0, 0.0
    for i in range(len(values)):
        rotation = max(rotation, values[i].imag)
        imaginary_squares += values[i].imag * values[i].imag
    spread, second = standard_deviation(real), real[min(1, len(real) - 1)]
    return TransitionModes(
        maxeig=real[0],
        secondeig=second,
        mineig=real[-1],
        specgap=real[0] - second,
        maximeig=rotation,
        stdeig=np.sqrt(spread * spread + imaginary_squares / (len(values) - 1)),
    )


@operation
def transition_spread(matrix: Matrix) -> TransitionSpread:
    """How much the rows of the matrix of transitions between levels differ.

    Deviations of k rows from their mean span at most k - 1 directions, hence the eigenvalue of zero.
    """
    kinds, centred = len(matrix), _centred_columns(matrix)
    covariance = np.empty((kinds, kinds))
    for i in range(kinds):
        for j in range(i + 1):
            product = 0.0
            for row in range(kinds):
                product += centred[row, i] * centred[row, j]
            covariance[i, j] = covariance[j, i] = product
    values = symmetric_eigenvalues(covariance)
    return TransitionSpread(maxeigcov=abs(values[0]), mineigcov=0.0, stdeigcov=standard_deviation(values))
