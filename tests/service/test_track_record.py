from datetime import timedelta

import polars as pl
import pytest

from kalbhav.history import History
from kalbhav.release import TRACKED_DAYS, overall_record, series_record
from kalbhav.release.ledger import month_paths
from kalbhav.release.pruning import prune
from kalbhav.runtime.errors import KalbhavError
from kalbhav.service import publish
from kalbhav.service.scoring import score_forecasts
from tests.invented import simulated_rows
from tests.service.outlooks import invented_outlook

ROWS = simulated_rows(markets=4, commodities=2, days=200)
HISTORY = History.from_frame(ROWS)
SERIES = HISTORY.active()[0]


@pytest.fixture
def published(home):
    outlooks = [invented_outlook(HISTORY, days_back) for days_back in (130, 45, 31, 20, 3)]
    for outlook in outlooks:
        publish(home, outlook)
    return outlooks


def test_scores_equal_a_plain_loop_over_the_published_forecasts(home, published):
    score_forecasts(home, HISTORY, {}, 6)
    prices = {(series, day): price for series, day, price in ROWS.select("series_id", "ts", "target").rows()}
    assert [score.days_ahead for score in overall_record(home)] == list(TRACKED_DAYS)
    for score in overall_record(home):
        scored = hits = error = last_price_error = total = 0
        for outlook in published:
            for row, (series, last_price) in enumerate(outlook.series.select("series_id", "last_price").rows()):
                if price := prices.get((series, outlook.origin + timedelta(days=score.days_ahead - 1))):
                    low, median, high = outlook.quantiles[row, score.days_ahead - 1, [0, 4, 8]].round()
                    scored, hits, total = scored + 1, hits + (low <= price <= high), total + price
                    error, last_price_error = error + abs(median - price), last_price_error + abs(last_price - price)
        assert (score.scored, score.hits) == (scored, hits)
        assert (score.error, score.last_price_error) == pytest.approx((error / total, last_price_error / total))


def test_the_series_records_add_up_to_the_overall_one(home, published):
    score_forecasts(home, HISTORY, {}, 6)
    hits = [past.hit for series in HISTORY.active() for past in series_record(home, series)]
    assert hits.count(True) == sum(score.hits for score in overall_record(home))
    assert hits.count(False) == sum(score.scored - score.hits for score in overall_record(home)) > 0
    assert None in hits


def test_a_late_quote_is_scored_and_a_corrected_one_is_scored_again(home, published):
    score_forecasts(home, HISTORY, {}, 6)
    position, hit = next((i, past) for i, past in enumerate(series_record(home, SERIES)) if past.hit)
    quote = (pl.col("series_id") == SERIES) & (pl.col("ts") == hit.day)

    def rescored(rows):
        score_forecasts(home, History.from_frame(rows), {}, 6)
        score = next(score for score in overall_record(home) if score.days_ahead == hit.days_ahead)
        return series_record(home, SERIES)[position].hit, score.scored, score.hits

    absent, scored, hits = rescored(ROWS.filter(~quote))
    assert absent is None
    assert rescored(ROWS) == (True, scored + 1, hits + 1)
    doubled = ROWS.with_columns(target=pl.when(quote).then(pl.col("target") * 2).otherwise("target"))
    assert rescored(doubled) == (False, scored + 1, hits)


def test_publishing_an_origin_again_does_not_rewrite_its_record(home, published):
    before = series_record(home, SERIES)
    publish(home, invented_outlook(HISTORY, 3, seed=1))
    assert series_record(home, SERIES) == before


def test_a_merged_series_takes_its_record_along(home, published):
    score_forecasts(home, HISTORY, {}, 6)
    before = series_record(home, SERIES), overall_record(home)
    renamed = History.from_frame(ROWS.with_columns(pl.col("series_id").replace(SERIES, "merged")))
    score_forecasts(home, renamed, {SERIES: "merged"}, 6)
    assert series_record(home, "merged") == before[0]
    assert [score.scored for score in overall_record(home)] == [score.scored for score in before[1]]


def test_scores_outlast_their_releases_and_their_months(home, published):
    score_forecasts(home, HISTORY, {}, 6)
    before = overall_record(home)
    prune(home, 0)
    for _ in range(2):
        score_forecasts(home, HISTORY, {}, 2)
    assert len(month_paths(home)) == 2
    assert [(s.scored, s.hits, s.first_origin) for s in overall_record(home)] == [
        (s.scored, s.hits, s.first_origin) for s in before
    ]


def test_a_damaged_month_is_named_with_the_way_out(home, published):
    month_paths(home)[-1].write_bytes(b"not a table")
    with pytest.raises(KalbhavError, match=r"2024-06\.parquet is damaged.*delete that file"):
        series_record(home, SERIES)
