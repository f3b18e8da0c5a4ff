"""How two signals on one grid, such as HR and SpO2, move together."""
