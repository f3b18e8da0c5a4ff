"""`predict`: a saved model applied to recordings, a store or a table of features."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from hcts.errors import HctsError
from hcts.screening.covariates import PatientFacts
from hcts.screening.model import Model, load_model
from hcts.screening.model_inputs import model_features
from hcts.screening.result import Screening
from hcts.screening.windows import WindowKeys
from hcts.store import KEYS
from hcts.store.manifest import check_outside_stores
from hcts.tables import TableSource, write_csv
from hcts.wording import first_of, listing

log = logging.getLogger(__name__)


def predict(
    model: Model | Screening | str | Path,
    inputs: Any,
    output: str | Path | None = None,
    *,
    patients: TableSource | None = None,
    catalog: str | Path | None = None,
    workers: int | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Score each window with a model from `screen` or `mortality`, computing only the features it needs.

    Returns `patient`, `start`, `end`, `risk` and `imputed`, the number of terms that were missing and took
    their training medians. A window in which none of the model's signals was measured is left out. A model
    of labels per patient adds `patient_risk`, the mean that was validated.

    Args:
        model: A model, its file, the folder that holds it, or the result of `screen`.
        inputs: Recordings as `extract` takes them, a store, or a table that has the model's features.
        output: A `.csv` or `.parquet` file to write.
        patients: A table with a row per patient, if the model has covariates.
        catalog: The user's catalog, if the model has features from it.
        workers: The number of threads.
        **settings: How to read the recordings, where that differs from the model's training data.
    """
    if output is not None:
        _check_output(Path(output), [*(inputs if isinstance(inputs, list | tuple) else [inputs]), patients])
    if isinstance(model, Screening):
        model = model.model
    model = model if isinstance(model, Model) else load_model(model)
    if model.covariates and patients is None:
        raise HctsError(f"The model needs {listing(model.covariates)}; give a table of them with --patients.")

    failures: list[str] = []
    frame = model_features(model, inputs, catalog, workers, failures, settings)
    scores = _score(frame, model, patients)
    if output is not None:
        Path(output).parent.mkdir(parents=True, exist_ok=True)
        if Path(output).suffix.lower() == ".csv":
            write_csv(scores, output)
        else:
            scores.to_parquet(output, index=False)
    log.info("Scored %s windows for %s.", f"{len(scores):,}", model.outcome)
    if failures:
        raise HctsError(first_of(failures))
    return scores


def _check_output(output: Path, inputs: list[Any]) -> None:
    if output.suffix.lower() not in (".csv", ".parquet"):
        raise HctsError(f"Cannot write {output}: the name must end in .csv or .parquet.")
    if output.resolve() in [Path(item).resolve() for item in inputs if isinstance(item, str | Path)]:
        raise HctsError(f"Cannot write {output}: it is one of the inputs.")
    check_outside_stores(output)


def _score(frame: pd.DataFrame, model: Model, patients: TableSource | None) -> pd.DataFrame:
    if model.covariates or (model.patient_span and "patient" in frame):
        windows = WindowKeys.of(frame, "The table", from_store=False)
    if model.covariates:
        assert patients is not None
        facts = PatientFacts(windows.ids)
        facts.add(patients)
        covariates = facts.columns(list(model.covariates))
        if (unknown := covariates.isna().all(axis=1)).any():
            log.warning(
                "These patients have no covariates, so the medians stand in: %s.",
                listing(windows.ids[unknown]),
            )
        frame = frame.join(covariates.iloc[windows.patient].reset_index(drop=True))

    scores = frame[[key for key in KEYS if key in frame]].assign(risk=model.risk(frame))
    scores["imputed"] = frame[[*model.features, *model.covariates]].isna().sum(axis=1)
    if model.patient_span and "patient" in frame:
        counted = scores["risk"].where(windows.within(**model.patient_span))
        scores["patient_risk"] = counted.groupby(windows.patient).transform("mean")
    return scores
