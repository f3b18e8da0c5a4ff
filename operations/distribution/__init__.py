"""The distribution of values, whatever their order in time."""
