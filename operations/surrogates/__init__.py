"""Tests of a series against random look-alikes that keep only some of its properties."""
