import queue
import subprocess
from datetime import UTC, datetime, time, timedelta

import pytest

from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.service import run_log, schedule
from kalbhav.service.report import Outcome, Report
from kalbhav.service.schedule import is_due, latest_night
from kalbhav.state.database import Database
from tests.service.served import DAY, NEXT_DAY


def log_run(home, fetched=True, ended=True):
    number, _ = run_log.begin(Database(home), fetched, "acquire")
    if ended:
        run_log.end(Database(home), number, Report(Outcome.HELD), None)


def test_the_night_is_at_20_in_india_whatever_the_machines_zone(tonight):
    tonight(DAY, hour=20)
    assert latest_night(time(20)) == datetime(2024, 6, 10, 14, 30, tzinfo=UTC)
    tonight(DAY, hour=19)
    assert latest_night(time(20)) == datetime(2024, 6, 9, 14, 30, tzinfo=UTC)


def test_a_night_is_due_once_and_one_run_catches_up_after_downtime(home, tonight, each_database):
    tonight(DAY)
    assert is_due(home)
    log_run(home)
    tonight(NEXT_DAY, hour=19)
    assert not is_due(home)
    tonight(DAY + timedelta(days=5), hour=9)
    assert is_due(home)
    log_run(home)
    assert not is_due(home)
    tonight(DAY + timedelta(days=5), hour=20)
    assert is_due(home)


def test_a_run_without_fetching_does_not_count(home, tonight):
    tonight(DAY)
    log_run(home, fetched=False)
    assert is_due(home)


def test_a_killed_night_is_tried_again_but_not_for_ever(home, tonight):
    tonight(DAY)
    for still_due in (True, True, False):
        log_run(home, ended=False)
        assert is_due(home) == still_due


def test_with_a_broken_database_one_run_starts_so_that_it_can_report(home, tonight):
    home.root.mkdir()
    home.database.write_bytes(b"no database" * 100)
    tonight(DAY)
    assert is_due(home)
    tonight(DAY, hour=21)
    with pytest.raises(KalbhavError, match="damaged"):
        is_due(home)


def test_settings_spoilt_while_serving_are_named_in_one_line_and_start_no_night(home, monkeypatch, capsys):
    commands = []
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command))
    home.root.mkdir()
    home.settings.write_text("weather = True", encoding="utf-8")
    schedule._run_if_due(home)
    (line,) = capsys.readouterr().err.splitlines()
    assert "settings.toml cannot be read" in line
    assert not commands


def test_if_due_runs_the_night_once(stocked, kalbhav, tonight):
    tonight(DAY)
    assert "published" in kalbhav("daily", "--if-due").out
    assert kalbhav("daily", "--if-due").out == ""


def test_the_scheduler_catches_up_at_once_and_next_looks_on_the_stroke_of_20(home, monkeypatch):
    commands = queue.Queue()
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.put(command))
    scheduler = schedule.start(home)
    try:
        assert commands.get(timeout=30)[-4:] == ["--home", str(home.root), "daily", "--if-due"]
        (job,) = scheduler.get_jobs()
    finally:
        scheduler.shutdown()
    just_before = datetime(2024, 6, 10, 14, 20, tzinfo=UTC)
    assert job.trigger.get_next_fire_time(None, just_before) == datetime.combine(DAY, time(20), clock.INDIA)
