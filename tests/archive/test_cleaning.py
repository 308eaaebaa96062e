import statistics
from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbhav.archive.flags import _median_before
from kalbhav.quotes import AGMARKNET, DATA_GOV_IN
from kalbhav.sources.simulator import simulate
from tests.archive.made_up import START, cleaned, daily, day, neighbours


def flags(result, market="Malur"):
    rows = result.flagged.filter(market=market).select("date", "reason").iter_rows()
    return {(when - START).days: reason for when, reason in rows}


def fates(result):
    return dict(result.tally.group_by("fate").agg(pl.col("rows").sum()).iter_rows())


def test_grades_merge_by_median_once_duplicates_are_gone():
    result = cleaned(*(daily([price], grade=grade) for price, grade in [(900, "A")] * 3 + [(1000, "B"), (1400, "C")]))
    assert result.prices.select("target", "n_grades").rows() == [(1000, 3)]
    assert fates(result) == {"kept": 3, "duplicate": 2}


def test_a_report_under_both_names_of_a_rename_counts_once():
    result = cleaned(daily([900], arrivals_tonnes=4), daily([900], market="Malur APMC", arrivals_tonnes=4))
    assert result.prices.select("n_grades", "arrivals_tonnes").rows() == [(1, 4)]


def test_a_slip_in_one_grade_does_not_reach_the_median():
    result = cleaned(daily([1000] * 6), daily([100], start=5, grade="B"))
    assert result.prices["target"].to_list() == [1000] * 6


@pytest.mark.parametrize(
    ("price", "reason"),
    [
        (0, "non_positive"),
        (-5, "non_positive"),
        (float("inf"), "non_positive"),
        (10, "unit_slip"),
        (100, "unit_slip"),
        (11_000, "unit_slip"),
        (917e6, "unit_slip"),
        (4000, "outlier"),
        (250, "outlier"),
    ],
)
def test_a_faulty_price_is_flagged_with_its_reason(price, reason):
    result = cleaned(daily([1000] * 8 + [price] + [1000] * 3), neighbours([1050] * 12))
    assert flags(result) == {8: reason}
    assert result.prices["target"].max() == 1050


def test_a_first_quote_is_judged_by_its_peers_or_its_own_bounds_and_does_not_condemn_the_next():
    assert flags(cleaned(daily([90, 1000, 1000, 1000]), neighbours([1050] * 4))) == {0: "unit_slip"}
    assert flags(cleaned(daily([100, 1000, 1000, 1000], min_price=900, max_price=1100))) == {0: "unit_slip"}


def test_a_jump_that_the_state_shares_survives():
    spike = [1000] * 10 + [6000, 9000, 9000, 3000, 1000]
    assert cleaned(daily([price * 2.5 for price in spike]), neighbours(spike)).flagged.is_empty()


def test_a_steep_climb_survives_in_a_lone_market():
    climb = [1000] * 10 + [1500, 2300, 3400, 5200, 7800, 11_000, 12_000]
    assert cleaned(daily(climb)).flagged.is_empty()


@pytest.mark.parametrize(("ratio", "flagged_days"), [(4, 3), (8, 8)])
def test_a_lasting_change_of_level_is_soon_believed(ratio, flagged_days):
    result = cleaned(daily([1000] * 20 + [1000 * ratio] * 30), neighbours([1000] * 50))
    assert sorted(flags(result)) == list(range(20, 20 + flagged_days))


def test_the_return_from_a_run_of_slips_is_kept():
    assert sorted(flags(cleaned(daily([1000] * 12 + [100] * 3 + [1000] * 5)))) == [12, 13, 14]


def test_a_market_that_always_quotes_per_kg_is_always_flagged():
    assert len(flags(cleaned(daily([25] * 40), neighbours([2400] * 40)))) == 40
    assert len(flags(cleaned(daily([12] * 40)))) == 40


def test_a_new_season_is_not_judged_by_the_last():
    assert cleaned(daily([500] * 10), daily([4000] * 3, start=200)).flagged.is_empty()


def test_retail_markets_do_not_vouch_for_a_wholesale_price():
    retail = pl.concat(daily([3800] * 9, market=f"Town {number}(Uzhavar Sandhai )") for number in range(9))
    result = cleaned(daily([1000] * 8 + [4000]), neighbours([1000] * 9, count=3), retail)
    assert result.flagged.select("market", "date").rows() == [("Malur", day(8))]


def test_the_simulators_slips_are_flagged_and_nothing_else():
    quotes = simulate(markets=24, days=400)
    slips = quotes.filter(~pl.col("modal_price").is_between("min_price", "max_price"))
    key = ["market", "commodity", "date"]
    assert len(slips) > 20
    assert cleaned(quotes).flagged.select(key).sort(key).equals(slips.select(key).sort(key))


def test_overlapping_sources_count_once_by_precedence():
    result = cleaned(
        daily([1000, 0], source=DATA_GOV_IN),
        daily([1100] * 3, source=AGMARKNET),
        daily([1200] * 4),
        daily([1300] * 5, source="survey"),
    )
    assert result.prices["target"].to_list() == [1000, 1100, 1100, 1200, 1300]
    assert fates(result) == {"kept": 5, "overlap": 8, "non_positive": 1}


def test_weighted_modals_and_other_units_join_no_varietys_series():
    result = cleaned(daily([1000]), daily([1200] * 2, variety=None, weighted=True), daily([30] * 3, unit="bundle"))
    varieties = result.prices.select(pl.col("series_id").str.split("|").list.last(), "target")
    assert varieties.rows() == [("All varieties", 1200), ("All varieties", 1200), ("Local", 1000)]
    assert fates(result) == {"kept": 3, "other_unit": 3}


@pytest.mark.parametrize(("local", "hybrid", "total"), [(8, None, 8), (8, 8, 8), (8, 3, 11), (0, None, None)])
def test_arrivals_belong_to_the_market_and_commodity(local, hybrid, total):
    result = cleaned(daily([1000], arrivals_tonnes=local), daily([1200], variety="Hybrid", arrivals_tonnes=hybrid))
    assert result.prices["arrivals_tonnes"].to_list() == [total, total]


def test_arrivals_come_from_rows_without_a_price_and_from_one_source_only():
    total = daily([None], variety=None, arrivals_tonnes=9, source=AGMARKNET)
    result = cleaned(daily([1000, 1000], arrivals_tonnes=5), total)
    assert result.prices["arrivals_tonnes"].to_list() == [9, 5]


def test_bounds_that_cannot_be_right_are_dropped_and_the_price_kept():
    result = cleaned(daily([1000], min_price=0, max_price=0), daily([1000], start=1, min_price=800, max_price=120))
    assert result.prices.select("cov_min_price", "cov_max_price").rows() == [(None, None), (800, None)]


def test_quotes_with_no_usable_price_give_no_series():
    assert cleaned(daily([None, 0], arrivals_tonnes=3)).prices.is_empty()


_REPORT = st.tuples(
    st.sampled_from("AB"), st.integers(0, 3), st.sampled_from("xyz"), st.sampled_from([0, 800, 900, 1300])
)


@settings(max_examples=20)
@given(st.lists(_REPORT, min_size=1, max_size=20))
def test_daily_prices_equal_a_plain_loop(reports):
    prices = defaultdict(list)
    for market, start, _, price in set(reports):
        if price > 0:
            prices[market, start].append(price)
    result = cleaned(*(daily([price], start, market=market, grade=grade) for market, start, grade, price in reports))
    assert result.prices["target"].to_list() == [statistics.median(prices[key]) for key in sorted(prices)]
    assert result.tally["rows"].sum() == len(reports)


def test_medians_of_the_past_equal_a_plain_loop():
    random = np.random.default_rng(0)
    levels = random.normal(size=200).astype(np.float32)
    known = np.minimum(random.integers(0, 9, 200), np.arange(200))
    expected = [np.median(levels[at - min(count, 5) : at]) if count else np.nan for at, count in enumerate(known)]
    np.testing.assert_allclose(_median_before(levels, known, np.arange(200), 5), expected, atol=1e-6)


def test_absurd_figures_are_set_aside_even_with_no_past_and_no_peers(archive):
    archive.add(daily([9_876_543_210, 1e45, 1e45, 1e45]))
    archive.add(daily([30_000_000], market="Pampore").with_columns(arrivals_tonnes=1e45))
    assert archive.series().collect().select("target", "arrivals_tonnes").rows() == [(30_000_000, None)]
    assert archive.flagged().collect()["reason"].to_list() == ["unit_slip"] * 4


@pytest.mark.parametrize(
    ("price", "peers", "found"), [(10_400, 5300, {6: "outlier"}), (10_400, 9000, {}), (9900, 5300, {})]
)
def test_an_exact_doubling_is_flagged_unless_the_peers_rose_too(price, peers, found):
    prices = daily([5250, 5200, 5170, 5300, 5250, 5200, price, 5230])
    assert flags(cleaned(prices, neighbours([5300] * 6 + [peers] * 2))) == found
