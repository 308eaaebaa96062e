from datetime import date

import pandas as pd
import polars as pl
import pytest

import kalbhav
from kalbhav.runtime.errors import KalbhavError
from tests.sources.reading import written

DAYS = pd.date_range("2025-03-10", periods=5)
PRICES = [1400.0, 1410, 1420, 1430, 1440]
ONE = pd.DataFrame({"ds": DAYS, "y": PRICES})
TWO = pd.concat([ONE.assign(unique_id="Banki"), ONE.assign(unique_id="Puri", y=ONE["y"] + 500)])


def last_prices(frame, **keywords):
    table = kalbhav.forecast(frame, model="last_value", **keywords)
    table = table if isinstance(table, pl.DataFrame) else pl.from_pandas(table)
    return table.filter(pl.col("ts").cast(pl.Date) == date(2025, 3, 15)).select("market", "commodity", "q0.5").rows()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("frame", "keywords"),
    [
        (ONE, {}),
        (pd.Series(PRICES, DAYS), {}),
        (pd.Series(PRICES, DAYS.date, name="close") / 100, {"unit": "kg"}),
        (ONE.set_axis(["when", "much"], axis=1), {"columns": {"date": "when", "price": "much"}}),
    ],
)
def test_one_series_needs_no_names(frame, keywords):
    assert last_prices(frame, **keywords) == [("Unnamed", "Unnamed", 1440)]


@pytest.mark.parametrize(
    "frame",
    [
        pl.from_pandas(TWO),
        TWO.set_axis(["timestamp", "target", "item_id"], axis=1).set_index(["item_id", "timestamp"]),
    ],
)
def test_ids_tell_series_apart_and_a_market_chooses_one(frame):
    assert last_prices(frame, commodity="Onion") == [("Banki", "Onion", 1440), ("Puri", "Onion", 1940)]
    assert last_prices(frame, commodity="Onion", market="Puri") == [("Puri", "Onion", 1940)]


def test_ids_may_be_crops_or_our_own_and_a_frame_may_be_wide():
    crops = TWO.replace({"Banki": "Onion", "Puri": "Potato"})
    assert last_prices(crops, market="Ara") == [("Ara", "Onion", 1440), ("Ara", "Potato", 1940)]
    assert last_prices(ONE.assign(series_id="mandi|Bihar|NA|Ara|Maize|NA")) == [("Ara", "Maize", 1440)]
    with pytest.warns(UserWarning, match="read as each column's market"):
        wide = last_prices(TWO.pivot(index="ds", columns="unique_id", values="y"), market="Puri")
    assert wide == [("Puri", "Unnamed", 1940)]


def test_errors_and_warnings_name_keywords_and_no_flags(tmp_path):
    with pytest.raises(KalbhavError, match=r'columns=\{"market": "shop"\}.*ignore=\["shop"\]'):
        last_prices(TWO.rename(columns={"unique_id": "shop"}))
    with pytest.raises(KalbhavError, match='Add state="NAME", market="NAME", commodity="NAME"'):
        kalbhav.read_quotes(written(tmp_path, "Date,Rate\n17/3/25,900"))
    with pytest.warns(UserWarning, match='unit="kg".*trust_prices=True'):
        last_prices(ONE.assign(y=ONE["y"] / 50), commodity="Onion")


def test_an_origin_with_a_zone_is_its_day_in_india():
    table = kalbhav.forecast(ONE, model="last_value", origin="2025-03-12T18:30:00+00:00")
    assert (table["ts"].min().date(), table["q0.5"][0]) == (date(2025, 3, 13), 1420)
