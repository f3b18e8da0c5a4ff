"""From recordings to windows on one grid, with nothing filled in."""

from hcts.windows.cutting import Batch, Windows
from hcts.windows.daily import one_a_day
from hcts.windows.settings import Windowing, split_settings
from hcts.windows.summary import describe_counts

__all__ = ["Batch", "Windowing", "Windows", "describe_counts", "one_a_day", "split_settings"]
