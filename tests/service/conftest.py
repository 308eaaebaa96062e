import os
import socket
from datetime import date, datetime, time

import pytest

from kalbhav.archive import Archive
from kalbhav.runtime import clock
from tests.service.loopback import Loopback
from tests.service.postgres import postgres_server
from tests.service.served import season
from tests.service.toy_models import TOY


@pytest.fixture(autouse=True)
def services(monkeypatch, tmp_path):
    """Every client is pointed at a server on loopback, and no other host can be looked up."""
    for name in [name for name in os.environ if name.startswith("KALBHAV_") and name != "KALBHAV_TEST_DATA"]:
        monkeypatch.delenv(name)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # Nothing here uses TLS, and each client would spend most of its time loading certificates.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    look_up = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"A test tried to reach {host}.")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    with Loopback() as loopback:
        for name, value in loopback.environment.items():
            monkeypatch.setenv(name, value)
        yield loopback


@pytest.fixture
def tonight(monkeypatch, services):
    """Sets India's clock, and the services', to a day at 20:00."""

    def set_to(day: date, hour=20):
        monkeypatch.setattr(clock, "now", lambda: datetime.combine(day, time(hour), clock.INDIA))
        services.data_gov.today = day

    return set_to


@pytest.fixture(scope="session")
def new_postgres_database():
    with postgres_server() as new_database:
        yield new_database


@pytest.fixture(params=["sqlite", "postgres"])
def each_database(request, monkeypatch, services):
    if request.param == "postgres":
        monkeypatch.setenv("KALBHAV_DATABASE_URL", request.getfixturevalue("new_postgres_database")())
    return request.param


@pytest.fixture
def toy(monkeypatch, services):
    monkeypatch.setenv("KALBHAV_MODEL", TOY)


@pytest.fixture
def stocked(home, toy):
    """A home whose archive holds `season()`."""
    Archive(home).add(season())
    return home
