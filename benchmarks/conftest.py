import pytest


def pytest_addoption(parser):
    parser.addoption("--tiny", action="store_true", help="tiny inputs, only to check that benchmarks run")


@pytest.fixture(scope="session")
def size(request):
    """`size(full, tiny)` is the first, or the second under `--tiny`."""
    return lambda full, tiny: tiny if request.config.getoption("--tiny") else full
