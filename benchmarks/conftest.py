import os

# Before NumPy and the peers start their thread pools: comparisons are on one core.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[variable] = "1"

import pytest  # noqa: E402

from benchmarks import figures  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--tiny", action="store_true", help="tiny inputs, only to check that benchmarks run")


@pytest.fixture(scope="session")
def size(request):
    """`size(full, tiny)` is the first, or the second under `--tiny`."""
    return lambda full, tiny: tiny if request.config.getoption("--tiny") else full


@pytest.fixture
def figure(request):
    """`figure(work, measured, target, met)` sets that row of the table in docs/performance.md."""

    def record(work, measured, target="", met=True):
        print(f"\n{work}: {measured}")
        if not request.config.getoption("--tiny"):
            figures.record(request.path.name, work, measured, target, met)

    return record
