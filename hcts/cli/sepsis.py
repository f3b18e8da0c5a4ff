from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer, echo

from hcts.cli.reading import READING, TABLE_TIMES, WINDOWING, _option, with_options
from hcts.cli.screening_options import COHORT, PROCEDURE, Output, Source

sepsis = Typer(
    help="Early warning of sepsis: train, evaluate and score. Research software, not a medical device.",
    rich_markup_mode=None,
)

_OUTCOMES = {
    "events": _option("FILE", "Patient and time of each episode of sepsis."),
    "cultures": _option("FILE", "Or: patient, time and positive of each blood culture."),
    "antibiotics": _option("FILE", "With --cultures: patient, start and end of each course."),
    "exclude": _option("FILE", "Patient, start and end of stretches that are no controls."),
    "absent_are_controls": COHORT["absent_are_controls"],
    "patients": _option("FILE", "A row per patient, with site, birth and demographics."),
    "site_column": _option("NAME", "Its column of sites. [default: site]"),
}
_BEATS = {
    "beat_times": Annotated[
        list[str] | None,
        Option(
            metavar="INPUT", help="Tables or WFDB annotations of heartbeats, for the HRC model. Repeatable."
        ),
    ],
    "patient_pattern": READING["patient_pattern"],
}
_RUN = {name: PROCEDURE[name] for name in ("workers", "naming_authority")}
_TRAINING = {
    "site": _option("NAMES", "The sites to train on. [default: all]"),
    "models": _option("NAMES", "logistic, xgboost, forest, network, or all. [default: logistic]"),
    "features": _option("NAMES", "The predictors. [default: the paper's nine]"),
    "clusters": _option("DIR", "Or the medoids that `hcts cluster` wrote here."),
    "compare": Annotated[
        bool | None,
        Option(
            "--compare/--no-compare", help="Also train the comparators. [default: yes]", show_default=False
        ),
    ],
    "demographics": _option("NAMES", "Their columns in --patients. [default: birth_weight,sex]"),
    "horizon": _option("TIME", "How far ahead to predict. [default: 24h]"),
    "blackout": _option("TIME", "How long after sepsis to leave out. [default: 7d]"),
    "minimum_age": _option("TIME", "The age from which patients are at risk. [default: 3d]"),
    "smoothing": _option("TIME|search", "The trailing average, or the best of 1h to 12h. [default: 4h]"),
    "false_alerts": _option("N", "The most a day in 50 beds; sets the threshold. [default: 2]", float),
    "folds": _option("N", "The folds of the cross-validation. [default: 5]", int),
    "knots": _option("N", "The knots of each spline, 3 to 7, or 0 for none. [default: 3]", int),
    "prune": _option("P", "Drop logistic terms with a larger p-value. [default: 0.05]", float),
    "trees": _option("N", "The size of the forest. [default: 800]", int),
    "epochs": _option("N", "The most passes of the network. [default: 200]", int),
    "seed": _option("N", "The seed of the folds and learners. [default: 0]", int),
}
_EVALUATION = {
    "subgroups": Annotated[
        list[str] | None,
        Option(metavar="COLUMN[:CUTS]", help="A column of the patients, events or cultures. Repeatable."),
    ],
    "diagnoses": _option("FILE", "Patient, time and diagnosis of other illnesses."),
    "reference": _option("MODEL", "The model with which the others are compared. [default: the first]"),
    "resamples": _option("N", "Resamples of patients. [default: 200]", int),
    "seed": _option("N", "Their seed. [default: 0]", int),
}
_SCORING = {
    "threshold": _option("FOLD", "The fold risk that raises an alert. [default: the model's]", float),
    "events": _option("FILE", "Patient and time of known sepsis, after which alerts are silenced."),
    "patients": _option("FILE", "A row per patient, if the model uses demographics."),
    "plots": Annotated[
        bool | None,
        Option("--plots/--no-plots", help="Plot each patient. [default: yes]", show_default=False),
    ],
    "catalog": _option("FILE", "Your catalog, if the model uses it."),
}


@sepsis.command()
@with_options(_OUTCOMES, _TRAINING, _BEATS, TABLE_TIMES, _RUN)
def train(source: Source, output: Output, **settings: Any) -> None:
    """Train models on one site, and print their cross-validated AUCs.

    The paper's coefficients were not published, so every model is your own.

    \b
    Example:
      hcts sepsis train store -o models --cultures cohort/cultures.csv \\
        --antibiotics cohort/antibiotics.csv --patients cohort/patients.csv --site site_1
    """
    import hcts.sepsis

    echo(hcts.sepsis.train(source, output, **settings))


@sepsis.command()
@with_options(_OUTCOMES, _EVALUATION, _BEATS, TABLE_TIMES, _RUN)
def evaluate(
    models: Annotated[Path, Argument(metavar="MODELS", help="The folder that `train` wrote.")],
    source: Source,
    output: Output,
    **settings: Any,
) -> None:
    """Evaluate trained models at every site, and write the report.

    \b
    Example:
      hcts sepsis evaluate models store -o evaluation --events cohort/sepsis.csv \\
        --patients cohort/patients.csv --subgroups ventilated
    """
    import hcts.sepsis

    echo(hcts.sepsis.evaluate(models, source, output, **settings))


@sepsis.command()
@with_options(_SCORING, _BEATS, READING, WINDOWING, _RUN, without=("sample", "seed"))
def score(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="A model's file, or the folder that `train` wrote.")
    ],
    inputs: Annotated[
        list[str], Argument(metavar="INPUT", help="Recordings, a store, or a table of features.")
    ],
    output: Output,
    **settings: Any,
) -> None:
    """Turn recordings into hourly risk, alerts and plots.

    \b
    Example:
      hcts sepsis score models/logistic.json cohort/recordings -o scores
    """
    import hcts.sepsis

    hcts.sepsis.score(model, inputs, output, **settings)
    echo(output / "scores.csv")
