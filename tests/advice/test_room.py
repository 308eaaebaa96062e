import csv
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from kalbhav.advice import AdviceError, Lot, Room, advise, plan_room, room_table
from kalbhav.advice.codes import Caution
from kalbhav.advice.room.codes import RoomNote
from kalbhav.advice.room.lots import MAX_LOTS, LotLine
from kalbhav.advice.room.pooling import apportion
from kalbhav.advice.room.program import Program, equal_shares, solve, tail_loss
from kalbhav.tables.writing import write_table
from tests.advice.invented import Market, codes, day, drifting, outlook_of, values_of, wandering

ROOM = Room(capacity=30, room_temperature=10, fee=2, market="Home")
# It gains well in four cases of five.
RISKY = drifting(0.08, 0.07, 0.06, 0.05, -0.03)


def lines_of(*lots):
    return [LotLine(line, *lot) for line, lot in enumerate(lots, 2)]


def stored_by(plan):
    return {share.farmer: share.stored for share in plan.farmers}


def random_program(seed, variables=3, futures=20, **changes):
    random = np.random.default_rng(seed)
    lot = np.arange(variables) % 3
    gains = random.normal(0, 1, (variables, futures)) * random.uniform(1, 3, (variables, 1))
    gains += random.uniform(0.2, 1, (variables, 1)) - gains.mean(axis=1, keepdims=True)
    program = Program(gains, lot, np.full(3, 4.0), np.array([0, 0, 1]), random.uniform(2, 15, 2), 6.0, 0.0, False)
    return replace(program, **changes)


@pytest.mark.parametrize(("seed", "pooled"), list(product(range(3), (False, True))))
def test_the_program_matches_a_search_of_every_plan_on_a_grid(seed, pooled):
    program = random_program(seed, pooled=pooled)
    plans = np.array(list(product(np.linspace(0, 4, 41), repeat=3)))
    groups = (
        [([0, 1, 2], program.bearable_loss.sum())] if pooled else zip([[0, 1], [2]], program.bearable_loss, strict=True)
    )
    allowed = plans.sum(axis=1) <= 6 + 1e-9
    solution = solve(program)
    for lots, limit in groups:
        allowed &= -np.sort(plans[:, lots] @ program.gains[lots], axis=1)[:, :2].mean(axis=1) <= limit
        assert tail_loss(solution[lots] @ program.gains[lots]) <= limit + 0.05
    expected = program.gains.mean(axis=1)
    best = (plans[allowed] @ expected).max()
    assert best - 1e-6 <= solution @ expected <= best + 0.1 * expected.sum()


@pytest.mark.parametrize("seed", range(4))
def test_adding_rows_as_needed_reaches_the_optimum_of_the_textbook_program(seed):
    program = random_program(seed, variables=9, futures=50, pooled=True)
    program = replace(program, gains=100 * program.gains, bearable_loss=30 * program.bearable_loss)
    # The quintals, then a threshold, then each future's loss beyond it.
    rows = [
        *(np.r_[program.lot == lot, np.zeros(51)] for lot in range(3)),
        np.r_[np.ones(9), np.zeros(51)],
        np.r_[np.zeros(9), 1, np.full(50, 1 / 5)],
        *np.c_[-program.gains.T, -np.ones(50), -np.eye(50)],
    ]
    limits = [4, 4, 4, 6, program.bearable_loss.sum(), *np.zeros(50)]
    expected = program.gains.mean(axis=1)
    textbook = linprog(
        np.r_[-expected, np.zeros(51)], rows, limits, bounds=[(0, None)] * 9 + [(None, None)] + [(0, None)] * 50
    )
    assert solve(program) @ expected == pytest.approx(-textbook.fun, abs=0.1)


def test_small_claims_are_met_and_large_ones_share_the_rest():
    assert equal_shares(np.array([50.0, 4, 0, 20]), 30).tolist() == [13, 4, 0, 13]
    assert equal_shares(np.array([5.0, 4]), 30).tolist() == [5, 4]


def test_space_is_shared_equally_unless_fairness_is_waived():
    outlook = outlook_of(
        Market(cases=drifting(0.1), commodity="Tomato"), Market(cases=drifting(0.02), commodity="Brinjal")
    )
    lines = lines_of(("Asha", "Tomato", 30), ("ASHA ", "Tomato", 30), ("Bala", "Brinjal", 30), ("Chitra", "Brinjal", 4))
    plan = plan_room(outlook, lines, ROOM)
    assert stored_by(plan) == {"Asha": 13, "Bala": 13, "Chitra": 4}
    assert Caution.ROOM_FULL in codes(plan.lots[0].cautions)
    assert stored_by(plan_room(outlook, lines, replace(ROOM, fair_share_percent=0))) == {
        "Asha": 30,
        "Bala": 0,
        "Chitra": 0,
    }


def test_older_lots_sell_first_and_onions_stay_out_of_a_vegetable_room():
    outlook = outlook_of(Market(cases=drifting(0.05), commodity="Tomato"), Market(cases=drifting(0.05)))
    lines = lines_of(("Asha", "Onion", 5), ("Bala", "Tomato", 5), ("Chitra", "Tomato", 5, None, None, None, 4))
    plan = plan_room(outlook, lines, ROOM)
    order = [(lot.farmer, lot.sell_order, [sale.day for sale in lot.sales]) for lot in plan.lots]
    assert order == [("Chitra", 1, [day(3)]), ("Bala", 2, [day(7)]), ("Asha", None, [])]
    assert codes(plan.lots[2].cautions) == {Caution.WRONG_TEMPERATURE}


def test_pooling_spreads_risk_across_crops_but_not_within_one():
    crops = ["Tomato", "Brinjal", "Capsicum", "Cucumber"]
    markets = [Market(cases=RISKY, commodity=crop) for crop in crops]
    outlook = outlook_of(*markets, Market("Far", cases=RISKY, commodity="Tomato"))
    room = replace(ROOM, capacity=100, risk_percent=100, pooled=True)
    one_crop = plan_room(outlook, lines_of(("Asha", "Tomato", 10), ("Bala", "Tomato", 10, "Far")), room)
    assert all(share.pooled.bad_case == pytest.approx(share.alone.bad_case, abs=1) for share in one_crop.farmers)
    mixed = plan_room(outlook, lines_of(*((crop, crop, 10) for crop in crops)), room)
    assert all(share.pooled.bad_case > share.alone.bad_case for share in mixed.farmers)
    assert all(
        share.pooled.expected_gain == pytest.approx(share.alone.expected_gain, rel=0.01) for share in mixed.farmers
    )


def test_a_lot_that_is_not_stored_shows_its_figures_and_the_chance_at_which_it_would_be():
    outlook = outlook_of(Market(cases=drifting(0.06, 0.05, 0.04, -0.01, -0.02), commodity="Tomato"))
    lines, room = lines_of(("Asha", "Tomato", 10)), replace(ROOM, risk_percent=100)
    plan = plan_room(outlook, lines, room)
    [lot] = plan.lots
    assert (plan.stored, lot.outcome.expected_gain) == (0, 0)
    assert lot.if_stored.expected_gain > 0 > lot.if_stored.bad_case
    assert values_of(lot.cautions, RoomNote.CHANCE_NOT_ACCEPTED)["chance_percent"] == 30
    needed = values_of(plan.cautions, RoomNote.BOLDER_STORES_MORE)["percent"]
    assert 100 * lot.if_stored.chance_worse <= needed <= 50
    assert plan_room(outlook, lines, replace(room, chance_worse_percent=needed)).stored == 10
    assert plan_room(outlook, lines, replace(room, chance_worse_percent=needed - 5)).stored == 0


def test_a_stored_lot_has_the_receipt_that_advice_gives_it():
    outlook = outlook_of(Market(cases=drifting(0.05, 0.04), commodity="Tomato"))
    [sale] = plan_room(outlook, lines_of(("Asha", "Tomato", 12)), ROOM).lots[0].sales
    alone = advise(outlook, 0, Lot(12, fee=2, room_temperature=10))
    assert (sale.day, sale.price, sale.receipt) == (alone.plan.day, alone.plan.price, alone.plan.receipt)
    assert sale.net_now == alone.now.likely_net


def test_a_room_too_small_for_a_bag_each_is_still_filled_in_whole_bags():
    outlook = outlook_of(Market(cases=drifting(0.05), commodity="Tomato"))
    plan = plan_room(outlook, lines_of(*((f"F{index}", "Tomato", 3) for index in range(40))), replace(ROOM, capacity=6))
    assert sorted(lot.stored for lot in plan.lots) == [0] * 28 + [0.5] * 12


def test_a_harvest_day_gives_the_age_and_an_unknown_crop_stops_no_other():
    outlook = outlook_of(Market(cases=drifting(0.05), commodity="Tomato"))
    lines = [LotLine(line, "Asha", "Tomato", 5, harvested=day(-age)) for line, age in enumerate((4, 14))]
    plan = plan_room(outlook, [*lines, LotLine(2, "Bala", "Unobtainium", 3)], ROOM)
    assert [lot.best_day for lot in plan.lots] == [day(3), None]
    assert Caution.PAST_ITS_LIFE in codes(plan.lots[1].cautions)
    assert room_table(plan).select("farmer", "step", "quintals").row(-1) == ("Bala", "left out", 3)
    with pytest.raises(AdviceError, match=r"Line 0: The harvest day, .* has not come yet"):
        plan_room(outlook, [replace(lines[0], harvested=day(1))], ROOM)


def test_lots_that_together_would_swamp_their_market_are_pointed_out():
    outlook = outlook_of(Market(cases=drifting(0.05), commodity="Tomato"))
    outlook = replace(outlook, recent_arrivals=np.full_like(outlook.recent_prices, 6))
    one, two = (plan_room(outlook, lines_of(*[("Asha", "Tomato", 10)] * count), ROOM) for count in (1, 2))
    assert RoomNote.LARGE_DAYS_SALES not in codes(one.cautions)
    assert values_of(two.cautions, RoomNote.LARGE_DAYS_SALES)["quintals"] == 20


def test_a_tighter_risk_limit_stores_less_and_says_so():
    outlook, lines = outlook_of(Market(cases=RISKY, commodity="Tomato")), lines_of(("Asha", "Tomato", 10))
    bold, careful = (plan_room(outlook, lines, replace(ROOM, risk_percent=risk)) for risk in (50, 5))
    assert 0 < careful.stored < bold.stored == 10
    assert careful.tail_loss <= 0.05 * 18_800
    assert Caution.RISK_LIMITED in codes(careful.lots[0].cautions)


@given(st.integers(0, 10_000), st.floats(0.5, 80), st.floats(0, 10), st.booleans())
def test_capacity_life_and_risk_hold_and_the_shares_add_up(seed, capacity, risk, pooled):
    random, lives = np.random.default_rng(seed), {"Tomato": 7, "Brinjal": 8, "Capsicum": 14}
    outlook = outlook_of(
        *(Market(cases=wandering(seed + life, 0.04, 0.07), commodity=crop) for crop, life in lives.items())
    )
    lines = [
        LotLine(
            line,
            f"F{random.integers(4)}",
            str(random.choice(list(lives))),
            round(random.uniform(1, 20), 2),
            age_days=random.integers(9),
        )
        for line in range(7)
    ]
    plan = plan_room(outlook, lines, replace(ROOM, capacity=capacity, risk_percent=risk, pooled=pooled))
    assert sum(lot.stored for lot in plan.lots) <= capacity + 1e-6
    for lot in plan.lots:
        assert lot.sell_now >= 0
        assert all(part == 0 or part >= 0.5 for part in (lot.sell_now, lot.stored))
        assert all(sale.likely_net - sale.net_now == lot.outcome.expected_gain for sale in lot.sales)
        assert lot.sell_now + sum(sale.quintals for sale in lot.sales) == pytest.approx(lot.quintals)
        assert all(sale.day <= day(int(lives[lot.commodity] - lines[lot.line].age_days)) for sale in lot.sales)
    value = 0.94 * sum(
        line.quintals * outlook.evidence(list(lives).index(line.commodity)).paths()[:, 0].mean() for line in lines
    )
    assert plan.tail_loss <= risk / 100 * value * 1.05 + 1
    assert sum(share.pool_basis_points for share in plan.farmers) == (10_000 if plan.stored else 0)
    assert sum(share.pooled.expected_gain for share in plan.farmers) == plan.outcome.expected_gain
    assert room_table(plan)["lot_expected_gain"].sum() == plan.outcome.expected_gain
    assert sum(share.pooled.bad_case for share in plan.farmers) == plan.outcome.bad_case


@given(st.integers(-(10**7), 10**7), st.lists(st.floats(0.001, 1e6), min_size=1, max_size=9))
def test_apportioned_parts_add_up_and_are_within_a_rupee_of_exact(total, weights):
    parts = apportion(total, weights)
    assert sum(parts) == total
    assert parts == pytest.approx([total * weight / sum(weights) for weight in weights], abs=1)


@pytest.mark.parametrize(
    ("lots", "room", "message"),
    [
        ([], ROOM, "no lots"),
        ([("Asha", "Tomato", 1)] * (MAX_LOTS + 1), ROOM, "501 lots"),
        ([("Asha", "Tomato", 1), ("Bala", "Tomato", -4.0)], ROOM, "Line 3: The quantity in quintals cannot be -4"),
        ([("Asha", "Unobtainium", 1)], ROOM, "Line 2: There is no forecast for Unobtainium at Home"),
        ([("Asha", "Tomato", 1)], replace(ROOM, market=None), "Line 2: The lot has no market"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line(lots, room, message):
    with pytest.raises(AdviceError, match=message):
        plan_room(outlook_of(Market(commodity="Tomato")), lines_of(*lots), room)


def test_names_stay_text_in_the_exported_plan(tmp_path):
    outlook = outlook_of(Market(cases=drifting(0.05), commodity="Tomato"))
    plan = plan_room(outlook, lines_of(("=HYPERLINK(1)", "Tomato", 40)), ROOM)
    write_table(room_table(plan), tmp_path / "plan.csv")
    rows = csv.DictReader((tmp_path / "plan.csv").read_text("utf-8").splitlines())
    sales = [(row["farmer"], row["day"], float(row["quintals"])) for row in rows]
    assert sales == [("'=HYPERLINK(1)", "2024-07-01", 10), ("'=HYPERLINK(1)", "2024-07-08", 30)]
