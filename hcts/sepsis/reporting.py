"""The report of an evaluation."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hcts.report import Report, format_number
from hcts.screening.metrics import Estimate
from hcts.sepsis import plots
from hcts.sepsis.groups import CROSS_VALIDATED
from hcts.sepsis.learners.logistic import SplineLogistic
from hcts.sepsis.measures import rising_since
from hcts.sepsis.predictors import MEANINGS
from hcts.sepsis.result import Evaluation
from hcts.sepsis.timeline import BEDS
from hcts.wording import counted, spell_duration

_FEW_EPISODES = 10
_MOST_PREDICTORS = 25


def build_report(result: Evaluation) -> Report:
    subtitle = "Research software, not a medical device. These are your own models, not the published one."
    report = Report("Early warning of sepsis", subtitle, simulated=result.simulated)
    for add in (
        _answer,
        _discrimination,
        _calibration,
        _course,
        _alerts,
        _yield,
        _predictors,
        _groups,
        _models,
    ):
        add(report, result)
    return report


def _interval(table: pd.DataFrame, *columns: str, spell: Callable[[Estimate], str] = str) -> list[str]:
    estimates = table[list(columns)].to_numpy(float)
    return [
        format_number(row[0], "z.2f") if np.isnan(row).any() else spell(Estimate(*row)) for row in estimates
    ]


def _auc_table(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
    shown = table[list(keys)].rename(columns=str.capitalize)
    shown["AUC"] = _interval(table, "auc", "low", "high")
    return shown.assign(Episodes=table["episodes"], Hours=table["hours"])


def _answer(report: Report, result: Evaluation) -> None:
    model = result.trained.first
    own = result.auc[result.auc["model"] == model.name].dropna(subset="auc")
    is_new = ~own["site"].str.endswith(CROSS_VALIDATED)
    judged, horizon = own[is_new] if is_new.any() else own, spell_duration(model.rule.horizon)
    where = "in patients it was not trained on" if is_new.any() else "in cross-validation"
    if (shown := judged["low"] > 0.5).all():
        headline = f"The {model.name} model predicts sepsis within {horizon}, {where}."
    elif shown.any():
        headline = (
            f"The {model.name} model predicts sepsis within {horizon} at {shown.sum()} of {len(shown)} sites."
        )
    else:
        headline = f"The {model.name} model was not shown to predict sepsis within {horizon}, {where}."
    alerts = result["alerts"].query("model == @model.name").merge(judged[["site"]])
    report.answer(
        headline,
        "The AUC is the chance that an hour before sepsis gets a higher risk than any other hour: 0.5 is a "
        "coin toss, and 1 is perfect. Everything was fixed on the training patients, whose own results come "
        "from folds that held them out.",
        " ".join(
            f"For {row.site}, its alerts precede {row.detected:.0%} of the episodes with data, at "
            f"{row.alerts_a_day:.1f} a day in a unit of {BEDS} beds."
            for row in alerts.head(4).itertuples()
        ),
        facts={f"AUC, {site}": text for site, text in zip(own["site"], _interval(own, "auc", "low", "high"))},
    )
    for warning in result.warnings:
        report.warning(warning)
    for row in result["sites"].query("episodes_with_data < @_FEW_EPISODES").itertuples():
        report.warning(
            f"{row.site} has {counted(row.episodes_with_data, 'episode')} with data, too few to judge by."
        )
    if flat := [name for name in result.trained.main if result.trained.models[name].recalibration.is_flat]:
        report.warning(
            f"These models learnt nothing, so every hour gets about the mean risk: {', '.join(flat)}."
        )
    if not is_new.any():
        report.warning("No other site was tested, and calibration was fitted to these very scores.")


def _discrimination(report: Report, result: Evaluation) -> None:
    report.section(
        "Discrimination",
        f"Intervals are 95%, from {result.resamples:,} resamples of patients, if at least five have sepsis. "
        "Each model is compared with "
        f"{result.reference} on the hours that both score. Comparators are logistic models.",
    )
    sizes = result["sites"].rename(columns=lambda name: name.replace("_", " ").capitalize())
    report.table(sizes, "An episode has data if an hour before it, within the horizon, has a score.")
    auc = result.auc.dropna(subset="auc")
    report.figure(
        plots.plot_aucs(auc), "AUC by model and site.", "Each model's AUC and interval at each site"
    )
    table = _auc_table(auc, "site", "model")
    compared = auc.assign(gain=auc["gain"].mask(auc["model"] == result.reference))
    table.insert(
        3,
        f"Gain over {result.reference}",
        _interval(compared, "gain", "gain_low", "gain_high", spell=Estimate.signed),
    )
    report.table(table, "A gain is established only if its interval excludes zero.")


def _calibration(report: Report, result: Evaluation) -> None:
    report.section(
        "Calibration", "A site where sepsis is commoner than in training will see more than expected."
    )
    report.figure(
        plots.plot_calibration(result["calibration"]),
        "Observed against predicted risk, by decile, with intervals by patient. The dotted line is perfect.",
        "Observed against predicted risk at each site",
    )
    summary = result["calibration_summary"]
    table = summary[["site", "model"]].rename(columns=str.capitalize)
    for title, name in [("Observed over expected", "ratio"), ("Slope", "slope")]:
        table[title] = _interval(summary, name, f"{name}_low", f"{name}_high")
    report.table(table, "Both are 1 if calibrated. At the training site they are 1 by construction.")


def _course(report: Report, result: Evaluation) -> None:
    report.section(
        "Risk before the culture",
        "Fold risk is the risk over the training site's mean. Each of the last 48 hours is compared with "
        "the same episode 24 hours earlier by a signed-rank test, with one value a patient and Holm's "
        "correction.",
    )
    report.figure(
        plots.plot_course(result["course"]),
        "Mean fold risk with its 95% interval. Dots mark a significant rise.",
        "Fold risk against hours from the blood culture",
    )
    rows = [
        (*keys, *own.set_index("hour")["fold_risk"][[-24, 0]], rising_since(own))
        for keys, own in result["course"].groupby(["site", "model"], sort=False)
    ]
    columns = ["Site", "Model", "Fold risk a day before", "At the culture", "Hours of significant rise"]
    report.table(pd.DataFrame(rows, columns=columns), "The rise is counted back, unbroken, from the culture.")


def _alerts(report: Report, result: Evaluation) -> None:
    rule = result.trained.first.rule
    report.section(
        "Alerts",
        "An alert starts when fold risk rises to the threshold, at most once in 24 hours, and not in the "
        f"{spell_duration(rule.blackout)} after sepsis. It detects an episode that follows within "
        f"{spell_duration(rule.horizon)}. A score that is already high cannot rise to a low threshold, so "
        "the curves may turn back.",
    )
    report.figure(
        plots.plot_alerts(result["alert_curve"], result["alerts"]),
        "Detection among episodes with data, as the threshold falls. Dots are the trained thresholds.",
        "Share of episodes detected against alerts a day",
    )
    shares = {
        "detected": "Detected, with data",
        "detected_of_all": "Detected, of all",
        "true_alerts": "True alerts",
    }
    table = result["alerts"].rename(
        columns=lambda name: shares.get(name, name.replace("_", " ").capitalize())
    )
    formats = dict.fromkeys(shares.values(), ".0%") | {"Alerts a day": ".1f"}
    report.table(table, f"At the fixed thresholds, in a full unit of {BEDS} beds.", formats=formats)


def _yield(report: Report, result: Evaluation) -> None:
    report.section("Predictiveness and lift")
    report.figure(
        plots.plot_predictiveness(result["predictiveness"]),
        "The spread of fold risk over all hours. A steeper curve sets patients further apart.",
        "Fold risk against its percentile",
    )
    report.figure(
        plots.plot_lift(result["lift"]),
        "How many times commoner sepsis is after the hours of highest risk than after any hour.",
        "Lift against the share of hours flagged",
    )


def _predictors(report: Report, result: Evaluation) -> None:
    ranking = result.ranking.head(_MOST_PREDICTORS)
    order = ranking["predictor"].tolist()
    report.section(
        "Predictors",
        "Importance is the AUC of single windows that is lost when a predictor is shuffled, in patients "
        "whom the model had not seen. Predictors that resemble each other share theirs.",
    )
    report.figure(
        plots.plot_importance(result["importance"], order),
        "The AUC lost, averaged over the sites, in the order of the summed ranks.",
        "AUC lost for each predictor and model",
    )
    table = ranking.set_axis(["Predictor", "Summed rank"], axis=1)
    report.table(table, "Ranks summed over models and sites; the lowest is the most important.")
    report.figure(
        plots.plot_single_features(result["single_features"], order),
        "How often sepsis follows a window, over the site's mean, by decile of one predictor alone.",
        "Observed fold risk against each predictor",
    )


def _groups(report: Report, result: Evaluation) -> None:
    name = result.trained.first.name
    own = {kind: table[table["model"] == name] for kind, table in result.tables.items() if "model" in table}
    if "subgroups" in own:
        report.section("Subgroups", "A kind of episode is set against the control hours of all patients.")
        report.table(
            _auc_table(own["subgroups"], "by", "group", "site").sort_values(["By", "Group"], kind="stable"),
            f"The {name} model.",
        )
    if "diagnoses" in own:
        report.section(
            "Other diagnoses", "The hours before each diagnosis are set against the other control hours."
        )
        report.table(_auc_table(own["diagnoses"], "diagnosis", "site"), f"The {name} model.")
        report.figure(
            plots.plot_course(own["diagnosis_course"], "diagnosis", "the diagnosis"),
            f"The {name} model's mean fold risk around other diagnoses. Dots mark a significant rise.",
            "Fold risk against hours from each diagnosis",
        )


def _models(report: Report, result: Evaluation) -> None:
    trained = result.trained
    report.section("The models")
    rows = [
        (
            name,
            MEANINGS[name],
            spell_duration(model.smoothing),
            model.recalibration.baseline,
            model.threshold,
        )
        for name, model in trained.models.items()
    ]
    table = pd.DataFrame(rows, columns=["Model", "What it is", "Averaged over", "Mean risk", "Threshold"])
    report.table(table, formats={"Mean risk": ".2%"})
    if len(smoothing := trained.smoothing[trained.smoothing["model"].isin(trained.main)].dropna()):
        report.figure(
            plots.plot_smoothing(smoothing),
            "The cross-validated AUC of the training patients, for each length of the trailing average.",
            "AUC against the hours averaged",
        )
    if (model := trained.models.get("logistic")) and isinstance(
        learner := model.classifier.learner, SplineLogistic
    ):
        terms = model.terms.set_axis(["Term", "Coefficient", "Standard error", "p"], axis=1)
        caption = "The logistic model of one window, before recalibration. Errors are clustered by patient"
        report.table(terms, f"{caption}, and do not allow for the pruning.")
        straight = [name for name, knots in zip(model.predictors.names, learner.knots) if not knots]
        if straight and trained.settings["knots"]:
            report.text(f"These have too many equal values for a spline: {', '.join(straight)}.")
