"""`hcts catalog check`: errors, unrepeatable values, values out of range, and cost."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hcts.benchmarking.awkward import awkward_windows
from hcts.benchmarking.throughput import Benchmark, bench
from hcts.catalog import CatalogFile, Feature, Selection, load_catalog
from hcts.engine import Plan
from hcts.engine.plan import plans_for

_PERIOD = 2.0
# How far rounding may carry a value past the end of its declared range.
_SLACK = 1e-9


@dataclass(frozen=True)
class Check:
    """`problems` has a row for each: the operation or feature (`subject`), the `window` and the `problem`."""

    features_in_catalog: int
    features_tried: int
    problems: pd.DataFrame
    cost: Benchmark | None

    def __str__(self) -> str:
        lines = [f"The catalog is valid, with {self.features_in_catalog:,} features."]
        if self.cost:
            lines.append(
                f"Tried {self.features_tried:,} on awkward windows: {len(self.problems) or 'no'} problems."
            )
            lines += [f"  {row.subject} {row.problem} ({row.window})" for row in self.problems.itertuples()]
            lines += ["", str(self.cost)]
        return "\n".join(lines)

    __repr__ = __str__


def check_catalog(catalog: CatalogFile = None, features: Selection = None) -> Check:
    """Validate a catalog, and try features on awkward windows: by default, those that `catalog` adds.

    A mistake in the catalog itself raises `HctsError`. With neither argument, nothing is compiled.

    Args:
        catalog: A YAML file of your own operations.
        features: The features to try instead, which may be built-in ones.
    """
    loaded = load_catalog(catalog)
    tried = loaded.user_features if features is None else loaded.select(features)
    cost = bench([feature.name for feature in tried], catalog=loaded, seconds=0.1) if tried else None
    return Check(len(loaded.features), len(tried), find_problems(tried), cost)


def find_problems(features: list[Feature]) -> pd.DataFrame:
    found = [problem for plan in plans_for(features) for problem in _problems_of(plan)]
    table = pd.DataFrame(found, columns=["subject", "window", "problem"])
    return table.groupby(["subject", "problem"], sort=False)["window"].agg("; ".join).reset_index()


def _problems_of(plan: Plan) -> Iterator[tuple[str, str, str]]:
    windows = awkward_windows()
    lowest, highest = np.array([feature.bounds for feature in plan.features]).T
    partner = windows["whole numbers"][::-1]
    for name, window in windows.items():
        second = partner[: len(window)]
        alone = plan.run(window[None], _PERIOD, second[None])
        # After another window, so that leftover state or uninitialised memory shows.
        earlier = 100 + windows["noise"][: len(window)]
        again = plan.run(np.array([earlier, window]), _PERIOD, np.array([earlier, second])).values[1]
        values = alone.values[0]
        for operation, message in alone.errors.items():
            yield operation, name, f"raised {message}"
        for column in np.flatnonzero((values != again) & ~(np.isnan(values) & np.isnan(again))):
            yield plan.features[column].name, name, "does not repeat"
        for column in np.flatnonzero((values < lowest - _SLACK) | (values > highest + _SLACK)):
            yield (
                plan.features[column].name,
                name,
                f"leaves its range, {lowest[column]:g} to {highest[column]:g}",
            )
