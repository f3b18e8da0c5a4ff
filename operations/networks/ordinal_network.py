"""The network of ordinal patterns, each linked to those that ever follow it."""

from typing import NamedTuple

import numpy as np

from hcts.kernels import NonNegative, Series, Share, operation

from ..primitives.ordinal import ordinal_codes
from ..primitives.statistics import maximum, standard_deviation, total

_FEWEST_PATTERNS = 30


class OrdinalNetwork(NamedTuple):
    meanDegree: NonNegative  # mean number of patterns that follow a pattern
    NFP: int  # number of patterns that never occur
    maxOutDegree: NonNegative  # most patterns that follow one pattern
    maxInDegree: NonNegative  # most patterns that precede one pattern
    stdOutDegree: NonNegative  # SD of the number that follow
    stdInDegree: NonNegative  # SD of the number that precede
    reciprocity: Share  # share of links that also occur in reverse
    maxEdgeWeight: Share  # share of transitions that take the commonest link


@operation
def ordinal_network(x: Series, order: int, lag: int) -> OrdinalNetwork | None:
    """Which up-and-down patterns of a few samples follow which.

    Kulp et al., Chaos 26:073114, 2016.
    """
    codes, kinds = ordinal_codes(x, order, lag), 1
    if len(codes) < _FEWEST_PATTERNS:
        return None
    for factor in range(2, order + 1):
        kinds *= factor
    weights = np.zeros((kinds, kinds))
    for t in range(len(codes) - 1):
        weights[codes[t], codes[t + 1]] += 1
    outward, inward, nodes, mutual = np.zeros(kinds), np.zeros(kinds), 0, 0
    for pattern in range(kinds):
        for other in range(kinds):
            leads, follows = weights[pattern, other] > 0, weights[other, pattern] > 0
            outward[nodes] += leads
            inward[nodes] += follows
            mutual += leads & follows
        nodes += outward[nodes] + inward[nodes] > 0
    links = total(outward)
    return OrdinalNetwork(
        meanDegree=links / nodes,
        NFP=kinds - nodes,
        maxOutDegree=maximum(outward),
        maxInDegree=maximum(inward),
        stdOutDegree=standard_deviation(outward[:nodes]),
        stdInDegree=standard_deviation(inward[:nodes]),
        reciprocity=mutual / links,
        maxEdgeWeight=maximum(weights.ravel()) / (len(codes) - 1),
    )
