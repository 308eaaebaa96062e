from datetime import date, timedelta
from math import nan

import numpy as np
import polars as pl
import pytest

from kalbhav.advice import Lot, Storage, advise
from kalbhav.advice.policy import Policy
from kalbhav.backtest.monday import judge_monday, real_sales
from kalbhav.backtest.replay import Backtest, prices_after, replay
from kalbhav.backtest.summary import summarise
from kalbhav.history import History
from kalbhav.runtime.errors import KalbhavError
from tests.advice.invented import MONDAY, Market, drifting, elsewhere, outlook_of, wandering
from tests.invented import simulated_rows


def judged(markets, prices, scales=(1.0,)):
    return judge_monday(outlook_of(*markets), np.array(prices, float), scales, Policy())


def result(lots, strategy, travel, market="Home", scale=1.0):
    return lots.filter(strategy=strategy, travel=travel, market=market, cost_scale=scale).row(0, named=True)


def test_a_sale_takes_the_next_real_quote_or_waits_to_the_end_for_the_last():
    prices = np.full((1, 45), nan)
    prices[0, [2, 10]] = 110, 120
    sales = real_sales(prices, np.array([100.0]))
    assert sales.price[[0, 2, 3, 11], 0].tolist() == [110, 110, 120, 120]
    assert sales.delay[[0, 2, 3, 11], 0].tolist() == [2, 0, 7, 34]


def test_a_held_lot_pays_its_fee_and_losses_and_waits_for_a_quote():
    prices = [[2000] * 7 + [nan, 2600] + [1000] * 36]
    lots = judged([Market(cases=drifting(0.05), commodity="Tomato")], prices, (1.0, 2.0))
    for scale in (1, 2):
        kept = (1 - 0.0071 * scale) ** 7 * (1 - 0.014 * scale)
        gain = 10 * ((2600 * kept - 2000) * (1 - 0.06 * scale) - 7 * 15 * scale)
        for strategy in ("advice", "always hold"):
            held = result(lots, strategy, False, scale=scale)
            assert (held["days_held"], held["days_late"], held["gain"]) == (7, 1, pytest.approx(gain))


def test_chasing_a_price_loses_the_freight_twice_when_the_market_is_shut_and_the_gap_gone():
    markets = Market(), elsewhere(price=2500)
    lots = judged(markets, [[2000] * 45, [nan] + [2000] * 44])
    assert result(lots, "chase", True)["gain"] == pytest.approx(-2 * 65 * 21 - 18_800 * 0.0022)
    assert not result(lots, "chase", True, "Far")["acted"]
    assert not result(lots, "hindsight", True)["acted"]


@pytest.mark.parametrize(
    ("far", "strict"),
    [
        (elsewhere(price=3000, usual=2400), 10 * 0.94 * 500 - 65 * 21),
        (elsewhere(price=3000, tonnes=2), 5 * 0.94 * 1000 - 65 * 14),
        (elsewhere(price=3000, usual=3000), 0),
        (elsewhere(price=3000, variety="Other"), 0),
    ],
)
def test_the_strict_gain_leaves_out_premium_size_and_variety_and_the_reported_one_does_not(far, strict):
    advised = result(judged([Market(), far], [[2000] * 45, [3000] * 45]), "advice", True)
    assert (advised["gain"], advised["as_reported_gain"]) == pytest.approx((strict, 10 * 0.94 * 1000 - 65 * 21))


def test_hindsight_takes_the_best_real_day_and_market():
    prices = np.full((2, 45), 2000.0)
    prices[0, 5], prices[1, 9] = 2500, 4000
    lots = judged([Market(), elsewhere(price=2000)], prices)
    best = [result(lots, "hindsight", travel) for travel in (False, True)]
    assert [(lot["km"], lot["days_held"]) for lot in best] == [(0, 5), (65, 9)]


def test_a_lot_needs_a_quote_in_the_week_before_and_one_in_the_month_after():
    markets = Market(silent_days=6), Market("Silent", silent_days=7), Market("Gone")
    lots = judged(markets, [[2000] * 45, [2000] * 45, [nan] * 45])
    assert set(lots["market"]) == {"Home"}


def test_a_sample_judges_fewer_lots_in_the_same_way():
    outlook = outlook_of(Market(), *(elsewhere(f"M{n}", 1500 + 300 * n) for n in range(5)))
    prices = np.tile(outlook.series["last_price"].to_numpy()[:, None], 45)
    whole, third = (judge_monday(outlook, prices, (1.0,), Policy(), sample=sample) for sample in (1, 3))
    assert third["market"].n_unique() == 2
    assert third.equals(whole.filter(pl.col("market").is_in(third["market"].to_list())))


def test_the_backtest_gives_the_advice_that_a_farmer_would_get():
    markets = [
        Market(
            f"M{n}",
            1800 + 150 * n,
            wandering(n, 0.01 * (n % 4), 0.03),
            "Tomato",
            km_north=15.0 * n,
            usual=2000,
            tonnes=n,
        )
        for n in range(12)
    ]
    lots = judged(markets, np.full((12, 45), 2000.0)).filter(strategy="advice", travel=True)
    advised = [advise(outlook_of(*markets), row, Lot(10, Storage.COLD)) for row in range(12)]
    assert lots["promised_gain"].fill_null(0).to_list() == pytest.approx([each.likely_gain for each in advised], abs=3)
    assert len({advice.action for advice in advised}) > 1


def test_later_prices_change_the_outcomes_but_never_the_advice():
    rows = simulated_rows(markets=6, commodities=1, days=300, last_day=date(2024, 7, 10))
    first_monday = date(2024, 6, 3)
    later = pl.when(pl.col("ts") >= first_monday).then(pl.col("target") * 3).otherwise("target")
    eager = Policy(least_gain=-1, most_chance_worse=1)
    true, changed = (
        replay(History.from_frame(frame), Backtest(2024, cost_scales=(0.0,)), eager).filter(
            monday=first_monday, strategy="advice"
        )
        for frame in (rows, rows.with_columns(target=later))
    )
    decisions = ["series_id", "acted", "km", "days_held", "promised_gain", "promised_bad_case"]
    assert true["acted"].any()
    assert true[decisions].equals(changed[decisions])
    assert not true["gain"].equals(changed["gain"])


def test_outcomes_start_on_the_origin(history, analog):
    from kalbhav.forecasting.outlooks import make_outlook

    origin = history.origin - timedelta(days=40)
    outlook = make_outlook("analog", analog, history.before(origin))
    expected = history.prices(outlook.series["series_id"].to_list(), 40)
    np.testing.assert_array_equal(prices_after(history, outlook), expected)


def test_a_year_runs_from_june_and_stops_thirty_days_before_the_data_does(history):
    mondays = Backtest(2023).mondays(history)
    assert (mondays[0], mondays[-1], len(mondays)) == (date(2023, 6, 5), date(2024, 5, 27), 52)
    assert Backtest(2023).mondays(history.before(date(2023, 7, 12))) == [date(2023, 6, 5), date(2023, 6, 12)]
    for year in (2021, 2024):
        with pytest.raises(KalbhavError, match="Choose another year"):
            Backtest(year).mondays(history)


def test_the_summary_pools_lots_and_its_interval_covers_the_mean():
    random = np.random.default_rng(0)
    gain = random.normal(50, 100, 200) * (acted := random.random(200) < 0.5)
    lots = pl.DataFrame({"gain": gain, "acted": acted}).with_columns(
        pl.lit("2024-25").alias("year"),
        pl.Series("monday", [MONDAY + timedelta(weeks=lot % 20) for lot in range(200)]),
        pl.Series("commodity", ["Onion"] * 150 + ["Potato"] * 50),
        *(pl.when("acted").then(0.0).alias(f"promised_{name}") for name in ("gain", "bad_case", "chance_worse")),
        strategy=pl.lit("advice"),
        cost_scale=1.0,
        travel=True,
        value=1000.0,
        as_reported_acted=True,
        as_reported_gain=2 * pl.col("gain"),
    )
    both, onion, _ = summarise(lots).rows(named=True)
    assert (both["lots"], onion["lots"]) == (200, 150)
    assert (both["mean_gain"], onion["mean_gain"]) == pytest.approx((gain.mean(), gain[:150].mean()))
    assert (both["acted"], both["lost"]) == pytest.approx((acted.mean(), (gain < 0).sum() / acted.sum()))
    assert both["as_reported_gain"] == pytest.approx(2 * gain.mean())
    assert both["below_bad_case"] == both["lost"]
    assert 0 < both["mean_gain_low"] < both["mean_gain"] < both["mean_gain_high"] < 2 * both["mean_gain"]
