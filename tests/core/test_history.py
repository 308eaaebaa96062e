import pickle
from datetime import date

import numpy as np
import polars as pl
import pytest

from kalbhav.history import History, last_quotes
from kalbhav.runtime.errors import KalbhavError

ROWS = pl.DataFrame(
    [
        ("b", "Odisha", "Banki", "Okra", date(2024, 3, 9), 30.0),
        ("a", "Goa", "Mapusa", "Okra", date(2024, 1, 1), 10.0),
        ("b", "Odisha", "Banki", "Okra", date(2024, 3, 7), 20.0),
        ("c", "Goa", "Mapusa", "Lime", date(2024, 3, 10), 40.0),
        ("b", "Odisha", "Banki", "Okra", date(2024, 3, 10), 50.0),
    ],
    schema=["series_id", "state", "market", "commodity", "ts", "target"],
    orient="row",
).with_columns(district=pl.lit(None, pl.String))


@pytest.fixture
def small():
    return History.from_frame(ROWS, date(2024, 3, 10))


def test_nothing_from_the_origin_on_is_seen_not_even_a_name(small):
    assert small.commodities == ["Okra"]
    np.testing.assert_array_equal(small.prices(["b", "a"], 3), [[20, np.nan, 30], [np.nan] * 3])
    with pytest.raises(KalbhavError, match="cannot be extended"):
        small.before(date(2024, 3, 11))
    with pytest.raises(KalbhavError, match="no price before"):
        small.prices(["c"], 3)


def test_a_state_left_out_is_gone_from_the_panel(small):
    panel = small.without_states(["Odisha"]).panel("Okra")
    assert panel.series["series_id"].to_list() == ["a"]
    assert np.nansum(panel.price) == 10
    assert np.isnan(panel.arrivals).all()


@pytest.mark.parametrize(
    ("market", "retail"), [("Hosur (Uzhavar Sandhai)", True), ("Erragadda(Rythu Bazar)", True), ("Banki", False)]
)
def test_a_retail_market_is_known_by_its_name(market, retail):
    history = History.from_frame(ROWS.with_columns(market=pl.lit(market)))
    assert history.series["retail"].to_list() == [retail] * 3


def test_a_series_is_active_for_thirty_days_after_a_quote(small):
    assert small.before(date(2024, 1, 31)).active() == ["a"]
    assert small.before(date(2024, 2, 1)).active() == []


def test_the_last_quote_has_its_age(small):
    price, age = last_quotes(pickle.loads(pickle.dumps(small)).before(date(2024, 3, 9)).prices(["b"], 5))
    assert (price[0], age[0]) == (20, 2)
