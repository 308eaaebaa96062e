from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.history import History
from kalbhav.models.analog import kernels, network
from kalbhav.models.analog.calibration import excess_misses
from kalbhav.models.analog.features import FAMILIES, compute_features
from kalbhav.models.analog.moments import Moments, quoted_around
from kalbhav.places import locate
from tests.invented import simulated_rows


@pytest.fixture
def gappy():
    random = np.random.default_rng(1)
    return np.where(random.random((3, 120)) < 0.5, np.nan, random.normal(size=(3, 120))).astype(np.float32)


def test_kernels_match_plain_loops(gappy):
    rows, days = np.array([0, 0, 2]), np.array([30, 120, 77])
    means = kernels.decayed_means(gappy, rows, days, np.array([2.0, 30.0]))
    for case, (row, day) in enumerate(zip(rows, days, strict=True)):
        seen = [earlier for earlier in range(day) if not np.isnan(gappy[row, earlier])]
        weights = [[0.5 ** ((day - earlier) / half_life) for earlier in seen] for half_life in (2, 30)]
        assert means[case] == pytest.approx([np.average(gappy[row, seen], weights=w) for w in weights], abs=1e-5)
        assert kernels.recent_days(gappy, rows, days, 4)[case].tolist() == seen[:-5:-1]
        assert kernels.carried(gappy, 45)[row, day - 1] == gappy[row, seen[-1]]
        assert kernels.window_means(gappy, 20)[row, day - 1] == pytest.approx(np.nanmean(gappy[row, day - 20 : day]))


def test_a_case_has_a_quote_in_the_thirty_days_on_each_side():
    prices = np.full((1, 100), np.nan)
    prices[0, [10, 60]] = 1
    assert np.flatnonzero(quoted_around(prices)[0]).tolist() == list(range(31, 41))


def test_the_level_follows_a_common_move_but_not_who_reports():
    prices = np.tile(np.log([100, 1000, 5000]), (80, 1)).astype(np.float32)
    prices[20:30, 2] = prices[35:40, 0] = np.nan
    prices[50:] += 0.2
    index = kernels.level_index(prices)
    assert np.ptp(index[:50]) < 1e-5
    assert index[-1] - index[0] == pytest.approx(0.2, abs=0.01)


class Ramp:
    names = ("ramp",)

    def known(self, name, series, first_day, days):
        return np.tile(np.sqrt(first_day.toordinal() % 10_000 + np.arange(days)), (len(series), 1))


def features_at(history, day):
    panel = history.panel("Tomato")
    rows = np.arange(len(panel.series))
    return compute_features(Moments(history, panel, rows, np.full(len(rows), day)), FAMILIES).values


@pytest.fixture(scope="module")
def rows():
    return locate(simulated_rows(commodities=1))


def test_a_training_case_has_the_features_that_its_day_would_have_had(rows):
    history = History.from_frame(rows, covariates=Ramp())
    day = history.panel("Tomato").days - 100
    then, later = features_at(history.before(history.origin - timedelta(100)), day), features_at(history, day)
    assert then.keys() == later.keys()
    for name, values in then.items():
        assert np.isfinite(values).any(), name
        np.testing.assert_allclose(later[name], values, atol=1e-6, err_msg=name)


def test_a_retail_market_is_no_peer_of_the_wholesale_ones(rows):
    history = History.from_frame(rows.with_columns(retail=pl.col("market") == "Puri"))
    wholesale = ~history.series["retail"].to_numpy()
    day = history.panel("Tomato").days
    together, alone = features_at(history, day), features_at(history.where(~pl.col("retail")), day)
    for name in (name for name in alone if "everywhere" not in name):
        np.testing.assert_allclose(together[name][wholesale], alone[name], atol=1e-5, err_msg=name)


def test_gradients_match_differences_of_the_pinball_loss():
    random = np.random.default_rng(0)
    layers = [random.normal(size=shape) for shape in ((4, 6), (7, 25))]
    inputs, targets = random.normal(size=(3, 3)), random.normal(0, 30, (2, 3, 5))
    targets[0, 0, 0] = np.nan

    def loss():
        error = targets[..., None] - network.Network(layers)(inputs) * 10
        return np.nansum(error * (network.LEVELS - (error < 0)) * np.array([1.5, 1.5, 1, 1, 1])[:, None])

    for layer, gradient in zip(layers, network.gradients(layers, inputs, targets), strict=True):
        for cell in np.ndindex(layer.shape):
            before = loss()
            layer[cell] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(gradient[cell], abs=1e-3)


def test_group_means_match_plain_ones(gappy):
    means, counts = kernels.group_means(gappy, np.array([1, 0, 1]))
    both = np.ma.masked_invalid(gappy[[0, 2]])
    np.testing.assert_allclose(means, [gappy[1], both.mean(axis=0).filled(np.nan)], rtol=1e-6)
    assert counts[1].tolist() == both.count(axis=0).tolist()


def test_misses_count_only_traded_days_and_the_first_week_apart():
    changes = np.tile(np.where(np.arange(30) < 7, 5.0, np.nan), (400, 1))
    misses = excess_misses(np.tile(np.linspace(-1, 1, 9), (400, 30, 1)), changes)
    assert misses == pytest.approx([0.7] * 7 + [0] * 23)
