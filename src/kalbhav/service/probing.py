"""Trying each service and report address once, storing nothing."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.settings import Settings, load_settings
from kalbhav.service.fetching import Client, clients
from kalbhav.service.report import send
from kalbhav.service.selecting import select_names
from kalbhav.service.sending import sheet_addresses
from kalbhav.sources.services.data_gov import DataGov
from kalbhav.sources.services.open_meteo import OpenMeteo

_DELHI = (28.5, 77.0)
# Far enough back to be in the history, and more than one day in case of a holiday.
_DAYS_BACK = (2, 3, 4)


class Probe(NamedTuple):
    name: str
    works: bool
    finding: str


def probe_services(home: Home) -> Iterator[Probe]:
    settings = load_settings(home)
    # Onion trades nearly everywhere, and keeps the check short where all India is fetched.
    commodities = settings.commodities or ([] if settings.states else ["Onion"])
    for client in clients(settings, select_names(home, settings.states, commodities)):
        with client:
            past_days = [clock.today() - timedelta(days=back) for back in _DAYS_BACK]
            yield _probe(client.name, partial(_read, client, past_days, may_be_empty=False))
            if isinstance(client, DataGov):
                yield _probe(f"{client.name}, today", partial(_read, client, [clock.today()], may_be_empty=True))
    if settings.weather:
        yield _probe(OpenMeteo.name, partial(_read_weather, settings))
    if settings.report_to:
        faults = send(settings, "kalbhav: a test", "Each night's report will come to this address.")
        yield Probe("reports", not faults, " ".join(faults) or "a test message went to every address")
    if any(settings.sheet_to.values()):
        _, faults = sheet_addresses(settings)
        yield Probe("sheet", not faults, " ".join(faults) or "every address is understood; members get no test message")


def _probe(name: str, attempt: Callable[[], str]) -> Probe:
    try:
        return Probe(name, True, attempt())
    except KalbhavError as error:
        return Probe(name, False, str(error))


def _read(client: Client, days: list[date], may_be_empty: bool) -> str:
    for day in days:
        found = client.read_day(day)
        if found.shortfall:
            raise KalbhavError(f"On {day}, {found.shortfall}.")
        if len(found.quotes) or may_be_empty:
            return f"{len(found.quotes):,} rows from {found.quotes['market'].n_unique():,} markets on {day}"
    raise KalbhavError(f"It answers, but has no row from {days[-1]} to {days[0]}. Check states and commodities.")


def _read_weather(settings: Settings) -> str:
    with OpenMeteo(settings) as client:
        days = client.read_place(*_DELHI, clock.today() - timedelta(days=14), clock.today() - timedelta(days=1))
    if days.is_empty():
        raise KalbhavError("It answers, but has no figures for the last two weeks.")
    return f"weather up to {days['date'][-1]}"
