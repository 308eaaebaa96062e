import shutil

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.quotes import FILE, as_quotes
from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.runtime.settings import Settings
from kalbhav.service.night import run_night
from tests.season.seasonal import ORIGIN, seasonal_quotes
from tests.service.toy_models import TOY


def village_quotes():
    """Onion with a strong season, flat wheat below its support price, and two crops that have no outlook."""
    wheat, young = seasonal_quotes("Wheat", swing=0), seasonal_quotes("Ajwan", years=0.2, markets=1)
    quotes = pl.concat([seasonal_quotes(swing=0.6), wheat, young, seasonal_quotes("Tomato", years=1.5, markets=1)])
    return as_quotes(quotes, FILE)


@pytest.fixture(autouse=True)
def harvest_day(monkeypatch):
    monkeypatch.setattr(clock, "today", lambda: ORIGIN)
    monkeypatch.setenv("KALBHAV_MODEL", TOY)


@pytest.fixture(scope="session")
def published_home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("season"))
    Archive(home).add(village_quotes())
    report = run_night(home, Settings(model=TOY), fetch=False, origin=ORIGIN)
    assert not report.cause
    return home


@pytest.fixture
def published(home, published_home):
    shutil.copytree(published_home.root, home.root)
    return home
