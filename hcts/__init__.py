"""Highly comparative time-series analysis of bedside vital signs."""

from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "0.1.0"

# A wheel carries `operations` inside this package; in a checkout it lies beside it.
if not (Path(__file__).parent / "operations").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

# Imported on first use, so that `hcts --help` loads neither numba nor pandas.
_HOMES = {
    "FeatureExtractor": "hcts.engine.transformer",
    "HctsError": "hcts.errors",
    "Series": "hcts.kernels",
    "Store": "hcts.store",
    "bench": "hcts.benchmarking",
    "check_catalog": "hcts.benchmarking",
    "cluster": "hcts.clustering",
    "compute": "hcts.engine.arrays",
    "demo": "hcts.demonstration",
    "export": "hcts.store",
    "extract": "hcts.extraction",
    "inspect": "hcts.inspection",
    "kernel": "hcts.kernels",
    "kmedoids": "hcts.clustering",
    "load_catalog": "hcts.catalog",
    "mi_distance": "hcts.clustering",
    "mortality": "hcts.mortality_study",
    "open_store": "hcts.store",
    "operation": "hcts.kernels",
    "predict": "hcts.screening",
    "quality": "hcts.store",
    "screen": "hcts.screening",
    "similar_features": "hcts.clustering",
    "similar_windows": "hcts.clustering",
    "simulate": "hcts.simulation",
    "verify": "hcts.verification",
}
_SUBPACKAGES = ("apnea", "sepsis", "trajectories")
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"hcts.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'hcts' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES]
