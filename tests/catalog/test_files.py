"""What a catalog file can say, and how its mistakes are reported."""

import re

import numpy as np
import pytest

import hcts

FUNCTIONS = '''
from enum import IntEnum
from typing import NamedTuple
import numpy as np
from hcts import Series

class Side(IntEnum):
    LOW = 0
    HIGH = 1

class Ends(NamedTuple):
    first: float  # the first value
    last: float
    both: Series

def scaled(x: Series, factor: float, shift: int = 0) -> float:
    """A multiple of the first value."""
    return factor * x[0] + shift

def ends(x: Series) -> Ends:
    """The ends of the window."""
    return Ends(x[0], x[-1], x[[0, -1]])

def extreme(x: Series, side: Side) -> float:
    return x.max() if side == Side.HIGH else x.min()

def weighted(x: Series, weights: Series) -> float:
    return x[: len(weights)] @ weights

def untyped(x, level):
    return level
'''


@pytest.fixture
def catalog(tmp_path):
    (tmp_path / "mine.py").write_text(FUNCTIONS)

    def write(*entries, head=""):
        (tmp_path / "mine.yaml").write_text(head + "operations:\n" + "".join(f"  - {e}\n" for e in entries))
        return tmp_path / "mine.yaml"

    return write


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("{call: 'scaled(x, f)', grid: {f: [0.25, -1]}}", {"scaled_025": 0.5, "scaled_n1": -2}),
        ("{call: 'scaled(x, 1, shift=s)', grid: {s: 1..2}, name: 's{s}'}", {"s1": 3, "s2": 4}),
        ("{call: 'scaled(x, f)', grid: {f: {010: 1 / 4, no: mean(x)}}}", {"scaled_010": 0.5, "scaled_no": 8}),
        ("{call: 'scaled(x, f, s)', grid: {pair: {a: {f: 2, s: 1}}}}", {"scaled_a": 5}),
        ("{call: f(x), grid: {f: [maximum, minimum]}, name: 'my_{f}'}", {"my_maximum": 6, "my_minimum": 2}),
        ("{call: 'extreme(x, side)', grid: {side: [low, high]}}", {"extreme_low": 2, "extreme_high": 6}),
        (
            "{call: 'weighted(x, w)', grid: {w: {a: [1, 10], b: 'range(3)'}}}",
            {"weighted_a": 42, "weighted_b": 16},
        ),
        ("{call: ends(x)}", {"ends_first": 2, "ends_last": 6}),
        ("{call: ends(x), name: '{output}_end', outputs: 'a=last {_,b}=both'}", {"a_end": 6, "b_end": 6}),
        ("{call: 'ends(x).both[k]', grid: {k: [1, 2]}}", {"ends_1": 6, "ends_2": np.nan}),
        ("{call: ends(z), raw: first}", {"ends_first": -1, "ends_last": 1, "raw_ends_first": 2}),
        ("{call: 'scaled(ends(x).both, period, n)'}", {"scaled": 7}),
    ],
)
def test_entries(catalog, entry, expected):
    found = hcts.compute([2, 4, 6], "mine", catalog=catalog(entry)).iloc[0].to_dict()
    assert found == pytest.approx(expected, nan_ok=True)


def test_shorthands_omissions_and_sets(catalog):
    head = "let: {steps: differences(x)}\nomit: scaled_2\nsets: {few: 'scaled_* -scaled_3'}\n"
    file = catalog("{call: 'scaled(steps, f)', grid: {f: 1..4}}", head=head)
    assert hcts.compute([1, 4], "few", catalog=file).iloc[0].to_dict() == {"scaled_1": 3, "scaled_4": 12}


def test_meaning_comes_from_docstring_comment_or_entry(catalog):
    file = catalog("{call: ends(x)}", "{call: 'scaled(x, f)', grid: {f: [0.5]}, about: '{f} of the start'}")
    features = hcts.load_catalog(file).features
    assert features["ends_first"].meaning == "The ends of the window: the first value."
    assert features["scaled_05"].meaning == "0.5 of the start."


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{call: 'scaeld(x, 1)'}", "entry scaeld(x, 1): there is no function scaeld; did you mean scaled"),
        ("{call: 'scaled(x, factr=1)'}", "no parameter factr; did you mean factor?"),
        ("{call: scaled(x)}", "needs a value for its parameter factor"),
        ("{call: 'scaled(x, 1, 2, 3)'}", "takes only x, factor, shift"),
        ("{call: 'scaled(x, 1, 0.5)'}", "shift of scaled takes a value of type int, not 0.5"),
        ("{call: 'scaled(y, 1)'}", "takes a series"),
        ("{call: 'extreme(x, hi)'}", "takes low or high, not hi"),
        ("{call: 'weighted(x, y_grid)'}", "use x_grid"),
        ("{call: ends(x), outputs: frist}", "no field frist; did you mean first?"),
        ("{call: differences(x)}", "a feature is a number"),
        ("{call: ends(x), name: my ends}", "only letters, digits and _"),
        ("{call: 'scaled(x, 1)', name: MEAN}", "MEAN is already taken, by mean"),
        (
            "{call: 'scaled(x, f)', grid: {f: [1, 2]}, name: same}",
            "entry same: the name same is already taken",
        ),
        ("{call: 'scaled(x, 1)', name: 'a{b}'}", "must hold variables of the grid"),
        ("{call: ends(x), grdi: {}}", "did you mean grid?"),
        ("{call: ends(x), call: ends(z)}", "`call` is given twice"),
        ("{call: 'untyped(x, 1)'}", "parameter x of untyped needs a type annotation"),
        ("{call: 'ends(x'}", "is not a call"),
        ("{call: \"__import__('os').getcwd()\"}", "there is no function"),
        ("{call: ends(acf), raw: first}", "`raw` needs a `z` in the entry itself"),
        ("{name: lonely}", "it needs a `call`"),
        ("{call: 'acf[1]'}", "it needs a `name`"),
    ],
)
def test_a_mistake_names_the_entry(catalog, entry, message):
    with pytest.raises(hcts.HctsError, match=rf"mine\.yaml, line 2.*{re.escape(message)}"):
        hcts.load_catalog(catalog(entry))


def test_unreadable_files_are_named(catalog, tmp_path):
    with pytest.raises(hcts.HctsError, match=r"absent\.yaml cannot be read"):
        hcts.load_catalog(tmp_path / "absent.yaml")
    with pytest.raises(hcts.HctsError, match=r"mine\.yaml is not valid YAML"):
        hcts.load_catalog(catalog("{call: ["))
    (tmp_path / "mine.py").write_text("import not_installed")
    with pytest.raises(hcts.HctsError, match=r"mine\.py cannot be imported.*not_installed"):
        hcts.load_catalog(catalog("{call: ends(x)}"))


def test_a_file_saved_on_windows_reads_the_same(catalog):
    file = catalog("{call: ends(x)}")
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert [feature.name for feature in hcts.load_catalog(file).user_features] == ["ends_first", "ends_last"]


@pytest.mark.parametrize(
    "helper",
    [
        "class Rule:\n    def cut(self):\n        return {n}\nlevel = lambda: Rule().cut()",
        "class Rule:\n    cut = {n}\nlevel = lambda: Rule.cut",
        "class Base:\n    @staticmethod\n    def cut():\n        return {n}\n"
        "class Rule(Base): ...\nlevel = Rule.cut",
        "class Base:\n    cut = property(lambda self: {n})\n"
        "class Rule(Base): ...\nlevel = lambda: Rule().cut",
        "class Rule:\n    def __call__(self):\n        return self.cut\nlevel = Rule()\nlevel.cut = {n}",
        "class Rule:\n    def cut(self):\n        return {n}\nlevel = Rule().cut",
        "class Rule:\n    cut = {n}\nRule.usual = rule = Rule()\nrule.own = rule\nlevel = lambda: rule.cut",
        "import dataclasses\n@dataclasses.dataclass\nclass Rule:\n    cut: int = {n}\n"
        "level = lambda: Rule().cut",
        "import functools\ndef cut(more):\n    return {n} + more\nlevel = functools.partial(cut, 0)",
        "import pandas\nnorms = pandas.Series(range(999))\nnorms[500] = {n}\nlevel = lambda: norms[500]",
    ],
)
def test_an_edit_to_any_kind_of_helper_changes_the_definition(catalog, tmp_path, helper):
    def definition(number, remark=""):
        code = f"{helper.format(n=number)}\ndef above(x: Series) -> float:\n    return x[0] - level()\n"
        (tmp_path / "mine.py").write_text(FUNCTIONS + code + remark)
        return hcts.load_catalog(catalog("{call: above(x)}")).features["above"].definition

    assert definition(1) == definition(1, "# the same") != definition(2)
