"""Rolling cross-validation over the paper's parameters: section 4.1."""

from datetime import date, timedelta
from itertools import product

import polars as pl

from kalbhav.study.design import Design, Periods
from kalbhav.study.intervals import tune_reach
from kalbhav.study.learners import FOREST, LEARNERS, RFNN
from kalbhav.study.scores import mean_scores
from kalbhav.study.trials import COMMONEST, NO_CHANGE, Choice

CHOICE_COLUMNS = ("step_days", "method", "imputer", "nearest", "parameter")


def folds(design: Design, periods: Periods) -> list[tuple[date, date]]:
    """Each refit's day, and the day after the last that it predicts."""
    offsets = range(0, (periods.test_from - periods.validate_from).days, design.refit_days)
    starts = [periods.validate_from + timedelta(days=offset) for offset in offsets]
    return list(zip(starts, [*starts[1:], periods.test_from], strict=True))


def candidates(design: Design) -> list[Choice]:
    return [
        Choice(step_days, method, imputer, nearest, parameter)
        for step_days, imputer, nearest in product(design.step_days, design.imputers, design.nearest)
        for method, learner in LEARNERS.items()
        for parameter in (getattr(design, learner.grid) if learner.grid else [0])
    ]


def validation_scores(predictions: pl.DataFrame) -> pl.DataFrame:
    """Each candidate's `score`, the higher the better.

    A classifier's is raw plus balanced accuracy on each date, averaged over dates. A regressor's is minus its RMSE.
    """
    classified = mean_scores(predictions.drop_nulls("label"), CHOICE_COLUMNS, over="day")
    regressed = mean_scores(predictions.drop_nulls("price"), CHOICE_COLUMNS)
    return pl.concat(
        [
            classified.select(*CHOICE_COLUMNS, score=pl.col("raw") + pl.col("balanced")),
            regressed.select(*CHOICE_COLUMNS, score=-pl.col("rmse")),
        ]
    )


def choose(predictions: pl.DataFrame, design: Design) -> list[Choice]:
    """For each step size the best candidate of each learner, and the two baselines on the forest's imputer.

    The forest's intervals are tuned on the same predictions. Of candidates that tie, or have no score, the first wins.
    """
    scores = {row[:-1]: row[-1] for row in validation_scores(predictions).iter_rows()}
    chosen = []
    for step_days, method in product(design.step_days, LEARNERS):
        rivals = [choice for choice in candidates(design) if choice[:2] == (step_days, method)]
        best = max(rivals, key=lambda choice: scores.get(choice[: len(CHOICE_COLUMNS)], float("-inf")))
        if method == FOREST:
            rows = predictions.filter(**dict(zip(CHOICE_COLUMNS, best._replace(method=RFNN), strict=False)))
            reach = tune_reach(rows["count_needed"].to_numpy(), rows["threshold_needed"].to_numpy(), design.coverage)
            chosen += [Choice(step_days, baseline, best.imputer, 1, 0) for baseline in (NO_CHANGE, COMMONEST)]
            best = best._replace(reach=reach)
        chosen.append(best)
    return chosen
