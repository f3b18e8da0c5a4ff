"""Nonlinear dynamics: dimensions, divergence and predictability of the path through a delay embedding."""
