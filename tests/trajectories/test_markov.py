import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy import inf, nan
from numpy.testing import assert_allclose

from hcts import HctsError
from hcts.trajectories import arrival_probabilities, entropy, passage_times, simulate_paths, transition_matrix

WEATHER = np.array([[2, 1, 1], [2, 0, 2], [1, 1, 2]]) / 4


def test_passage_times_of_textbook_chains():
    assert_allclose(passage_times(WEATHER), [[0, 4, 10 / 3], [8 / 3, 0, 8 / 3], [10 / 3, 4, 0]])
    assert_allclose(
        passage_times(np.array([[6, 3, 1], [2, 3, 5], [4, 1, 5]]) / 10)[:2, 2], [50 / 11, 30 / 11]
    )


def test_a_uniform_sticky_chain_has_its_known_entropies_and_times():
    matrix = 0.05 + 0.8 * np.eye(4)
    assert_allclose(entropy(matrix), [1.974, 1.386, 0.588], atol=5e-4)
    assert_allclose(passage_times(matrix), 20 * (1 - np.eye(4)))
    assert entropy(np.ones((4, 4))).total == pytest.approx(2.773, abs=5e-4)


def test_a_state_never_visited_gives_nan_and_infinity():
    matrix = transition_matrix([[3, 1, 0], [1, 1, 0], [0, 0, 0]])
    assert_allclose(matrix[2], nan)
    assert_allclose(passage_times(matrix), [[0, 4, inf], [2, 0, inf], [nan, nan, nan]])
    assert_allclose(arrival_probabilities(matrix), [[1, 1, 0], [1, 1, 0], [nan, nan, nan]])


def test_a_way_through_a_state_never_left_is_unknown():
    matrix = transition_matrix([[1, 1, 0], [1, 0, 1], [0, 0, 0]])
    assert_allclose(passage_times(matrix), [[0, 2, 6], [nan, 0, 4], [nan, nan, nan]])
    assert simulate_paths(matrix, 2, 2).tolist() == [[2, -1, -1]]


def test_with_death_arrival_is_uncertain():
    matrix = [[0.5, 0.3, 0.2], [0.5, 0.5, 0], [0, 0, 1]]
    assert_allclose(passage_times(matrix), [[0, inf, 8], [2, 0, 10], [inf, inf, 0]])
    assert_allclose(arrival_probabilities(matrix), [[1, 0.6, 1], [1, 1, 1], [0, 0, 1]])


@given(arrays(int, (3, 4, 4), elements=st.sampled_from([0, 0, 1, 2]), fill=st.nothing()))
def test_any_sparse_chain_agrees_with_running_it(counts):
    matrices = transition_matrix(counts + np.eye(4))
    times, chances = passage_times(matrices), arrival_probabilities(matrices)
    for target in range(4):
        stopped = matrices.copy()
        stopped[:, target] = np.eye(4)[target]
        assert_allclose(chances[..., target], np.linalg.matrix_power(stopped, 2**16)[..., target], atol=1e-9)
    assert (np.isfinite(times) == np.isclose(chances, 1)).all()


def test_simulated_paths_follow_the_matrix():
    paths = simulate_paths(WEATHER, 1, 50, 2000)
    assert (paths[:, 0] == 1).all()
    counts = np.histogram2d(paths[:, :-1].ravel(), paths[:, 1:].ravel(), 3)[0]
    assert_allclose(transition_matrix(counts), WEATHER, atol=0.01)


def test_counts_are_not_taken_for_probabilities():
    with pytest.raises(HctsError, match="add up to 1"):
        passage_times([[2, 1], [1, 2]])
