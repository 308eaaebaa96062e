from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.forecasting.estimates import (
    ESTIMATE_DAYS,
    Estimate,
    estimated_quantiles,
    estimated_support,
    find_estimates,
    similar_series,
)
from kalbhav.history import History
from kalbhav.models import create_model
from kalbhav.models.case_quantiles import summarise
from tests.invented import simulated_rows

TWIN = "mandi|Odisha|Cuttack|Banki|Tomato|Local"


@pytest.fixture(scope="module")
def rows():
    return simulated_rows(markets=24, commodities=1, days=400).with_columns(official=True)


def with_survey(rows, quotes, silence):
    """A village whose price is always a fifth above its twin's, and whose collection stopped `silence` days ago."""
    gathered = rows.filter(pl.col("ts") <= pl.col("ts").max() - timedelta(days=silence), series_id=TWIN).tail(quotes)
    names = {"series_id": "village", "market": "Nowhere Haat", "district": "Nowhere"}
    survey = gathered.with_columns(
        pl.col("target") * 1.2, *(pl.lit(v).alias(k) for k, v in names.items()), official=False
    )
    return History.from_frame(pl.concat([rows, survey]))


def test_the_twin_is_most_similar_and_the_price_follows_the_official_markets(rows):
    history = with_survey(rows, 30, silence=60)
    (estimate,) = find_estimates(history)
    truth = 1.2 * rows.filter(series_id=TWIN)["target"].tail(3).mean()
    gathered = np.nanmean(history.prices(["village"], 64))
    assert estimate.similar_series[0] == TWIN
    assert set(history.labels(estimate.similar_series[:4])["state"]) == {"Odisha"}
    assert abs(np.log(estimate.price / truth)) < min(0.12, abs(np.log(gathered / truth)))


def test_a_quote_of_yesterday_is_the_price_and_doubt_grows_with_silence(rows):
    rows = rows.filter(pl.col("ts") <= rows.filter(series_id=TWIN)["ts"].max())
    fresh, week, months = (find_estimates(with_survey(rows, 10, silence))[0] for silence in (0, 7, 120))
    assert fresh.price == pytest.approx(1.2 * rows.filter(series_id=TWIN)["target"][-1], rel=1e-6)
    assert fresh.last_day == rows["ts"].max()
    assert 0 == fresh.doubt < week.doubt < months.doubt


@pytest.mark.parametrize(
    ("quotes", "silence", "estimates"), [(3, 0, 1), (2, 0, 0), (9, ESTIMATE_DAYS - 7, 1), (9, ESTIMATE_DAYS, 0)]
)
def test_an_estimate_needs_enough_quotes_recently_enough(rows, quotes, silence, estimates):
    assert len(find_estimates(with_survey(rows, quotes, silence))) == estimates


def test_official_series_and_surveys_without_official_markets_get_no_estimate(rows):
    history = with_survey(rows, 10, 0)
    assert find_estimates(history, [TWIN]) == []
    assert find_estimates(history.where(~pl.col("official"))) == []


def test_the_cases_are_the_similar_series_own_and_doubt_only_moves_their_levels(rows):
    history = with_survey(rows, 30, 60)
    model = create_model("rfnn", {"trees": 8, "markets": 2})
    model.fit(history)
    (estimate,) = find_estimates(history)
    series = similar_series([estimate])
    lent = model.support(history, series)
    sure = Estimate("village", estimate.similar_series, estimate.price, 0.0, estimate.last_day)
    support = estimated_support([estimate, sure], lent, series)

    assert all(len(set(support.leaves[0]) & set(leaves)) for leaves in lent.leaves)
    doubted, plain = summarise(support).quantiles
    np.testing.assert_array_equal(support.leaves[0], support.leaves[1])
    assert doubted[0, -1] - doubted[0, 0] > 1.1 * (plain[0, -1] - plain[0, 0])
    np.testing.assert_allclose(doubted[:, 4], plain[:, 4], rtol=1e-3)


def test_without_cases_the_similar_series_relative_quantiles_are_averaged_and_widened():
    quantiles = np.array([110.0, 260, np.nan])[:, None, None] * np.ones((3, 30, 9))
    estimates = [Estimate("v", ["a", "b", "c"], 1000, 0.1, None), Estimate("w", ["c"], 1000, 0.1, None)]
    first, second = estimated_quantiles(estimates, quantiles, np.array([100.0, 200, 300]), ["a", "b", "c"])
    np.testing.assert_allclose(first[0, [0, 4, 8]], 1200 * np.exp([-0.12816, 0, 0.12816]), rtol=1e-4)
    assert np.isnan(second).all()
