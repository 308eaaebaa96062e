"""The night's six steps. Each leaves the stores whole wherever it is killed, so the next run just starts again."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from typing import Any

import polars as pl

from kalbhav.archive import Archive
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.forecasting.outlooks import case_model_of, make_outlook
from kalbhav.forecasting.reasons import with_reasons
from kalbhav.forecasting.released import provenance
from kalbhav.forecasting.trained import Trained
from kalbhav.history import History
from kalbhav.models import DEFAULT_MODEL
from kalbhav.outlook import BY_FALLBACK, Outlook
from kalbhav.release import status
from kalbhav.release.disk import bytes_in
from kalbhav.release.folder import Release, read_release, write_release
from kalbhav.release.ledger import ledger_folder
from kalbhav.release.live import live_release, make_live
from kalbhav.release.pruning import prune, unaccounted
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.horizon import ACTIVE_DAYS
from kalbhav.runtime.progress import note
from kalbhav.runtime.settings import Settings
from kalbhav.runtime.stored import sweep_drafts
from kalbhav.service import run_log
from kalbhav.service.acquiring import acquire
from kalbhav.service.checks import run_checks, thin_feed
from kalbhav.service.extras import release_extras
from kalbhav.service.lock import sole_run
from kalbhav.service.report import Outcome, Report, explained, send
from kalbhav.service.retraining import current_model
from kalbhav.service.schedule import latest_night
from kalbhav.service.scoring import keep_forecasts, score_forecasts
from kalbhav.service.sending import send_sheet
from kalbhav.state.database import Database

STEPS = ("acquire", "clean", "predict", "archive", "check and publish", "report")
_MB = 1_000_000


def run_night(
    home: Home, settings: Settings, *, fetch: bool = True, origin: date | None = None, accept_levels: bool = False
) -> Report:
    """What goes wrong is in the report, which is sent whatever happens."""
    if origin and origin > clock.tomorrow():
        raise KalbhavError(f"--origin {origin} is beyond tomorrow in India. Give an earlier day, or leave it out.")
    with sole_run(home):
        return _Night(home, settings, fetch, origin, accept_levels).run()


class _Night:
    def __init__(self, home: Home, settings: Settings, fetch: bool, origin: date | None, accept_levels: bool) -> None:
        self._home, self._settings, self._fetch, self._origin = home, settings, fetch, origin
        self._accept_levels = accept_levels
        self._database = Database(home)
        self._archive = Archive(home)
        self._report = Report()
        self._run: int | None = None
        self._step_now = STEPS[0]
        self._known: History | None = None  # all that the archive holds, whatever the origin
        self._live: Outlook | None = None  # the live release's, if it can be read
        self._redirects: dict[str, str] = {}

    def run(self) -> Report:
        report = self._report
        try:
            with self._step("acquire"):
                self._begin()
                acquire(self._home, self._settings, report.intake, fetch=self._fetch)
            with self._step("clean"):
                fingerprint = self._archive.fingerprint()  # first, so that an import meanwhile outdates it
                history = self._clean()
            with self._step("predict"):
                trained, outlook, imputed = self._predict(history)
            with self._step("archive"):
                made_from = provenance(fingerprint, history.origin, trained.folder) if trained.folder else None
                extras = release_extras(self._home, outlook, history, self._noting)
                release_id = write_release(self._home, outlook, self._redirects, imputed, made_from, **extras)
            with self._step("check and publish"):
                self._check_and_publish(read_release(self._home, release_id))
        except Exception as error:
            report.outcome, report.cause = Outcome.FAILED, f"The {self._step_now} step failed: {explained(error)}"
        ended_in = self._step_now
        with self._step("report"):
            self._keep_the_books()
            self._send_the_sheet()
        self._send(ended_in if report.outcome is not Outcome.PUBLISHED else None)
        return report

    def _begin(self) -> None:
        self._run, killed = run_log.begin(self._database, self._fetch, self._step_now)
        if killed:
            self._report.problems.append(
                f"The run of {killed['started_at']:%Y-%m-%d %H:%M} was interrupted in its {killed['step']} step."
            )
            sweep_drafts(self._home.models)
        # The last run may have published without keeping its forecasts, or left files that take room.
        self._prune()
        self._keep_live_forecasts()

    def _clean(self) -> History:
        """The archive cleans each batch as it comes, and again here whatever a new alias or a killed run left stale."""
        self._known = self._archive.history()
        self._report.problems += self._archive.warnings()
        self._redirects = dict(self._archive.redirects().select("old", "new").rows())
        origin = self._origin or self._known.origin
        if self._fetch and not self._origin:
            # An outage must show as old quotes, and not as an early origin.
            origin = max(origin, latest_night(self._settings.run_at).date() + timedelta(days=1))
        self._report.origin, self._report.simulated = origin, self._known.simulated
        return self._known if origin == self._known.origin else self._archive.history(origin)

    def _predict(self, history: History) -> tuple[Trained, Outlook, pl.DataFrame | None]:
        report = self._report
        if not history.active():
            raise KalbhavError(
                f"No series has a quote in the {ACTIVE_DAYS} days before {history.origin}. Fetch or import newer "
                "prices, or run `kalbhav daily --no-fetch` to forecast from where the archive ends."
            )
        trained = self._model(self._settings.model, self._settings.model_settings, history)
        model = trained.model
        companion = case_model_of(model) or case_model_of(self._model(DEFAULT_MODEL, {}, history).model)
        outlook = make_outlook(self._settings.model, model, history, companion=companion)
        with self._noting("The forecasts' reasons were left out"):
            outlook = with_reasons(outlook, model, history)
        report.model, report.series = outlook.model, len(outlook.series)
        report.fallbacks = int((outlook.series["method"] == BY_FALLBACK).sum())
        return trained, outlook, model.imputed_prices(history)

    def _model(self, name: str, model_settings: dict[str, Any], history: History) -> Trained:
        archive_ends = self._archive.default_origin()
        if history.origin < archive_ends:
            # A night in the past takes the model of `forecast --origin`, and leaves today's alone.
            return Forecaster(self._home, history.origin).ready(name, model_settings)
        days = self._settings.retrain_days
        return current_model(self._home, name, model_settings, days, history.before(archive_ends), self._report)

    def _check_and_publish(self, release: Release) -> None:
        report = self._report
        outlook, live = release.outlook, self._live
        # A live origin beyond tomorrow is itself a slip, and protects nothing.
        is_past = self._origin and live and self._origin < live.origin <= clock.tomorrow()
        report.checks = run_checks(outlook, None if is_past else live, self._settings, self._accept_levels)
        report.problems += filter(None, [thin_feed(outlook)])
        if failed := [f"{check.name}: {check.finding}" for check in report.checks if not check.passed]:
            report.outcome, report.cause = Outcome.HELD, f"The release was held back by a check. {'. '.join(failed)}."
        elif is_past:
            keep_forecasts(self._home, outlook)
            report.outcome = Outcome.HELD
            report.problems.append(
                f"The live release is newer than --origin {outlook.origin}, so it stays. These forecasts only join "
                "the track record."
            )
        else:
            make_live(self._home, release)
            report.outcome = Outcome.PUBLISHED

    def _keep_the_books(self) -> None:
        """These run after a failure too, and none of them can undo a publication."""
        home, report = self._home, self._report
        self._prune()
        self._report_unaccounted()
        self._keep_live_forecasts()
        with self._noting("Scoring"):
            if self._known:
                scored = score_forecasts(home, self._known, self._redirects, self._settings.track_record_months)
                report.notes.append(f"Past forecasts with a price to score: {scored:,}")
        with suppress(KalbhavError):
            report.release = status(home)["release"]
        with self._noting("Measuring the disk"):
            parts = {"archive": home.archive, "cache": home.cache, "models": home.models, "releases": home.releases}
            parts["track record"] = ledger_folder(home)
            report.disk_mb = {name: round(bytes_in(folder) / _MB) for name, folder in parts.items()}
            report.disk_mb["free"] = shutil.disk_usage(home.root).free // _MB

    def _send_the_sheet(self) -> None:
        """Whatever tonight's outcome, since a killed run may have published and sent nothing."""
        with self._noting("The sheet was not sent"):
            sent = send_sheet(self._home, self._settings)
            self._report.notes += sent.notes
            self._report.problems += sent.problems

    def _keep_live_forecasts(self) -> None:
        with self._noting("Keeping the forecasts"):
            if release := live_release(self._home):
                self._live = release.outlook
                keep_forecasts(self._home, release.outlook)

    def _prune(self) -> None:
        with self._noting("Pruning"):
            prune(self._home, self._settings.release_budget_mb * _MB)

    def _report_unaccounted(self) -> None:
        with suppress(KalbhavError):  # pruning has said why
            if strangers := unaccounted(self._home):
                self._report.problems.append(
                    f"The database does not list {len(strangers)} of the releases in {self._home.releases}, such as "
                    f"{strangers[-1]}, so they are kept. Check that database_url is in effect for this run and that "
                    "state.sqlite is in place. If the old database is gone for good, delete those folders."
                )

    def _send(self, stopped_in: str | None) -> None:
        report = self._report
        kind = "failure" if report.cause else "warning" if report.all_problems else "success"
        text = "\n".join(filter(None, [report.cause, report.details]))
        report.problems += send(self._settings, report.title, text, kind)
        with self._noting("Logging the run"):
            if self._run:
                run_log.end(self._database, self._run, report, stopped_in)

    @contextmanager
    def _step(self, name: str) -> Iterator[None]:
        note(f"Step {STEPS.index(name) + 1} of {len(STEPS)}: {name}")
        self._step_now, started = name, time.monotonic()
        if self._run:
            with suppress(KalbhavError):
                run_log.reach(self._database, self._run, name)
        try:
            yield
        finally:
            self._report.seconds[name] = round(time.monotonic() - started, 1)

    @contextmanager
    def _noting(self, part: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._report.problems.append(f"{part}: {explained(error)}")
