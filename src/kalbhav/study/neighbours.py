"""Tree ensembles as weighted nearest neighbours: section 3.4 of the paper."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor, RandomForestClassifier, RandomForestRegressor

from kalbhav.models.rfnn.crops import Crop
from kalbhav.models.rfnn.steps import LOOK_BACK, Examples
from kalbhav.runtime.errors import KalbhavError


class Neighbours(NamedTuple):
    weights: np.ndarray  # (queries, training examples); each row sums to 1
    exact: bool  # the weighted labels or prices are the estimator's prediction; otherwise they only show similarity


def neighbour_weights(estimator: Any, training: Examples, features: np.ndarray) -> Neighbours:
    """The weight of each example that an ensemble of `LEARNERS` was fitted on, for each row of `features`.

    - Forests: exact, and never negative.
    - Boosted regression: exact, but many weights are negative.
    - Boosted classification: a similarity, the mean share of a leaf. Log loss has no exact weights.
    - AdaBoost classification: they give the trees' soft vote, whereas the estimator takes a hard one.
    - AdaBoost regression: a similarity, since the estimator takes a median of its trees.
    """
    both = np.vstack([training.features, features])
    ones = np.ones(len(training))
    if isinstance(estimator, RandomForestClassifier | RandomForestRegressor):
        draws = (np.bincount(drawn, minlength=len(training)) for drawn in estimator.estimators_samples_)
        shares = map(_leaf_shares, estimator.apply(both).T, draws)
        return Neighbours(reduce(np.add, shares) / len(estimator.estimators_), True)
    if isinstance(estimator, LGBMClassifier | LGBMRegressor):
        leaves = np.asarray(estimator.booster_.predict(both, pred_leaf=True)).reshape(len(both), -1).T
        if isinstance(estimator, LGBMRegressor):
            return Neighbours(_boosted_weights(leaves, len(training), estimator.learning_rate), True)
        return Neighbours(reduce(np.add, (_leaf_shares(tree, ones) for tree in leaves)) / len(leaves), False)
    if isinstance(estimator, AdaBoostClassifier | AdaBoostRegressor):
        trees = estimator.estimators_
        says = estimator.estimator_weights_[: len(trees)]
        masses = _round_weights(estimator, training) if hasattr(estimator, "classes_") else [ones] * len(trees)
        shares = map(_leaf_shares, (tree.apply(both) for tree in trees), masses)
        return Neighbours(sum(say * share for say, share in zip(says, shares, strict=True)) / says.sum(), False)
    raise KalbhavError(f"{type(estimator).__name__} has no neighbours. Use a forest, gradient boosting or AdaBoost.")


def describe_neighbours(
    weights: np.ndarray, training: Examples, crop: Crop, step_days: int, look_back: int = LOOK_BACK
) -> pl.DataFrame:
    """One query's neighbours, heaviest first: the market, the days that looked alike, and the step that followed."""
    order = np.argsort(-weights, kind="stable")
    order = order[weights[order] != 0]
    found = training[order]
    return (
        crop.markets[found.market]
        .select("series_id", "state", "market")
        .with_columns(
            alike_from=found.day - look_back * step_days,
            step_from=found.day,
            step_to=found.day + step_days - 1,
            weight=weights[order],
            label=found.label,
            price=found.price,
        )
    )


def _leaf_shares(leaves: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """(queries, examples): each example's share of the mass in a query's leaf. `leaves` has the examples' first."""
    own, asked = leaves[: len(mass)], leaves[len(mass) :]
    return (asked[:, None] == own) * mass / np.bincount(own, mass)[asked, None]


def _round_weights(estimator: AdaBoostClassifier, training: Examples) -> Iterator[np.ndarray]:
    """The example weights that each tree was grown under."""
    mass = np.full(len(training), 1 / len(training))
    for tree, say in zip(estimator.estimators_, estimator.estimator_weights_, strict=False):
        yield mass
        mass = mass * np.exp(say * (tree.predict(training.features) != training.label))
        mass /= mass.sum()


def _boosted_weights(leaves: np.ndarray, examples: int, rate: float) -> np.ndarray:
    """Unroll squared-loss boosting from its last tree to its first, which needs no (examples, examples) matrix."""
    weights = np.zeros((leaves.shape[1] - examples, examples))
    for tree in leaves[::-1]:
        members = np.eye(tree.max() + 1)[tree[:examples]]  # (examples, leaves)
        leaf_means = (weights @ members / members.sum(axis=0)) @ members.T
        weights += rate * (_leaf_shares(tree, np.ones(examples)) - leaf_means)
    # Boosting starts from the mean price.
    return weights + (1 - weights.sum(axis=1, keepdims=True)) / examples
