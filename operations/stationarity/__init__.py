"""Whether a series keeps its character over time."""
