"""The choice against a slow search, and the promises that must hold for any lot."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import mean

from kalbhav.advice import Lot, Storage, advise
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import SCENARIOS, Futures
from tests.advice.invented import Market, day, outlook_of, wandering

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
        )
        for index in range(3)
    ]


def search_slowly(home_cases, far_price, lot, policy):
    """Try every plan on every case of the own market. The far market, 40 km off, has one sure price."""
    kept = 1 - lot.commission_percent / 100
    now = [2000 * case[0] * kept for case in home_cases]
    best = (0.0, "Home", 0, lot.quintals)
    for market, wait, share in product(("Home", "Far"), range(8), (1, 0.75, 0.5, 0.25)):
        moved, gains = share * lot.quintals, []
        for case, now_price in zip(home_cases, now, strict=True):
            price, freight = (far_price, 40 * lot.freight) if market == "Far" else (2000 * case[wait], 0)
            later = price * (1 - lot.loss_percent / 100) ** wait * kept - lot.fee * wait - freight
            gains.append(moved * (later - now_price))
        if (
            mean(gains) > max(policy.least_gain * mean(now) * moved, best[0])
            and mean([gain < 0 for gain in gains]) <= policy.most_chance_worse
            and sorted(gains)[len(gains) // 10 - 1] >= -lot.risk_percent / 100 * mean(now) * lot.quintals
        ):
            best = (mean(gains), market, wait, moved)
    return best


def test_small_cases_match_brute_force():
    policy = Policy(most_chance_worse=0.35, forecast_error=0, gap_closing=0, gap_closing_daily=0, widest_gap=9)
    actions = set()
    for seed in range(60):
        random = np.random.default_rng(seed)
        cases = wandering(seed, random.uniform(0, 0.05), 0.08, cases=10).astype(np.float32).astype(float)
        far_price = random.uniform(1900, 2400)
        fee, loss, freight, risk = random.uniform(0, [15, 1, 2, 12])
        lot = Lot(
            10,
            Storage.COLD,
            fee,
            loss_percent=loss,
            markets={1: 40},
            freight=freight,
            commission_percent=5,
            risk_percent=risk,
        )
        outlook = outlook_of(Market(cases=cases, commodity="Tomato"), Market("Far", far_price, commodity="Tomato"))
        advice = advise(outlook, 0, lot, policy=policy)
        gain, market, wait, moved = search_slowly(cases, far_price, lot, policy)
        assert (advice.plan.market, advice.plan.day, advice.plan.quintals) == (market, day(wait), moved)
        assert advice.expected_gain == pytest.approx(gain, abs=0.51)
        actions.add(advice.action)
    assert actions == {"sell_now", "hold", "travel", "split"}


@given(seeds, st.floats(0, 20), st.sampled_from(["Tomato", "Onion"]), st.none() | st.floats(1500, 2500))
def test_a_higher_fee_never_raises_the_expected_gain(seed, risk, commodity, offer):
    outlook = outlook_of(*random_markets(seed, commodity))
    lot = Lot(10, Storage.COLD, risk_percent=risk, offer=offer, market_km=seed % 3 * 10)
    gains = [advise(outlook, 0, replace(lot, fee=fee)).expected_gain for fee in (0, 3, 10, 20, 40, 200)]
    assert gains == sorted(gains, reverse=True)


@given(seeds, st.integers(0, 9), st.integers(0, 12), st.floats(0, 20))
def test_life_cash_day_and_risk_are_never_exceeded(seed, age, cash_day, risk):
    lot = Lot(10, Storage.COLD, fee=1, age_days=age, cash_by=day(cash_day), risk_percent=risk)
    advice = advise(outlook_of(*random_markets(seed)), 0, lot)
    assert all(plan.day <= day(max(min(7 - age, cash_day), 0)) for plan in [advice.plan, *advice.plans])
    assert advice.bad_case >= -risk / 100 * advice.now.expected_net - 1
    assert advice.chance_worse <= Policy().most_chance_worse


def test_the_futures_have_the_forecasts_own_quantiles(outlook):
    futures = Futures(replace(outlook, recent_prices=np.ones_like(outlook.recent_prices)))
    for row in range(0, len(outlook.series), 6):
        price = futures.scenarios(row).sales.price
        below = (price[:, :, None] <= outlook.quantiles[row][:, None, [0, 4, 8]]).sum(axis=1) / SCENARIOS
        assert below.mean(axis=0) == pytest.approx([0.1, 0.5, 0.9], abs=0.02)
