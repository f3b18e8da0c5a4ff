"""Screening at the size of the NICU paper, and the study of cohorts with no effect."""

import resource
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import hcts
from benchmarks.test_clustering import related_columns
from hcts.kernels import usable_cores
from hcts.screening.ranking import feature_aucs
from tests.screening.cohorts import as_labels, no_effect_study

DAY = 86400.0


@pytest.fixture(scope="module")
def paper(size):
    """A window a day of 5,957 infants, of whom 205 die. A quarter of the features are full of ties."""
    rows, columns, patients, deaths = size((130_000, 3555, 5957, 205), (1500, 40, 100, 20))
    values, patient = related_columns(rows, columns), np.arange(rows) * patients // rows
    start = DAY * pd.Series(patient).groupby(patient).cumcount().to_numpy()
    died = np.arange(patients) % (patients // deaths) == 0
    death = np.where(died, DAY * np.bincount(patient), np.nan)
    y = death[patient] - start <= 7 * DAY
    values[y, 1] += values[:, 1].std()
    for column in values.T[::4]:
        column.round(out=column)
    keys = pd.DataFrame({"patient": patient, "start": start, "end": start + 600})
    names = ["HR__mean", *(f"HR__f{number}" for number in range(1, columns))]
    table = pd.concat([keys, pd.DataFrame(values, columns=names, copy=False)], axis=1)
    return table, values, y, pd.DataFrame({"patient": range(patients), "time": death})


def test_all_aucs(benchmark, figure, paper):
    _, values, y, _ = paper
    feature_aucs(values[:, :2], y)
    began = time.process_time()
    aucs = benchmark.pedantic(feature_aucs, (values, y))
    ours, began = (time.process_time() - began) / len(aucs), time.process_time()
    expected = [roc_auc_score(y, column) for column in values.T[:20]]
    theirs, seconds = (time.process_time() - began) / 20, benchmark.stats["min"]
    assert aucs[:20] == pytest.approx(expected)
    measured = f"{seconds:.1f} s on {usable_cores()} cores; per core, {theirs / ours:.0f} times scikit-learn"
    figure("All AUCs, 130,000 x 3,555", measured, "3 s", seconds <= 3)


@pytest.mark.parametrize("kind", ["event times", "labels per patient"])
def test_nested_screen(benchmark, figure, paper, tmp_path, kind):
    table, _, _, deaths = paper
    outcomes, horizon = (deaths, "7d") if kind == "event times" else (as_labels(deaths), None)
    began = time.process_time()
    result = benchmark.pedantic(hcts.screen, (table, outcomes, tmp_path), {"horizon": horizon})
    seconds, cpu = benchmark.stats["min"], time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    assert "HR__f1" in result.model.features
    measured = f"{seconds:.0f} s ({cpu:.0f} s of CPU) and {peak:.1f} GB, the input table included"
    figure(
        f"Nested screen and report, 130,000 x 3,555, {kind}",
        measured,
        "3 min, 6 GB",
        seconds <= 180 and peak <= 6,
    )


def test_no_effect(benchmark, figure, size):
    patients, seeds, every = size((1000, 20, 20), (60, 1, 500))
    sampled = [feature.name for feature in hcts.load_catalog().select("nicu") if feature.signals == 1][
        ::every
    ]
    features = ["mean", "standard_deviation", *sampled]
    study = benchmark.pedantic(no_effect_study, (patients, seeds, features))
    for kind, runs in study.groupby("kind", sort=False):
        auc, findings = runs["auc"].mean(), (runs["least_p"] < 0.05).sum()
        figure(
            f"No effect, simulated, outcomes as {kind}",
            f"mean AUC {auc:.3f} (nuisance model {runs['nuisance_auc'].mean():.2f}); "
            f"{findings} of {seeds} cohorts have an adjusted p < 0.05 in {runs['features'].max()} features",
            "0.47 to 0.53; at most 4",
            0.47 <= auc <= 0.53 and findings <= 4,
        )


def test_demo(benchmark, figure, size, tmp_path):
    def demo(folder):
        command = [sys.executable, "-m", "hcts", "demo", folder, "--features", size("nicu", "AC_1")]
        subprocess.run(command, check=True, capture_output=True)

    if size(True, False):
        demo(tmp_path / "warming")
    benchmark.pedantic(demo, (tmp_path / "demo",))
    figure(
        "`hcts demo`, with compiled code in the cache",
        f"{benchmark.stats['min']:.0f} s",
        "20 s",
        benchmark.stats["min"] <= 20,
    )
