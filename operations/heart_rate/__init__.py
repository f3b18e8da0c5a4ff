"""Classical measures of heart-rate variability, applied to any series."""
