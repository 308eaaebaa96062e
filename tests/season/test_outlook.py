import json
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.backtest.season_scores import origin_weeks, pooled, score_crop
from kalbhav.forecasting.outlooks import make_outlook
from kalbhav.forecasting.season import make_season
from kalbhav.models import create_model
from kalbhav.models.season.model import CropSeason, whole_weeks
from kalbhav.models.season.record import SHIPPED, Record, shipped_record
from kalbhav.models.season.training import make_record, weekly_by_staple
from kalbhav.models.season.weekly import Weekly, centred_mean, track
from kalbhav.models.season.weights import plain_weights
from kalbhav.names.staples import STAPLES
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import MEDIAN
from tests.season.seasonal import ORIGIN, days_before, history_of, seasonal_quotes

ONION = STAPLES["onion"]


def test_a_plain_season_is_foreseen_and_its_years_are_the_evidence():
    season = make_season(history_of(seasonal_quotes(), seasonal_quotes("Tomato")))
    past = season.crops["Onion"]
    assert season.series["commodity"].to_list() == ["Onion"] * 3
    assert (past.years, past.from_record) == (tuple(range(2020, 2026)), False)
    assert past.level == pytest.approx(1, abs=0.03)
    np.testing.assert_allclose(past.paths[:, -1], np.exp(0.8 + 0.025), rtol=0.05)
    came = 2000 * np.exp(0.425 + 0.1 * np.arange(3))
    np.testing.assert_allclose(season.quantiles[:, -1, MEDIAN], came, rtol=0.15)
    assert (np.diff(season.quantiles, axis=-1) > 0).all()


def test_a_price_above_the_usual_is_expected_to_rise_less():
    quotes = seasonal_quotes()
    dear = quotes.with_columns(
        pl.col("modal_price") * pl.when(pl.col("date") > days_before(150)).then(1.5).otherwise(1)
    )
    usual, high = (make_season(history_of(each)) for each in (quotes, dear))
    assert high.crops["Onion"].level == pytest.approx(1.5, abs=0.05)
    assert 1 < high.quantiles[0, -1, MEDIAN] / usual.quantiles[0, -1, MEDIAN] < 1.35


def test_nothing_from_the_origin_on_reaches_the_outlook():
    quotes = seasonal_quotes(later_days=200)
    is_later = pl.col("date") >= ORIGIN
    spoilt = quotes.with_columns(pl.col("modal_price") * pl.when(is_later).then(3).otherwise(1))
    cut, whole = make_season(history_of(quotes.filter(~is_later))), make_season(history_of(spoilt))
    assert cut.table().equals(whole.table())


def test_one_pass_over_later_weeks_gives_each_origin_its_own_outlook():
    """So the scores are those of the product."""
    history = history_of(seasonal_quotes())
    weekly = Weekly.of(whole_weeks(history, "Onion"))
    week = weekly.weeks - 41
    in_one_pass, _ = CropSeason(ONION, weekly, [week], shipped_record()).forecast(week, np.arange(3))
    np.testing.assert_allclose(in_one_pass, make_season(history.before(days_before(280))).quantiles, rtol=1e-5)


def test_a_series_has_the_same_outlook_alone_and_among_all():
    history = history_of(seasonal_quotes())
    np.testing.assert_allclose(make_season(history, ["Yard B|Onion"]).quantiles[0], make_season(history).quantiles[1])


def test_it_joins_the_daily_forecast_without_a_jump():
    history, model = history_of(seasonal_quotes()), create_model("last_value")
    model.fit(history)
    daily = make_outlook("last_value", model, history)
    daily = replace(daily, quantiles=1.3 * daily.quantiles)
    alone, joined = make_season(history).quantiles, make_season(history, daily=daily).quantiles
    np.testing.assert_allclose(joined[:, 3], np.median(daily.quantiles[:, 21:28], axis=1), rtol=1e-6)
    np.testing.assert_allclose(joined[:, 12:], alone[:, 12:])
    assert np.abs(np.diff(np.log(joined[:, 3:6, MEDIAN]))).max() < 0.05


@pytest.mark.parametrize("years", [0.01, 0.3, 2.8])
def test_under_three_years_it_takes_the_shipped_record(years):
    season = make_season(history_of(seasonal_quotes(years=years), seasonal_quotes("Ajwan", years=years)))
    assert list(season.crops) == ["Onion"]
    assert (season.crops["Onion"].from_record, season.crops["Onion"].level) == (True, None)
    assert np.isfinite(season.quantiles).all()


def test_three_years_are_enough():
    assert not make_season(history_of(seasonal_quotes(years=3))).crops["Onion"].from_record


def test_the_record_is_not_used_until_after_its_last_day():
    last_day = shipped_record().last_day
    assert last_day < date(2025, 6, 1)
    judged = [
        len(make_season(history_of(seasonal_quotes(years=1, origin=origin), origin=origin)).series)
        for origin in (last_day, last_day + timedelta(days=1))
    ]
    assert judged == [0, 3]


def test_weights_are_those_fitted_before_the_origin():
    record = shipped_record()
    assert record.weights(ONION, True, date(2019, 12, 31)) is record.fits[date(2018, 12, 31)]["fresh, own years"]
    assert (record.weights(ONION, True, date(2009, 1, 1)).centre == plain_weights().centre).all()


def test_a_years_fit_knows_no_later_price_and_survives_saving(tmp_path, monkeypatch):
    monkeypatch.setattr("kalbhav.models.season.training._LEAST_CASES", 20)
    quotes, new_year = seasonal_quotes(), date(2024, 12, 31)
    spoilt = quotes.with_columns(pl.col("modal_price") * pl.when(pl.col("date") > new_year).then(3).otherwise(1))
    sound, other = (make_record(weekly_by_staple(history_of(each))) for each in (quotes, spoilt))
    sound.save(tmp_path / "record.json")
    saved = Record.load(tmp_path / "record.json")
    for kind, weights in other.fits[new_year].items():
        np.testing.assert_allclose(saved.fits[new_year][kind].centre, weights.centre, atol=1e-3)
        assert np.abs(saved.fits[saved.last_day][kind].width - other.fits[saved.last_day][kind].width).max() > 0.01


def test_a_record_of_another_format_is_refused(tmp_path):
    (tmp_path / "record.json").write_text(json.dumps(json.loads(SHIPPED.read_bytes()) | {"format": 2}))
    with pytest.raises(KalbhavError, match="another kalbhav"):
        Record.load(tmp_path / "record.json")


def test_the_level_does_not_jump_when_a_dear_market_comes_and_a_cheap_one_goes():
    prices = np.log(np.array([[1000.0], [1200], [5000]])) + np.zeros(30)
    prices[2, :10] = prices[0, 20:] = np.nan
    assert np.ptp(track(prices, ()).level) < 1e-9


def test_the_centred_mean_is_the_plain_one():
    values = np.array([1, np.nan, 3, np.nan, np.nan, np.nan, 8.0])
    np.testing.assert_array_equal(centred_mean(values, 1), [1, 2, 3, 3, np.nan, 8, 8])


def test_the_scores_are_those_of_a_plain_loop():
    history = history_of(seasonal_quotes(markets=1, years=4.5))
    weekly = Weekly.of(whole_weeks(history, "Onion"))
    weeks, prices, levels = origin_weeks(weekly.weeks), np.exp(weekly.log_prices[0]), np.arange(1, 10) / 10
    crop, new_year = CropSeason(ONION, weekly, weeks, shipped_record()), date(2025, 1, 1)
    ended = [price for week, price in enumerate(prices) if weekly.origin_after(week) <= new_year]
    losses = np.zeros(2)
    for week in (week for week in weeks if weekly.origin_after(week).year == 2025):
        ours = crop.forecast(week, np.arange(1))[0][0]
        for ahead in range(13, min(27, weekly.weeks - week)):
            plain = prices[week] * np.quantile([b / a for a, b in zip(ended, ended[ahead:], strict=False)], levels)
            errors = prices[week + ahead] - np.array([ours[ahead - 1], plain])
            losses += np.where(errors > 0, levels * errors, (levels - 1) * errors).mean(axis=1) / prices[week]
    scores = score_crop(crop, new_year, ORIGIN).filter(year=2025)
    np.testing.assert_allclose(scores.select("loss", "plain_loss").row(0), losses, rtol=1e-4)
    assert pooled(scores)["ratio"] == pytest.approx(losses[0] / losses[1], rel=1e-4)
