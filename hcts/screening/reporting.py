"""The report of a screen, written for a clinician: the answer, then the evidence, then the method."""

import logging
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from hcts.errors import HctsError
from hcts.readers.names import listing
from hcts.report import Report
from hcts.screening import plots
from hcts.screening.outcomes import spell_duration
from hcts.screening.result import Screening
from hcts.screening.validation import BASELINE, CLUSTERING_ROWS, NUISANCE
from hcts.screening.wording import counted, signed

log = logging.getLogger(__name__)

_FEATURES_SHOWN = 6
_METHODS = {
    "backward": "dropping the least significant candidate until {size} were left",
    "aic": "dropping the least significant candidates and keeping the model with the best AIC",
    "lasso": "relaxing a lasso penalty until {size} candidates were in",
    "forward": "adding the most helpful candidate until there were {size}",
    "subsets": "comparing all subsets of {size} candidates",
}


def build_report(result: Screening, extend: Callable[[Report], None] | None = None) -> Report:
    """`extend` adds sections after the one on performance."""
    cohort = result.cohort
    sizes = [
        counted(len(cohort.ids), "patient"),
        counted(len(cohort.y), "window"),
        counted(len(cohort.features), "feature"),
    ]
    report = Report(f"What predicts {result.outcome}?", ", ".join(sizes), simulated=cohort.simulated)
    shown = [key for key in (result.main, BASELINE, NUISANCE) if key in result.validation.models]
    facts = {f"AUC: {result.title(key)}": f"{result.aucs.auc(key).value:.2f}" for key in shown}
    report.answer(
        *result.answer, facts=facts | {"Patients with the outcome": len(np.unique(cohort.patient[cohort.y]))}
    )
    for warning in result.warnings:
        report.warning(warning)
    _performance(report, result)
    if extend:
        extend(report)
    for section in (_top_features, _cohort, _ranking, _structure, _method):
        section(report, result)
    return report


def _p(value: float) -> str:
    return "≤ 0.001" if value <= 0.001 else f"{value:.3f}" if value < 0.1 else f"{value:.2f}"


def _performance(report: Report, result: Screening) -> None:
    cohort, lift = result.cohort, result.lift()
    rows = "patients" if cohort.per_patient else "windows"
    baseline = f"The baseline knows only {listing(cohort.baseline.columns)}. " * (not cohort.baseline.empty)
    report.section(
        "How well it predicts",
        "Every figure here is from patients who played no part in choosing or fitting the model that scored "
        f"them. {baseline}The nuisance model knows no physiology at all, only {listing(cohort.nuisances.columns)}.",
        f"{lift.share:.1%} of the {rows} have the outcome. Among the {lift.share:.1%} with the highest risk, "
        f"{lift.ppv:.0%} have it, which is {lift.lift:.1f} times as many as by chance (the lift).",
    )
    keys = list(result.validation.models)
    table = {"Model": map(result.title, keys), "AUC": [str(result.aucs.auc(key)) for key in keys]}
    for rival, heading in [(BASELINE, "Gain over the baseline"), (NUISANCE, "Gain over the nuisance model")]:
        if rival in keys:
            table[heading] = [
                None if key in (BASELINE, NUISANCE) else signed(result.aucs.gain(key, rival)) for key in keys
            ]
    table["Lift"] = [result.lift(key).lift for key in keys]
    report.table(
        pd.DataFrame(table),
        "95% intervals are in brackets. A gain is clear only if its whole interval is above zero.",
        formats={"Lift": ".1f"},
    )
    report.figure(
        plots.plot_roc(result),
        f"The share of {rows} with the outcome that are caught, against the share of the others that raise "
        "a false alarm. The nearer to the top left, the better.",
        "ROC curves of the model, the baseline and the nuisance model",
    )
    report.figure(
        plots.plot_calibration(result),
        f"Can the risks be taken at face value? Each dot is a group of {rows} with like risk. On the dotted "
        "line, the outcome was as common as predicted.",
        "Observed rate of the outcome against predicted risk",
    )


def _top_features(report: Report, result: Screening) -> None:
    report.section(
        "The features that matter",
        "These are the model's features, and the best single one. A feature's own AUC was measured on the "
        "patients who were used to pick it, so it flatters a little; its adjusted p-value allows for that.",
    )
    ranking = result.ranking.dropna(subset="auc")
    top = ranking[ranking["in_model"] | (ranking.index == 0)].head(_FEATURES_SHOWN)
    with_examples = result.cohort.table.store is not None
    for row in top.itertuples():
        examples = []
        try:
            examples = plots.example_windows(result, row.feature) if with_examples else []
        except HctsError as error:
            log.info("The report has no example windows: %s", error)
            report.text(
                "Example windows cannot be shown, because the recordings are no longer as the store knew them."
            )
            with_examples = False
        report.heading(row.feature)
        chance = "" if row.p_adjusted < 0.05 else ", so alone it could be chance"
        nuisance = f" It closely follows {row.tracks_nuisance}." if row.tracks_nuisance else ""
        report.text(
            f"{row.meaning.rstrip('.') + '. ' if row.meaning else ''}It is {row.direction} with the outcome: AUC "
            f"{row.auc:.2f} ({row.auc_low:.2f} to {row.auc_high:.2f}), adjusted p {_p(row.p_adjusted)}{chance}. "
            f"{_stability(result, row.feature) if row.in_model else 'It is not in the model.'}{nuisance}"
        )
        traces = " Beside it are windows from low to high values, at one vertical scale." if examples else ""
        report.figure(
            plots.plot_feature(result, row.feature, examples),
            f"The bars show how common the outcome is; the dotted line is the average.{traces}",
            f"The outcome by value of {row.feature}",
        )


def _stability(result: Screening, feature: str) -> str:
    labels, folds = result.validation.clusters.labels, result.validation.fold_models
    column = result.cohort.features.index(feature)
    itself = sum(column in models[result.main].chosen for models in folds)
    alike = sum(labels[column] in labels[models[result.main].chosen] for models in folds)
    relatives = f", and it or a related feature in {alike}" if alike > itself else ""
    return f"It was selected in {itself} of the {len(folds)} validation rounds{relatives}."


def _cohort(report: Report, result: Screening) -> None:
    cohort, store = result.cohort, result.cohort.table.store
    window = (
        f"A window is {spell_duration(store.settings['window'])} of {' and '.join(store.signals)}. "
        if store
        else ""
    )
    report.section(
        "Who was studied", f"{window}Cases have the outcome, and controls do not. {' '.join(cohort.notes)}"
    )
    accounting = cohort.accounting.rename(columns=str.capitalize)
    accounting["Group"] = [group[0].upper() + group[1:] for group in accounting["Group"]]
    report.table(accounting, "A patient may have windows in several rows.")
    remarks = []
    if cohort.without_outcome:
        fate = "counted as controls" if cohort.outcomes.options.absent_are_controls else "left out"
        remarks.append(
            f"Not in the outcome table, and so {fate}: {counted(len(cohort.without_outcome), 'patient')}."
        )
    if cohort.without_windows:
        remarks.append(
            f"In the outcome table but without recordings: {counted(len(cohort.without_windows), 'patient')}."
        )
    lacking = ~np.isfinite(cohort.values[:, result.validation.models[result.main].chosen]).all(axis=1)
    remarks.append(
        f"One or more of the model's features were missing in {lacking[cohort.y].mean():.1%} of the case windows and "
        f"{lacking[~cohort.y].mean():.1%} of the control windows. Such windows were kept, with typical values filled in."
    )
    reasons = Counter(
        r if "%" not in r else "too often missing" for r in result.validation.clusters.dropped.values()
    )
    if reasons:
        counts = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.most_common())
        remarks.append(f"{counted(reasons.total(), 'feature')} could not enter a model ({counts}).")
    report.bullets(remarks)


def _ranking(report: Report, result: Screening) -> None:
    ranking = result.ranking
    report.section(
        "Every feature, ranked",
        "Among so many features, some look good by luck. The adjusted p-value is the chance that luck alone "
        "would make any of them look as good as this one. Features in one cluster measure much the same thing.",
    )
    report.figure(
        plots.plot_auc_histogram(result),
        "How well each feature does alone. Lines mark those in the model.",
        "Histogram of the AUCs of single features",
    )
    report.figure(
        plots.plot_models(result),
        "For comparison, the models on unseen patients, with 95% intervals.",
        "The AUC of each model with its interval",
    )
    notes = zip(ranking["in_model"], ranking["tracks_nuisance"], ranking["not_ranked"])
    table = {
        "Feature": ranking["feature"],
        "AUC": ranking["auc"],
        "95% interval": [
            None if np.isnan(a) else f"{a:.2f}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{b:.2f}"
            for a, b in zip(ranking["auc_low"], ranking["auc_high"])
        ],
        "With the outcome": ranking["direction"],
        "Adjusted p": ranking["p_adjusted"],
        "Cluster": ranking["cluster"].astype(float),
        "Meaning": ranking["meaning"],
        "Note": [
            "; ".join(filter(None, ["in the model" * used, tracks and f"follows {tracks}", why]))
            for used, tracks, why in notes
        ],
    }
    report.table(
        pd.DataFrame(table).drop(columns=[] if ranking["meaning"].any() else ["Meaning"]),
        formats={"AUC": ".3f", "Adjusted p": _p, "Cluster": ".0f"},
        searchable=True,
    )


def _structure(report: Report, result: Screening) -> None:
    clusters = result.validation.clusters
    if len(clusters.kept) < 2:
        return
    report.section(
        "How the features relate",
        f"Many features repeat one another. Without looking at the outcome, the {len(clusters.kept):,} usable "
        f"ones were sorted into {counted(len(clusters.medoids), 'cluster')}, each around a central feature, its medoid.",
    )
    report.figure(
        plots.plot_correlations(result),
        "Features against features. Each dark block is a group that rises and falls together.",
        "Heat map of the correlations between features",
    )
    if len(clusters.medoids) < len(clusters.kept):
        report.figure(
            plots.plot_correlations(result, medoids=True),
            "The same for the medoids. The paler it is, the less the clusters overlap.",
            "Heat map of the correlations between medoids",
        )
        report.figure(
            plots.plot_cluster_map(result),
            "Each ring is a cluster, with its medoid in the middle. A dot is a feature: the nearer to the "
            "middle, the more like the medoid; the darker, the better it predicts.",
            "Map of the clusters, coloured by AUC",
        )
    report.figure(
        plots.plot_feature_matrix(result),
        "Each row is a window and each column a feature. A column whose colour differs between the two "
        "bands tells cases from controls.",
        "The features of sample windows, with and without the outcome",
    )
    report.figure(
        plots.plot_projection(result),
        "Each dot is a window, placed near those with like features. Cases are over-represented, to be seen.",
        "Two-dimensional projection of sample windows",
    )


def _method(report: Report, result: Screening) -> None:
    cohort, procedure, folds = result.cohort, result.procedure, len(result.validation.fold_models)
    group = result.settings["group"]
    units = f"groups of patients (by {group})" if group and cohort.unit is cohort.group else "patients"
    test = (
        "permuting"
        if cohort.per_patient and cohort.unit.max() + 1 == len(cohort.ids)
        else "a multiplier bootstrap over"
    )
    report.section("How this was done")
    report.bullets(
        [
            f"The patients were split into {folds} parts{f', keeping those of one {group} together' if group else ''}. "
            "Each part was scored by a model built from the others, and all the following steps were repeated for it.",
            f"Unusable features were dropped, and the rest clustered by mutual information, on up to {CLUSTERING_ROWS:,} "
            f"windows. Each cluster's {'best feature' if procedure.candidates == 'best' else 'medoid'} was a candidate.",
            "Candidates were clipped at their 0.1 and 99.9 percentiles, filled with their medians, and squashed to "
            f"between 0 and 1. A logistic model was chosen by {_METHODS[procedure.method].format(size=procedure.size)}.",
            f"Intervals come from resampling {units}. Adjusted p-values come from {test} {units} "
            f"{procedure.resamples:,} times, comparing each studentised statistic with the largest.",
            "The method follows Niestroy et al., npj Digital Medicine 5:6, 2022. It finds associations in one "
            "cohort, not causes, and a model needs testing elsewhere before any use in care.",
        ]
    )
    report.table(
        result.model.terms.set_axis(["Term", "Coefficient", "Standard error", "p"], axis=1),
        "The saved model, fitted to all the patients. A feature's coefficient is the change in log odds from its very "
        "lowest to its very highest values. These p-values ignore the selection, so they are too small.",
        formats={"p": _p},
    )
