"""When a night is due, and a scheduler that runs it."""

import subprocess
import sys
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING

from sqlalchemy import select

from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.progress import note
from kalbhav.runtime.settings import load_settings
from kalbhav.service.outbox import Outbox
from kalbhav.state import schema
from kalbhav.state.database import Database

if TYPE_CHECKING:
    from apscheduler.schedulers.background import BackgroundScheduler

LOOK_EVERY_MINUTES = 15
# A night that keeps being killed, perhaps for memory, must not call the services again and again.
_ATTEMPTS = 3


def latest_night(run_at: time) -> datetime:
    """The last time that India's clocks showed `run_at`."""
    now = clock.now()
    tonight = datetime.combine(now.date(), run_at, clock.INDIA)
    return tonight if tonight <= now else tonight - timedelta(days=1)


def is_due(home: Home) -> bool:
    """Whether no run that fetches has ended since the latest night began. One run makes up for any number missed."""
    night = latest_night(load_settings(home).run_at)
    runs = schema.runs.c
    is_tonights = runs.started_at.between(night, clock.now())  # a later one ran under a wrong clock
    try:
        since = Database(home).read(select(runs.finished_at).where(runs.fetched, is_tonights))
    except KalbhavError:
        # Let one run start, so that its report tells the operator.
        if clock.now() - night < timedelta(minutes=LOOK_EVERY_MINUTES):
            return True
        raise
    return len(since) < _ATTEMPTS and not any(run["finished_at"] for run in since)


def start(home: Home) -> "BackgroundScheduler":
    """Look now, and then every quarter of an hour in step with `run_at`, whether a night is due. Returns at once."""
    from apscheduler.schedulers.background import BackgroundScheduler
    from apscheduler.triggers.cron import CronTrigger

    first_minute = load_settings(home).run_at.minute % LOOK_EVERY_MINUTES
    trigger = CronTrigger(minute=f"{first_minute}/{LOOK_EVERY_MINUTES}", timezone=clock.INDIA)
    scheduler = BackgroundScheduler(timezone=clock.INDIA)
    scheduler.add_job(_run_if_due, trigger, [home], next_run_time=clock.now(), coalesce=True, misfire_grace_time=None)
    scheduler.start()
    return scheduler


def _run_if_due(home: Home) -> None:
    """In a process of its own, so that the server neither loads a model nor dies with the night."""
    try:
        due = is_due(home) or Outbox.of(home).is_waiting(clock.today())
    except KalbhavError as error:
        note(f"The night cannot start: {error}")
        return
    if due:
        subprocess.run([sys.executable, "-m", "kalbhav", "--home", str(home.root), "daily", "--if-due"], check=False)
