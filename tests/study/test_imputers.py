import numpy as np
import pytest

from kalbhav.models.rfnn.blind_regression import BlindRegression
from kalbhav.models.rfnn.crops import Crop
from kalbhav.models.rfnn.imputation import impute, imputer_named
from kalbhav.models.rfnn.soft_impute import SoftImpute, soft_impute
from kalbhav.runtime.errors import KalbhavError
from kalbhav.study.imputer_errors import CARRY, MONTH, SINGLE, imputer_errors
from kalbhav.study.summary import imputer_summary

IMPUTERS = [SoftImpute(rank=3), BlindRegression(overlap=3)]


def planted(rows, columns, rank, missing, noise=0.0):
    random = np.random.default_rng(1)
    whole = random.uniform(-1, 1, (rows, rank)) @ random.uniform(-1, 1, (rank, columns))
    return whole, np.where(random.random(whole.shape) < missing, np.nan, whole + random.normal(0, noise, whole.shape))


def relative_miss(estimate, whole, shown):
    hidden = np.isnan(shown)
    return np.linalg.norm((estimate - whole)[hidden]) / np.linalg.norm(whole[hidden])


def slow_soft_impute(matrix, penalty):
    fit = np.zeros(matrix.shape)
    for _ in range(1500):
        left, values, right = np.linalg.svd(np.where(np.isnan(matrix), fit, matrix), full_matrices=False)
        fit = left * np.maximum(values - penalty, 0) @ right
    return fit


def slow_blind_regression(matrix, sharpness, overlap):
    estimate = np.full(matrix.shape, np.nan)
    for row, column in np.ndindex(matrix.shape):
        weights, suggestions = [], []
        for other in range(len(matrix)):
            gaps = [gap for gap in matrix[row] - matrix[other] if not np.isnan(gap)]
            if other != row and len(gaps) >= overlap and not np.isnan(matrix[other, column]):
                weights.append(np.exp(-sharpness * np.var(gaps, ddof=1)))
                suggestions.append(matrix[other, column] + np.mean(gaps))
        if weights:
            estimate[row, column] = np.average(suggestions, weights=weights)
    return estimate


def test_soft_impute_recovers_a_planted_matrix():
    whole, shown = planted(80, 120, rank=3, missing=0.6)
    assert relative_miss(soft_impute(shown, 3, 0.01, tolerance=1e-10, rounds=500).dense(), whole, shown) < 0.01


@pytest.mark.parametrize(
    ("imputer", "limit"), [(SoftImpute(rank=4, shrinkage=0.02), 0.05), (BlindRegression(sharpness=300), 0.1)]
)
def test_each_imputer_recovers_planted_low_rank_prices(imputer, limit):
    whole, shown = planted(300, 150, rank=2, missing=0.5)
    assert relative_miss(np.log(impute(1000 * np.exp(shown), imputer) / 1000), whole, shown) < limit


def test_soft_impute_matches_repeated_full_svds():
    _, shown = planted(12, 15, rank=2, missing=0.3, noise=0.1)
    fast = soft_impute(shown, 12, 0.5, tolerance=0, rounds=1500).dense()
    np.testing.assert_allclose(fast, slow_soft_impute(shown, 0.5), atol=1e-5)


def test_blind_regression_matches_loops_over_cells():
    _, shown = planted(9, 14, rank=2, missing=0.5, noise=0.1)
    slow = slow_blind_regression(shown, sharpness=20, overlap=4)
    assert np.isnan(slow).any()
    np.testing.assert_allclose(BlindRegression(sharpness=20, overlap=4)(shown, 14), slow, atol=1e-9)


@pytest.mark.parametrize("imputer", [SoftImpute(rank=3, shrinkage=0.02), BlindRegression(sharpness=300)])
def test_days_after_those_learnt_from_are_recovered_too(imputer):
    whole, shown = planted(300, 150, rank=2, missing=0.5)
    assert relative_miss(imputer(shown, 100)[:, 100:], whole[:, 100:], shown[:, 100:]) < 0.12


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_a_later_day_changes_no_earlier_cell_unless_it_is_learnt_from(imputer):
    prices = np.exp(planted(20, 60, rank=2, missing=0.4, noise=0.1)[1])
    prices[:, 49] = np.nan
    changed = prices.copy()
    changed[::2, 50:] *= 3
    np.testing.assert_allclose(impute(changed, imputer, 40)[:, :50], impute(prices, imputer, 40)[:, :50], rtol=1e-12)
    assert not np.allclose(impute(changed, imputer)[:, :50], impute(prices, imputer)[:, :50])


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_quotes_stay_exact_and_empty_days_and_markets_are_filled(imputer):
    prices = np.exp(planted(20, 60, rank=2, missing=0.4)[1]).astype(np.float32)
    prices[:, [0, 30]] = prices[7] = np.nan
    filled = impute(prices, imputer)
    assert (filled > 0).all()
    assert (filled == prices)[~np.isnan(prices)].all()
    assert (filled[:, 30] == filled[:, 29]).all()


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_a_lone_market_has_its_last_price_carried_forward(imputer):
    assert impute(np.array([[np.nan, 5, np.nan, 7, np.nan]]), imputer).tolist() == [[5, 5, 5, 7, 7]]


def test_a_matrix_without_values_is_refused():
    with pytest.raises(KalbhavError, match="no value to learn from"):
        impute(np.full((2, 3), np.nan), SoftImpute())


@pytest.mark.parametrize("name", ["svd", "softimpute", "softimpute-0"])
def test_an_unknown_imputer_is_refused_with_the_choices(name):
    with pytest.raises(KalbhavError, match="softimpute-RANK"):
        imputer_named(name)


def test_in_long_gaps_the_imputers_beat_the_last_price(history):
    crop = Crop.from_panel(history.panel("Tomato"))
    errors = imputer_summary(imputer_errors(["softimpute-5", "blind"], 0, crop))
    error = {(method, hidden): value for method, hidden, value, _ in errors.iter_rows()}
    assert 0 < error[CARRY, SINGLE] < error[CARRY, MONTH]
    assert 0 < max(error["softimpute-5", MONTH], error["blind", MONTH]) < error[CARRY, MONTH]
