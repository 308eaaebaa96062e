import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kalbhav.archive import Archive
from kalbhav.quotes import FILE, as_quotes
from kalbhav.release import live_release
from kalbhav.runtime.home import Home
from kalbhav.runtime.horizon import QUANTILE_COLUMNS
from kalbhav.service.backup import back_up, restore
from tests.season.seasonal import ORIGIN, days_before, seasonal_quotes


def test_with_no_names_it_writes_every_storable_series_as_the_night_published_it(kalbhav, published, tmp_path):
    said = kalbhav("season", "--out", tmp_path / "season.parquet").out
    table = pl.read_parquet(tmp_path / "season.parquet")
    assert table.columns[:13] == ["series_id", "origin", "week", "ts", *QUANTILE_COLUMNS]
    assert (len(table), set(table["commodity"])) == (6 * 26, {"Onion", "Wheat"})
    assert table.select("week", "ts").rows()[:2] == [(1, ORIGIN), (2, days_before(-7))]
    assert "1 series of Ajwan. We cannot judge" in said

    shutil.rmtree(published.releases)
    kalbhav("season", "--out", tmp_path / "anew.parquet")
    assert_frame_equal(pl.read_parquet(tmp_path / "anew.parquet"), table, rel_tol=1e-5)


def test_one_series_is_told_with_its_years_and_support_price(kalbhav, published):
    asked = "season", "--market", "yard a", "--commodity", "wheat"
    said, document = kalbhav(*asked).out, kalbhav(*asked, "--json").json
    assert "below the minimum support price of Rs 2,585" in said
    assert "in 6 years, 2020 to 2025" in said
    assert [len(one["weeks"]) for one in document["forecasts"]] == [26]
    assert len(document["past_years"]["Wheat"]["years"]) == 6


def test_a_crop_that_does_not_keep_is_refused(kalbhav, published):
    assert "stored for months" in kalbhav("season", "--commodity", "tomato", expect=1).err


def test_later_quotes_change_no_season_whether_present_corrupted_or_absent(kalbhav, home, tmp_path):
    quotes, later = seasonal_quotes(years=4, later_days=200), pl.col("date") >= ORIGIN
    corrupted = quotes.with_columns(
        modal_price=pl.when(later).then(pl.col("modal_price").reverse() * 9).otherwise("modal_price"),
        variety=pl.when(later & (pl.col("market") == "Yard A")).then(pl.lit("Red")).otherwise("variety"),
    )
    tables = []
    for version in (quotes, corrupted, quotes.filter(~later)):
        shutil.rmtree(home.root, ignore_errors=True)
        Archive(home).add(as_quotes(version, FILE))
        kalbhav("season", "--origin", ORIGIN, "--out", tmp_path / "season.parquet")
        tables.append(pl.read_parquet(tmp_path / "season.parquet"))
    assert len(tables[0]) == 3 * 26
    assert_frame_equal(tables[0], tables[1], check_exact=True)
    assert_frame_equal(tables[0], tables[2], check_exact=True)


def test_added_support_prices_are_backed_up_and_a_faulty_table_stops_no_night(kalbhav, published, tmp_path):
    published.support_prices.write_text("crop,marketing year,price\nwheat,2026-27,26\n")
    said = kalbhav("daily", "--no-fetch").out
    assert "support prices were left out" in said
    assert live_release(published).support_prices.added == []
    back_up(published, tmp_path / "backup")
    restore(restored := Home(tmp_path / "restored"), tmp_path / "backup")
    assert restored.support_prices.read_text() == published.support_prices.read_text()
    assert len(live_release(restored).season.series) == 6


@pytest.mark.parametrize(("what", "day"), [("quotes", "date"), ("series", "ts")])
def test_export_takes_a_market_a_crop_and_days(kalbhav, published, tmp_path, what, day):
    names = "--market", "yard b", "--commodity", "onion"
    kalbhav("export", what, tmp_path / "part.csv", *names, "--from", days_before(9), "--to", days_before(3))
    part = pl.read_csv(tmp_path / "part.csv", try_parse_dates=True).select("market", "commodity", day).sort(day)
    assert part.rows() == [("Yard B", "Onion", days_before(days)) for days in (9, 7, 5, 3)]


def test_export_refuses_days_in_the_wrong_order(kalbhav, published, tmp_path):
    days = "--from", "2026-02-01", "--to", "2026-01-01"
    assert "is after" in kalbhav("export", "flagged", tmp_path / "part.csv", *days, expect=1).err
