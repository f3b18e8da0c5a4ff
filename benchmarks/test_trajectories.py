"""Trajectories: the coverage of intervals over 100 seeds, and the time of a large analysis."""

from hcts.trajectories import analyze
from tests.trajectories.known_chain import coverage, draw_scores


def test_coverage_of_a_known_chain(benchmark, figure, size):
    found = benchmark.pedantic(coverage, (size(100, 2), 140, size(1000, 100)))
    covered = found["transitions"]
    figure(
        "Coverage of the 95% intervals of transitions, 100 simulated cohorts",
        f"{covered.mean():.1%}; cell by cell, {covered.min():.0%} to {covered.max():.0%}",
        "90 to 99%",
        0.90 <= covered.mean() <= 0.99,
    )


def test_analysis_with_its_report(benchmark, figure, size, tmp_path):
    scores = draw_scores(0, size(10_000, 20)).assign(odd=lambda table: table.patient % 2)
    benchmark.pedantic(analyze, (scores, None, tmp_path), {"strata": "odd"})
    figure("`trajectories` with its report, 10,000 admissions", f"{benchmark.stats['min']:.1f} s")
