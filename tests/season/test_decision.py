from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbhav.advice.figures import data_rows
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.season import Holding, advise_season
from kalbhav.advice.season.costs import default_cost, settle_costs
from kalbhav.advice.season.records import Call
from kalbhav.advice.terms import Remarks, settle_terms
from kalbhav.backtest.season import replay_season
from kalbhav.names.staples import STAPLES, staple_of
from kalbhav.season_outlook import PastYears, SeasonOutlook
from tests.season.seasonal import ORIGIN, history_of, seasonal_quotes

FEBRUARY = date(2026, 2, 16)


def season_of(commodity, rise, spread=0.1, origin=ORIGIN):
    """From Rs 2,000 evenly to `rise` times that. The past years ended at 0.5, 1.2 and 3 times their start."""
    along = np.arange(1, 27)[:, None] / 26
    quantiles = 2000 * (rise * (1 + spread * np.linspace(-1, 1, 9))) ** along
    past = PastYears((2023, 2024, 2025), (np.array([0.5, 1.2, 3]) ** along).T, False, 1.0)
    series = pl.DataFrame({"series_id": ["one"], "commodity": [commodity], "state": ["Maharashtra"]})
    return SeasonOutlook(origin, False, series, quantiles[None], {commodity: past})


def advise(season, holding=None, support_price=None, gain_to_beat=0, **lot):
    lot = Lot(**{"quintals": 10, "commission_percent": 0} | lot)
    return advise_season(season, 0, lot, 2000, None, holding, support_price, gain_to_beat)


def test_the_costs_are_those_worked_out_by_hand():
    advice = advise(season_of("Wheat", 1.3))
    stay = advice.stay
    # 178 days: Rs 10 a month, 12% a year on Rs 2,000, and 0.1% a month lost of all that must come back.
    assert (stay.day, stay.costs) == (date(2026, 10, 15), {"rent": 58, "handling": 64, "interest": 117, "loss": 13})
    assert (stay.price_now, stay.needed, stay.likely) == (2000, 2252, 2600)
    assert (stay.years_beaten, stay.worst_year) == (2, 2023)
    assert (advice.call, advice.likely_gain, advice.worst_year_gain) == (Call.STORE, 3460, -12447)


@given(
    st.sampled_from(["Onion", "Soyabean", "Garlic"]),
    st.floats(0.5, 4),
    st.floats(0.01, 0.8),
    st.floats(0, 10),
    st.floats(0, 40),
    st.sampled_from([None, 2300]),
)
def test_the_price_needed_breaks_even_and_the_risk_is_kept(commodity, rise, spread, commission, risk, offer):
    lot = {"commission_percent": commission, "risk_percent": risk, "offer": offer, "market_km": 20}
    advice = advise(season_of(commodity, rise, spread), **lot)
    series = {"commodity": commodity, "state": "Maharashtra"}
    costs = settle_costs(staple_of(commodity), series, Lot(10, **lot), Holding(), 2000, ORIGIN, None)
    for stay in advice.stays:
        assert stay.price_now + sum(stay.costs.values()) == stay.needed
        assert costs.gain(stay.needed, (stay.day - ORIGIN).days) == pytest.approx(0, abs=3)
        assert stay.day <= advice.last_day
    assert advice.quintals_stored + advice.quintals_sold == 10
    if advice.stores:
        assert advice.likely_gain > 0
        assert -advice.bad_case <= risk / 100 * 10 * costs.net_now + 1


@pytest.mark.parametrize(
    ("rise", "spread", "lot", "call"),
    [
        (1.05, 0.1, {}, Call.DOES_NOT_PAY),
        (1.14, 0.1, {}, Call.TOO_CLOSE),
        (1.2, 0.1, {}, Call.STORE_PART),
        (1.2, 0.1, {"risk_percent": 0}, Call.TOO_RISKY),
        (1.3, 0.1, {"gain_to_beat": 4000}, Call.SOONER_IS_BETTER),
        (1.3, 0.1, {"storage": Storage.NONE}, Call.NO_STORE),
        (1.3, 0.1, {"cash_by": ORIGIN + timedelta(days=14)}, Call.CASH_TOO_SOON),
        (1.3, 0.1, {"age_days": 360}, Call.LIFE_TOO_SHORT),
    ],
)
def test_each_call_has_its_cause(rise, spread, lot, call):
    assert advise(season_of("Wheat", rise, spread), **lot).call is call


def test_only_rabi_onion_keeps_and_only_for_six_months_from_harvest():
    august = season_of("Onion", 3, origin=date(2026, 8, 3))
    assert advise(august).call is Call.NOT_RABI
    assert advise(august, age_days=100).stays[-1].day == date(2026, 10, 22)


def test_potato_pays_a_flat_rent_once_and_leaves_by_the_closing_date():
    assert {stay.costs["rent"] for stay in advise(season_of("Potato", 2, origin=FEBRUARY)).stays} == {240}
    assert advise(season_of("Potato", 2, origin=FEBRUARY), storage=Storage.AMBIENT).call is Call.NEEDS_COLD_STORE
    july = season_of("Potato", 2, origin=date(2026, 7, 6))
    assert advise(july).call is Call.NOT_LOADING
    last = advise(july, Holding(in_store=True)).stays[-1]
    assert (last.day, set(last.costs)) == (date(2026, 10, 29), {"interest", "loss"})


def test_a_pledge_loan_gives_cash_today_and_lets_the_lot_wait():
    season, soon = season_of("Wheat", 1.3), ORIGIN + timedelta(days=40)
    plain = advise(season, Holding(interest_percent=36), cash_by=soon)
    pledged = advise(season, Holding(pledge_loan=True, interest_percent=36), 1500, cash_by=soon)
    assert plain.stays[-1].day <= soon < pledged.stay.day
    assert pledged.pledge_cash == 0.6 * 1500 * pledged.quintals_stored
    assert pledged.stays[-1].costs["interest"] == round((900 * 0.095 + 1100 * 0.36) * 178 / 365)


def test_every_staple_has_every_cost_and_each_is_sourced_or_called_assumed():
    rows = data_rows("season_costs.csv")
    for staple in STAPLES.values():
        assert all(default_cost(staple, row["cost"]).figure >= 0 for row in rows)
    unsourced = [row for row in rows if float(row["figure"]) and not row["source"]]
    assert all(row["remark"].startswith("Assumed") for row in unsourced)


@pytest.mark.parametrize("commodity", [*STAPLES, "Kapas", "Paddy(Common)", "Bengal Gram(Gram)(Whole)"])
def test_a_crop_has_one_life_loss_and_flat_rent_for_a_month_and_for_a_season(commodity):
    staple = staple_of(commodity)
    lot = Lot(10, Storage.COLD if staple.name == "potato" else None)
    month = settle_terms(lot, commodity, FEBRUARY, 30, Remarks())
    season = settle_costs(staple, {"commodity": commodity, "state": None}, lot, Holding(), 2000, FEBRUARY, None)
    assert month.last_day == next(each.figure for each in season.assumptions if each.code == "keeps_days")
    assert month.daily_loss == pytest.approx(1 - season.kept(1), rel=0.1)
    assert month.flat_fee == season.flat_rent


def test_the_backtest_sells_at_later_quotes_and_decides_without_them():
    quotes, cut = seasonal_quotes(swing=0.6, markets=1), date(2025, 5, 31)
    crashed = quotes.with_columns(pl.col("modal_price") * pl.when(pl.col("date") > cut).then(0.3).otherwise(1))
    lots, after_a_crash = (replay_season(history_of(each), 2025).lots for each in (quotes, crashed))
    decided = ["origin", "share_held", "sale_day"]
    assert lots.select(decided).equals(after_a_crash.select(decided))
    assert (lots["gain"] > 0).all()
    assert (after_a_crash["gain"] < 0).all()
    first, series = lots.row(0, named=True), {"commodity": "Onion", "state": "Maharashtra"}
    next_quote = quotes.filter(pl.col("date") >= first["origin"])["modal_price"][0]
    costs = settle_costs(STAPLES["onion"], series, Lot(10), Holding(), next_quote, first["origin"], None)
    day, price = quotes.filter(pl.col("date") >= first["sale_day"]).select("date", "modal_price").row(0)
    assert first["value"] == pytest.approx(costs.net(next_quote))
    assert first["gain"] == pytest.approx(first["share_held"] * costs.gain(price, (day - first["origin"]).days))
