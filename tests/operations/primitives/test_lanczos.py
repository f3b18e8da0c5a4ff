import numpy as np
import pytest
from numpy.testing import assert_allclose

from hcts.operations.primitives.lanczos import leading_eigenvalues, leading_eigenvectors

SPECTRA = {
    "flat": np.linspace(2, 1, 80),
    "decaying": 0.5 ** np.arange(80),
    "repeated": np.r_[np.full(5, 3.0), np.full(4, 2.0), 0.5 ** np.arange(71)],
    "low rank": np.r_[3.0, 3.0, 1.0, np.zeros(77)],
    "small": np.arange(7.0, 0, -1),
}


def matrix_with(spectrum):
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(len(spectrum),) * 2))[0]
    return rotation * spectrum @ rotation.T


@pytest.mark.parametrize("spectrum", SPECTRA.values(), ids=SPECTRA)
def test_the_leading_eigenpairs(spectrum):
    matrix = matrix_with(spectrum)
    found = leading_eigenvalues(matrix, 7, 0.0, np.inf)
    vectors = leading_eigenvectors(found)
    assert_allclose(found.values, spectrum[:7], atol=1e-10)
    assert_allclose(vectors @ matrix, found.values[:, None] * vectors, atol=1e-8)
    assert_allclose(vectors @ vectors.T, np.eye(7), atol=1e-10)


@pytest.mark.parametrize(("total", "last", "count"), [(1.99, 1, 8), (0, 0.001, 11)])
def test_more_are_found_until_the_sum_and_the_last_suffice(total, last, count):
    assert len(leading_eigenvalues(matrix_with(SPECTRA["decaying"]), 2, total, last).values) == count
