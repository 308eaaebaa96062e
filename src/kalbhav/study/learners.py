"""The paper's four classifiers and four regressors, under its abbreviations, each with the one parameter it tunes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from kalbhav.models.rfnn.steps import Examples

FOREST = "RF"
# The forest classifier's neighbours, with their prices averaged.
RFNN = "RFNN"

_ADABOOST_ROUNDS = 30
_BOOSTING: dict[str, Any] = {
    "n_estimators": 50,
    "max_depth": 3,
    "min_child_samples": 5,
    "n_jobs": 1,
    "verbose": -1,
    "deterministic": True,
    "force_col_wise": True,
}
_WEAK_TREE = {"max_depth": 3, "max_features": "sqrt"}


@dataclass(frozen=True)
class Learner:
    title: str
    classifies: bool
    grid: str | None  # the field of `Design` that holds its parameter's values
    make: Callable[[float, int], Any]  # from that parameter and a seed

    def fit(self, examples: Examples, parameter: float, seed: int = 0) -> Any:
        """A fitted scikit-learn estimator of the examples' labels or prices."""
        targets = examples.label if self.classifies else examples.price
        estimator = self.make(parameter, seed)
        # Of the classifiers only the forest takes a single label, as a market whose price never moves gives.
        if self.classifies and len(np.unique(targets)) == 1 and not isinstance(estimator, RandomForestClassifier):
            estimator = DummyClassifier()
        return estimator.fit(examples.features, targets)


LEARNERS = {
    "LR": Learner(
        "logistic regression",
        True,
        "inverse_strengths",
        lambda inverse, _: make_pipeline(StandardScaler(), LogisticRegression(C=inverse, max_iter=1000)),
    ),
    FOREST: Learner(
        "random forest", True, "trees", lambda trees, seed: RandomForestClassifier(int(trees), random_state=seed)
    ),
    "GB": Learner(
        "gradient boosting",
        True,
        "boosting_rates",
        lambda rate, seed: LGBMClassifier(learning_rate=rate, random_state=seed, **_BOOSTING),
    ),
    "AB": Learner(
        "AdaBoost",
        True,
        "adaboost_rates",
        lambda rate, seed: AdaBoostClassifier(
            DecisionTreeClassifier(**_WEAK_TREE), n_estimators=_ADABOOST_ROUNDS, learning_rate=rate, random_state=seed
        ),
    ),
    "LiR": Learner("linear regression", False, None, lambda *_: make_pipeline(StandardScaler(), LinearRegression())),
    "RFR": Learner(
        "forest regression",
        False,
        "trees",
        lambda trees, seed: RandomForestRegressor(
            int(trees), max_features="sqrt", min_samples_leaf=5, random_state=seed
        ),
    ),
    "GBR": Learner(
        "boosted regression",
        False,
        "boosting_rates",
        lambda rate, seed: LGBMRegressor(learning_rate=rate, random_state=seed, **_BOOSTING),
    ),
    "ABR": Learner(
        "AdaBoost regression",
        False,
        "adaboost_rates",
        lambda rate, seed: AdaBoostRegressor(
            DecisionTreeRegressor(**_WEAK_TREE), n_estimators=_ADABOOST_ROUNDS, learning_rate=rate, random_state=seed
        ),
    ),
}
