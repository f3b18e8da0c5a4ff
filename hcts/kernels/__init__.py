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
    "compile_all",
    "kernel",
    "operation",
    "popcount",
    "trailing_zeros",
    "usable_cores",
]
