"""`predict`: a saved model applied to recordings, a store or a table of features."""

import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hcts.clustering import FeatureTable
from hcts.durations import format_duration
from hcts.errors import HctsError
from hcts.readers import InputFile
from hcts.readers.names import listing
from hcts.readers.tables import open_table
from hcts.screening.covariates import PatientFacts
from hcts.screening.model import Model, load_model
from hcts.screening.windows import WindowKeys, signals_of
from hcts.store import KEYS, Store
from hcts.store.folder import Folder
from hcts.store.manifest import MANIFEST
from hcts.tables import TableSource, write_csv

log = logging.getLogger(__name__)

_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".feather", ".arrow")


def predict(
    model: Model | str | Path,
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
    their training medians. A window in which none of the model's signals was measured has no risk. A model
    of labels per patient adds `patient_risk`, the mean that was validated.

    Args:
        model: A model, its file, or the folder that holds it.
        inputs: Recordings as `extract` takes them, a store, or a table that has the model's features.
        output: A `.csv` or `.parquet` file to write.
        patients: A table with a row per patient, if the model has covariates.
        catalog: The user's catalog, if the model has features from it.
        workers: The number of threads.
        **settings: How to read the recordings, where that differs from the model's training data.
    """
    if output is not None and Path(output).suffix.lower() not in (".csv", ".parquet"):
        raise HctsError(f"Cannot write {output}: the name must end in .csv or .parquet.")
    model = model if isinstance(model, Model) else load_model(model)
    if model.covariates and patients is None:
        raise HctsError(f"The model needs {listing(model.covariates)}; give a table of them with --patients.")

    failures: list[str] = []
    source = inputs[0] if isinstance(inputs, list | tuple) and len(inputs) == 1 else inputs
    if _holds_features(source, model):
        frame = _stored_features(FeatureTable(source, model.features), model)
    else:
        frame = _computed_features(inputs, model, catalog, workers, failures, settings)
    scores = _score(frame, model, patients)
    if output is not None:
        Path(output).parent.mkdir(parents=True, exist_ok=True)
        if Path(output).suffix.lower() == ".csv":
            write_csv(scores, output)
        else:
            scores.to_parquet(output, index=False)
    log.info("Scored %s windows for %s.", f"{scores['risk'].count():,}", model.outcome)
    if failures:
        from hcts.extraction import first_of

        raise HctsError(first_of(failures))
    return scores


def _holds_features(source: Any, model: Model) -> bool:
    if isinstance(source, Store):
        return True
    columns: Iterable[Any] = source.columns if isinstance(source, pd.DataFrame) else ()
    if isinstance(source, str | os.PathLike):
        if Folder(source).exists(MANIFEST):
            return True
        if (file := InputFile(os.fspath(source))).suffix in _TABLE_SUFFIXES:
            with suppress(HctsError, OSError, ValueError):  # The readers say what is wrong with a recording.
                columns = open_table(file).columns
    return not set(map(str, columns)).isdisjoint(model.features)


def _stored_features(table: FeatureTable, model: Model) -> pd.DataFrame:
    if table.store and model.extraction:
        _require_same_windows(table.store.settings, model, table.name)
        _compare_definitions({name: table.store.describe(name).definition for name in model.features}, model)
    return table.keys.join(pd.DataFrame(table.matrix(model.features), columns=model.features))


def _computed_features(
    inputs: Any,
    model: Model,
    catalog: Any,
    workers: int | None,
    failures: list[str],
    settings: dict[str, Any],
) -> pd.DataFrame:
    from hcts.catalog import load_catalog
    from hcts.extraction import first_of, iter_features
    from hcts.windows import split_settings

    if not all("__" in name for name in model.features) or (
        model.extraction is None and not settings.get("window")
    ):
        raise HctsError(
            f"The model was trained on a table, not a store, so give a table with {listing(model.features)}; "
            "or, if hcts computed those, the --window that it used."
        )
    settings = (model.extraction or {}) | {
        name: value for name, value in settings.items() if value is not None
    }
    if model.extraction:
        _require_same_windows(vars(split_settings(**settings)[1]), model, "The request")
    chosen = load_catalog(catalog).select([name.partition("__")[2] for name in model.features])
    definitions = {feature.name: feature.definition for feature in chosen}
    _compare_definitions({name: definitions.get(name.partition("__")[2]) for name in model.features}, model)
    frames = [
        *iter_features(
            inputs, model.features, catalog=catalog, workers=workers, failures=failures, **settings
        )
    ]
    if not frames:
        raise HctsError(first_of(failures) if failures else "The recordings have no usable window.")
    return pd.concat(frames, ignore_index=True)


def _require_same_windows(settings: Mapping[str, Any], model: Model, whose: str) -> None:
    assert model.extraction is not None
    for name in ("window", "period"):
        if settings[name] != model.extraction[name]:
            raise HctsError(
                f"{whose} has a {name} of {format_duration(settings[name])}, but the model was trained "
                f"with {format_duration(model.extraction[name])}, so the features would not be comparable."
            )


def _compare_definitions(now: Mapping[str, str | None], model: Model) -> None:
    if changed := [name for name, definition in model.definitions.items() if now[name] != definition]:
        log.warning(
            "The code of %s has changed since the model was trained; the values may differ.", listing(changed)
        )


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
    signals = [name.removesuffix("_coverage") for name in frame.filter(regex="_coverage$")]
    coverage = [f"{signal}_coverage" for name in model.features for signal in signals_of(name, signals)]
    if coverage:
        scores.loc[(frame[coverage] < 0.5).all(axis=1), "risk"] = np.nan
    if model.patient_span and "patient" in frame:
        counted = scores["risk"].where(windows.within(**model.patient_span))
        scores["patient_risk"] = counted.groupby(windows.patient).transform("mean")
    return scores
