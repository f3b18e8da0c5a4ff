import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hcts.apnea.intervals import contains, intersect, subtract, time_covered, true_runs, union

masks = st.lists(st.booleans(), min_size=20, max_size=20).map(np.array)


@given(masks, masks)
def test_intervals_behave_as_the_sets_they_stand_for(first, second):
    a, b = true_runs(first).astype(float), true_runs(second).astype(float)
    np.testing.assert_array_equal(contains(a, np.arange(20)), first)
    np.testing.assert_array_equal(union(np.vstack([b, a])), true_runs(first | second))
    np.testing.assert_array_equal(intersect(a, b), true_runs(first & second))
    np.testing.assert_array_equal(subtract(a, b), true_runs(first & ~second))
    np.testing.assert_allclose(time_covered(a, np.arange(0, 21, 5)), first.reshape(4, 5).sum(axis=1))
