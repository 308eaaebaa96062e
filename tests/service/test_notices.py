"""Mistakes in the data that the night must notice."""

from datetime import timedelta

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.release import live_release, live_release_id
from tests.service.served import DAY, NEXT_DAY, season


def test_quotes_with_a_mistyped_year_count_for_nothing_and_are_reported(stocked, kalbhav, tonight):
    tonight(DAY)
    archive, next_year = Archive(stocked), DAY + timedelta(days=365)
    archive.add(season(next_year, days=3))
    report = kalbhav("daily", "--no-fetch", "--accept-fewer", "--json").json
    assert (report["origin"], report["series"]) == (str(NEXT_DAY), 12)
    assert "dated after today" in report["problems"][0]
    assert "dated after today" in kalbhav("status").out
    assert archive.series().collect()["ts"].max() == DAY
    assert archive.history(next_year + timedelta(days=1)).active() == []


def test_a_live_release_from_the_future_does_not_shut_out_the_true_ones(stocked, kalbhav, tonight):
    kalbhav("daily", "--no-fetch")
    tonight(DAY - timedelta(days=20))
    kalbhav("daily", "--no-fetch", "--origin", DAY - timedelta(days=19))
    assert live_release(stocked).outlook.origin == DAY - timedelta(days=19)


def two_thirds_at(factor):
    """The last 20 days of two crops in three, which is long enough for cleaning to believe them."""
    quotes = season(commodities=3).filter(pl.col("date") > DAY - timedelta(days=20), pl.col("commodity") != "Onion")
    return quotes.with_columns(pl.col("min_price", "max_price", "modal_price") * factor)


@pytest.mark.parametrize("factor", [100, 1 / 20])
def test_a_release_at_another_level_is_held_until_it_is_accepted(home, toy, kalbhav, factor):
    Archive(home).add(season(commodities=3))
    kalbhav("daily", "--no-fetch")
    good = live_release_id(home)
    Archive(home).add(two_thirds_at(factor))
    assert "steady levels: 12 of 18 series" in kalbhav("daily", "--no-fetch", "--accept-fewer", expect=1).err
    assert live_release_id(home) == good
    kalbhav("daily", "--no-fetch", "--accept-levels")
    kalbhav("daily", "--no-fetch")


def test_a_first_release_is_held_against_its_own_recent_prices(home, toy, kalbhav):
    Archive(home).add_each([[season(commodities=3)], [two_thirds_at(100)]])
    assert "their recent prices" in kalbhav("daily", "--no-fetch", expect=1).err


def test_a_feed_in_which_most_series_have_fallen_silent_is_reported(home, toy, kalbhav):
    quotes = season(markets=5, commodities=1)
    Archive(home).add(quotes.filter((pl.col("market") == "Kolar") | (pl.col("date") <= DAY - timedelta(days=14))))
    (problem,) = kalbhav("daily", "--no-fetch", "--origin", NEXT_DAY, "--json").json["problems"]
    assert problem.startswith("4 of 5 series have had no quote for 14 days")
