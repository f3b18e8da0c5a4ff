from hcts.cli.options import READING, TABLE_TIMES, WINDOWING, with_options
from hcts.cli.options import optional as _option

__all__ = ["READING", "TABLE_TIMES", "WINDOWING", "_option", "with_options"]
