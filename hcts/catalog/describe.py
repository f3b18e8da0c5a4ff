"""Features as text, for `hcts catalog`."""

import inspect
from collections.abc import Sequence
from textwrap import indent

from hcts.catalog.costs import growth_of_call
from hcts.catalog.expressions import Call, calls_in
from hcts.catalog.feature import Feature
from hcts.catalog.selection import Catalog
from hcts.kernels.decorators import UNLIMITED


def listing(features: Sequence[Feature]) -> str:
    width = max(len(feature.name) for feature in features)
    return "\n".join(
        f"{feature.name:{width}}  {_cost(feature):>10}  {feature.meaning}" for feature in features
    )


def groups(catalog: Catalog) -> str:
    features = catalog.features.values()
    kinds = {
        "set": {name for feature in features for name in feature.sets},
        "family": {feature.family for feature in features},
        "keyword": {name for feature in features for name in feature.keywords},
    }
    return "\n".join(
        f"{name:24} {kind:8} {len(catalog.groups[name]):6,} features"
        for kind, names in kinds.items()
        for name in sorted(names)
    )


def in_full(feature: Feature) -> str:
    """What a feature means, and each call that leads to it with its parameters, formula and source."""
    facts = {
        "Formula": feature.formula,
        "Range": "{:g} to {:g}".format(*feature.bounds),
        "Family": feature.family,
        "Sets": ", ".join(feature.sets),
        "Keywords": ", ".join(feature.keywords),
        "Cost": _cost(feature),
        "Declared in": feature.place,
    }
    lines = [f"{label + ':':13}{fact}" for label, fact in facts.items() if fact]
    calls = reversed(list(calls_in(feature.value, set())))
    return "\n\n".join([f"{feature.name}\n{feature.meaning}", "\n".join(lines), *map(_explained, calls)])


def _explained(call: Call) -> str:
    operation, code = call.operation, call.operation.function.__code__
    arguments = ", ".join(f"{name}={value}" for name, value in zip(operation.parameters, call.arguments))
    limits = f"Needs at least {operation.min_length} values. " if operation.min_length > 1 else ""
    limits += (
        f"Declines more than {operation.max_length:,} values." if operation.max_length < UNLIMITED else ""
    )
    growth = growth_of_call(call)
    notes = [
        inspect.getdoc(operation.function) or "",
        limits.strip(),
        f"Ten times the length, from 300 samples, takes {growth:g} times as long." if growth else "",
        f"Code: {code.co_filename}, line {code.co_firstlineno}",
    ]
    return f"{operation.name}({arguments})\n" + indent("\n".join(filter(None, notes)), "    ")


def _cost(feature: Feature) -> str:
    return "" if feature.cost is None else f"{feature.cost:,.1f} µs"
