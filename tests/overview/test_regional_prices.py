from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.answers.regional import Move, all_regional, movers, regional
from kalbhav.forecasting.common_price import middle_mean
from kalbhav.forecasting.regional import groups, make_regional
from kalbhav.release.folder import read_release, write_release
from tests.overview.markets import DAYS, FLAT, LEVELS, ORIGIN, ending_in, forecast, history_of, markets, quotes

MIDDLE = (950 * 1000 * 1050) ** (1 / 3)


def onion(parts, state="Karnataka"):
    return regional(forecast(parts)[1], "onion", state)


def largest_step(one):
    return np.abs(np.diff(np.log(one.past[-DAYS:]))).max()


def between(first, last, level=1.0):
    return np.where((np.arange(DAYS) >= first) & (np.arange(DAYS) < last), level, np.nan)


@pytest.mark.parametrize("seed", range(5))
def test_middle_mean_agrees_with_a_table(seed):
    random = np.random.default_rng(seed)
    values, market, wanted = random.normal(size=30), random.integers(12, size=30), random.random(30) < 0.6
    table = pl.DataFrame({"value": values, "market": market}).filter(wanted).group_by("market").mean()
    ordered, cut = table["value"].sort().to_list(), round(len(table) / 4 - 0.1)
    assert middle_mean(values, market, wanted) == pytest.approx(
        (np.mean(ordered[cut : len(ordered) - cut]), len(table))
    )


def test_price_is_that_of_the_middle_markets_and_follows_their_move():
    one = onion(markets(ending_in(1.5, 10)))
    assert (one.markets, one.last_day) == (7, ORIGIN - timedelta(days=1))
    np.testing.assert_allclose(one.past[-DAYS:], MIDDLE * ending_in(1.5, 10), rtol=1e-5)
    assert (one.fortnight.change, one.fortnight.markets_agreeing) == (pytest.approx(0.5, abs=1e-4), 7)


def test_dear_markets_that_come_and_go_make_no_jump():
    visitors = [quotes(between(60, 120, 4000), f"Dear{number}") for number in range(9)]
    assert largest_step(onion(markets() + visitors)) < 0.0031


def test_renaming_every_market_on_one_day_changes_nothing():
    old = markets(between(0, 150))
    new = [quotes(between(150, DAYS, level), f"Town{number} APMC") for number, level in enumerate(LEVELS)]
    one = onion(old + new)
    assert one.markets == 7
    np.testing.assert_allclose(one.past[-DAYS:], MIDDLE, rtol=0.01)


@pytest.mark.parametrize("slip", [0.1, 10])
def test_one_odd_quote_moves_neither_price_nor_forecast_even_among_three_markets(slip):
    one = onion([*markets(levels=(900, 1100)), quotes(1000 * ending_in(slip, 1), "Odd")])
    assert one.price == pytest.approx(1000, rel=0.003)
    assert one.ahead(7, ORIGIN).likely == pytest.approx(1000, rel=0.02)


def test_market_counts_once_however_many_varieties_it_has():
    varieties = [quotes(2500 * ending_in(2, 5), "Town6", variety=f"Kind{number}") for number in range(9)]
    one = onion(markets() + varieties)
    assert (one.markets, one.price) == (7, pytest.approx(MIDDLE, rel=1e-4))


def test_too_few_markets_shops_and_animals_have_no_price_and_one_state_is_not_india():
    shops = [quotes(3000 * FLAT, f"Town{number}(Uzhavar Sandhai)", state="Tamil Nadu") for number in range(4)]
    few = markets(levels=(900, 1000), commodity="Potato")
    prices = forecast(markets() + shops + few + markets(commodity="Goat"))[1]
    assert prices.table.select("commodity", "state").rows() == [("Onion", "Karnataka")]
    india = onion(markets() + markets(levels=(900, 1000), state="Goa"), None)
    assert (india.markets, india.states) == (9, 2)


def test_later_quotes_do_not_reach_an_earlier_origin():
    earlier = ORIGIN - timedelta(days=10)
    calm, wild = (next(groups(history_of(markets(path)).before(earlier))) for path in (FLAT, ending_in(3, 10)))
    np.testing.assert_array_equal(calm.common, wild.common)


def test_forecast_moves_as_its_markets_are_forecast_to():
    history = history_of(markets())
    ids = history.series["series_id"].to_list()
    quantiles = np.array(LEVELS)[:, None, None] * np.full((30, 1), 1.2) * np.geomspace(0.8, 1.25, 9)
    month = regional(make_regional(history, ids, quantiles), "onion", "Karnataka").ahead(28, ORIGIN)
    assert month.low < month.likely == pytest.approx(1.2 * MIDDLE, rel=1e-4)
    assert month.high > month.likely
    assert month.direction == "up"


@pytest.mark.parametrize(
    ("compared", "agreeing", "opposing", "is_broad"),
    [(500, 290, 120, True), (500, 240, 10, False), (5, 4, 0, True), (5, 4, 1, False), (4, 4, 0, False)],
)
def test_a_move_is_broad_if_most_markets_made_it_and_not_by_chance(compared, agreeing, opposing, is_broad):
    assert Move(7, 0.1, "up", compared, agreeing, opposing).is_broad == is_broad


def test_only_broad_and_large_moves_are_listed():
    few = markets(ending_in(1.6, 5), commodity="Garlic")[:3] + markets(commodity="Garlic")[3:]
    parts = [
        *markets(ending_in(1.1, 5)),
        *markets(ending_in(1.3, 5), commodity="Tomato"),
        *markets(ending_in(0.8, 5), commodity="Potato"),
        *markets(ending_in(1.03, 5), commodity="Wheat"),
        *markets(ending_in(2, 5), LEVELS[:4], commodity="Beans"),
        *few,
    ]
    listed = movers(list(all_regional(forecast(parts)[1])))
    names = {way: [one.commodity for one in moving] for way, moving in listed.items()}
    assert names == {"up": ["Tomato", "Onion"], "down": ["Potato"]}


def test_release_holds_the_prices_or_none(home):
    outlook, prices = forecast(markets())
    assert read_release(home, write_release(home, outlook, {})).regional is None
    stored = read_release(home, write_release(home, outlook, {}, regional=prices)).regional
    assert stored.table.equals(prices.table)
    np.testing.assert_allclose(stored.quantiles, prices.quantiles, rtol=1e-6)
    np.testing.assert_allclose(stored.past, prices.past, rtol=1e-6)
