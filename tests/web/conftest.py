import pytest

from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.service.publishing import publish
from tests.advice.invented import MONDAY
from tests.web.sites import client_of, village


@pytest.fixture(autouse=True)
def today(monkeypatch):
    """It is the origin of the invented outlooks, until a test calls this with another day."""

    def set_to(day):
        monkeypatch.setattr(clock, "today", lambda: day)

    set_to(MONDAY)
    return set_to


@pytest.fixture(scope="session")
def village_home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("village"))
    publish(home, village(), {"old-kolar": "kolar", "pyaz": "onion", "old-series": "kolar-onion-red"})
    return home


@pytest.fixture(scope="session")
def client(village_home):
    return client_of(village_home)


@pytest.fixture
def serve(home):
    """Publishes an outlook in the test's own home, and returns a client of it."""

    def publish_and_serve(outlook):
        publish(home, outlook)
        return client_of(home)

    return publish_and_serve
