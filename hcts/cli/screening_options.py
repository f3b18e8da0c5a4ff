"""The options that `screen` and `mortality` share."""

from pathlib import Path
from typing import Annotated

import typer

from hcts.cli.reading import TABLE_TIMES, _option

Source = Annotated[
    str,
    typer.Argument(metavar="STORE", help="A store, or any table with a patient column and a row per window."),
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write the results.")]

COHORT = {
    "features": _option("NAMES", "The sets, names, keywords or globs to screen. [default: all]"),
    "clusters": _option("DIR", "Screen the medoids that `hcts cluster` wrote here."),
    "group": _option("NAME", "A column, such as a subject or a site, that the folds must not split."),
    "covariates": _option("NAMES", "Columns to add to the model, such as birth_weight,sex."),
    "patients": _option("FILE", "A table with a row per patient, for --group and --covariates."),
    "baseline": _option("NAMES", "The baseline's features. [default: each signal's mean and SD]"),
    "first": _option("TIME", "Use only this much of the start of each record."),
    "last": _option("TIME", "Use only this much of the end of each record."),
    "sample": _option("daily", "Use one random window for each patient and day."),
    "max_windows": _option("N", "Sample the windows beyond this many. [default: what fits in 2 GB]", int),
    "name": _option("TEXT", "What the report calls the outcome."),
    "absent_are_controls": Annotated[
        bool | None,
        typer.Option(
            "--absent-are-controls", help="Count patients who are not in the outcome table as controls."
        ),
    ],
}
PROCEDURE = {
    "k": Annotated[int | None, typer.Option("-k", metavar="N", help="The number of clusters. [default: 20]")],
    "candidates": _option("best|medoid", "What each cluster offers to the model. [default: best]"),
    "method": _option("NAME", "backward, aic, lasso, forward or subsets. [default: backward]"),
    "size": _option("N", "The number of features in the model. [default: 5]", int),
    "max_missing": _option("SHARE", "The most that a candidate may lack. [default: 0.5]", float),
    "folds": _option("N", "The number of folds. [default: 10]", int),
    "resamples": _option("N", "Permutations or bootstrap draws. [default: 1000]", int),
    "seed": _option("N", "The seed of the folds, samples and resamples. [default: 0]", int),
    "workers": _option("N", "The number of threads. [default: one for each core]", int),
    "scheduler": _option("ADDRESS", "Rank the features on this dask cluster."),
    "naming_authority": _option("NAAN", "Give ARK identifiers in the provenance."),
}
EVENT_COLUMNS = {
    "patient_column": _option("NAME", "The outcome table's column of patient ids."),
    "time_column": _option("NAME", "Its column of event times."),
    "followup_end_column": _option("NAME", "Its column of the times at which follow-up ends."),
    "label_column": _option("NAME", "Its column of labels."),
    "positive": _option("VALUE", "The label of cases, or a comparison such as '<=7.05'. [default: 1]"),
    **TABLE_TIMES,
}
INTERVAL_COLUMNS = {
    "start_column": _option("NAME", "The outcome table's column of the starts of intervals."),
    "end_column": _option("NAME", "Its column of their ends."),
}
