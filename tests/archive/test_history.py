import os
import pickle
import shutil
import subprocess
import sys
from datetime import timedelta

import polars as pl
import pytest

from kalbhav.archive import catalog, grouping, history_from_quotes, refreshing
from kalbhav.history import SERIES_SCHEMA
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from tests.archive.made_up import (
    START,
    assert_same_archive,
    assert_same_history,
    daily,
    day,
    eventful_quotes,
    neighbours,
)

QUOTES = eventful_quotes()


def test_an_archive_and_a_frame_give_the_same_history(archive):
    archive.add(QUOTES)
    history = archive.history()
    assert_same_history(history, history_from_quotes(QUOTES.reverse()))
    assert history.series.schema == SERIES_SCHEMA
    assert len(history.series) == 7 * 2 + 2 + 2
    assert history.series["latitude"].is_not_null().all()


def test_a_history_is_the_same_whether_later_quotes_are_present_corrupted_or_absent(archive):
    archive.add(QUOTES)
    for origin in map(day, (25, 30, 34, 36, 41)):
        past, future = QUOTES.filter(pl.col("date") < origin), QUOTES.filter(pl.col("date") >= origin)
        corrupted = [
            future.with_columns(pl.col("modal_price") * 50, pl.col("market").str.to_uppercase()),
            future.with_columns(district=pl.lit("Aaa"), variety=pl.lit("Aaa"), source=pl.lit("data.gov.in")),
        ]
        absent = history_from_quotes(past, origin)
        assert_same_history(archive.history(origin), absent)
        assert_same_history(history_from_quotes(pl.concat([past, *corrupted]), origin), absent)


def test_series_built_night_by_night_equal_those_of_one_import(archive, other):
    delay = pl.duration(days=pl.struct("market", "date").hash() % 4)
    for night in range(23, 54, 3):
        known = QUOTES.filter(pl.col("date") + delay <= day(night))
        newest_wrong = pl.when(pl.col("date") == day(night)).then(pl.col("modal_price") * 10).otherwise("modal_price")
        week = known if night == 23 else known.filter(pl.col("date") > day(night - 7))
        archive.add(week.with_columns(modal_price=newest_wrong), live=True)
    other.add(QUOTES)
    assert len(other.flagged().collect()) >= 10
    assert_same_archive(archive, other)


def test_older_history_and_aliases_added_later_equal_a_full_rebuild(archive, other, home, monkeypatch):
    monkeypatch.setattr(grouping, "ROWS_AT_ONCE", 300)
    for first, last in ((35, 49), (-110, -20), (-19, 34)):
        archive.add(QUOTES.filter(pl.col("date").is_between(day(first), day(last))))
    home.aliases.write_text("kind,state,name,same_as\nmarket,Odisha,Jatani,Banki\ncommodity,,Onion,Tomato\n", "utf-8")
    other.home.root.mkdir()
    shutil.copy(home.aliases, other.home.aliases)
    other.add(QUOTES)
    assert_same_archive(archive, other)


def test_a_late_quote_recomputes_only_its_commodity_from_its_month(archive, monkeypatch):
    archive.add(QUOTES)
    jobs, recompute = [], refreshing._recompute
    monkeypatch.setattr(refreshing, "_recompute", lambda job: jobs.append(job) or recompute(job))
    archive.add(daily([1500], start=40, grade="Late"))
    assert [(job.since, list(job.prices)) for job in jobs] == [(day(31), ["tomato"])]


def test_the_cache_can_be_thrown_away(archive, other, home):
    archive.add(QUOTES)
    other.add(QUOTES)
    shutil.rmtree(home.cache)
    assert_same_archive(archive, other)


def test_a_better_rule_mends_the_past(archive, monkeypatch):
    archive.add(daily([25, 25]))
    monkeypatch.setattr("kalbhav.archive.flags._LOWEST_PRICE", 30)
    monkeypatch.setattr(catalog, "MAKER", "newer rules")
    assert len(archive.flagged().collect()) == 2


def test_a_damaged_cache_is_named_once_and_then_made_anew(archive, home):
    archive.add(daily([900]))
    for path in home.cache.rglob("*.parquet"):
        path.write_bytes(b"damaged")
    with pytest.raises(KalbhavError, match=r"cache of cleaned series .* is damaged"):
        archive.history()
    assert archive.history().panel("Tomato").price.tolist() == [[900]]


def test_a_cache_of_another_archive_is_not_trusted(archive, other, home):
    archive.add(daily([900]))
    other.add(daily([950]))
    shutil.rmtree(home.archive)
    shutil.copytree(other.home.archive, home.archive)
    assert archive.series().collect()["target"].to_list() == [950]


def test_an_open_history_outlives_an_update_and_old_files_go_later(archive, home):
    def age_files():
        for path in (home.cache / "series").iterdir():
            os.utime(path, (0, 0))
        return len(list((home.cache / "series").iterdir()))

    archive.add(daily([900]))
    history = pickle.loads(pickle.dumps(archive.history()))
    in_use = age_files()
    archive.add(daily([950]))
    assert history.panel("Tomato").price.tolist() == [[900]]
    twice = age_files()
    archive.add(daily([970]))
    assert in_use < twice == age_files()


def test_corrected_coordinates_take_effect(archive, home):
    archive.add(daily([900]))
    assert archive.history().series["latitude"][0] != 13.5
    home.coordinates.write_text("state,district,market,latitude,longitude\nKarnataka,Kolar,Malur,13.5,78\n", "utf-8")
    assert archive.history().series["latitude"][0] == 13.5


def test_reading_a_history_loads_no_heavy_library_and_no_table_of_towns(archive, home):
    archive.add(daily([900]))
    archive.history()
    script = (
        "import sys, pathlib, kalbhav.archive, kalbhav.runtime.home;"
        "kalbhav.archive.Archive(kalbhav.runtime.home.Home(pathlib.Path(sys.argv[1]))).history().panel('Tomato').price;"
        "print({'numba', 'scipy', 'pandas', 'pyarrow', 'joblib', 'filelock'} & set(sys.modules),"
        "kalbhav.places.gazetteer.table.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, home.root], text=True).strip() == "set() 0"


@pytest.mark.parametrize(
    ("later", "origin"),
    [
        (daily([900], start=15), 16),
        (daily([0], start=15), 10),
        (daily([900], start=15, source="survey"), 10),
        (daily([900], start=100), 10),
        (pl.concat([daily([900], start=100), daily([900], start=9000)]), 10),
        (neighbours([900] * 2, start=100), 102),
    ],
)
def test_the_default_origin_follows_unflagged_official_quotes_but_no_stray(later, origin):
    assert history_from_quotes(pl.concat([neighbours([900] * 10), later])).origin == day(origin)


def test_a_quote_dated_after_today_does_not_move_the_default_origin():
    today = (clock.today() - START).days
    quotes = pl.concat([daily([900] * 10, start=today - 9), daily([900], start=today + 5)])
    assert history_from_quotes(quotes).origin == clock.today() + timedelta(days=1)


def test_a_lone_market_that_resumes_after_a_gap_moves_the_default_origin():
    assert history_from_quotes(pl.concat([daily([900] * 10), daily([900], start=100)])).origin == day(101)


def test_without_a_usable_price_the_message_says_what_to_do(archive):
    with pytest.raises(KalbhavError, match="kalbhav import"):
        archive.history()
    archive.add(daily([30], unit="bundle"))
    with pytest.raises(KalbhavError, match="No quote has a usable price"):
        archive.history()
    assert archive.history(day(5)).series.is_empty()
    assert archive.series().collect().is_empty()


def test_a_homes_covariates_reach_its_history(archive, home):
    archive.add(daily([900] * 40))
    home.covariates.mkdir()
    assert archive.history().covariate_names == []
    (home.covariates / "weather.csv").write_text("date,state,rain\n2023-12-20,Karnataka,7\n", encoding="utf-8")
    history = archive.history()
    (name,) = history.covariate_names
    assert 7 in history.covariate(name, history.series["series_id"].to_list(), 40)
