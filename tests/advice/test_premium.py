import numpy as np
import pytest

from kalbhav.advice.premium import credited_share, is_frozen, most_quintals, usual_arrivals, usual_premium
from tests.advice.invented import Market, outlook_of


def test_a_usual_premium_is_not_credited_but_a_usual_discount_counts_in_full():
    outlook = outlook_of(Market(), Market("Dear", 2500), Market("Cheap", 1500), Market("New", 3000))
    outlook.recent_prices[1, -10:] = 4000
    outlook.recent_prices[3, :-14] = np.nan
    premium = usual_premium(outlook, 0, np.arange(1, 4))
    assert premium == pytest.approx([1.25, 0.75, np.nan], nan_ok=True, rel=0.01)
    assert credited_share(premium[:2]) == pytest.approx([0.8, 1], rel=0.01)


def test_a_market_takes_a_quarter_of_its_usual_day_and_little_if_that_is_unknown():
    outlook = outlook_of(Market(), Market(variety="Red"), Market("Unknown"))
    outlook.recent_arrivals[:] = np.nan
    outlook.recent_arrivals[0, -4:] = [8, 0, 400, 2]
    assert most_quintals(usual_arrivals(outlook, np.arange(3))).tolist() == [20, 20, 5]


def test_a_price_that_has_long_stood_still_is_frozen():
    outlook = outlook_of(*(Market(name) for name in "ABCD"))
    outlook.recent_prices[:] = np.arange(1, 92)
    outlook.recent_prices[1, -6:] = 500
    outlook.recent_prices[2:, -30:] = np.nan
    outlook.recent_prices[2, -30::6] = outlook.recent_prices[3, -30::10] = 500
    assert is_frozen(outlook, np.arange(4)).tolist() == [False, False, True, False]
