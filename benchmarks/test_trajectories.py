"""Trajectories: the coverage of intervals over 100 seeds, and the time of a large analysis."""

from hcts.trajectories import analyze
from tests.trajectories.known_chain import coverage, draw_scores


def test_coverage_of_a_known_chain(benchmark, size):
    found = benchmark.pedantic(coverage, (size(100, 2), 140, size(1000, 100)))
    benchmark.extra_info.update({name: shares.round(2).tolist() for name, shares in found.items()})
    print(*(f"{name}: {shares.mean():.3f} {shares.round(2)}" for name, shares in found.items()), sep="\n")
    if size(True, False):
        assert 0.90 <= found["transitions"].mean() <= 0.99


def test_analysis_with_its_report(benchmark, size, tmp_path):
    scores = draw_scores(0, size(10_000, 20)).assign(odd=lambda table: table.patient % 2)
    benchmark.pedantic(analyze, (scores, None, tmp_path), {"strata": "odd"})
