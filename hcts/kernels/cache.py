"""Compiled code on disk.

Each file is named after everything that its code depends on, and appears atomically. So an entry is never
stale, and processes that compile at the same time cannot cross entries.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import compiler, config, serialize
from numba.core.registry import cpu_target
from platformdirs import user_cache_path

from hcts.kernels.fingerprint import digest


def cache_folder() -> Path:
    return Path(os.environ.get("HCTS_CACHE_DIR") or user_cache_path("hcts")) / _toolchain()


@cache
def _toolchain() -> str:
    """A name for the compiler, its settings and the processor."""
    glue = b"".join((Path(__file__).parent / name).read_bytes() for name in ("compiler.py", "frame_entry.py"))
    return digest(
        sys.implementation.cache_tag,
        numba.__version__,
        np.__version__,
        cpu_target.target_context.codegen().magic_tuple(),
        (config.BOUNDSCHECK, config.OPT, config.LOOP_VECTORIZE, config.SLP_VECTORIZE),
        hashlib.blake2b(glue).hexdigest(),
    )


def is_writable() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError:
        return False
    return True


def contains(name: str) -> bool:
    return os.access(cache_folder() / name, os.R_OK)


def load(name: str) -> compiler.CompileResult | None:
    try:
        payload = pickle.loads((cache_folder() / name).read_bytes())
    except (OSError, EOFError, ImportError, AttributeError, pickle.UnpicklingError):
        return None
    context = cpu_target.target_context
    context.refresh()
    return compiler.CompileResult._rebuild(context, *payload)


def save(name: str, compiled: compiler.CompileResult) -> None:
    """Keep `compiled` if that is possible. Without a cache everything works, and starts more slowly."""
    if compiled.library.has_dynamic_globals or not is_writable():
        return
    with suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=cache_folder(), prefix=".", delete=False) as draft:
            draft.write(serialize.dumps(compiled._reduce()))
        Path(draft.name).replace(cache_folder() / name)


class DispatcherCache:
    """This cache behind the interface that a numba dispatcher expects of its own."""

    def __init__(self, symbol: str) -> None:
        self._symbol = symbol

    def load_overload(self, signature: Any, context: Any) -> compiler.CompileResult | None:
        return load(self._name(signature))

    def save_overload(self, signature: Any, compiled: compiler.CompileResult) -> None:
        save(self._name(signature), compiled)

    def _name(self, signature: Any) -> str:
        return f"{self._symbol}-python-{digest(str(signature))}"
