"""Power, phase and coupling by frequency, and periodicity."""
