"""The log of nights."""

from kalbhav.runtime import clock
from kalbhav.service.report import Outcome, Report
from kalbhav.state.database import Database, Row
from kalbhav.state.schema import runs


def begin(database: Database, fetched: bool, step: str) -> tuple[int, Row | None]:
    """This run's number, and the run before it if that never ended. The caller holds the lock, so it was killed."""
    previous = database.newest(runs)
    killed = previous if previous and previous["outcome"] == Outcome.RUNNING else None
    if killed:
        _update(database, killed["number"], outcome=Outcome.INTERRUPTED.value)
    values = {"started_at": clock.now(), "fetched": fetched, "outcome": Outcome.RUNNING.value, "step": step}
    return database.append(runs, **values), killed


def reach(database: Database, number: int, step: str) -> None:
    _update(database, number, step=step)


def end(database: Database, number: int, report: Report, stopped_in: str | None) -> None:
    values = {"finished_at": clock.now(), "outcome": report.outcome.value, "report": report.document()}
    _update(database, number, step=stopped_in, **values)


def _update(database: Database, number: int, **values: object) -> None:
    with database.writing() as connection:
        connection.execute(runs.update().filter_by(number=number).values(**values))
