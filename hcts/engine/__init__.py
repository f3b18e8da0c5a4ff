"""From windows to feature values."""

from hcts.engine.interpreter import Missing
from hcts.engine.plan import Plan, Result

__all__ = ["Missing", "Plan", "Result"]
