"""How fluctuations grow with the time scale."""
