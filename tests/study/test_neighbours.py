from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from kalbhav.models.rfnn.crops import Crop
from kalbhav.models.rfnn.soft_impute import SoftImpute
from kalbhav.models.rfnn.steps import SAME, make_examples
from kalbhav.runtime.errors import KalbhavError
from kalbhav.study.intervals import NeighbourIntervals, Reach, tune_reach
from kalbhav.study.learners import LEARNERS
from kalbhav.study.neighbours import describe_neighbours, neighbour_weights


@pytest.fixture(scope="module")
def crop(history):
    return Crop.from_panel(history.panel("Potato", 200)).filled(SoftImpute(3)).rows([0, 1])


@pytest.fixture(scope="module")
def split(crop):
    examples = make_examples(crop, 1, crop.first_day)
    asked = np.arange(len(examples)) % 10 == 0
    return examples[~asked], examples[asked].features


def fitted(method, parameter, split):
    estimator = LEARNERS[method].fit(split[0], parameter)
    return estimator, neighbour_weights(estimator, *split)


def test_the_forests_weights_reproduce_its_class_probabilities(split):
    forest, (weights, exact) = fitted("RF", 20, split)
    assert exact
    assert len(forest.classes_) == 3
    assert (weights >= 0).all()
    chances = weights @ (split[0].label[:, None] == forest.classes_)
    np.testing.assert_allclose(chances, forest.predict_proba(split[1]), rtol=0, atol=1e-9)


@pytest.mark.parametrize(("method", "parameter", "negative"), [("RFR", 20, False), ("GBR", 0.1, True)])
def test_exact_regression_weights_reproduce_the_prediction(split, method, parameter, negative):
    estimator, (weights, exact) = fitted(method, parameter, split)
    assert exact
    assert (weights < 0).any() == negative
    np.testing.assert_allclose(weights @ split[0].price, estimator.predict(split[1]), rtol=1e-6)


def test_adaboosts_weights_give_its_trees_soft_vote(split):
    boosted, (weights, _) = fitted("AB", 0.5, split)
    votes = [tree.predict_proba(split[1]) for tree in boosted.estimators_]
    soft_vote = np.average(votes, axis=0, weights=boosted.estimator_weights_[: len(votes)])
    np.testing.assert_allclose(weights @ (split[0].label[:, None] == boosted.classes_), soft_vote, atol=1e-9)


@pytest.mark.parametrize("method", ["GB", "AB", "ABR"])
def test_weights_that_are_only_a_similarity_say_so_and_favour_the_example_itself(split, method):
    learnt, _ = split
    _, (weights, exact) = fitted(method, 0.1, (learnt, learnt.features))
    assert not exact
    assert (weights >= 0).all()
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert np.diag(weights).mean() > 2 / len(learnt)


def test_a_linear_model_has_no_neighbours(split):
    with pytest.raises(KalbhavError, match="no neighbours"):
        fitted("LR", 1, split)


@pytest.mark.parametrize("method", ["LR", "RF", "GB", "AB"])
def test_a_price_that_never_moved_is_predicted_to_stay(split, method):
    learnt, features = split
    assert (LEARNERS[method].fit(replace(learnt, price=learnt.previous), 2).predict(features) == SAME).all()


def test_neighbours_name_the_market_and_days_whose_prices_they_hold(crop):
    learnt = make_examples(crop, 7, crop.first_day)
    _, (weights, _) = fitted("RF", 5, (learnt, learnt.features[:1]))
    neighbours = describe_neighbours(weights[0], learnt, crop, 7)
    assert neighbours["weight"].is_sorted(descending=True)
    assert neighbours["weight"].sum() == pytest.approx(1)
    for found in neighbours.iter_rows(named=True):
        row = crop.markets["market"].index_of(found["market"])
        days = crop.price[row, crop.column(found["step_from"]) : crop.column(found["step_to"]) + 1]
        assert found["price"] == pytest.approx(days.mean())
        assert found["step_from"] - found["alike_from"] == timedelta(days=70)


def test_intervals_span_the_heaviest_neighbours_and_never_one_without_weight():
    intervals = NeighbourIntervals(np.array([[0.2, 0.5, 0, 0.3]]), np.array([10.0, 20, 99, 30]))
    assert [intervals.top(count)[0].tolist() for count in (1, 2, 9)] == [[20, 20], [20, 30], [10, 30]]
    assert [intervals.above(weight)[0].tolist() for weight in (0.3, 0.01)] == [[20, 30], [10, 30]]
    assert np.isnan(intervals.above(0.6)).all()
    np.testing.assert_array_equal(intervals.needed(np.array([12])), [[3], [0.2]])
    assert np.isnan(intervals.needed(np.array([50]))).all()


@pytest.mark.parametrize("coverage", [0.5, 0.7, 0.9])
def test_a_tuned_reach_is_the_narrowest_with_the_wanted_coverage(coverage):
    random = np.random.default_rng(0)
    intervals = NeighbourIntervals(random.dirichlet(np.ones(200), 100), random.normal(size=200))
    truth = random.normal(size=100)

    def covered(bounds):
        return np.mean((bounds[:, 0] <= truth) & (truth <= bounds[:, 1]))

    count, threshold = tune_reach(*intervals.needed(truth), coverage)
    assert covered(intervals.top(count - 1)) < coverage <= covered(intervals.top(count))
    assert covered(intervals.above(threshold * 1.000001)) < coverage <= covered(intervals.above(threshold))


def test_a_coverage_out_of_reach_gets_the_most_that_can_be_had():
    assert tune_reach(np.array([2, 7, np.nan]), np.array([0.3, 0.1, np.nan]), 0.9) == Reach(7, 0.1)
