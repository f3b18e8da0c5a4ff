import os
import re
import subprocess
import sys

import pytest

import hcts
from hcts.catalog.costs import cost_of_call
from hcts.engine.plan import plans_for


def names(selection):
    return [feature.name for feature in hcts.load_catalog().select(selection)]


def columns(selection, signals=("HR", "SpO2")):
    chosen = hcts.load_catalog().columns(selection, signals)
    return [f"{prefix}__{feature.name}" for prefix, features in chosen.items() for feature in features]


def test_names_are_plain_unique_and_round_trip():
    every = names("all")
    assert all(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) for name in every)
    assert len({name.lower() for name in every}) == len(every)
    assert names(every[::-1]) == every[::-1]
    assert names([f"HR__{name}" for name in every]) == every


def test_no_set_or_keyword_hides_behind_a_feature_of_the_same_name():
    catalog = hcts.load_catalog()
    assert not set(catalog.groups) & set(catalog.features)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ("mean,AC_2", ["mean", "AC_2"]),
        (["AC_{1..3}", "-AC_2", "AC_1"], ["AC_1", "AC_3"]),
        ("AC_{4,5}, xcorr_m??", ["AC_4", "AC_5", "xcorr_max", "xcorr_min"]),
        (["SpO2__AC_4", "HR__AC_4"], ["AC_4"]),
    ],
)
def test_terms(selection, expected):
    assert names(selection) == expected


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(hcts.HctsError, match="did you mean standard_deviation"):
        names("HR__standard_deviaton")


def test_a_column_selects_only_its_own_signal():
    assert columns("SpO2__AC_1,mean,xcorr_max") == [
        "HR__mean",
        "SpO2__AC_1",
        "SpO2__mean",
        "HR_SpO2__xcorr_max",
    ]
    with pytest.raises(hcts.HctsError, match="AC_1 is asked of PR, but the signals are HR, SpO2"):
        columns("PR__AC_1")


def test_pows_is_the_nine_predictors():
    shape = ("standard_deviation", "skewness", "kurtosis")
    expected = {f"{signal}__{name}" for signal in ("HR", "SpO2") for name in shape}
    assert set(columns("pows")) == expected | {"SpO2__mean", "HR_SpO2__xcorr_max", "HR_SpO2__xcorr_min"}
    assert "HR__mean" in columns("pows,mean")


def test_every_feature_has_a_meaning_and_a_measured_cost():
    features = hcts.load_catalog().select("all")
    assert [feature.name for feature in features if len(feature.meaning) < 10] == []
    assert [feature.name for feature in features if feature.cost is None] == [], "run `make measure`"


def test_a_budget_is_kept_and_used():
    plans = plans_for(hcts.load_catalog().select("all,cost<0.1ms"))
    assert 95 < sum(cost_of_call(call) for plan in plans for call in plan.program.calls) <= 100
    assert len(columns("cost<100us")) < len(columns("cost<1ms"))


def test_list_show_and_check_compile_nothing(tmp_path):
    script = """
from hcts.cli import build_app
for command in ("list nicu", "list --groups", "show raw_EX_MovingThreshold_1_01_pkick", "check"):
    build_app()(["catalog", *command.split()], standalone_mode=False)
"""
    environment = os.environ | {"HCTS_CACHE_DIR": str(tmp_path)}
    shown = subprocess.check_output([sys.executable, "-c", script], env=environment, encoding="utf-8")
    assert list(tmp_path.iterdir()) == []
    for expected in ("jump=1.0, decay=0.1", "Physica A", "moving_threshold.py", "The catalog is valid"):
        assert expected in shown
