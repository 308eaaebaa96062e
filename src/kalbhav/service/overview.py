"""The operator's status: the public one, with the archive and the last night's report."""

from datetime import date, datetime
from typing import Any

from kalbhav.archive import Archive
from kalbhav.release import status
from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.service.lock import is_running
from kalbhav.service.report import Outcome, describe_release, in_days
from kalbhav.state import schema
from kalbhav.state.database import Database

_SCORE_LINE = "  {days_ahead:2} {unit} ahead  {scored:10,}  {coverage:16.1%}  {error:14.1%}  {last_price_error:18.1%}"


def overview(home: Home) -> dict[str, Any]:
    archive = Archive(home).summary()
    archive["warnings"] = Archive(home).warnings()
    archive["age_days"] = archive["last_day"] and (clock.today() - date.fromisoformat(archive["last_day"])).days
    document: dict[str, Any] = {"home": str(home.root), "simulated": archive["simulated"], "archive": archive}
    document |= status(home)
    if (run := document["last_run"]) and (row := Database(home).newest(schema.runs)):
        run["report"] = row["report"]
        if run["outcome"] == Outcome.RUNNING and not is_running(home):
            run["outcome"] = Outcome.INTERRUPTED.value
    return document


def describe(document: dict[str, Any]) -> str:
    to_publish = "" if document["release"] else ". `kalbhav daily --no-fetch` publishes one from the archive."
    return "\n".join(
        [
            f"Home: {document['home']}",
            *_archive_lines(document["archive"]),
            *(f"  {warning}" for warning in document["archive"]["warnings"]),
            f"Live release: {describe_release(document['release'])}{to_publish}",
            *_run_lines(document["last_run"]),
            *_record_lines(document["track_record"], document["simulated"]),
        ]
    )


def _archive_lines(archive: dict[str, Any]) -> list[str]:
    if not archive["rows"]:
        return ["Archive: empty. Add prices with `kalbhav import FILE`, or `kalbhav init` and `kalbhav fetch`."]
    sources = ", ".join(f"{source} {rows:,}" for source, rows in archive["rows_by_source"].items())
    days = archive["last_day"] and f"{archive['first_day']} to {archive['last_day']} ({in_days(archive['age_days'])})"
    return [
        f"Archive: {archive['rows']:,} quotes ({sources}), {archive['flagged']:,} flagged",
        f"  {archive['series']:,} series of {archive['commodities']:,} commodities at {archive['markets']:,} markets",
        f"  Prices: {days or 'none that can be used'}",
    ]


def _run_lines(run: dict[str, Any] | None) -> list[str]:
    if run is None:
        return ["Last run: none"]
    started = f"{datetime.fromisoformat(run['started_at']):%Y-%m-%d %H:%M} India time"
    report = run["report"] or {"cause": None, "problems": []}
    return [
        f"Last run: {started}, {run['outcome']}" + (f" at the step {run['step']!r}" if run["step"] else ""),
        *(f"  {line}" for line in (report["cause"], *report["problems"]) if line),
    ]


def _record_lines(scores: list[dict[str, Any]], simulated: bool) -> list[str]:
    if not scores:
        return ["Track record: none yet. Published forecasts are scored as their prices arrive."]
    first, last = min(score["first_origin"] for score in scores), max(score["last_origin"] for score in scores)
    return [
        f"Track record of the forecasts from {first} to {last}{', on simulated prices' * simulated}:",
        f"  {'':13}  {'scored':>10}  in the 80% range  median's error  last price's error",
        *(_SCORE_LINE.format(unit="days" if score["days_ahead"] > 1 else "day ", **score) for score in scores),
    ]
