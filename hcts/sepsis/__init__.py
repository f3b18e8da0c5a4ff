"""Early warning of sepsis from vital signs, after Kausch et al., medRxiv 2022.09.28.22280469.

Research software, not a medical device. The paper's coefficients were not published, so train your own.
"""

from hcts.sepsis.evaluation import evaluate
from hcts.sepsis.model import SepsisModel, load_model
from hcts.sepsis.result import Evaluation
from hcts.sepsis.scoring import score
from hcts.sepsis.trained import Trained, load_trained
from hcts.sepsis.training import train

__all__ = ["Evaluation", "SepsisModel", "Trained", "evaluate", "load_model", "load_trained", "score", "train"]
