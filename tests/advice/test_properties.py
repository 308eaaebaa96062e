"""The choice against a slow search, and the promises that must hold for any lot."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbhav.advice import Lot, Storage, advise
from kalbhav.advice.codes import Caution, Item
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import SCENARIOS, Futures
from tests.advice.invented import Market, codes, day, elsewhere, outlook_of, wandering

seeds = st.integers(0, 10_000)


def random_markets(seed, commodity="Tomato"):
    random = np.random.default_rng(seed)
    return [
        Market(
            f"Market {index}",
            random.uniform(1800, 2600),
            wandering(seed + index, random.uniform(-0.01, 0.05), random.uniform(0.01, 0.08)),
            commodity,
            km_north=20.0 * index,
            shut_on=tuple(random.choice(7, random.integers(3), replace=False)),
            silent_days=random.integers(4),
            usual=random.uniform(1700, 2300),
            tonnes=random.choice([np.nan, 0.3, 2, 50]),
        )
        for index in range(3)
    ]


def search_slowly(outlook, lot, policy):
    """Try every plan in every future of the own market. The far market, 40 km off, has one sure price."""
    kept, futures = 1 - lot.commission_percent / 100, Futures(outlook).scenarios(0).sales.price
    likely = outlook.quantiles[:, :, 4].round()

    def gain(price, price_now, market, wait, moved):
        later = price * (1 - lot.loss_percent / 100) ** wait * kept - lot.fee * wait - market * 40 * lot.freight
        return moved * (later - price_now * kept)

    best, worth = (0.0, 0, 0, lot.quintals), likely[0, 0] * kept
    for market, wait, share in product((0, 1), range(8), (1, 0.75, 0.5, 0.25)):
        plan = market, wait, share * lot.quintals
        likely_gain = gain(likely[market, wait], likely[0, 0], *plan)
        gains = np.sort(gain(likely[1, 0] if market else futures[wait], futures[0], *plan))
        if (
            likely_gain > max(policy.least_gain * worth * plan[2], policy.least_trip_gain * market, best[0])
            and (gains < 0).mean() <= policy.most_chance_worse
            and gains[SCENARIOS // 10 - 1] >= -lot.risk_percent / 100 * worth * lot.quintals
        ):
            best = (likely_gain, *plan)
    return best


def test_small_cases_match_brute_force():
    policy = Policy(
        most_chance_worse=0.35, forecast_error=0, waiting_error=0, gap_closing=0, gap_closing_daily=0, widest_gap=9
    )
    actions = set()
    for seed in range(60):
        random = np.random.default_rng(seed)
        home = Market(cases=wandering(seed, random.uniform(0, 0.05), 0.08, cases=10), commodity="Tomato")
        outlook = outlook_of(home, elsewhere(price=float(random.integers(1900, 2400)), commodity="Tomato"))
        fee, loss, freight, risk = random.uniform(0, [15, 1, 2, 12])
        costs = {"loss_percent": loss, "freight": freight, "commission_percent": 5, "risk_percent": risk}
        lot = Lot(10, Storage.COLD, fee, markets={1: 40}, **costs)
        advice = advise(outlook, 0, lot, policy=policy)
        gain, market, wait, moved = search_slowly(outlook, lot, policy)
        assert (advice.plan.market == "Far", advice.plan.day, advice.plan.quintals) == (market, day(wait), moved)
        assert advice.likely_gain == pytest.approx(gain, abs=3)
        actions.add(advice.action)
    assert actions == {"sell_now", "hold", "travel", "split"}


@given(seeds, st.floats(0, 20), st.sampled_from(["Tomato", "Onion"]), st.none() | st.floats(1500, 2500))
def test_a_higher_fee_never_raises_the_advised_gain(seed, risk, commodity, offer):
    outlook = outlook_of(*random_markets(seed, commodity))
    lot = Lot(10, Storage.COLD, risk_percent=risk, offer=offer, market_km=seed % 3 * 10)
    gains = [advise(outlook, 0, replace(lot, fee=fee)).likely_gain for fee in (0, 5, 20, 200)]
    assert gains == sorted(gains, reverse=True)


@given(seeds, st.integers(0, 9), st.integers(0, 12), st.floats(0, 20))
def test_life_cash_day_and_risk_are_never_exceeded(seed, age, cash_day, risk):
    lot = Lot(10, Storage.COLD, fee=1, age_days=age, cash_by=day(cash_day), risk_percent=risk)
    advice = advise(outlook_of(*random_markets(seed)), 0, lot)
    assert all(plan.day <= max(day(min(7 - age, cash_day)), advice.now.day) for plan in [advice.plan, *advice.plans])
    if Caution.ONLY_WAY_IN_TIME not in codes(advice.cautions):
        assert advice.bad_case >= -risk / 100 * advice.now.likely_net - 1
        assert advice.chance_worse <= Policy().most_chance_worse


@given(seeds, st.floats(0.05, 300), st.none() | st.floats(1500, 2500), st.sampled_from(["Tomato", "Wheat"]))
def test_every_receipt_adds_up_from_the_forecasts_price_and_no_trip_is_too_big(seed, quintals, offer, commodity):
    markets = random_markets(seed, commodity)
    outlook = outlook_of(*markets)
    advice = advise(outlook, 0, Lot(round(quintals, 2), offer=offer, market_km=seed % 3 * 10), day(seed % 7))
    for plan in [advice.now, *advice.plans]:
        row, lines = outlook.row(plan.series_id), {line.code: line.rupees for line in plan.receipt}
        assert sum(lines.values()) == plan.likely_net == advice.now.likely_net + plan.likely_gain
        if Item.SALE in lines:
            price = round(outlook.quantiles[row, (plan.day - outlook.origin).days, 4])
            assert lines[Item.SALE] == pytest.approx(plan.quintals * price, abs=0.501)
        assert row == 0 or plan.quintals <= np.nan_to_num(2.5 * markets[row].tonnes, nan=5)


def test_the_futures_have_the_forecasts_own_quantiles(outlook):
    futures = Futures(replace(outlook, recent_prices=np.ones_like(outlook.recent_prices)))
    for row in range(0, len(outlook.series), 6):
        price = futures.scenarios(row).sales.price
        below = (price[:, :, None] <= outlook.quantiles[row][:, None, [0, 4, 7]]).sum(axis=1) / SCENARIOS
        assert below.mean(axis=0) == pytest.approx([0.1, 0.5, 0.8], abs=0.02)
        assert (price <= outlook.quantiles[row][:, -1:] + 0.01).all()
