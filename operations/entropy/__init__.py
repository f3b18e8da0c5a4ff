"""How unpredictable a series is."""
