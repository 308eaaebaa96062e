import json
from dataclasses import replace
from datetime import date
from math import inf, nan

import numpy as np
import pytest

from kalbhav.advice import AdviceError, Lot, Storage, advise, as_document
from kalbhav.advice.codes import Action, Caution, Compared, Default, Fault, Offer, Verdict
from kalbhav.advice.english import FIELDS, SENTENCES
from kalbhav.advice.lot import RANGES
from kalbhav.advice.policy import Policy
from tests.advice.invented import MONDAY, Market, codes, day, drifting, elsewhere, outlook_of, values_of, wandering

FREE = Lot(10, fee=0, loss_percent=0, commission_percent=0)
TRUSTING = Policy(forecast_error=0, waiting_error=0, gap_closing=0, gap_closing_daily=0, most_chance_worse=0.25)
RISING = drifting(0.02)


def advice_for(*markets, lot=FREE, policy=TRUSTING, today=None, **changes):
    return advise(outlook_of(*markets), 0, replace(lot, **changes), today, policy)


def test_a_flat_price_means_sell_now_with_nothing_at_stake():
    advice = advice_for(Market(), lot=Lot(10))
    assert (advice.action, advice.expected_gain, advice.bad_case, advice.chance_worse) == (Action.SELL_NOW, 0, 0, 0)
    assert advice.now.expected_net == 18_800
    assert advice.headline.text == "Sell now at Home."


def test_a_sure_rise_is_held_and_its_gain_is_net_of_every_cost():
    advice = advice_for(Market(cases=RISING), fee=2, flat_fee=30, loss_percent=0.5, commission_percent=5)
    later = 10 * 2000 * 1.58 * 0.995**29 * 0.95 - 10 * (2 * 29 + 30)
    assert (advice.action, advice.plan.day) == (Action.HOLD, day(29))
    assert advice.expected_gain == pytest.approx(later - 19_000, abs=1)
    assert advice.plan.expected_net == pytest.approx(10 * 2000 * 1.58 - sum(advice.plan.costs.values()), abs=3)


def test_a_peak_on_a_day_that_cannot_be_known_is_not_counted():
    peaks = np.ones((25, 30))
    peaks[np.arange(25), np.arange(25) + 1] = 1.4
    assert advice_for(Market(cases=peaks), fee=1).action is Action.SELL_NOW


def test_a_high_average_that_usually_loses_is_not_advised():
    advice = advice_for(Market(cases=drifting(0.1, -0.001, -0.002)))
    assert advice.action is Action.SELL_NOW
    assert max(plan.outcome.expected_gain for plan in advice.plans) > 0 > max(plan.likely_gain for plan in advice.plans)


def test_a_lot_is_split_when_only_its_bad_case_is_too_large():
    outlook = outlook_of(Market(cases=np.hstack([np.ones((5, 29)), [[0.7], [1.5], [1.5], [1.5], [1.5]]])))
    outlook.quantiles[0, -1] = [1400] * 2 + [3000] * 7
    advice, bolder, safer = (
        advise(outlook, 0, replace(FREE, risk_percent=risk), None, TRUSTING) for risk in (16, 31, 0)
    )
    assert (advice.action, advice.plan.quintals) == (Action.SPLIT, 5)
    assert (advice.bad_case, advice.chance_worse) == pytest.approx((-3000, 0.23), rel=0.03)
    assert (bolder.action, safer.action) == (Action.HOLD, Action.SELL_NOW)


def test_travel_pays_freight_by_road_and_allows_for_the_gap_closing():
    markets = Market(), elsewhere()
    advice = advice_for(*markets, storage=Storage.NONE)
    assert (advice.action, advice.plan.market, advice.plan.km) == (Action.TRAVEL, "Far", 65)
    assert advice.expected_gain == 6000 - 65 * 21
    closing = replace(TRUSTING, gap_closing=0.2, gap_closing_daily=0.05)
    assert advice_for(*markets, storage=Storage.NONE, policy=closing).expected_gain == advice.expected_gain - 1500


def test_a_small_lot_pays_for_a_trip_and_so_stays_home():
    markets = Market(), elsewhere(price=2300)
    assert advice_for(*markets).action is Action.TRAVEL
    assert advice_for(*markets, quintals=1).action is Action.SELL_NOW


def test_an_older_quote_is_worth_less():
    gains = [
        advice_for(Market(), elsewhere(price=2800, silent_days=days), policy=Policy()).expected_gain for days in (0, 2)
    ]
    assert gains[0] > gains[1] > 0


def test_more_markets_to_pick_from_lower_the_promise():
    best = Market(), elsewhere("Best", 3000, wandering(0, drift=0))
    poor = [Market(f"Poor {n}", 1000, km_north=30 + n) for n in range(20)]
    few, many = (advice_for(*markets, policy=Policy(), storage=Storage.NONE) for markets in (best, [*best, *poor]))
    assert few.expected_gain > many.expected_gain > 0
    assert len(many.candidates) == 21


def test_no_sale_is_planned_for_a_weekday_on_which_the_market_is_shut():
    advice = advice_for(Market(cases=RISING, shut_on=(0, 1)), elsewhere(price=9000, shut_on=range(1, 7)))
    assert {plan.day.weekday() for plan in advice.plans if plan.market == "Home"} == {2, 3, 4, 5, 6}
    assert {plan.day.weekday() for plan in advice.plans if plan.market == "Far"} == {0}
    assert values_of(advice.cautions, Caution.MAY_BE_SHUT)["next_day"] == day(2)


def test_days_on_which_no_case_traded_take_the_nearest_price():
    gappy = RISING.copy()
    gappy[:, 21:] = np.nan
    assert advice_for(Market(cases=gappy), fee=1).plan.day == day(20)


@pytest.mark.parametrize(
    "other",
    [
        Market("Far", 4000, km_north=20, retail=True),
        Market("Far", 4000, km_north=20, variety="Premium"),
        Market("Far", 4000, km_north=20, variety="Other"),
        Market("Far", 4000, km_north=20, variety="Deshi"),
        Market("Far", 4000, km_north=20, commodity="Garlic"),
        Market("Far", 4000, km_north=151),
        Market("Far", 4000, km_north=None),
        Market("Home", 4000, variety="Other"),
    ],
)
def test_a_price_that_the_lot_cannot_get_is_no_candidate(other):
    assert advice_for(Market(), other).candidates == []


def test_named_markets_replace_the_radius_and_may_bring_their_own_distance():
    markets = Market(), Market("Near", 4000, km_north=10), elsewhere("Unmapped", 3000, km_north=None, variety="Red")
    assert advice_for(*markets, markets={2: 40}).candidates[0].ruled_out is Verdict.UNLIKE_VARIETY
    advice = advice_for(*markets, markets={2: 40}, fetches_premium=True)
    assert (advice.plan.market, advice.plan.km, len(advice.candidates)) == ("Unmapped", 40, 1)
    assert Caution.OTHER_VARIETY in codes(advice.cautions)
    with pytest.raises(AdviceError, match="distance to Unmapped is not known"):
        advice_for(*markets, markets={2: None})


@pytest.mark.parametrize(
    ("commodity", "changes", "caution"),
    [
        ("Onion", {"room_temperature": 10}, Caution.WRONG_TEMPERATURE),
        ("Tomato", {"room_temperature": 2}, Caution.WRONG_TEMPERATURE),
        ("Bottle gourd", {"storage": Storage.COLD}, Caution.NO_STORAGE_FIGURE),
        ("Cauliflower", {}, Caution.NO_STORAGE_FIGURE),
        ("Onion Green", {}, Caution.NO_STORAGE_FIGURE),
        ("Tomato", {"age_days": 7}, Caution.PAST_ITS_LIFE),
    ],
)
def test_a_lot_that_cannot_be_stored_is_sold_now_and_told_why(commodity, changes, caution):
    advice = advice_for(Market(cases=RISING, commodity=commodity), **changes)
    assert (advice.action, advice.plans) == (Action.SELL_NOW, [])
    assert caution in codes(advice.cautions)


def test_a_life_given_by_the_user_serves_where_none_is_published():
    advice = advice_for(Market(cases=RISING, commodity="Pumpkin"), lot=Lot(10, keeps_days=200))
    assert advice.action is Action.HOLD
    assert values_of(advice.defaults, Default.ASSUMED_LOSS)["percent"] == 0.05
    assert values_of(advice.cautions, Caution.KEEPS_LONGER)["days"] == 200


@pytest.mark.parametrize("name", ["Bhindi(Ladies Finger)", "Bhindi (Ladies Finger)", "LADIES FINGER"])
def test_old_and_new_commodity_names_find_the_shortest_published_life(name):
    stated = advice_for(Market(commodity=name), storage=Storage.COLD).defaults
    assert values_of(stated, Default.STORAGE_LIFE)["days"] == 7


def test_potato_in_a_cold_store_pays_a_flat_fee():
    advice = advice_for(Market(cases=RISING, commodity="Potato"), lot=Lot(10, Storage.COLD))
    assert {plan.costs["storage"] for plan in advice.plans if plan.action is Action.HOLD} == {2400}


def test_every_default_is_stated_and_no_given_figure_is():
    markets = Market(commodity="Tomato"), Market("Far", commodity="Tomato", km_north=30)
    stated = codes(advice_for(*markets, lot=Lot(10, Storage.COLD)).defaults)
    unused = {Default.AMBIENT_STORAGE, Default.FLAT_FEE, Default.MEASURED_LOSS, Default.EQUAL_SPACE}
    assert stated == set(Default) - unused
    given = Lot(10, Storage.COLD, 5, None, 9, 1, 10, 1, day(5), None, 3, {1: 30}, None, 2, 4, 5)
    assert codes(advice_for(*markets, lot=given).defaults) == {
        Default.WAITING_LOSS,
        Default.CLEAR_GAIN,
        Default.MARKET_HOURS,
        Default.MARKET_SHARE,
    }


def test_without_cases_neither_end_of_a_trip_is_trusted():
    for home, far in ((None, RISING), (drifting(0), None)):
        advice = advice_for(Market(cases=home), replace(elsewhere(price=4000), cases=far))
        assert advice.action is Action.SELL_NOW
        assert Verdict.NOT_BACKED_BY_CASES in {plan.verdict for plan in advice.plans}
        assert (Caution.NO_EVIDENCE in codes(advice.cautions)) == (home is None)


def test_simulated_prices_and_borrowed_cases_are_marked():
    advice = advise(outlook_of(Market(), model="chronos2", simulated=True), 0, Lot(10))
    assert advice.simulated
    assert {Caution.SIMULATED, Caution.OTHER_MODELS_CASES} <= codes(advice.cautions)


def test_an_older_forecast_plans_from_today():
    advice = advice_for(Market(cases=RISING, commodity="Tomato"), today=day(3))
    assert (advice.today, advice.plan.day, advice.expected_gain) == (day(3), day(10), 2800)
    assert Caution.OLD_FORECAST in codes(advice.cautions)
    assert advice_for(Market(), today=day(300)).today == MONDAY


@pytest.mark.parametrize("name", sorted(set(RANGES) & set(vars(FREE))))
@pytest.mark.parametrize("value", [nan, inf, -inf, -50, 1e12])
def test_a_senseless_number_is_refused_by_name(name, value):
    with pytest.raises(AdviceError, match=f"The {FIELDS[name]} cannot be"):
        replace(FREE, **{name: value})


def test_impossible_plans_are_refused():
    with pytest.raises(AdviceError, match="needed by Sunday 30 June 2024"):
        advice_for(Market(), cash_by=day(-1))
    with pytest.raises(AdviceError, match="needs cold storage"):
        Lot(10, Storage.NONE, room_temperature=5)


def test_every_code_has_its_own_sentence():
    every = [code for kind in (Action, Verdict, Default, Caution, Fault, Offer, Compared) for code in kind]
    assert len(set(every)) == len(every)
    assert all(type(key) is type(code) for code in every for key in SENTENCES if key == code)
    assert set(every) <= set(SENTENCES)


def test_the_document_is_plain_json_with_sentences():
    advice = advice_for(Market(cases=wandering(1)), elsewhere("Far", 2900, wandering(2), km_north=40), lot=Lot(10))
    document = json.loads(json.dumps(as_document(advice), default=date.isoformat, allow_nan=False))
    assert document["expected_gain"] == document["plan"]["outcome"]["expected_gain"] > 0
    assert document["headline"]["text"].startswith("Store it, then sell at Far, 52 km away")
