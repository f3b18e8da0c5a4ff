"""Rewrite operations/generated/: each call's cost, the sets `hctsa` and `fast`, and the dependence keywords.

Run `make measure` on a quiet machine after changing the catalog. By default it measures only what is new.
"""

import csv
import sys
from collections import defaultdict

import numpy as np
import pandas as pd

import hcts
from hcts.benchmarking.samples import simulated_pair
from hcts.benchmarking.throughput import time_calls
from hcts.catalog.costs import COSTS_FILE, cost_of_call, growth_of_call
from hcts.catalog.expressions import calls_in
from hcts.catalog.loading import TAGS_FILE
from hcts.engine.plan import plans_for
from tests.operations import dependence, reference

# `fast` holds `nicu`, `catch24` and the calls that cost no more than this for each feature they give.
FAST_MICROSECONDS_PER_FEATURE = 3.0
TOO_QUICK_TO_COMPARE = 0.2
CHANGED_SHARE, LENGTH_EFFECT = 0.04, 1.0


def time_at_length(features, length, windows):
    first, second, period = simulated_pair(length)
    times = {}
    for plan in plans_for(features):
        plan.compile()
        times |= zip(plan.program.calls, time_calls(plan, first[:windows], second[:windows], period))
    return times


def measure_costs(features, everything):
    """Each call's microseconds, and their growth. What has been measured stays, so that `fast` does too."""
    short, long = time_at_length(features, 300, 200), time_at_length(features, 3000, 8)
    costs, growths = {}, {}
    for call, microseconds in short.items():
        costs[call] = (not everything and cost_of_call(call)) or float(f"{microseconds:.2g}")
        growth = float(f"{long[call] / microseconds:.2g}") if microseconds >= TOO_QUICK_TO_COMPARE else None
        growths[call] = (not everything and growth_of_call(call)) or growth
    return costs, growths


def fast_features(features, costs):
    """Each call's cost is shared out over all the features that need it."""
    users = defaultdict(int)
    needs = {feature: list(calls_in(feature.value, set())) for feature in features}
    for calls in needs.values():
        for call in calls:
            users[call] += 1
    return {
        feature
        for feature, calls in needs.items()
        if {"nicu", "catch24"} & set(feature.sets)
        or sum(costs[call] / users[call] for call in calls) <= FAST_MICROSECONDS_PER_FEATURE
    }


def dependence_keywords(features):
    keywords = {feature.name: [] for feature in features}
    raw = np.array([feature.name for feature in features if dependence.sees_raw_values(feature.value)])
    names = np.array(list(keywords))
    found = {
        "location_dependent": raw[dependence.share_changed(raw, dependence.shift, 400, 0) > CHANGED_SHARE],
        "scale_dependent": raw[dependence.share_changed(raw, dependence.stretch, 400, 0) > CHANGED_SHARE],
        "length_dependent": names[dependence.length_effect(names, 400, 0) > LENGTH_EFFECT],
    }
    for keyword, members in found.items():
        for name in members:
            keywords[name].append(keyword)
    return {name: " ".join(words) for name, words in keywords.items()}


def main(everything):
    features = hcts.load_catalog().select("all")
    costs, growths = measure_costs(features, everything)
    # A length keyword changes values in stores, so one that has been given stays as it is.
    earlier = (
        {} if everything else pd.read_csv(TAGS_FILE, index_col=0, keep_default_na=False)["keywords"].to_dict()
    )
    new = [feature for feature in features if feature.name not in earlier]
    keywords = earlier | (dependence_keywords(new) if new else {})
    fast = fast_features(features, costs)
    in_hctsa = set(reference.features().query("set == 'hctsa'").index)
    in_hctsa |= {f"{name}_fixed" for name in in_hctsa - set(keywords)}

    rows = []
    for feature in features:
        sets = {"hctsa": feature.name in in_hctsa, "fast": feature in fast}
        rows.append((feature.name, " ".join(name for name in sets if sets[name]), keywords[feature.name]))
    write(TAGS_FILE, ("feature", "sets", "keywords"), rows)
    write(COSTS_FILE, ("call", "microseconds", "growth"), [(str(c), costs[c], growths[c]) for c in costs])


def write(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *sorted(rows)])


if __name__ == "__main__":
    main(everything="--everything" in sys.argv)
