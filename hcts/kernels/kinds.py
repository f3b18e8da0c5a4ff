"""The kinds of value that operations take and return, as read from their annotations."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
from numba import types
from numpy.typing import NDArray

Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-math.inf, math.inf)


@dataclass(frozen=True)
class Scalar:
    """A float, int, bool or member of an `IntEnum`."""

    python_type: type
    bounds: Bounds = UNBOUNDED
    words = 1

    @cached_property
    def numba_type(self) -> types.Type:
        if issubclass(self.python_type, IntEnum):
            return types.IntEnumMember(self.python_type, types.int64)
        return {float: types.float64, int: types.int64, bool: types.boolean}[self.python_type]

    def __str__(self) -> str:
        return self.python_type.__name__


@dataclass(frozen=True)
class Array:
    """A C-contiguous array. It is read-only unless marked, because operations share their inputs."""

    dtype: str
    ndim: int
    writable: bool = False
    bounds: Bounds = UNBOUNDED

    @property
    def words(self) -> int:
        return SHAPE_WORD + 2 * self.ndim

    @cached_property
    def numba_type(self) -> types.Type:
        return types.Array(getattr(types, self.dtype), self.ndim, "C", readonly=not self.writable)

    def __str__(self) -> str:
        return f"{self.ndim}-D array of {self.dtype}"


@dataclass(frozen=True)
class Record:
    """A `NamedTuple`, or a plain tuple with fields named by position."""

    python_type: type
    fields: tuple[tuple[str, "Kind"], ...]

    @cached_property
    def words(self) -> int:
        return sum(kind.words for _, kind in self.fields)

    @cached_property
    def layout(self) -> dict[str, tuple[int, "Kind"]]:
        """Each field's first word within the record, and its kind."""
        layout, word = {}, 0
        for name, kind in self.fields:
            layout[name] = word, kind
            word += kind.words
        return layout

    @cached_property
    def numba_type(self) -> types.Type:
        members = [kind.numba_type for _, kind in self.fields]
        return types.BaseTuple.from_types(members, None if self.python_type is tuple else self.python_type)

    def __str__(self) -> str:
        return self.python_type.__name__


Kind = Scalar | Array | Record

# numba's array structure: owner, Python parent, size, item size, data, then the shape and the strides.
OWNER_WORD, SIZE_WORD, DATA_WORD, SHAPE_WORD = 0, 2, 4, 5

Series = Annotated[NDArray[np.float64], Array("float64", 1)]
Matrix = Annotated[NDArray[np.float64], Array("float64", 2)]
Integers = Annotated[NDArray[np.int64], Array("int64", 1)]
IntegerMatrix = Annotated[NDArray[np.int64], Array("int64", 2)]
Complexes = Annotated[NDArray[np.complex128], Array("complex128", 1)]
Bits = Annotated[NDArray[np.uint64], Array("uint64", 1)]
BitMatrix = Annotated[NDArray[np.uint64], Array("uint64", 2)]

T = TypeVar("T")
Writable = Annotated[T, "writable"]

# The range of an output, which `hcts catalog check` and the tests hold it to.
Share = Annotated[float, (0.0, 1.0)]
Correlation = Annotated[float, (-1.0, 1.0)]
NonNegative = Annotated[float, (0.0, math.inf)]
Shares = Annotated[Series, (0.0, 1.0)]
Correlations = Annotated[Series, (-1.0, 1.0)]


@cache
def kind_of(annotation: Any) -> Kind:
    """The kind that an annotation stands for; a `TypeError` if there is none."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _refined(*arguments)
    if annotation is np.ndarray or annotation == NDArray[np.float64]:
        return Array("float64", 1)
    if origin is tuple:
        return Record(tuple, tuple((str(index), kind_of(member)) for index, member in enumerate(arguments)))
    if annotation in (float, int, bool) or (isinstance(annotation, type) and issubclass(annotation, IntEnum)):
        return Scalar(annotation)
    if is_named_tuple(annotation):
        hints = type_hints(annotation)
        return Record(
            annotation, tuple((name, kind_of(hints.get(name, float))) for name in annotation._fields)
        )
    raise TypeError(f"{annotation} is not a number, an IntEnum, a Series or other array, or a NamedTuple")


def _refined(base: Any, *notes: Any) -> Kind:
    kind: Any = notes[0] if isinstance(notes[0], Array) else kind_of(base)
    for note in notes:
        if note == "writable":
            kind = replace(kind, writable=True)
        elif isinstance(note, tuple):
            kind = replace(kind, bounds=note)
    return kind


def is_named_tuple(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields")


def type_hints(owner: Any) -> dict[str, Any]:
    hints = owner.__annotations__
    # Evaluating is slow, and needed only under `from __future__ import annotations`.
    if any(isinstance(hint, str) or hasattr(hint, "__forward_arg__") for hint in hints.values()):
        return get_type_hints(owner, include_extras=True)
    return hints


def without_none(annotation: Any) -> tuple[Any, bool]:
    """`(T, True)` for `T | None`, and `(T, False)` for any other `T`."""
    arguments = get_args(annotation)
    if get_origin(annotation) in (Union, UnionType) and len(arguments) == 2 and NoneType in arguments:
        return next(argument for argument in arguments if argument is not NoneType), True
    return annotation, False
