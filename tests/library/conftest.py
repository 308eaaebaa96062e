import pytest

from kalbhav import Forecaster
from kalbhav.sources.simulator import simulate

QUICK = {"networks": 2, "cases": 3000}


@pytest.fixture(scope="session")
def quotes():
    return simulate(markets=4, commodities=2, days=420)


@pytest.fixture(scope="session")
def fitted(quotes):
    """Shared, so never fit or update it."""
    return Forecaster(settings=QUICK).fit(quotes)
