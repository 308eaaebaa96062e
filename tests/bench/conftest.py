import numpy as np
import pytest

from kalbhav.bench import Benchmark
from kalbhav.bench.leaderboard import publish
from tests.bench.folders import as_submission, small_rows, write_folder


@pytest.fixture(scope="session")
def rows():
    return small_rows()


@pytest.fixture
def root(tmp_path, rows):
    return write_folder(tmp_path / "suite", rows)


@pytest.fixture(scope="session")
def bench(tmp_path_factory, rows):
    """Shared, so leave its folder as it is."""
    return Benchmark(write_folder(tmp_path_factory.mktemp("bench") / "suite", rows))


@pytest.fixture(scope="session")
def quantiles(bench):
    noise = np.random.default_rng(0).normal(1, 0.15, (len(bench.last), 30, 9))
    return (bench.last[:, None, None] * np.sort(noise, axis=2)).round(2)


@pytest.fixture(scope="session")
def submission(bench, quantiles):
    return as_submission(bench, quantiles)


@pytest.fixture
def published(root, quantiles):
    """A folder with two models, of which `chronos2` forecasts half as much again as `close`."""
    publish(Benchmark(root), quantiles * 1.5, "chronos2")
    publish(Benchmark(root), quantiles, "close")
    return root
