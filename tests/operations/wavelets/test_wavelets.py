import numpy as np
import pytest
import pywt
from scipy.stats import entropy

import hcts
from hcts.operations.wavelets.continuous import morlet_wavelet, wavelet_filters, wavelet_transform


def scores(n):
    x = np.random.default_rng(n).normal(size=n).cumsum()
    return (x - x.mean()) / x.std(ddof=1)


def features(x, names):
    return hcts.compute(x, names).iloc[0].to_dict()


@pytest.mark.parametrize("wavelet", ["db3", "sym2"])
@pytest.mark.parametrize("n", [10, 39, 40, 97, 1001])
def test_coefficients_equal_pywavelets(wavelet, n):
    z = scores(n)
    expected = [details.max() for details in pywt.wavedec(z, wavelet)[:0:-1]] + [np.nan] * 5
    found = features(z, f"WL_DWTCoeff_{wavelet}_5_maxd_l?")
    assert list(found.values()) == pytest.approx(expected[:5], nan_ok=True)


@pytest.mark.parametrize("n", [41, 128, 1001])
def test_rebuilt_details_equal_pywavelets(n):
    z = scores(n)
    details = pywt.mra(z, "db3", transform="dwt", mode="symmetric")[1:]
    (found,) = features(z, "WL_DetailCoeffs_db3_max_std_mean").values()
    assert found == pytest.approx(np.std(np.abs(details).mean(axis=1), ddof=1))


@pytest.mark.parametrize("n", [10, 333])
def test_continuous_transform_equals_pywavelets(n):
    z = scores(n)
    found = wavelet_transform(z, wavelet_filters(morlet_wavelet(5.0), 32))
    assert found == pytest.approx(pywt.cwt(z, range(1, 33), "morl", precision=10)[0].ravel(), abs=1e-12)


def test_entropy_is_defined_with_a_flat_stretch():
    z = np.r_[scores(100), np.zeros(200)]
    expected = entropy(pywt.cwt(z, range(1, 33), "morl", precision=10)[0].ravel() ** 2)
    assert list(features(z, "WL_cwt_morl_32_SC_h_fixed").values()) == pytest.approx([expected])
