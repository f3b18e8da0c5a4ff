"""hctsa's numbers. A feature is picked up here by its name alone."""

import pytest

import hcts
from tests.operations import reference


@pytest.fixture(scope="module", params=["synthetic", "real"])
def cells(request):
    data = (
        reference.real(request.getfixturevalue("shared"))
        if request.param == "real"
        else reference.synthetic()
    )
    return reference.compare(list(hcts.load_catalog().features), *data)


def test_every_miss_has_a_stated_reason(cells):
    assert reference.unexplained(cells)[["name", "series", "ours", "theirs"]].to_dict("records") == []


def test_nicu_matches_on_999_cells_in_1000(cells):
    nicu = {feature.name for feature in hcts.load_catalog().select("nicu")}
    assert cells[cells["name"].isin(nicu)]["match"].mean() >= 0.999


def test_exact_and_seeded_features_match_on_995_cells_in_1000(cells):
    assert cells[cells["grade"].isin(["exact", "seeded"])]["match"].mean() >= 0.995


def test_no_name_of_hctsa_is_used_for_a_value_that_cannot_be_verified():
    unverifiable = reference.features().query("grade in ('missing', 'stochastic')").index
    assert not set(unverifiable) & set(hcts.load_catalog().features)


def test_approximate_features_match_on_85_cells_in_100(cells):
    assert cells[cells["grade"] == "approximate"]["match"].mean() >= 0.85


def test_each_verifiable_feature_is_there_or_has_a_stated_reason():
    verifiable = reference.features().query("grade not in ('missing', 'stochastic')").index
    catalog = hcts.load_catalog().features
    assert [name for name in verifiable if name not in catalog and not reference.departure(name)] == []


def test_breadth():
    catalog = hcts.load_catalog()
    assert reference.features().query("set == 'hctsa'").index.isin(catalog.features).sum() >= 6500
    assert len(catalog.select("all")) >= 9000
    assert len(catalog.select("fast")) >= 5000
