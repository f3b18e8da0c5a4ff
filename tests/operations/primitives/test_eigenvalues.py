import numpy as np
import pytest
from numpy.testing import assert_allclose

from hcts.operations.primitives.eigenvalues import eigenvalues, symmetric_eigenvalues, symmetric_eigenvectors


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 8, 20])
def test_eigenvalues_have_the_characteristic_polynomial_of_the_matrix(size):
    rng = np.random.default_rng(size)
    dense = [rng.normal(size=(size, size)) for _ in range(20)]
    sparse = [rng.poisson(0.4, (size, size)) for _ in range(200)]
    shuffles = [np.eye(size)[rng.permutation(size)] for _ in range(20)]
    for matrix in [*dense, *sparse, *shuffles, np.zeros((size, size)), np.eye(size, k=-1)]:
        expected = np.poly(matrix)
        assert_allclose(np.poly(eigenvalues(matrix)), expected, atol=1e-10 * np.abs(expected).max())


@pytest.mark.parametrize(("size", "rank"), [(1, 1), (2, 2), (5, 5), (10, 3)])
def test_symmetric_matrices(size, rank):
    factor = np.random.default_rng(size).normal(size=(size, rank))
    matrix = factor @ factor.T
    values, vectors = symmetric_eigenvectors(matrix)
    for found in (values, symmetric_eigenvalues(matrix)):
        assert_allclose(found, np.linalg.eigvalsh(matrix)[::-1], atol=1e-12)
    assert_allclose(vectors @ matrix @ vectors.T, np.diag(values), atol=1e-12)


def test_missing_entries_give_missing_eigenvalues():
    assert np.isnan(eigenvalues(np.full((4, 4), np.nan))).all()
