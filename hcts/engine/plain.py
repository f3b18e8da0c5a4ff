"""Plain Python functions behind the same entry as compiled operations."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from hcts.engine import frame
from hcts.kernels import Operation
from hcts.kernels.frame_entry import EXCEPTION_WORD, RAISED, RETURNED_NONE, RETURNED_VALUE

_WORDS = ctypes.POINTER(ctypes.c_int64)
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, _WORDS, _WORDS)


class _ThreadState(threading.local):
    """What this thread's calls leave behind: the arrays that the frame points into, and exceptions."""

    def __init__(self) -> None:
        self.arrays: dict[int, list[np.ndarray]] = {}
        self.exceptions: dict[Operation, BaseException] = {}


_state = _ThreadState()


@contextmanager
def separate_run() -> Iterator[dict[Operation, BaseException]]:
    """Yield what plain functions raise in the block. One may call `compute`, so an outer run is set aside."""
    outer = _state.arrays, _state.exceptions
    _state.arrays, _state.exceptions = {}, {}
    try:
        yield _state.exceptions
    finally:
        _state.arrays, _state.exceptions = outer


def entry_address(operation: Operation) -> int:
    return ctypes.cast(_entry(operation), ctypes.c_void_p).value or 0


@cache
def _entry(operation: Operation) -> Any:
    def entry(words: Any, places: Any) -> int:
        start = ctypes.addressof(words.contents)
        try:
            kinds = enumerate(operation.parameters.items(), start=1)
            arguments = {
                name: frame.read(kind, start + frame.WORD_BYTES * places[i]) for i, (name, kind) in kinds
            }
            with np.errstate(all="ignore"):
                result = operation.function(**arguments)
            if result is None:
                return RETURNED_NONE
            _state.arrays[places[0]] = []
            for word, content in enumerate(
                frame.to_words(operation.result, result, _state.arrays[places[0]])
            ):
                words[places[0] + word] = content
        # Nothing can be raised through compiled code; the plan passes on an interrupt afterwards.
        except BaseException as error:
            if operation not in _state.exceptions or not isinstance(error, Exception):
                _state.exceptions[operation] = error
            words[EXCEPTION_WORD] = 0
            return RAISED
        return RETURNED_VALUE

    return _ENTRY(entry)
