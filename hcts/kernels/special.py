"""SciPy's special functions and NumPy's vectorised exp and log, callable from compiled code."""

import ctypes
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from numba import types
from numba.extending import get_cython_function_address

from hcts.kernels.decorators import Operation, kernel, operation
from hcts.kernels.kinds import Series, Writable

_SCIPY_EXPORTS: list[str] = []


class _UfuncHead(ctypes.Structure):
    """The start of PyUFuncObject, from NumPy's C API."""

    _fields_ = (
        ("python_object", ctypes.c_char * object.__basicsize__),
        ("counts", ctypes.c_int * 4),
        ("loops", ctypes.POINTER(ctypes.c_void_p)),
    )


def _numpy_loop(ufunc: np.ufunc) -> Any:
    symbol = f"hcts_numpy_{ufunc.__name__}"
    llvm.add_symbol(symbol, _UfuncHead.from_address(id(ufunc)).loops[ufunc.types.index("d->d")])
    return types.ExternalFunction(symbol, types.void(*[types.intp] * 4))


def _scipy_function(export: str, arguments: int) -> Any:
    _SCIPY_EXPORTS.append(export)
    # Cython adds a last argument, which these functions ignore.
    signature = types.float64(*[types.float64] * arguments, types.intc)
    return types.ExternalFunction(f"hcts_scipy_{export}", signature)


@cache
def _link_scipy() -> None:
    for export in _SCIPY_EXPORTS:
        address = get_cython_function_address("scipy.special.cython_special", export)
        llvm.add_symbol(f"hcts_scipy_{export}", address)


class _UsesScipy(Operation):
    """An operation that imports scipy.special only when it is loaded, since that is slow."""

    def _prepared(self) -> FunctionType:
        _link_scipy()
        return super()._prepared()


_exp, _log = _numpy_loop(np.exp), _numpy_loop(np.log)
_gammainc, _gammaincc = _scipy_function("gammainc", 2), _scipy_function("gammaincc", 2)
_betainc, _psi = _scipy_function("__pyx_fuse_0betainc", 3), _scipy_function("__pyx_fuse_1psi", 1)
_ndtri = _scipy_function("ndtri", 1)


@kernel
def _loop_arguments(values: Writable[Series]) -> np.ndarray:
    """The addresses of the input and the output, the count, and the two strides."""
    words = np.empty(5, np.intp)
    words[0] = words[1] = values.ctypes.data
    words[2] = len(values)
    words[3] = words[4] = values.itemsize
    return words


@operation
def exp_in_place(values: Writable[Series]) -> Series:
    """Replace each value by its exponential, several at a time, and return them."""
    words = _loop_arguments(values)
    _exp(words.ctypes.data, words[2:].ctypes.data, words[3:].ctypes.data, 0)
    # Reading the count keeps the arguments alive until the loop has run.
    return values[: words[2]]


@operation
def log_in_place(values: Writable[Series]) -> Series:
    """Replace each value by its natural logarithm, several at a time, and return them."""
    words = _loop_arguments(values)
    _log(words.ctypes.data, words[2:].ctypes.data, words[3:].ctypes.data, 0)
    return values[: words[2]]


@_UsesScipy
def lower_gamma(shape: float, x: float) -> float:
    """The regularised incomplete gamma function P(shape, x)."""
    return _gammainc(shape, x, 0)


@_UsesScipy
def upper_gamma(shape: float, x: float) -> float:
    """1 - P(shape, x), accurate also where it is tiny."""
    return _gammaincc(shape, x, 0)


@_UsesScipy
def incomplete_beta(a: float, b: float, x: float) -> float:
    """The regularised incomplete beta function I_x(a, b)."""
    return _betainc(a, b, x, 0)


@_UsesScipy
def digamma(x: float) -> float:
    """The derivative of ln Gamma(x)."""
    return _psi(x, 0)


@_UsesScipy
def probit(share: float) -> float:
    """The inverse of the standard normal distribution function."""
    return _ndtri(share, 0)
