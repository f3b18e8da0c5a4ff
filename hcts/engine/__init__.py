"""From windows to feature values."""

from hcts.engine.interpreter import LEAST_COVERAGE, Missing
from hcts.engine.plan import Plan, Result

__all__ = ["LEAST_COVERAGE", "Missing", "Plan", "Result"]
