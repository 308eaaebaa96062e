import multiprocessing
import os
import sys
from datetime import timedelta

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.release import live_release, series_record
from kalbhav.runtime.stored import DRAFT_PREFIX
from tests.service import killed_night
from tests.service.served import DAY, same_rows, season

LAST_DAY = DAY + timedelta(days=2)
QUOTES = season(LAST_DAY, markets=3, commodities=1, days=60)
# A step, and how many of its changes on disk are let through.
POINTS = [("acquire", 4), ("clean", 99), ("predict", 99), ("archive", 1), ("check and publish", 99), ("report", 4)]
HEAVY = ("kalbhav", "alembic.command", "numba", "joblib")


@pytest.fixture
def second_night(home, toy, kalbhav):
    """A home with a live release, and two more days of quotes in its inbox."""
    Archive(home).add(QUOTES.filter(pl.col("date") <= DAY))
    kalbhav("daily", "--no-fetch")
    QUOTES.filter(pl.col("date") > DAY).write_parquet(home.inbox / "new.parquet")
    os.utime(home.inbox / "new.parquet", (0, 0))
    return home


def in_a_process(target, home, *arguments):
    """A fork server, where there is one, imports everything just once."""
    context = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
    context.set_forkserver_preload([killed_night.__name__, *(name for name in sys.modules if name.startswith(HEAVY))])
    process = context.Process(target=target, args=(home.root, dict(os.environ), *arguments))
    process.start()
    process.join()
    return process.exitcode


def assert_the_next_run_finishes(home, kalbhav):
    was_live = live_release(home).outlook
    assert was_live.evidence(0)
    report = kalbhav("daily", "--no-fetch", "--json").json
    assert same_rows(Archive(home).quotes(), QUOTES)
    assert live_release(home).outlook.origin == LAST_DAY + timedelta(days=1)
    origins = {past.origin for past in series_record(home, was_live.series["series_id"][0])}
    assert origins == {DAY + timedelta(days=1), LAST_DAY + timedelta(days=1)}
    assert not list(home.root.rglob(f"{DRAFT_PREFIX}*"))
    return report


@pytest.mark.parametrize(("step", "change"), POINTS)
def test_a_killed_night_loses_nothing_and_the_next_one_finishes(second_night, kalbhav, step, change):
    assert in_a_process(killed_night.run_until, second_night, step, change) == killed_night.KILLED
    assert kalbhav("status", "--json").json["last_run"]["outcome"] == "interrupted"
    (problem,) = assert_the_next_run_finishes(second_night, kalbhav)["problems"]
    assert f"interrupted in its {step} step" in problem


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on file sizes")
def test_a_night_that_cannot_write_loses_nothing_and_the_next_one_finishes(second_night, kalbhav):
    assert in_a_process(killed_night.run_without_room, second_night, 1000) == 1
    assert_the_next_run_finishes(second_night, kalbhav)


def test_a_full_disk_is_reported_and_the_next_night_finishes(second_night, kalbhav, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        assert "The disk is full" in kalbhav("daily", "--no-fetch", expect=1).err
    assert_the_next_run_finishes(second_night, kalbhav)
