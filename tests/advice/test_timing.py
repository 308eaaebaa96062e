"""The advice says only what it compared, and only what can still be done."""

from datetime import datetime, time

import pytest

from kalbhav.advice import Lot, Storage, advise
from kalbhav.advice.codes import Action, Caution, Compared, Offer, Verdict
from kalbhav.answers.advice import tell
from kalbhav.answers.language.catalogs import Language
from tests.advice.invented import MONDAY, Market, codes, day, drifting, elsewhere, outlook_of, values_of

SUNDAY = day(6)
WEEKLY = Market(shut_on=range(6))  # trades on Sundays only


def advice_for(*markets, today=MONDAY, at=None, **lot):
    now = at and datetime.combine(today, at)
    return advise(outlook_of(*markets), 0, Lot(10, **lot), today, now=now)


@pytest.mark.parametrize("crop", ["Wheat", "Soyabean"])
def test_later_days_are_valued_for_grain(crop):
    advice = advice_for(Market(cases=drifting(0.005), commodity=crop))
    assert advice.action is Action.HOLD
    assert values_of(advice.compared, Compared.LATER_DAYS)["day"] == day(29)


def test_no_clear_gain_is_claimed_only_of_what_was_compared():
    def compared(*markets, **lot):
        return tell(Language("en"), advice_for(*markets, **lot), {}).compared

    assert compared(Market(), storage=Storage.NONE) == "Selling later was not compared. No other market was compared."
    assert compared(Market(), elsewhere(price=2000), elsewhere("Shut", silent_days=9), storage=Storage.NONE) == (
        "Selling later was not compared. Other markets compared: 1. Nothing that was compared brings a clear gain."
    )


def test_a_shut_market_is_not_sold_at_now():
    advice = advice_for(WEEKLY, storage=Storage.NONE)
    assert advice.headline.text == "Sell at Home on Sunday 7 July 2024, the first day that you can."
    assert advice.now.costs["loss"] == round(20_000 * (1 - 0.9978**6))


def test_a_market_that_has_fallen_silent_is_given_no_day():
    assert advice_for(Market(silent_days=6)).headline.text.startswith("Sell at Home when it next trades.")


def test_a_lead_over_an_old_price_at_home_counts_for_less():
    fresh, old = (advice_for(Market(silent_days=days), elsewhere(), storage=Storage.NONE) for days in (0, 6))
    assert fresh.likely_gain > old.likely_gain > 0


def test_nobody_waits_weeks_for_a_few_rupees_more():
    assert (
        advice_for(Market(commodity="Wheat"), elsewhere(cases=drifting(0.0005), commodity="Wheat")).plan.day == MONDAY
    )


@pytest.mark.parametrize("home", [WEEKLY, Market(silent_days=6)])
def test_a_farmer_who_needs_cash_before_the_market_opens_takes_even_a_low_offer(home):
    advice = advice_for(home, cash_by=MONDAY, offer=1500)
    assert (advice.action, advice.offer.code, advice.offer.form) == (Action.TAKE_OFFER, Offer.TAKE_IT, "cash")
    assert advice.plans[0].verdict is Verdict.TOO_LATE_FOR_CASH
    assert advice_for(home, offer=1500).action is Action.SELL_NOW


def test_with_no_offer_such_a_farmer_is_sent_to_an_open_market_or_told_that_the_money_will_be_late():
    sent, stuck = (advice_for(WEEKLY, elsewhere(price=price, km_north=10), cash_by=MONDAY) for price in (2000, 1000))
    assert (sent.action, sent.plan.day, sent.likely_gain < 0) == (Action.TRAVEL, MONDAY, True)
    assert Caution.ONLY_WAY_IN_TIME in codes(sent.cautions)
    assert (stuck.plan.day, Caution.CASH_LATE in codes(stuck.cautions)) == (SUNDAY, True)


def test_a_lot_that_must_wait_for_monday_is_compared_with_monday_elsewhere():
    advice = advice_for(Market(shut_on=(6,)), elsewhere(shut_on=(6,)), today=SUNDAY, storage=Storage.NONE)
    assert (advice.action, advice.plan.day, advice.now.day) == (Action.TRAVEL, day(7), day(7))


@pytest.mark.parametrize(
    ("at", "trip_day", "home_day"), [(time(7), 0, 0), (time(12, 30), 1, 0), (time(17, 30), 1, 1), (time(23, 59), 1, 1)]
)
def test_nobody_is_told_to_sell_today_where_they_cannot_arrive_in_time(at, trip_day, home_day):
    advice = advice_for(Market(), elsewhere(km_north=98), at=at)
    assert (advice.plan.km, advice.plan.day, advice.now.day) == (127, day(trip_day), day(home_day))
    assert (Caution.TOO_LATE_TODAY in codes(advice.cautions)) == bool(home_day)


def test_the_evening_of_the_forecasts_last_day_still_gets_an_answer():
    assert advice_for(Market(), elsewhere(), today=day(29), at=time(20)).action is Action.SELL_NOW
