"""The four ways from one window's prepared predictors to a probability."""

from hcts.sepsis.learners.base import Learner, Rows, Tuning
from hcts.sepsis.learners.boosting import Boosting
from hcts.sepsis.learners.forest import Forest
from hcts.sepsis.learners.logistic import SplineLogistic
from hcts.sepsis.learners.network import Network

LEARNERS: dict[str, type[Learner]] = {
    learner.kind: learner for learner in (SplineLogistic, Boosting, Forest, Network)
}

__all__ = ["LEARNERS", "Learner", "Rows", "Tuning"]
