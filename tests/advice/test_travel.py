"""A trip is advised only for money that the lot could really fetch there."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from kalbhav.advice import AdviceError, Lot, Storage, advise
from kalbhav.advice.codes import Action, Caution, Item, Verdict
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import Futures
from kalbhav.cli.advice_text import advice_text
from tests.advice.invented import Market, codes, drifting, elsewhere, outlook_of, values_of, wandering

LOT = Lot(10, Storage.NONE, commission_percent=0)
TRUSTING = Policy(forecast_error=0, waiting_error=0, gap_closing=0, gap_closing_daily=0)
FARE = 65 * 21


def trip_to(far, home=None, **changes):
    return advise(outlook_of(home or Market(), far), 0, replace(LOT, **changes), policy=TRUSTING)


def test_a_usual_premium_is_shown_apart_and_counts_only_if_the_farmer_says_so():
    dear = elsewhere(price=2400, usual=2400)
    advice, told_so = trip_to(dear), trip_to(dear, fetches_premium=True)
    assert (advice.action, advice.candidates[0].usual_premium) == (Action.SELL_NOW, 400)
    assert values_of(advice.cautions, Caution.PAYS_A_PREMIUM) == {"market": "Far", "km": 65, "rupees": 400}
    assert (told_so.action, told_so.likely_gain) == (Action.TRAVEL, 4000 - FARE)
    assert Caution.PREMIUM_COUNTED in codes(told_so.cautions)


def test_only_todays_departure_from_the_premium_counts_and_a_discount_counts_in_full():
    advice = trip_to(elsewhere(price=3000, usual=2400))
    assert [(line.code, line.rupees) for line in advice.plan.receipt] == [
        (Item.SALE, 30_000),
        (Item.USUAL_PREMIUM, -5000),
        (Item.FREIGHT, -FARE),
    ]
    assert trip_to(elsewhere(price=2000, usual=1500)).action is Action.SELL_NOW
    assert trip_to(elsewhere(price=2400, usual=1500)).likely_gain == 4000 - FARE


def test_the_premium_that_is_told_is_the_one_on_the_receipt():
    rising = elsewhere(price=3000, usual=2400, cases=drifting(0.05), shut_on=(0,))
    advice = trip_to(rising, Market(shut_on=(0,)))
    assert values_of(advice.cautions, Caution.PAYS_A_PREMIUM)["rupees"] == 3150 / 6
    assert advice.plan.receipt[1].rupees == -5250


def test_a_market_that_always_pays_far_more_sells_another_grade():
    shallots = elsewhere(price=6000, usual=4000)
    advice = trip_to(shallots)
    assert (advice.action, advice.candidates[0].ruled_out) == (Action.SELL_NOW, Verdict.UNLIKE_GRADE)
    assert Caution.PAYS_A_PREMIUM in codes(advice.cautions)
    assert trip_to(shallots, fetches_premium=True).action is Action.TRAVEL


@pytest.mark.parametrize("label", ["Other", "Deshi"])
def test_a_vague_label_matches_only_itself(label):
    vague, named = Market(variety=label), Market(variety="Red")
    assert trip_to(elsewhere(variety=label), vague).action is Action.TRAVEL
    assert trip_to(elsewhere(variety="Red"), vague).candidates == []
    assert trip_to(elsewhere(variety=label), named).candidates == []


def test_a_frozen_price_is_warned_of_at_home_and_only_listed_elsewhere():
    advice = trip_to(elsewhere(price=4000, usual=None, tonnes=2))
    assert [each.values["market"] for each in advice.cautions if "market" in each.values] == ["Home"]
    assert Caution.FROZEN_QUOTE in codes(advice.cautions)


def test_a_receipt_counts_the_vehicles_that_its_freight_pays_for():
    assert "Freight (65 km, 2 x pickup)" in advice_text(trip_to(elsewhere(), quintals=40))


def test_the_premium_is_that_of_the_whole_year():
    outlook = outlook_of(Market(), elsewhere())
    year = replace(outlook, earlier_prices=np.outer([1000, 1300], np.ones(39)))
    assert [advise(each, 0, LOT).action for each in (outlook, year)] == [Action.TRAVEL, Action.SELL_NOW]


def test_a_market_with_too_little_history_is_shown_but_not_advised():
    outlook = outlook_of(Market(), elsewhere(price=4000))
    outlook.recent_prices[1, :-14] = np.nan
    advice = advise(outlook, 0, LOT)
    assert (advice.action, advice.candidates[0].ruled_out) == (Action.SELL_NOW, Verdict.TOO_LITTLE_HISTORY)
    assert values_of(advice.cautions, Caution.DEARER_BUT_UNKNOWN)["rupees"] == 4000


@pytest.mark.parametrize(
    ("far", "verdict"),
    [
        (elsewhere(price=4000, tonnes=0.3), Verdict.MARKET_TOO_SMALL),
        (elsewhere(price=4000, usual=None), Verdict.PRICE_FROZEN),
        (elsewhere(price=4000, silent_days=3), Verdict.NOT_TRADING),
        (elsewhere(price=4000, shut_on=(0,)), Verdict.NOT_TRADING),
    ],
)
def test_a_tiny_frozen_or_shut_market_gets_no_trip(far, verdict):
    advice = trip_to(far, fetches_premium=True)
    assert (advice.action, advice.candidates[0].ruled_out, advice.plans) == (Action.SELL_NOW, verdict, [])


@pytest.mark.parametrize(
    ("tonnes", "sent", "caution"), [(10, 25, Caution.TAKES_LITTLE), (np.nan, 5, Caution.SIZE_UNKNOWN)]
)
def test_a_market_is_sent_a_quarter_of_its_day_and_the_split_shows_its_distance(tonnes, sent, caution):
    advice = trip_to(elsewhere(tonnes=tonnes), quintals=100)
    assert max(plan.quintals for plan in advice.plans) == advice.plan.quintals == sent
    assert advice.headline.text.startswith(f"Take {sent} quintals to Far, 65 km away")
    assert caution in codes(advice.cautions)


def test_a_lot_that_is_large_for_its_own_market_is_warned():
    small, large = (trip_to(elsewhere(), Market(tonnes=4), quintals=quintals) for quintals in (10, 11))
    assert Caution.LARGE_FOR_MARKET not in codes(small.cautions)
    assert values_of(large.cautions, Caution.LARGE_FOR_MARKET)["quintals"] == 40


def test_freight_is_the_fare_of_the_vehicle_unless_a_rate_is_given():
    by_truck, by_rate = trip_to(elsewhere(), quintals=80).plan, trip_to(elsewhere(), freight=2).plan
    assert (by_truck.vehicles, by_truck.costs["freight"]) == (["truck"], 65 * 61)
    assert (by_rate.vehicles, by_rate.costs["freight"]) == ([], 1300)


def test_a_higher_commission_across_a_border_counts_and_a_lower_one_does_not():
    def commission(home, far):
        advice = trip_to(elsewhere(price=3000, state=far), Market(state=home), commission_percent=None)
        return next(line.rupees for line in advice.plan.receipt if line.code is Item.COMMISSION)

    assert commission("Maharashtra", "Karnataka") == commission("Karnataka", "Maharashtra") == -1800


@pytest.mark.parametrize("rough", ["Home", "Far"])
def test_a_rough_point_is_never_given_a_distance(rough):
    outlook = outlook_of(Market(), elsewhere())
    outlook = replace(outlook, series=outlook.series.with_columns(rough_point=pl.col("market") == rough))
    advice = advise(outlook, 0, LOT)
    assert advice.candidates == []
    assert (Caution.NO_LOCATION in codes(advice.cautions)) == (rough == "Home")
    assert advise(outlook, 0, replace(LOT, markets={1: 30})).plan.km == 30
    with pytest.raises(AdviceError, match="distance to Far is not known"):
        advise(outlook, 0, replace(LOT, markets={1: None}))


def test_markets_of_one_crop_rise_and_fall_together_and_other_crops_do_not():
    crops = ("Onion", "Onion", "Potato")
    futures = Futures(
        outlook_of(*(Market(f"M{n}", cases=wandering(n), commodity=crop) for n, crop in enumerate(crops)))
    )
    _, same_crop, other_crop = np.corrcoef([futures.scenarios(row).sales.price[20] for row in range(3)])[0]
    assert same_crop > 0.4
    assert abs(other_crop) < 0.2
