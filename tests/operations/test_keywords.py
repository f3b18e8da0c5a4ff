"""The keywords for location, scale and length, on other windows than those they were measured on."""

import numpy as np
import pytest

import hcts
from tests.operations import dependence

SEED = 2024


def split_by(keyword, features):
    names = np.array([feature.name for feature in features])
    return names, np.array([keyword in feature.keywords for feature in features])


@pytest.mark.parametrize(
    ("keyword", "change"), [("location_dependent", dependence.shift), ("scale_dependent", dependence.stretch)]
)
def test_location_and_scale(keyword, change):
    names, tagged = split_by(keyword, hcts.load_catalog().select("all"))
    changed = dependence.share_changed(names, change, count=40, seed=SEED)
    # An iterative fit, or a comparison of nearly equal values, can turn on rounding in a few windows.
    assert list(names[~tagged & (changed > 0.5)]) == []
    assert np.mean(changed[~tagged] == 0) > 0.95
    assert np.mean(changed[tagged] > 0) > 0.95


def test_length():
    names, tagged = split_by("length_dependent", hcts.load_catalog().select("all"))
    effect = dependence.length_effect(names, count=150, seed=SEED)
    # The keyword is given from one SD; these margins allow for sampling error.
    assert np.mean(effect[~tagged] < 1.5) > 0.995
    assert np.mean(effect[tagged] > 0.5) > 0.97
