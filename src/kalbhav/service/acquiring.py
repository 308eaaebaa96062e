"""Getting new data: the services, the inbox and the weather. None of them can stop another."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from kalbhav.archive import Archive
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.settings import Settings, load_settings
from kalbhav.service.fetching import fetch_quotes
from kalbhav.service.inbox import import_inbox
from kalbhav.service.lock import sole_run
from kalbhav.service.report import Intake, explained
from kalbhav.service.selecting import select_names
from kalbhav.service.weather import fetch_weather


def acquire(home: Home, settings: Settings, intake: Intake, *, fetch: bool) -> None:
    if fetch:
        with _carrying_on(intake, "Fetching"):
            fetch_quotes(home, settings, select_names(home, settings.states, settings.commodities), intake)
    with _carrying_on(intake, "Inbox"):
        import_inbox(home, Archive(home), intake)
    if fetch:
        _add_weather(home, settings, intake)


def fetch(home: Home, since: date | None, states: Sequence[str], commodities: Sequence[str]) -> Intake:
    """The `fetch` command. States and commodities take the place of those in the settings."""
    if since and since > clock.today():
        raise KalbhavError(f"--since {since} has not come yet in India. Give a day up to {clock.today()}.")
    settings, intake = load_settings(home), Intake()
    selection = select_names(home, states or settings.states, commodities or settings.commodities)
    with sole_run(home):
        fetch_quotes(home, settings, selection, intake, since)
        _add_weather(home, settings, intake)
    return intake


def _add_weather(home: Home, settings: Settings, intake: Intake) -> None:
    with _carrying_on(intake, "Weather"):
        if settings.weather and not (archive := Archive(home)).is_empty:
            intake.notes.append(fetch_weather(home, settings, archive.history().series))


@contextmanager
def _carrying_on(intake: Intake, part: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        intake.problems.append(f"{part}: {explained(error)}")
