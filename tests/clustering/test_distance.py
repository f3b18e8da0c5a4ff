import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import entropy, rankdata
from sklearn.metrics import mutual_info_score

from hcts import HctsError, mi_distance


def reference(x, y, bins=10):
    def binned(values):
        finite = np.isfinite(values)
        ranks = rankdata(np.where(finite, values, np.nan), nan_policy="omit")
        return np.floor(bins * (ranks - 0.5) / max(1, finite.sum()))

    both = np.isfinite(x) & np.isfinite(y)
    first, second = binned(x)[both].astype(int), binned(y)[both].astype(int)
    joint = entropy(np.unique(first * bins + second, return_counts=True)[1]) if both.any() else 0
    return 1 - mutual_info_score(first, second) / joint if joint else 1


def awkward_table(rows, columns, seed=0):
    """Related columns: continuous, whole, mostly zero, with gaps, and one each of constant and empty."""
    rng = np.random.default_rng(seed)
    table = rng.standard_normal((rows, 1)) + rng.standard_normal((rows, columns))
    table[:, 1::4] = table[:, 1::4].round()
    table[:, 2::5] = np.maximum(table[:, 2::5], 2.3)
    table[rng.random(table.shape) < np.resize([0, 0, 0.03, 0, 0, 0.6, 0], columns)] = np.nan
    table[:5, 4], table[5:9, 4], table[:, 7], table[:, 8] = np.inf, -np.inf, 97.3, np.nan
    return table


@pytest.mark.parametrize(
    ("rows", "columns", "bins"), [(9000, 171, 10), (8192, 20, 2), (256, 40, 30), (140_000, 9, 3)]
)
def test_equals_scikit_learn(rows, columns, bins):
    table = awkward_table(rows, columns)
    distance = mi_distance(table, bins=bins)
    assert (distance == distance.T).all() and not distance.diagonal().any()
    for first, second in enumerate(np.random.default_rng(0).permutation(columns)):
        if first != second:
            expected = reference(table[:, first], table[:, second], bins)
            assert distance[first, second] == pytest.approx(expected, abs=1e-9)


@given(
    arrays(
        np.float32,
        array_shapes(min_dims=2, max_dims=2, max_side=40).map(lambda shape: (shape[0], 3)),
        elements=st.sampled_from([-np.inf, -1, -0.0, 0, 1, 2, 3, 2.0**100, np.inf, np.nan]),
        fill=st.nothing(),
    )
)
def test_equals_scikit_learn_on_tiny_tied_tables(table):
    distance = mi_distance(table)
    for first, second in combinations(range(3), 2):
        assert distance[first, second] == pytest.approx(
            reference(table[:, first], table[:, second]), abs=1e-9
        )


def test_gaussian_pairs_have_their_known_distances():
    x, noise = np.random.default_rng(0).standard_normal((2, 200_000))
    pairs = [r * x + np.sqrt(1 - r * r) * noise for r in (0.5, 0.8, 0.9, 0.99)]
    distance = mi_distance(np.column_stack([x, *pairs, np.exp(x), -x]))[0, 1:]
    np.testing.assert_allclose(distance[:4], [0.970, 0.889, 0.812, 0.518], atol=0.003)
    assert not distance[4:].any()


def test_rare_events_keep_their_bin_and_ties_are_not_split():
    first, second = np.random.default_rng(0).random((2, 20_000)) < 0.05
    distance = mi_distance(np.column_stack([first, second, first]))
    assert distance[0, 1] > 0.999 and distance[0, 2] == 0


def test_no_order_layout_or_number_of_workers_changes_a_bit():
    table = awkward_table(500, 130).astype(np.float32)
    before, expected = table.copy(), mi_distance(table, workers=1)
    order = np.random.default_rng(0).permutation(130)
    assert (mi_distance(table[::-1, order], workers=3) == expected[np.ix_(order, order)]).all()
    table.flags.writeable = False
    for same in (np.asfortranarray(table), table.tolist(), pd.DataFrame(table).astype("Float64")):
        assert (mi_distance(same) == expected).all()
    np.testing.assert_array_equal(table, before)


def test_a_plain_processor_with_bounds_checks_gives_the_same_bits(tmp_path):
    table = awkward_table(16_500, 71)
    np.save(tmp_path / "table.npy", table)
    script = "import hcts, numpy; numpy.save('out.npy', hcts.mi_distance(numpy.load('table.npy')))"
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_BOUNDSCHECK": "1"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | plain, check=True)
    assert (np.load(tmp_path / "out.npy") == mi_distance(table)).all()


def test_a_cluster_of_processes_gives_the_same_bits():
    from distributed import LocalCluster

    table = awkward_table(400, 100)
    expected = mi_distance(table)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with LocalCluster(n_workers=1, **options) as cluster:
        assert (mi_distance(table, scheduler=cluster.scheduler_address) == expected).all()
        assert cluster.scheduler.n_tasks >= 3


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([1, 2, 3], "rows and columns"),
        (np.empty((0, 3)), "empty"),
        (pd.DataFrame({"a": ["x"], "b": [1]}), "only numbers"),
        (np.zeros((2, 30_001)), "too many"),
    ],
)
def test_bad_tables_are_refused(table, message):
    with pytest.raises(HctsError, match=message):
        mi_distance(table)
