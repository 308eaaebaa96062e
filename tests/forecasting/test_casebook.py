from datetime import date

import numpy as np
import polars as pl
import pytest

from kalbhav.history import History
from kalbhav.models.analog import likeness
from kalbhav.models.analog.casebook import Casebook
from kalbhav.models.analog.sampling import Sample, draw_cases
from tests.invented import simulated_rows

ORIGIN = date(2024, 7, 1)
USUAL = np.tile(np.linspace(-0.05, 0.05, 5), (5, 1))  # the networks' outputs for a quiet crop


def labels(*kinds):
    """One series for each (commodity, retail) or (commodity, retail, state)."""
    rows = [(f"s{number}", *(*kind, "Karnataka")[:3]) for number, kind in enumerate(kinds)]
    frame = pl.DataFrame(rows, schema=["series_id", "commodity", "retail", "state"], orient="row")
    return History.from_frame(
        frame.with_columns(market="series_id", district="state", ts=date(2020, 1, 1), target=1.0), ORIGIN
    )


def casebook(counts, **changes):
    """So many cases of each kind of series, a day apart and otherwise the same."""
    history, total = labels(*counts), sum(counts.values())
    arrays = {
        "series_ids": np.repeat([f"s{number}" for number in range(len(counts))], list(counts.values())),
        "origin": np.concatenate([np.datetime64(ORIGIN) - 31 - np.arange(count) for count in counts.values()]),
        "last_price": np.full(total, 1000, np.float32),
        "lead_up": np.ones((total, 14), np.float16),
        "outcome": np.ones((total, 30), np.float32),
    }
    return Casebook.of(history, Sample({}, np.empty((total, 0)), **arrays | changes), np.tile(USUAL, (total, 1, 1)))


def weights(book, kind, lead_up=1.0):
    where = likeness.places(USUAL[None], np.full((1, 14), lead_up), np.array([ORIGIN], "datetime64[D]"))
    return book.table.weights(book.leaves(labels(kind).series, where)[0])


def kinds_drawn(book, kind):
    series = book.table.series[weights(book, kind)[0]]
    return {(book.table.labels[number][3], bool(book.retail[number])) for number in series}


@pytest.mark.parametrize(
    ("asked", "drawn"),
    [
        (("Tomato", False), {("Tomato", False)}),
        (("Tomato", True), {("Tomato", True)}),
        (("Carrot", False), {("Carrot", False), ("Carrot", True)}),  # enough only together
        (("Black pepper", False), {("Black pepper", False), ("Turmeric", False)}),
        (("Turmeric", True), {("Turmeric", False)}),
        (("Garlic", False), {("Black pepper", False), ("Turmeric", False)}),
    ],
)
def test_cases_are_of_the_commodity_or_else_of_its_class(asked, drawn):
    counts = {("Tomato", False): 400, ("Tomato", True): 400, ("Carrot", False): 100, ("Carrot", True): 250}
    book = casebook(counts | {("Black pepper", False): 100, ("Turmeric", False): 310, ("Banana", False): 900})
    assert kinds_drawn(book, asked) == drawn


def test_a_crop_with_no_class_to_draw_on_takes_any_of_its_kind_of_market():
    book = casebook({("Tomato", False): 400, ("Banana", True): 400})
    assert kinds_drawn(book, ("Wheat", False)) == {("Tomato", False)}


def test_cases_whose_month_has_not_run_out_are_not_enough():
    outcome = np.ones((800, 30), np.float32)
    outcome[:400, 10:] = np.nan
    assert ("Onion", False) in kinds_drawn(
        casebook({("Tomato", False): 400, ("Onion", False): 400}, outcome=outcome), ("Tomato", False)
    )


def test_a_like_lead_up_comes_first_and_then_the_season_and_the_state():
    counts = {("Onion", False, "Odisha"): 730, ("Onion", False, "Karnataka"): 730}
    fell = np.arange(1460) % 2 == 0
    book = casebook(counts, lead_up=np.where(fell[:, None], 1.2, np.ones((1460, 14))).astype(np.float16))
    cases, shares = weights(book, ("Onion", False, "Karnataka"), lead_up=1.2)
    assert fell[cases].all()
    assert shares[cases >= 730].sum() > 0.55
    months = book.table.origin[cases].astype("datetime64[M]").astype(int) % 12 + 1
    assert shares[np.isin(months, (5, 6, 7, 8))].sum() > 0.8


def test_the_heaviest_cases_are_not_one_story_told_again():
    book = casebook({("Onion", False): 730})
    cases, shares = weights(book, ("Onion", False))
    days = np.sort(book.table.origin[cases[np.argsort(-shares)[:5]]])
    assert np.diff(days).min() > np.timedelta64(21, "D")


@pytest.mark.parametrize(("ratio", "kept"), [(1.3, 400), (2, 399), (5, 399), (0.2, 399)])
def test_a_wild_future_of_a_quiet_crop_is_no_case(ratio, kept):
    outcome = np.ones((400, 30), np.float32)
    outcome[7, 20] = ratio
    assert len(casebook({("Wheat", False): 400}, outcome=outcome).table) == kept


@pytest.mark.parametrize("count", [2000, 40_000])
def test_the_search_matches_a_plain_sort(count):
    """Of a large pool only the cases near along one axis are compared, so here that axis tells most."""
    random = np.random.default_rng(0)
    places, place = random.integers(-30, 30, (14, count), np.int8) // 6, random.integers(-5, 5, 14, np.int8)
    places[likeness.SORTING_AXIS] = np.linspace(-120, 120, count)
    handicaps, cases = random.integers(200, size=count, dtype=np.int32), np.arange(count, dtype=np.int32)
    pool = likeness.Pool(cases, places, handicaps, np.zeros(count, np.int16), cases, cases.astype(np.int64))
    found, times = np.unique(pool.nearest(place[None], np.zeros(1, np.int16)), return_counts=True)
    order = np.argsort(((places.T.astype(int) - place) ** 2).sum(axis=1) + handicaps, kind="stable")
    assert found.tolist() == sorted(order[: len(found)])
    assert found[np.argsort(-times)[:5]].tolist() == order[:5].tolist()


@pytest.mark.parametrize("count", [1, 240, 241, 513, 16_384])
def test_the_smallest_keys_are_found_however_they_lie(count):
    random = np.random.default_rng(0)
    rising = np.sort(random.choice(2**32, count, replace=False)).astype(np.uint32)
    in_few_lanes = rising[np.argsort(np.argsort(np.arange(count) % 512, kind="stable"))]
    for keys in (rising, rising[::-1], random.permutation(rising), in_few_lanes):
        found = np.empty(min(count, 240), np.uint32)
        likeness._smallest(keys.copy(), found)
        assert sorted(found) == rising[:240].tolist()


def test_a_rare_commodity_is_drawn_in_full():
    rows = simulated_rows(commodities=2, days=300).filter(
        (pl.col("commodity") == "Tomato") | (pl.col("market") == "Puri")
    )
    sample = draw_cases(History.from_frame(rows), 1000, (), seed=0)
    assert sum("Tomato" not in series_id for series_id in sample.series_ids) > 280


def test_a_leap_that_most_cases_make_is_not_wild():
    assert len(casebook({("Wheat", False): 400}, outcome=np.full((400, 30), 3, np.float32)).table) == 400
