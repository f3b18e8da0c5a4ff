import hcts


def test_writing_the_default_cohort(benchmark, figure, size, tmp_path):
    benchmark.pedantic(hcts.simulate, (tmp_path,), {"patients": size(120, 3)}, rounds=3)
    figure("`simulate`, the default cohort", f"{benchmark.stats['min']:.1f} s")
