"""Statistics of short stretches of a series, and how they vary."""
