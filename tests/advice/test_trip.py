from collections import Counter
from dataclasses import replace
from datetime import datetime, time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbhav.advice import AdviceError, Journey, Lot, Storage, advise, plan_trip
from kalbhav.advice.codes import Caution, Item, Verdict
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.advice.trip.codes import TripNote
from kalbhav.advice.trip.fares import most_payable, share_fare
from kalbhav.advice.trip.routes import routes
from kalbhav.advice.vehicles import freight
from tests.advice.districts import district
from tests.advice.invented import MONDAY, Market, codes, day, wandering

HOME = Journey("Home")


def members(*quintals, crop="Onion"):
    return [LotLine(line, f"F{line}", crop, each) for line, each in enumerate(quintals)]


def sent(plan):
    return {stop.market: stop.quintals for trip in plan.trips for stop in trip.stops}


def test_small_lots_that_could_not_go_alone_share_a_pickup_by_weight():
    outlook = district(Market(), Market("Far", 2400, km_north=50))
    plan = plan_trip(outlook, members(2, 2, 2, 2, 2, 2, 3, 3), HOME)
    [trip] = plan.trips
    assert (trip.day, trip.km, trip.vehicles, trip.freight) == (MONDAY, 130, ["pickup"], 65 * 27)
    assert [(rider.freight, rider.gain_alone) for rider in trip.riders] == [(195, 0)] * 6 + [(293, 0), (292, 0)]
    assert all(rider.outcome.expected_gain > 0 for rider in trip.riders)
    assert plan.at_home == []


def test_a_lone_member_gets_the_trip_and_receipt_that_advice_gives():
    outlook = district(Market(), Market("Far", 2600, km_north=40))
    [trip] = plan_trip(outlook, members(10), HOME).trips
    alone = advise(outlook, 0, Lot(10, Storage.NONE))
    assert trip.riders[0].receipt == alone.plan.receipt
    assert trip.riders[0].gain_alone == trip.riders[0].outcome.expected_gain == alone.likely_gain > 0


def test_a_usual_premium_earns_no_trip_unless_the_lots_fetch_it():
    outlook = district(Market(), Market("Far", 2600, km_north=40), usual=[2000, 2600])
    plan = plan_trip(outlook, members(10, 10), HOME)
    assert (plan.trips, plan.markets[0].usual_premium) == ([], 600)
    assert sent(plan_trip(outlook, members(10, 10), replace(HOME, fetches_premium=True))) == {"Far": 20}


def test_small_markets_share_the_load_and_no_route_has_more_than_three():
    others = [Market(name, 2800, km_north=km) for name, km in zip("ABCD", (30, 40, 50, 60), strict=True)]
    plan = plan_trip(district(Market(), *others, tonnes=2.4), members(*[1] * 40), HOME)
    trip, second = plan.trips
    assert [(stop.market, stop.km, stop.quintals) for stop in trip.stops] == [("A", 39, 6), ("B", 13, 6), ("C", 13, 6)]
    assert [(stop.market, stop.quintals) for stop in second.stops] == [("D", 6)]
    assert sum(lot.quintals for lot in plan.at_home) == 16
    assert Caution.LARGE_FOR_MARKET in codes(plan.cautions)


def test_members_whom_the_first_vehicle_leaves_behind_share_a_second():
    outlook = district(
        Market(),
        Market(commodity="Potato"),
        Market("A", 2900, km_north=40, shut_on=(1,)),
        Market("B", 2900, commodity="Potato", km_north=-40, shut_on=(0,)),
    )
    lines = [LotLine(line, f"F{line}", crop, 4) for line, crop in enumerate(["Onion", "Potato"] * 2)]
    trips = plan_trip(outlook, lines, HOME).trips
    assert [(trip.day, [rider.farmer for rider in trip.riders]) for trip in trips] == [
        (day(0), ["F0", "F2"]),
        (day(1), ["F1", "F3"]),
    ]
    assert all(rider.outcome.expected_gain > rider.gain_alone > 0 for trip in trips for rider in trip.riders)


def test_each_crop_goes_where_it_pays():
    outlook = district(
        Market(),
        Market(commodity="Potato"),
        Market("A", 2600, km_north=30),
        Market("A", 1900, commodity="Potato", km_north=30),
        Market("B", 2600, commodity="Potato", km_north=45),
    )
    lines = [LotLine(1, "Asha", "Onion", 4), LotLine(2, "Bala", "Potato", 3), LotLine(3, "asha", "Potato", 3)]
    [trip] = plan_trip(outlook, lines, HOME).trips
    loads = {rider.farmer: {(load.commodity, load.market) for load in rider.loads} for rider in trip.riders}
    assert loads == {"Asha": {("Onion", "A"), ("Potato", "B")}, "Bala": {("Potato", "B")}}


def test_a_load_is_cut_to_the_vehicle_where_a_larger_one_would_not_pay():
    plan = plan_trip(district(Market(), Market("Far", 2250, km_north=50)), members(16, 16), HOME)
    assert (sent(plan), plan.trips[0].vehicles) == ({"Far": 30}, ["light_truck"])


def test_an_evenings_plan_is_for_tomorrow_and_leaves_out_who_needs_cash_today():
    outlook = district(Market(), Market("Far", 2600, km_north=50))
    lines = [*members(5, 5), LotLine(9, "Hurried", "Onion", 5, cash_by=MONDAY)]
    plan = plan_trip(outlook, lines, HOME, MONDAY, now=datetime.combine(MONDAY, time(17, 30)))
    assert [(trip.day, trip.quintals) for trip in plan.trips] == [(day(1), 10)]
    assert [lot.farmer for lot in plan.at_home] == ["Hurried"]


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (Market("Far", 2800, km_north=40, shut_on=(0, 1)), Verdict.NOT_TRADING),
        (Market("Far", 2800, None, km_north=40), Verdict.NOT_BACKED_BY_CASES),
    ],
)
def test_a_market_that_cannot_be_counted_on_is_shown_with_the_reason(other, verdict):
    plan = plan_trip(district(Market(), other), members(10, 10), HOME)
    assert (plan.trips, [market.ruled_out for market in plan.markets]) == ([], [verdict])


def test_lots_that_lie_elsewhere_or_are_unknown_are_left_out():
    outlook = district(Market(), Market("Far", 2600, km_north=40))
    elsewhere = LotLine(7, "Bala", "Onion", 5, "Far")
    plan = plan_trip(outlook, [*members(10), elsewhere, LotLine(8, "Chitra", "Mango", 5)], HOME)
    assert [(lot.line, lot.reason.code) for lot in plan.left_out] == [
        (7, TripNote.STARTS_ELSEWHERE),
        (8, "no_forecast"),
    ]
    with pytest.raises(AdviceError, match="Line 7: This lot is at Far"):
        plan_trip(outlook, [elsewhere], HOME)


@settings(max_examples=25)
@given(st.integers(0, 10_000))
def test_freight_adds_up_limits_hold_and_nobody_does_worse_than_alone(seed):
    random, crops = np.random.default_rng(seed), ("Onion", "Potato")
    places = {"Home": 0, **dict(zip("ABCD", random.uniform(-70, 70, 4), strict=True))}
    markets = [
        Market(name, round(random.uniform(1900, 2900)) if km else 2000, wandering(seed, 0, 0.05), crop, km_north=km)
        for name, km in places.items()
        for crop in crops
    ]
    tonnes = random.choice([1, 4, 50], len(markets))
    outlook = district(*markets, tonnes=tonnes)
    lines = [
        LotLine(line, f"F{random.integers(6)}", str(random.choice(crops)), round(random.uniform(0.3, 14), 2))
        for line in range(9)
    ]
    lines[0] = replace(lines[0], farmer="First")
    plan = plan_trip(outlook, lines, HOME)

    at_market, of_lot = Counter(), Counter({lot.line: lot.quintals for lot in plan.at_home})
    riders = [rider for trip in plan.trips for rider in trip.riders]
    for trip in plan.trips:
        assert 1 <= len(trip.stops) <= 3
        assert sum(rider.freight for rider in trip.riders) == trip.freight == round(freight(trip.km / 2, trip.quintals))
    for rider in riders:
        receipt = {line.code: line.rupees for line in rider.receipt}
        assert sum(receipt.values()) == rider.likely_net == rider.net_at_home + rider.outcome.expected_gain
        assert receipt[Item.SALE] == pytest.approx(sum(load.quintals * load.price for load in rider.loads), abs=3)
        assert rider.outcome.expected_gain >= max(rider.gain_alone, 0.019 * rider.net_at_home)
        assert rider.outcome.chance_worse <= 0.3
        assert rider.outcome.bad_case >= -0.101 * rider.net_at_home
        for load in rider.loads:
            at_market[outlook.row(load.series_id)] += load.quintals
            of_lot[load.line] += load.quintals
    assert len({rider.farmer for rider in riders}) == len(riders)
    assert all(quintals <= 10 * tonnes[row] / 4 + 1e-6 for row, quintals in at_market.items())
    assert [of_lot[line.line] for line in lines] == pytest.approx([line.quintals for line in lines])
    assert plan.outcome.expected_gain == sum(rider.outcome.expected_gain for rider in riders)
    # The first member's claim on the markets comes before all others, so their own plan is the real alternative.
    alone = advise(outlook, crops.index(lines[0].commodity), Lot(lines[0].quintals, Storage.NONE))
    together = sum(rider.outcome.expected_gain for rider in riders if rider.farmer == "First")
    assert together >= 0.9 * alone.likely_gain - 50  # a trip also weighs tomorrow, and so allows more for luck


@given(st.lists(st.tuples(st.floats(0.1, 500), st.integers(1, 3000)), min_size=1, max_size=8), st.floats(0, 1))
def test_shares_add_up_to_the_fare_and_pass_no_limit(riders, part):
    weights, limits = map(list, zip(*riders, strict=True))
    shares = share_fare(int(part * sum(limits)), weights, limits)
    assert sum(shares) == int(part * sum(limits))
    assert all(0 <= share <= limit for share, limit in zip(shares, limits, strict=True))


@pytest.mark.parametrize("seed", range(4))
def test_the_most_payable_is_the_last_share_that_passes_every_test(seed):
    random = np.random.default_rng(seed)
    gains, shut = random.normal(600, 100 + 150 * seed, 50), random.random(50) < 0.1

    def passes(share):
        left = np.sort(gains - share * (1 + shut))
        return share * (1 + shut.mean()) <= 550 and (left < 0).mean() <= 0.3 and left[4] >= -300

    assert most_payable(550, gains, shut, 300, 0.3) == max(filter(passes, range(-500, 1000)))


def test_a_round_is_the_shortest_and_a_long_one_waits_for_the_next_day():
    line = np.array([0, 90, 30, 60])
    found = {frozenset(route.markets): route for route in routes(list("ABC"), abs(line[:, None] - line), 10)}
    assert (found[frozenset("ABC")].markets, found[frozenset("ABC")].paid_km) == (("B", "C", "A"), 90)
    assert (found[frozenset("AB")].first_day, found[frozenset("ABC")].first_day) == (0, 1)
