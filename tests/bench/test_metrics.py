import math
from datetime import date
from statistics import mean

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbhav.bench import QUANTILES, bootstrap, metrics

HORIZONS = (7, 14, 30)


def slow_scale(context):
    for lag in (7, 1):
        changes = [abs(b - a) for a, b in zip(context, context[lag:], strict=False) if not math.isnan(a + b)]
        if changes:
            return mean(changes)
    return 0


def slow_mase(window, forecast, horizon):
    errors = [abs(y - q[4]) for y, q in zip(window["actual"][:horizon], forecast, strict=False) if not math.isnan(y)]
    scale = slow_scale(window["context"])
    return mean(errors) / scale if errors and scale else None


def slow_direction(window):
    traded = [day for day in range(7) if not math.isnan(window["actual"][day])]
    if not traded or window["actual"][traded[-1]] == window["last"]:
        return None
    return float((window["actual"][traded[-1]] - window["last"]) * (window["q"][traded[-1]][4] - window["last"]) > 0)


def mean_of_known(values):
    known = [value for value in values if value is not None]
    return mean(known) if known else None


def slow_task(windows, horizon):
    days = [(y, q) for w in windows for y, q in zip(w["actual"][:horizon], w["q"], strict=False) if not math.isnan(y)]
    losses = [sum(max(a * (y - q[i]), (a - 1) * (y - q[i])) for y, q in days) for i, a in enumerate(QUANTILES)]
    return {
        "wql": 2 * mean(losses) / sum(y for y, _ in days) if days else None,
        "mase": mean_of_known(slow_mase(w, w["q"], horizon) for w in windows),
        "cov_80": mean_of_known(float(q[0] <= y <= q[8]) for y, q in days),
        "dir_acc_7d": mean_of_known(map(slow_direction, windows)),
    }


def slow_leaderboard(windows):
    table = {}
    for horizon in HORIZONS:
        for name in {name for window in windows for name in window["slices"]}:
            members = [window for window in windows if name in window["slices"]]
            origins = {window["origin"] for window in members}
            tasks = [slow_task([w for w in members if w["origin"] == origin], horizon) for origin in origins]
            pairs = [(slow_mase(w, w["q"], horizon), slow_mase(w, w["rival"], horizon)) for w in members]
            wins = [float(own < rival) for own, rival in pairs if own is not None]
            table[horizon, name] = {key: mean_of_known(task[key] for task in tasks) for key in metrics.METRICS}
            table[horizon, name] |= {"n_windows": len(wins), "win_rate": mean_of_known(wins)}
    return table


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(1, 10), st.sampled_from([0.03, 0.3, 1]), st.sampled_from([1, 3, 500]))
def test_the_leaderboard_agrees_with_a_slow_loop_through_gaps_ties_and_crossings(seed, count, traded, distinct):
    random = np.random.default_rng(seed)
    prices = np.where(random.random((count, 70)) < traded, 100 + random.integers(distinct, size=(count, 70)), np.nan)
    context, actual, last = prices[:, :40], prices[:, 40:], 100.0 + random.integers(distinct, size=count)
    own, rival = 99.0 + random.integers(distinct + 2, size=(2, count, 30, 9))
    labels = pl.DataFrame(
        {
            "origin": [date(2024, month, 1) for month in random.integers(1, 4, count)],
            "heldout": random.random(count) < 0.3,
            "cclass": random.choice(["top", "fruit"], count),
        }
    )
    scale = metrics.mase_scale(context, 7)
    scores = [metrics.score_windows(q, actual, last, scale, HORIZONS) for q in (own, rival)]
    fast = metrics.over_origins(metrics.by_origin("m", labels, *scores)).drop("model")

    arrays = {"context": context, "actual": actual, "last": last, "q": own, "rival": rival}
    slow = slow_leaderboard(
        [
            {"origin": origin, "slices": ("all", "heldout" if heldout else "indist", f"cclass={cclass}")}
            | {name: array[row].tolist() for name, array in arrays.items()}
            for row, (origin, heldout, cclass) in enumerate(labels.iter_rows())
        ]
    )
    assert fast.rows_by_key(["h", "slice"], named=True, unique=True) == {k: pytest.approx(v) for k, v in slow.items()}


def test_band_coverage_counts_each_central_band_with_its_bounds():
    quantiles = np.broadcast_to(np.arange(1.0, 10), (1, 5, 9))
    actual = np.array([[5, 3, 9, 10, np.nan]])
    assert metrics.band_coverage(quantiles, actual) == {0.8: 0.75, 0.6: 0.5, 0.4: 0.5, 0.2: 0.25}


def test_a_single_price_forecast_has_its_relative_error_as_wql():
    assert metrics.weighted_quantile_loss(np.full((2, 9), 90.0), np.array([100, np.nan])) == pytest.approx(0.1)


def test_skill_is_one_less_the_geometric_mean_ratio_and_its_interval_spans_the_origins():
    result = bootstrap.skill(np.array([1, 2, np.nan]), np.array([4.0, 2, 1]))
    assert result == pytest.approx((0.5, 0, 0.75))


def test_the_interval_of_skill_is_as_wide_as_the_normal_one():
    logs = np.random.default_rng(0).normal(-0.1, 0.2, 200)
    result = bootstrap.skill(np.exp(logs), np.ones(200))
    assert np.log(1 - result.low) - np.log(1 - result.high) == pytest.approx(3.92 * logs.std() / 200**0.5, rel=0.1)


def test_win_rate_pools_windows_and_one_origin_gives_no_interval():
    assert bootstrap.win_rate(np.array([1, 9, 0]), np.array([10, 10, 0])) == pytest.approx((0.5, 0.1, 0.9))
    assert bootstrap.win_rate(np.array([3]), np.array([4])) == pytest.approx((0.75, np.nan, np.nan), nan_ok=True)
