"""What would be read from some inputs, before any feature is computed."""

from hcts.inspection.survey import Inspection, inspect

__all__ = ["Inspection", "inspect"]
