"""Screening of features against an outcome, with honest validation.

The modules `labels`, `folds`, `metrics`, `logistic`, `selection`, `preparation` and `ranking` work on plain
arrays, and each can be used alone.
"""

from importlib import import_module
from typing import Any

# Imported on first use, so that one of those modules can be had without the rest.
_HOMES = {
    "Model": "model",
    "Screening": "result",
    "load_model": "model",
    "predict": "prediction",
    "screen": "study",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hcts.screening' has no attribute {name!r}")
    return getattr(import_module(f"hcts.screening.{_HOMES[name]}"), name)
