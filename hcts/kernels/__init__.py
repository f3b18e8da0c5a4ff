"""The decorators that compile operations and their helpers, and the types that declare them."""

from hcts.kernels.bits import popcount, trailing_zeros
from hcts.kernels.decorators import Operation, kernel, operation
from hcts.kernels.kinds import (
    BitMatrix,
    Bits,
    Complexes,
    Correlation,
    Correlations,
    IntegerMatrix,
    Integers,
    Matrix,
    NonNegative,
    Series,
    Share,
    Shares,
    Writable,
)
from hcts.kernels.pool import compile_all, usable_cores
from hcts.kernels.sorting import argsort_in_place, sort_in_place, sort_integers_in_place

__all__ = [
    "BitMatrix",
    "Bits",
    "Complexes",
    "Correlation",
    "Correlations",
    "IntegerMatrix",
    "Integers",
    "Matrix",
    "NonNegative",
    "Operation",
    "Series",
    "Share",
    "Shares",
    "Writable",
    "argsort_in_place",
    "compile_all",
    "kernel",
    "operation",
    "popcount",
    "sort_in_place",
    "sort_integers_in_place",
    "trailing_zeros",
    "usable_cores",
]
