import hcts


def test_writing_the_default_cohort(benchmark, size, tmp_path):
    benchmark.pedantic(hcts.simulate, (tmp_path,), {"patients": size(120, 3)}, rounds=3)
