from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from kalbhav.history import History
from kalbhav.models.rfnn.crops import Crop
from kalbhav.models.rfnn.soft_impute import SoftImpute
from kalbhav.models.rfnn.steps import DOWN, SAME, UP, make_examples, next_features
from kalbhav.places.nearness import nearest_markets
from kalbhav.study.second_source import beside_twin
from tests.invented import simulated_rows

FIRST = date(2020, 1, 1)


def crop_of(price, quoted=None, volume=None):
    price = np.array([price], dtype=float)
    return Crop(pl.DataFrame(), FIRST, price if quoted is None else np.array([quoted]), price, volume)


@pytest.mark.parametrize("step_days", [1, 7, 14, 28])
def test_examples_follow_the_papers_formulas(history, step_days):
    crop = Crop.from_panel(history.panel("Onion")).rows([0, 1]).filled(SoftImpute(2))
    anchor = crop.first_day + timedelta(days=500)
    examples = make_examples(crop, step_days, anchor)
    for market in (0, 1):
        (row,) = np.flatnonzero((examples.day == anchor) & (examples.market == market))
        price, volume = (
            [daily[market, 500 + step * step_days :][:step_days].mean() for step in range(-11, 1)]
            for daily in (crop.price, crop.volume)
        )
        changes = [(after - before) / before for before, after in pairwise(price[:11])]
        np.testing.assert_allclose(examples.features[row], changes + volume[1:11], rtol=1e-6, atol=1e-9)
        assert examples.price[row] == pytest.approx(price[11])
        assert examples.label[row] == np.sign(price[11] - price[10])
        np.testing.assert_array_equal(next_features(crop.before(anchor), step_days)[market], examples.features[row])


def test_steps_cut_short_are_dropped_and_equal_means_are_the_same():
    crop = crop_of([9, 0.1, 0.2, 0.3, 0.3, 0.2, 0.1, 1, 1, 1, 0.5, 0.5, 0.5, 9])
    examples = make_examples(crop, 3, FIRST + timedelta(days=4), look_back=1)
    assert examples.day.tolist() == [FIRST + timedelta(days=days) for days in (4, 7, 10)]
    assert examples.label.tolist() == [SAME, UP, DOWN]


def test_real_labels_need_real_quotes_on_both_sides():
    crop = crop_of([5, 9, 5, 1, 2, 2, 3, 3], quoted=[5, np.nan, 5, np.nan, np.nan, np.nan, 3, 3])
    examples = make_examples(crop, 2, FIRST, look_back=1)
    assert examples.label.tolist() == [DOWN, DOWN, UP]
    np.testing.assert_array_equal(examples.real_label, [SAME, np.nan, np.nan])


def test_a_crop_shorter_than_the_look_back_has_no_examples():
    assert len(make_examples(crop_of([1, 2, 3]), 1, FIRST)) == 0


def test_without_volumes_the_features_are_the_price_changes_alone():
    history = History.from_frame(simulated_rows(commodities=1, days=60).drop("arrivals_tonnes"))
    crop = Crop.from_panel(history.panel("Tomato")).filled(SoftImpute(2))
    assert next_features(crop, 1).shape == (12, 10)


def test_a_markets_row_is_its_most_quoted_variety_of_the_time():
    rows = simulated_rows(markets=1, commodities=1, days=100)
    cut = rows["ts"][40]
    later = rows.filter(pl.col("ts") >= rows["ts"][30]).with_columns(series_id=pl.lit("new"), variety=pl.lit("New"))
    history = History.from_frame(pl.concat([rows.filter(pl.col("ts") < cut), later]))
    crop = Crop.from_panel(history.panel("Tomato"))
    assert crop.markets["variety"].gather(crop.main_rows(cut)).to_list() == ["Local"]
    assert crop.markets["variety"].gather(crop.main_rows(history.origin)).to_list() == ["New"]


def test_nearest_markets_start_with_their_own_and_put_the_unplaced_by_state():
    markets = pl.DataFrame(
        [("a", "X", 20, 75), ("b", "X", 20, 75), ("c", "X", None, None), ("d", "Y", 21, 75), ("e", "Y", 28, 75)],
        schema=["market_key", "state", "latitude", "longitude"],
        orient="row",
    )
    assert nearest_markets(markets[1:3], markets, 5).tolist() == [[1, 0, 3, 2, 4], [2, 0, 1, 3, 4]]


def test_a_second_sources_gaps_are_strictly_filled_by_the_ratio_so_far():
    survey, twin = crop_of([200, np.nan, 800, np.nan]), crop_of([100, 150, 100, 50])
    np.testing.assert_allclose(beside_twin(survey, twin, strict=True).price, [[200, 300, 800, 200]])
    np.testing.assert_allclose(beside_twin(survey, twin, strict=False).price, [[200, 600, 800, 200]])
