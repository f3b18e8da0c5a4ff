"""P-values of statistics whose distributions are known only by simulation."""

from enum import IntEnum

import numpy as np

from hcts.kernels import Share, operation


class Statistic(IntEnum):
    LILLIEFORS_NORMAL = 0  # these three are distances times sqrt(n)
    LILLIEFORS_GUMBEL = 1
    LILLIEFORS_EXPONENTIAL = 2
    JARQUE_BERA = 3


_LENGTHS = np.array([4, 10, 25, 100, 400, 1600, np.inf])
_P_VALUES = np.array([0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.001])
# For each statistic and length, the values that it exceeded with those chances in simulated samples of the
# law under test: 200,000 samples up to a length of 100, then 100,000 and 40,000. The limits are
# extrapolated, except that Jarque and Bera's is chi-square with two degrees of freedom.
_CRITICAL_VALUES = np.array(
    [
        [
            [0.517, 0.571, 0.606, 0.690, 0.751, 0.802, 0.826, 0.843, 0.865],
            [0.559, 0.635, 0.687, 0.762, 0.829, 0.907, 0.961, 1.009, 1.109],
            [0.583, 0.662, 0.715, 0.795, 0.864, 0.948, 1.008, 1.065, 1.180],
            [0.602, 0.681, 0.736, 0.817, 0.891, 0.976, 1.039, 1.095, 1.215],
            [0.609, 0.691, 0.745, 0.827, 0.900, 0.986, 1.047, 1.105, 1.225],
            [0.614, 0.694, 0.749, 0.833, 0.907, 0.995, 1.058, 1.117, 1.237],
            [0.618, 0.698, 0.753, 0.838, 0.912, 1.001, 1.064, 1.124, 1.244],
        ],
        [
            [0.552, 0.613, 0.647, 0.702, 0.771, 0.830, 0.861, 0.886, 0.935],
            [0.565, 0.639, 0.688, 0.760, 0.824, 0.899, 0.948, 0.995, 1.092],
            [0.581, 0.659, 0.710, 0.787, 0.854, 0.933, 0.991, 1.044, 1.154],
            [0.597, 0.675, 0.727, 0.806, 0.877, 0.959, 1.019, 1.077, 1.193],
            [0.606, 0.685, 0.738, 0.816, 0.886, 0.970, 1.027, 1.082, 1.192],
            [0.610, 0.688, 0.742, 0.821, 0.892, 0.975, 1.032, 1.081, 1.205],
            [0.614, 0.692, 0.747, 0.826, 0.897, 0.980, 1.036, 1.082, 1.209],
        ],
        [
            [0.633, 0.738, 0.802, 0.888, 0.968, 1.062, 1.114, 1.156, 1.240],
            [0.659, 0.761, 0.830, 0.933, 1.025, 1.132, 1.204, 1.273, 1.412],
            [0.674, 0.779, 0.851, 0.959, 1.053, 1.167, 1.242, 1.320, 1.469],
            [0.689, 0.796, 0.868, 0.977, 1.076, 1.193, 1.275, 1.352, 1.518],
            [0.698, 0.804, 0.879, 0.988, 1.085, 1.205, 1.288, 1.363, 1.531],
            [0.700, 0.808, 0.882, 0.993, 1.092, 1.209, 1.289, 1.369, 1.543],
            [0.704, 0.812, 0.887, 0.998, 1.097, 1.214, 1.294, 1.375, 1.551],
        ],
        [
            [0.474, 0.563, 0.630, 0.756, 0.853, 0.917, 0.939, 0.951, 0.960],
            [0.696, 0.939, 1.122, 1.622, 2.522, 4.234, 5.740, 7.377, 11.087],
            [0.906, 1.349, 1.705, 2.572, 4.175, 7.372, 10.782, 15.042, 28.737],
            [1.149, 1.886, 2.479, 3.680, 5.434, 8.947, 12.498, 16.993, 31.727],
            [1.298, 2.209, 2.939, 4.263, 5.823, 8.430, 11.094, 14.169, 23.600],
            [1.367, 2.341, 3.134, 4.559, 5.978, 8.040, 9.809, 11.924, 17.000],
            [1.386, 2.408, 3.219, 4.605, 5.991, 7.824, 9.210, 10.597, 13.816],
        ],
    ]
)


@operation
def tabulated_p_value(statistic: Statistic, value: float, n: int) -> Share:
    """The chance of so large a value in a sample of n, clipped to the table's range of 0.001 to 0.5.

    The table is interpolated in 1 / sqrt(n), and then in the logarithm of the chance.
    """
    row = 0
    while row + 2 < len(_LENGTHS) and n > _LENGTHS[row + 1]:
        row += 1
    shorter, longer = _LENGTHS[row] ** -0.5, _LENGTHS[row + 1] ** -0.5
    weight = (n**-0.5 - shorter) / (longer - shorter)
    table, below = _CRITICAL_VALUES[statistic.value], 0.0
    for column in range(len(_P_VALUES)):
        above = (1 - weight) * table[row, column] + weight * table[row + 1, column]
        if value <= above:
            if column == 0:
                return _P_VALUES[0]
            fall = _P_VALUES[column] / _P_VALUES[column - 1]
            return _P_VALUES[column - 1] * fall ** ((value - below) / (above - below))
        below = above
    return np.nan if np.isnan(value) else _P_VALUES[-1]
