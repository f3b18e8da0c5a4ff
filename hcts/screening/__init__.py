"""Screening of features against an outcome, with honest validation.

The modules `labels`, `folds`, `metrics`, `logistic`, `selection`, `preparation` and `ranking` work on plain
arrays, and each can be used alone.
"""

from hcts.screening.model import Model, load_model
from hcts.screening.prediction import predict
from hcts.screening.result import Screening
from hcts.screening.study import screen

__all__ = ["Model", "Screening", "load_model", "predict", "screen"]
