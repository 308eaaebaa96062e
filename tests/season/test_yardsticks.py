from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.answers import yardsticks
from kalbhav.answers.catalog import Catalog
from kalbhav.forecasting.outlooks import make_outlook
from kalbhav.history import History
from kalbhav.history.gaps import median_of
from kalbhav.models import create_model
from kalbhav.names.staples import staple_of
from kalbhav.release.folder import read_release, write_release
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.support_prices import SupportPrices, load_support_prices

ORIGIN = date(2026, 12, 7)


@pytest.mark.parametrize(
    ("commodity", "variety", "day", "rupees"),
    [
        ("Wheat", None, date(2026, 12, 1), 2585),
        ("Wheat", None, date(2026, 3, 31), 2425),
        ("Wheat", None, date(2027, 4, 1), 2610),
        ("Wheat", None, date(2028, 4, 1), None),
        ("Soybean", "Yellow", date(2026, 9, 30), 5328),
        ("Soyabean", "Yellow", date(2026, 10, 1), 5708),
        ("Copra", "Ball", date(2026, 1, 1), 12500),
        ("Copra", "Other", date(2026, 1, 1), 12027),
        ("Red gram/Arhar/Tur(whole)", None, date(2026, 1, 1), 8000),
        ("Arhar Dal(Tur Dal)", None, date(2026, 1, 1), None),
        ("Paddy(Basmati)", None, date(2026, 1, 1), None),
        ("Onion", None, date(2026, 1, 1), None),
    ],
)
def test_the_support_price_is_that_of_the_crops_marketing_year(commodity, variety, day, rupees):
    found = SupportPrices().in_force(commodity, variety, day)
    assert (found and found.rupees) == rupees


@pytest.mark.parametrize("name", ["Cowpea(Veg)", "Turmeric(raw)", "Onion Green", "Sweet Potato", "Rice", "Green Peas"])
def test_a_fresh_or_milled_namesake_is_not_a_staple(name):
    assert staple_of(name) is None


def test_an_operator_adds_a_year_as_they_would_type_it(tmp_path):
    path = tmp_path / "support_prices.csv"
    path.write_text('Rabi MSP\n\nCommodity;Marketing Season;MSP (Rs/quintal)\nWHEAT;RMS 2028-29;"2,750"\n')
    assert load_support_prices(path).in_force("Wheat", None, date(2028, 4, 1)).rupees == 2750


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("tomato,,2028-29,900", "has no support price"),
        ("wheat,,2028-30,2750", "not a marketing year"),
        ("wheat,,2028-29,27.5", "rupees a quintal"),
        ("jowar,white,2028-29,4200", "or write 'maldandi'"),
        ("wheat,,2028-29,2750\nwheat,,2028,2800", "line 3: an earlier row"),
    ],
)
def test_a_faulty_row_is_refused_with_its_cause(tmp_path, rows, cause):
    path = tmp_path / "support_prices.csv"
    path.write_text(f"crop,grade,marketing_year,price\n{rows}\n")
    with pytest.raises(KalbhavError, match=cause):
        load_support_prices(path)


def test_the_quick_median_is_numpys():
    values = np.random.default_rng(0).random((200, 7))
    values[values > 0.6] = values[0] = np.nan
    with pytest.warns(RuntimeWarning):
        np.testing.assert_allclose(median_of(values), np.nanmedian(values, axis=1))


def rising_history():
    """A rupee more each day, up to 5,999 in the old market and 2,099 in the new one."""
    parts = [
        pl.DataFrame({"ts": [ORIGIN - timedelta(days - day) for day in range(days)]}).with_columns(
            series_id=pl.lit(market),
            market=pl.lit(market),
            state=pl.lit("Karnataka"),
            district=pl.lit("Gadag"),
            commodity=pl.lit("Wheat"),
            target=2000.0 + pl.int_range(days),
        )
        for market, days in (("old", 4000), ("young", 100))
    ]
    return History.from_frame(pl.concat(parts))


def catalog_of(home, **extras):
    history, model = rising_history(), create_model("last_value")
    model.fit(history)
    return Catalog(read_release(home, write_release(home, make_outlook("last_value", model, history), {}, **extras)))


def test_a_release_holds_ten_years_of_prices(home):
    catalog = catalog_of(home, history=rising_history())
    old, young = catalog.listings
    assert yardsticks.last_year(catalog, old) == yardsticks.LastYear(date(2025, 12, 6), 5999 - 365, "up")
    assert yardsticks.last_year(catalog, young) is None
    months = yardsticks.monthly_prices(catalog, old)
    assert (len(months), months[0][0], months[-1]) == (120, date(2017, 1, 1), (date(2026, 12, 1), 5996.5))
    of_young, of_old = catalog.release.past.days([young.row, old.row], date(2020, 1, 1), date(2026, 12, 5))
    assert (of_young["price"].to_list(), of_old["day"][0]) == (list(range(2000, 2099)), date(2020, 1, 1))


def test_a_release_without_past_prices_still_has_the_support_price(home):
    catalog = catalog_of(home)
    old, young = catalog.listings
    assert (yardsticks.last_year(catalog, old), yardsticks.monthly_prices(catalog, old)) == (None, [])
    assert yardsticks.support_price(catalog, old) == yardsticks.Floor(2585, date(2026, 4, 1), None, False)
    assert yardsticks.support_price(catalog, young).market_is_below


def test_an_operators_correction_travels_in_the_release(home, tmp_path):
    (tmp_path / "own.csv").write_text("crop,year,msp\nwheat,2026-27,2600\n")
    catalog = catalog_of(home, support_prices=load_support_prices(tmp_path / "own.csv"))
    assert yardsticks.support_price(catalog, catalog.listings[0]).price == 2600
