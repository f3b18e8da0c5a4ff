"""Trying operations before a long run: what they cost, and how they cope with awkward windows."""

from hcts.benchmarking.checks import check_catalog
from hcts.benchmarking.throughput import Benchmark, bench

__all__ = ["Benchmark", "bench", "check_catalog"]
