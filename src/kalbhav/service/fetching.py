"""Fetching days of quotes into the archive, and remembering which days are done."""

import hashlib
import time
from collections import Counter
from datetime import date, timedelta

import polars as pl
from sqlalchemy import select

from kalbhav.archive import Archive
from kalbhav.archive.entries import Entry
from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.runtime.progress import note, track
from kalbhav.runtime.settings import Settings
from kalbhav.service.report import Intake, explained
from kalbhav.service.selecting import unknown_commodities
from kalbhav.sources.services.agmarknet import Agmarknet
from kalbhav.sources.services.caller import Refused, ServiceError
from kalbhav.sources.services.data_gov import DataGov
from kalbhav.sources.services.selection import DayOfQuotes, Selection
from kalbhav.state import schema
from kalbhav.state.database import Database, Row

# Without --since, gaps are filled this far back.
CATCH_UP_DAYS = 90
# One day may have a fault of its own. After this many in a row, the service is down.
_FAILED_DAYS = 2
# A backfill is stored in batches, so that little is lost when it is killed.
_BATCH_ROWS = 300_000
_BATCH_SECONDS = 120
_WORDS_SHOWN = 5

Client = DataGov | Agmarknet


def clients(settings: Settings, selection: Selection) -> list[Client]:
    return [DataGov(settings, selection), *([Agmarknet(settings, selection)] if settings.agmarknet else [])]


def fetch_quotes(
    home: Home, settings: Settings, selection: Selection, intake: Intake, since: date | None = None
) -> None:
    """Read each source in turn. One that fails does not stop the next."""
    archive = Archive(home)
    origin = archive.summary()["default_origin"]  # none until some quote has a usable price
    archive_ends = date.fromisoformat(origin) if origin else None
    for client in clients(settings, selection):
        with client:
            try:
                log = DayLog(Database(home), client.name, selection, settings.reread_days)
                first_day = max(since or log.first_due(archive_ends), client.first_day)
                _Fetch(client, log, archive, intake).run(log.due(first_day, empty_too=since is not None))
            except Exception as error:
                intake.problems.append(f"{client.name}: {explained(error)}")
    # After an outage, a name without rows says nothing about its spelling.
    if any(intake.read.values()) or (intake.read and not intake.problems):
        intake.problems += unknown_commodities(home, selection)
    asked = [*selection.states.spellings, *selection.commodities.typed]
    if asked and not intake.problems and intake.read and not any(intake.read.values()):
        intake.problems.append(f"No source had any row for {', '.join(asked)}. Check the spelling.")


def reopen_days(home: Home, fetch: Entry) -> None:
    """Have the days of a withdrawn fetch asked for again."""
    table = schema.fetched_days
    days = table.c.day.between(date.fromisoformat(str(fetch.first_day)), date.fromisoformat(str(fetch.last_day)))
    with Database(home).writing() as connection:
        of_its_source = table.c.source.in_(list(fetch.rows_by_source))
        connection.execute(table.update().where(days, of_its_source).values(complete=False, rows=0))


class DayLog:
    """A day is done once it has been read in full, and late enough for the late reports to be in."""

    def __init__(self, database: Database, source: str, selection: Selection, reread_days: int) -> None:
        self._database = database
        self._reread = timedelta(days=reread_days)
        names = repr([sorted(selection.states.keys), sorted(selection.commodities.keys)])
        self._key = {"source": source, "selection": hashlib.sha256(names.encode()).hexdigest()[:16]}
        rows = database.read(select(schema.fetched_days).filter_by(**self._key))
        # A reading dated after today was made under a wrong clock, of a day that had not come.
        self._days: dict[date, Row] = {row["day"]: row for row in rows if row["fetched_on"] <= clock.today()}

    def first_due(self, archive_ends: date | None) -> date:
        """From where fetching began or, the first time, from where the imported quotes end."""
        today = clock.today()
        began = min(self._days, default=archive_ends or today)
        return min(max(began, today - timedelta(days=CATCH_UP_DAYS)), today - self._reread)

    def due(self, first_day: date, empty_too: bool = False) -> list[date]:
        """Newest first: those matter most. An empty day may have been an outage, and costs little to ask for again."""
        today = clock.today()
        days = (today - timedelta(days=back) for back in range((today - first_day).days + 1))
        return [day for day in days if not self._is_done(day) or (empty_too and not self.rows_stored(day))]

    def rows_stored(self, day: date) -> int:
        return self._days[day]["rows"] if day in self._days else 0

    def record(self, days: dict[date, tuple[int, bool]]) -> None:
        """Each day's rows and whether they were all. Today is still being reported, so it is never complete."""
        table, today = schema.fetched_days, clock.today()
        rows = [
            {**self._key, "day": day, "rows": count, "complete": whole and day < today, "fetched_on": today}
            for day, (count, whole) in days.items()
        ]
        with self._database.writing() as connection:
            connection.execute(table.delete().filter_by(**self._key).where(table.c.day.in_(list(days))))
            connection.execute(table.delete().where(table.c.fetched_on > today))
            connection.execute(table.insert(), rows)

    def _is_done(self, day: date) -> bool:
        row = self._days.get(day)
        return row is not None and row["complete"] and row["fetched_on"] >= day + self._reread


class _Fetch:
    """One source's days. The log hears of a day only after its quotes are in the archive."""

    def __init__(self, client: Client, log: DayLog, archive: Archive, intake: Intake) -> None:
        self._client, self._log, self._archive, self._intake = client, log, archive, intake
        self._quotes: list[pl.DataFrame] = []
        self._days: dict[date, tuple[int, bool]] = {}
        self._stored_at = time.monotonic()
        self._faults: dict[date, str] = {}
        self._unreadable = 0
        self._unknown = Counter[str]()

    def run(self, days: list[date]) -> None:
        name = self._client.name
        # The oldest day is noted first, so that it is still due after an outage of any length.
        self._days = {day: (self._log.rows_stored(day), False) for day in days[-1:]}
        try:
            self._read(days)
        except Refused as refusal:
            self._intake.problems.append(str(refusal))
        finally:
            self._store()
        if self._faults:
            day, fault = next(iter(self._faults.items()))
            self._intake.problems.append(
                f"{name}: {len(self._faults):,} of {len(days):,} days are incomplete, and will be asked for again. "
                f"On {day}: {fault}"
            )
        if self._unknown:
            words = "; ".join(f"{word} ({rows:,} rows)" for word, rows in self._unknown.most_common(_WORDS_SHOWN))
            self._intake.problems.append(
                f"{name}: figures were left out, as kalbhav does not know {words}. A newer kalbhav may; until then, "
                "put the portal's downloads in the inbox."
            )
        if self._unreadable:
            self._intake.notes.append(f"{name}: {self._unreadable:,} rows had no usable name, date or figure.")

    def _read(self, days: list[date]) -> None:
        failed = 0
        for position, day in enumerate(track(days, f"Fetching from {self._client.name}"), 1):
            try:
                self._take(day, self._client.read_day(day))
                failed = 0
            except Refused:
                raise
            except ServiceError as error:
                self._faults[day] = str(error)
                if (failed := failed + 1) == _FAILED_DAYS:
                    self._faults |= dict.fromkeys(days[position:], "not asked for")
                    return
            if sum(map(len, self._quotes)) > _BATCH_ROWS or time.monotonic() - self._stored_at > _BATCH_SECONDS:
                self._store()
                note(f"{self._client.name}: {position:,} of {len(days):,} days done, back to {day}.")

    def _take(self, day: date, found: DayOfQuotes) -> None:
        self._unreadable += found.unreadable
        self._unknown += found.unknown
        rows, before = len(found.quotes), self._log.rows_stored(day)
        # Rows that were there do not all vanish: that is throttling, or a history that lags behind.
        shortfall = found.shortfall or ("no rows came where there were some before" if before and not rows else None)
        if shortfall:
            self._faults[day] = f"{shortfall}."
        # A later batch replaces a key's rows, so a partial reading must not follow a fuller one.
        if not shortfall or rows > before:
            self._quotes.append(found.quotes)
        self._days[day] = (max(rows, before) if shortfall else rows, not (shortfall or found.provisional))

    def _store(self) -> None:
        quotes, days = self._quotes, self._days
        self._quotes, self._days = [], {}
        if quotes:
            batch = pl.concat(quotes)
            self._intake.count(
                self._client.name, len(batch), self._archive.add(batch, live=True) if len(batch) else None
            )
        if days:
            self._log.record(days)
        self._stored_at = time.monotonic()
