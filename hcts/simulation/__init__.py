"""Simulated NICU cohorts with known planted effects, for demonstrations, tests and benchmarks."""

from hcts.simulation.cohort import Cohort, are_simulated, simulate
from hcts.simulation.vital_signs import simulated_windows

__all__ = ["Cohort", "are_simulated", "simulate", "simulated_windows"]
