import pickle
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbhav.covariates import find_covariates, load_covariates
from kalbhav.history import describe_series
from kalbhav.runtime.errors import KalbhavError

START = date(2021, 1, 1)
LATER = date(2021, 1, 12)  # when a daily value of START is known, under the assumed lag


def market(state="Maharashtra", district="Nashik", name="Yeola", commodity="Onion", latitude=None, longitude=None):
    labels = {"state": state, "district": district, "market": name, "commodity": commodity}
    row = {"series_id": "one", "ts": START, **labels, "latitude": latitude, "longitude": longitude}
    return describe_series(pl.DataFrame([row]))


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, description=None):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        if description is not None:
            (tmp_path / "covariates.toml").write_text(f'[[table]]\nfile = "t.csv"\n{description}', encoding="utf-8")
        return load_covariates(tmp_path)

    return write_and_load


def on(covariates, day, series=None, name="t.x"):
    value = covariates.known(name, market() if series is None else series, day, 1).item()
    return None if np.isnan(value) else value


@given(
    days=st.dictionaries(st.integers(0, 60), st.none() | st.integers(-9, 9), min_size=1).filter(
        lambda days: any(value is not None for value in days.values())
    ),
    lag=st.integers(0, 10),
    stale=st.integers(0, 10),
)
def test_known_value_is_the_newest_published_and_still_fresh(days, lag, stale, tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    dates = [START + timedelta(days=day) for day in days]
    pl.DataFrame({"date": dates, "x": list(days.values())}).write_parquet(folder / "t.parquet")
    description = f'[[table]]\nfile = "t.parquet"\nperiod = "day"\nlag_days = {lag}\nstale_days = {stale}'
    (folder / "covariates.toml").write_text(description, encoding="utf-8")

    def slowly(today):
        usable = [day for day, value in days.items() if value is not None and 0 <= today - day - lag <= stale]
        return days[max(usable)] if usable else np.nan

    known = load_covariates(folder).known("t.x", market(), START - timedelta(days=5), 100)
    np.testing.assert_array_equal(known[0], [slowly(today) for today in range(-5, 95)])


@pytest.mark.parametrize(
    "text",
    [
        "month,x\n2021-01,1\n2021-02,2",
        "month,x\n2021-01-01,1\n2021-02-01,2",
        "date,x\n2021-01-01,1\n2021-02-01,2",
        "date,x\n31/01/2021,1\n28/02/2021,2",
        "Month;x\nJan-21;1,0\nFeb-21;2,0",
        "Index by month\n\nMONTH,x\nJanuary 2021,1\n\nFebruary 2021,2",
        "month,x\n01/2021,1\n02/2021,2",
        "month,x\n2021M01,1\n2021M02,2",
        "Year,Month,x\n2021,January,1\n2021,February,2",
        "year,month,x\n2021,1,1\n2021,2,2",
    ],
)
def test_monthly_value_counts_from_the_end_of_its_month_plus_the_lag(text, load):
    covariates = load(text, "lag_days = 14")
    days = [date(2021, 2, 13), date(2021, 2, 14), date(2021, 3, 13), date(2021, 3, 14), date(2021, 6, 1)]
    assert [on(covariates, day) for day in days] == [None, 1, 1, 2, None]


@pytest.mark.parametrize(
    ("text", "first_known"),
    [
        ("date,x\n2021-01-04,1\n2021-01-05,2", date(2021, 1, 11)),
        ("date,x\n2021-01-04,1\n2021-01-11,2", date(2021, 1, 24)),
        ("month,x\n2021-01,1", date(2021, 3, 17)),
        ("date,x\n2021-01-01,1\n2021-04-01,2", date(2021, 6, 29)),
        ("year,x\n2021,1", date(2022, 6, 29)),
        ("year,x\n2021-22,1", date(2022, 9, 27)),
    ],
)
def test_undescribed_table_gets_a_late_lag_and_says_so(text, first_known, load, capsys):
    covariates = load(text)
    assert [on(covariates, first_known - timedelta(days=1)), on(covariates, first_known)] == [None, 1]
    printed = capsys.readouterr()
    assert "(assumed)" in printed.err
    assert printed.out == ""


def test_narrowest_place_wins_whatever_its_spelling(load):
    rows = ["MAHARASHTRA,NASIK,Yeola APMC,1", "MAHARASHTRA,NASIK,,2", "MAHARASHTRA,,,3", "All India,,,4", "Orissa,,,5"]
    covariates = load("date,state,district,market,x\n" + "\n".join(f"2021-01-02,{row}" for row in rows))
    places = [
        market(),
        market(district="NA"),
        market(name="Lasalgaon"),
        market(district="Pune", name="Junnar"),
        market("Punjab", "Nashik", "Yeola"),
        market("Odisha", "Puri", "Puri"),
    ]
    assert [on(covariates, LATER, place) for place in places] == [1, 1, 2, 3, 4, 5]


def test_place_respelt_within_a_table_runs_on(load):
    covariates = load("date,state,x\n2021-01-01,Orissa,1\n2021-01-02,Odisha,2", "lag_days = 0")
    assert covariates.known("t.x", market("Odisha"), START, 2).tolist() == [[1, 2]]


def test_numbered_markets_stay_apart(load):
    covariates = load("date,market,x\n2021-01-02,Yard 1,1\n2021-01-02,Yard 2,2")
    assert [on(covariates, LATER, market(name=f"Yard {number}")) for number in (1, 2, 3)] == [1, 2, None]


def test_grid_gives_the_nearest_cell_within_reach(load):
    covariates = load("Lat,Lon,date,x\n19.5,74.5,2021-01-02,1\n20.5,74.5,2021-01-02,2")
    points = [(19.9, 74.4), (20.1, 74.4), (25.0, 74.5), (None, None)]
    found = [on(covariates, LATER, market(latitude=latitude, longitude=longitude)) for latitude, longitude in points]
    assert found == [1, 2, None, None]


def test_market_without_a_district_takes_the_nearest_seat_in_its_state(load):
    covariates = load("date,state,district,x\n2021-01-02,Maharashtra,Nashik,1\n2021-01-02,Maharashtra,Pune,2")
    near_nashik = {"district": None, "name": "Ozar", "latitude": 20.1, "longitude": 73.9}
    assert on(covariates, LATER, market(**near_nashik)) == 1
    assert on(covariates, LATER, market("Gujarat", **near_nashik)) is None


def test_commodity_matches_by_name_then_gloss_then_class(load):
    items = ["Onion", "Moong", "Chillies (Dry)", "b1. VEGETABLES", "Urad", "Pulses and products"]
    text = "date,item,x\n" + "\n".join(f"2021-01-02,{item},{number}" for number, item in enumerate(items))
    covariates = load(text, 'commodities = { "Black Gram (Urd Beans)" = "Urad" }')
    names = ["ONION", "Green Gram (Moong)", "Dry Chillies", "Onion Green", "Black Gram (Urd Beans)", "Lentil", "Apple"]
    assert [on(covariates, LATER, market(commodity=name)) for name in names] == [0, 1, 2, 3, 4, 5, None]


def test_repeated_rows_are_averaged_unless_where_picks_one(load, capsys):
    text = "date,sector,code,x\n2021-01-02,Rural,7,1\n2021-01-02,Urban,7,3"
    averaged = load(text)
    assert (averaged.names, on(averaged, LATER)) == (["t.x"], 2)
    assert "averaged" in capsys.readouterr().err
    assert on(load(text, 'where = { sector = "rural" }'), LATER) == 1


def test_description_names_columns_and_the_covariate(load):
    text = "seen on,province,x,y,weight,by\n2021-01-02,Maharashtra,1,2,3,someone"
    description = 'name = "dam"\nvalues = ["y", "weight"]\ncolumns = { date = "seen on", state = "province" }'
    covariates = pickle.loads(pickle.dumps(load(text, description)))
    assert covariates.names == ["dam.weight", "dam.y"]
    assert [on(covariates, LATER, market(state), "dam.y") for state in ("Maharashtra", "Goa")] == [2, None]


@pytest.mark.parametrize(
    ("text", "description", "message"),
    [
        ("date,x\n2021-01-02,1", "lag_days = -1", "table 1 lag_days: input should be greater"),
        ("date,x\n2021-01-02,1", "lag = 1", "table 1 lag: extra .* takes: file, name"),
        ("date,x\n2021-01-02,1", "lag_days =", "not valid TOML"),
        ("date,x\n2021-01-02,1", 'values = ["y"]', "no column for y"),
        ("date,x\n2021-01-02,1", '[[table]]\nfile = "t.csv"', "Two tables give the covariate t.x"),
        ("date,x\n2021-01-02,1", '[[table]]\nfile = "gone.csv"', "gone.csv"),
        ("date,kind,x\n2021-01-02,a,1", 'values = ["x"]\nwhere = { kind = "b" }', "no figures that meet its `where`"),
        ("date,x,by\n2021-01-02,1,me", None, "'me' is not a plain number.*`values`"),
        ("date,x\n2021-01-02,1\n,2\n2021-01-03,1", None, "line 3, the date is missing"),
        ("month,x\nJune,1", None, "line 2, 'June' is not a month"),
        ("month,x\n01/01/2021,1\n02/01/2021,2", None, "day and month seem swapped"),
        ("date,x\n11/01/2020,1\n12/01/2020,1\n01/01/2021,2", None, "day and month seem swapped"),
        ("state,x\nGoa,1", "", "no date, month or year column"),
        ("state,x\nGoa,1", None, "not a folder with a dated table"),
    ],
)
def test_faulty_input_is_named(text, description, message, load):
    with pytest.raises(KalbhavError, match=message):
        load(text, description)


def test_description_from_a_newer_version_is_refused(tmp_path):
    (tmp_path / "covariates.toml").write_text("format = 2", encoding="utf-8")
    with pytest.raises(KalbhavError, match="newer kalbhav"):
        load_covariates(tmp_path)


def test_absent_or_empty_folder_has_none(tmp_path):
    assert find_covariates(tmp_path) is None
    assert find_covariates(tmp_path / "absent") is None


def test_value_dated_on_the_origin_never_reaches_a_history(load, history):
    text = f"date,x\n{history.origin - timedelta(days=1)},1\n{history.origin},2"
    known = history.with_covariates(load(text, "lag_days = 0")).covariate("t.x", history.active()[:1], 2)
    np.testing.assert_array_equal(known, [[np.nan, 1]])


def test_real_tables_load_undescribed_and_match_a_direct_query(real_data):
    folder = real_data / "covariates"
    covariates = load_covariates(folder)
    lasalgaon = market(name="Lasalgaon", latitude=20.14, longitude=74.24)
    cell = pl.read_parquet(folder / "imd_temperature_grid_daily.parquet").filter(latitude=20.5, longitude=74.5)
    onion = pl.read_parquet(folder / "wpi_food_monthly.parquet").filter(item="Onion")
    expected = {
        "imd_temperature_grid_daily.tmax_c": cell.filter(date=date(2019, 5, 24))["tmax_c"].item(),
        "wpi_food_monthly.index": onion.filter(month=date(2019, 3, 1))["index"].item(),
    }
    assert {name: on(covariates, date(2019, 5, 31), lasalgaon, name) for name in expected} == pytest.approx(expected)
