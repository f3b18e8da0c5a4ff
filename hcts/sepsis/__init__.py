"""Early warning of sepsis from vital signs, after Kausch et al., medRxiv 2022.09.28.22280469.

Research software, not a medical device. The paper's coefficients were not published, so train your own.
"""

from hcts.lazy import lazy_exports

# Imported on first use, so that scoring does not wait for the statistics of an evaluation.
_HOMES = {
    "Evaluation": "result",
    "SepsisModel": "model",
    "Trained": "trained",
    "evaluate": "evaluation",
    "load_model": "model",
    "load_trained": "trained",
    "score": "scoring",
    "train": "training",
}
__getattr__, __dir__, __all__ = lazy_exports(__name__, _HOMES)
