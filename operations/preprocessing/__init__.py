"""What detrending, filtering and other preprocessing do to a series."""
