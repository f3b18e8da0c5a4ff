"""Nested cross-validation: every choice that shapes a model is made without the patients who test it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from hcts.clustering import ColumnClusters, cluster_columns
from hcts.errors import HctsError
from hcts.parallel import Workers
from hcts.progress import progress
from hcts.resampling import sample_rows
from hcts.screening.cohort import Cohort
from hcts.screening.folds import assign_folds
from hcts.screening.logistic import LogisticFit, fit_logistic
from hcts.screening.preparation import Preparation
from hcts.screening.ranking import Ranking, rank_features
from hcts.screening.selection import check_method, select_terms

log = logging.getLogger(__name__)

# The keys of the models that every screen compares.
FEATURES, BASELINE, NUISANCE = "features", "baseline", "nuisance"
COVARIATES, COMBINED = "covariates", "features_and_covariates"

# Ten bins by ten are well filled long before this, and the clusters only thin out the candidates.
CLUSTERING_ROWS = 20_000


@dataclass(frozen=True)
class Procedure:
    """How a model is found and validated.

    Attributes:
        k: The number of clusters, and so of candidates.
        candidates: From each cluster its `best` feature or its `medoid`.
        method: `backward`, `aic`, `lasso`, `forward` or `subsets`.
        size: The number of features in the model, except with `aic`.
        max_missing: The share that a candidate may lack of the values of its signal's fullest feature.
        folds: The number of folds; with fewer groups than this, one for each.
        resamples: The number of permutations or bootstrap draws.
        seed: The seed of the folds, samples and resamples.
        workers: The number of threads; by default, one for each core.
        scheduler: The address or client of a dask cluster on which to rank the features.
    """

    k: int = 20
    candidates: str = "best"
    method: str = "backward"
    size: int = 5
    max_missing: float = 0.5
    folds: int = 10
    resamples: int = 1000
    seed: int = 0
    workers: int | None = None
    scheduler: Any = None

    def __post_init__(self) -> None:
        check_method(self.method)
        for holds, requirement in [
            (self.candidates in ("best", "medoid"), "--candidates must be best or medoid"),
            (
                self.k >= 1 and self.size >= 1,
                "The number of clusters and the model's size must be at least 1",
            ),
            (0 <= self.max_missing <= 1, "--max-missing must be a share from 0 to 1"),
            (99 <= self.resamples <= 20_000, "--resamples must be from 99 to 20,000"),
            (2 <= self.folds <= 100, "--folds must be from 2 to 100"),
            (self.seed >= 0, "The seed must not be negative"),
        ]:
            if not holds:
                raise HctsError(f"{requirement}.")


@dataclass(frozen=True)
class Recipe:
    """What a model may use.

    Attributes:
        eligible: A mask of the features from which to select, if any.
        features: Features that are always in, such as the baseline's.
        covariates: Other terms that are always in, and are not squashed.
    """

    eligible: np.ndarray | None = None
    features: pd.DataFrame | None = None
    covariates: pd.DataFrame | None = None

    def inputs(self, cohort: Cohort, chosen: list[int], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        features, covariates = (
            np.empty((len(rows), 0)) if table is None else table.to_numpy(float)[rows]
            for table in (self.features, self.covariates)
        )
        return np.hstack([_columns(cohort.values, chosen, rows), features]), covariates


class Fitted(NamedTuple):
    """A recipe's model. Its terms are the `chosen` features, the recipe's own, and then the covariates."""

    chosen: list[int]
    features: Preparation
    covariates: Preparation
    fit: LogisticFit

    def logit(self, features: np.ndarray, covariates: np.ndarray) -> np.ndarray:
        return self.fit.logit(
            np.hstack([self.features.transform(features), self.covariates.transform(covariates)])
        )


@dataclass(frozen=True)
class Validation:
    """`risks` has each window's out-of-fold risk by recipe. `models` and `clusters` are of all the rows."""

    fold: np.ndarray
    ranking: Ranking
    risks: pd.DataFrame
    models: dict[str, Fitted]
    clusters: ColumnClusters
    fold_models: list[dict[str, Fitted]] = field(repr=False)


def _columns(values: np.ndarray, columns: Sequence[int], rows: np.ndarray) -> np.ndarray:
    return values.T[list(columns)].take(rows, axis=1).T


def _candidates(clusters: ColumnClusters, merit: np.ndarray, eligible: np.ndarray, how: str) -> list[int]:
    """One eligible feature from each cluster that has any, the most promising first."""
    members = np.flatnonzero(eligible[clusters.kept])
    labels = clusters.labels[clusters.kept[members]]
    if how == "best":
        cost = -merit[clusters.kept[members]]
    else:  # The medoid, or the feature nearest to it if it belongs to another signal.
        medoids = np.searchsorted(clusters.kept, clusters.medoids[labels])
        cost = clusters.distance[members, medoids] - (members == medoids)
    order = np.argsort(cost, kind="stable")
    found = clusters.kept[members[order[np.unique(labels[order], return_index=True)[1]]]]
    return found[np.argsort(-merit[found], kind="stable")].tolist()


def _fit_fold(
    training: tuple[np.ndarray, dict[str, list[int]]],
    cohort: Cohort,
    recipes: dict[str, Recipe],
    procedure: Procedure,
) -> dict[str, Fitted]:
    rows, candidates = training
    y, unit, weight = cohort.y[rows], cohort.unit[rows], cohort.weight[rows]
    selected: dict[tuple[int, ...], list[int]] = {(): []}  # recipes with the same candidates share the work
    models = {}
    for name, recipe in recipes.items():
        offered = tuple(candidates.get(name, ()))
        if offered not in selected:
            x = _columns(cohort.values, offered, rows)
            x = Preparation.fit(x, squash=True).transform(x)
            selected[offered] = [
                offered[t] for t in select_terms(x, y, procedure.method, procedure.size, unit, weight)
            ]
        features, covariates = recipe.inputs(cohort, selected[offered], rows)
        of_features, of_covariates = Preparation.fit(features, squash=True), Preparation.fit(covariates)
        x = np.hstack([of_features.transform(features), of_covariates.transform(covariates)])
        models[name] = Fitted(selected[offered], of_features, of_covariates, fit_logistic(x, y, unit, weight))
    return models


def choose_folds(cohort: Cohort, procedure: Procedure) -> np.ndarray:
    groups = cohort.group.max() + 1
    if groups == len(cohort.ids) or groups > procedure.folds:
        counted = np.unique(cohort.patient, return_index=True)[1] if cohort.per_patient else slice(None)
        units = "patients" if groups == len(cohort.ids) else "groups"
        fold = assign_folds(cohort.group[counted], cohort.y[counted], procedure.folds, procedure.seed, units)
        return fold[cohort.patient] if cohort.per_patient else fold
    if min(len(np.unique(cohort.group[rows])) for rows in (cohort.y, ~cohort.y)) < 2:
        raise HctsError("Too few groups for cross-validation: two must have cases, and two controls.")
    log.info("There are %d groups, so each is left out in turn.", groups)
    return cohort.group


def _shortlist(
    cohort: Cohort, rows: np.ndarray, merit: np.ndarray, recipes: dict[str, Recipe], procedure: Procedure
) -> tuple[ColumnClusters, dict[str, list[int]]]:
    """The clusters of these training rows, and each recipe's candidates from them."""
    clusters = cluster_columns(
        cohort.values,
        procedure.k,
        rows=sample_rows(rows, CLUSTERING_ROWS, np.random.default_rng(procedure.seed)),
        max_missing=procedure.max_missing,
        signals=cohort.prefixes,
        workers=procedure.workers,
    )
    masks = {name: recipe.eligible for name, recipe in recipes.items() if recipe.eligible is not None}
    return clusters, {
        name: _candidates(clusters, merit, mask, procedure.candidates) for name, mask in masks.items()
    }


def _held_out_risks(
    cohort: Cohort, recipes: dict[str, Recipe], fold: np.ndarray, fold_models: list[dict[str, Fitted]]
) -> pd.DataFrame:
    """Every fold's models are moved to one base rate.

    Otherwise the fold with most cases is scored by the model that saw fewest, which drags the pooled AUC of
    a weak model below 1/2, and so would flatter every gain over the baseline.
    """
    risks, overall = np.empty((len(fold), len(recipes))), logit(np.average(cohort.y, weights=cohort.weight))
    for held_out, models in enumerate(fold_models):
        rows = np.flatnonzero(fold == held_out)
        shift = overall - logit(np.average(cohort.y, weights=cohort.weight * (fold != held_out)))
        for place, (name, model) in enumerate(models.items()):
            risks[rows, place] = expit(shift + model.logit(*recipes[name].inputs(cohort, model.chosen, rows)))
    # Rounding keeps equal risks equal, such as those of a model whose terms are all constant.
    return pd.DataFrame(risks.round(12), columns=list(recipes))


def cross_validate(cohort: Cohort, recipes: dict[str, Recipe], procedure: Procedure) -> Validation:
    """Filter, cluster, rank, impute, select and fit without each fold in turn, and last on all the rows."""
    fold = choose_folds(cohort, procedure)
    ranking = rank_features(
        cohort.values,
        cohort.y,
        cohort.patient,
        per_patient=cohort.per_patient,
        unit=cohort.unit,
        fold=fold,
        resamples=procedure.resamples,
        seed=procedure.seed,
        workers=None if procedure.scheduler else procedure.workers,
        scheduler=procedure.scheduler,
    )
    trainings, fitted = [], []
    with progress("Clustering in each fold", fold.max() + 2) as advance:
        for held_out, merit in enumerate(ranking.merit.T):
            rows = np.flatnonzero(fold != held_out)
            clusters, candidates = _shortlist(cohort, rows, merit, recipes, procedure)
            trainings.append((rows, candidates))
            advance(1)
    with Workers(procedure.workers) as pool, progress("Fitting models", len(trainings)) as advance:
        for models in pool.map(_fit_fold, trainings, cohort, recipes, procedure):
            fitted.append(models)
            advance(1)
    *fold_models, final = fitted
    return Validation(
        fold, ranking, _held_out_risks(cohort, recipes, fold, fold_models), final, clusters, fold_models
    )
