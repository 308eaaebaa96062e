"""The study's unit of work: fit some choices on one market's neighbourhood, and predict every later step."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.models.rfnn.crops import Crop
from kalbhav.models.rfnn.imputation import imputer_named
from kalbhav.models.rfnn.steps import DOWN, SAME, UP, Examples, make_examples
from kalbhav.places.nearness import nearest_markets
from kalbhav.study import paper
from kalbhav.study.design import Design
from kalbhav.study.intervals import NeighbourIntervals, Reach
from kalbhav.study.learners import FOREST, LEARNERS, RFNN
from kalbhav.study.neighbours import neighbour_weights
from kalbhav.study.second_source import beside_twin

# The two readings of the paper.
FILLED = "filled"  # the whole matrix is imputed first, and filled cells are scored
STRICT = "strict"  # imputed from the past alone, and scored on real quotes

NO_CHANGE = "no change"
COMMONEST = "commonest label"

# With fewer examples than this, a step size is left out.
_FEWEST_EXAMPLES = 10

# One row for each choice and step. A classifier has no price, and a regressor no label.
PREDICTION_SCHEMA = pl.Schema(
    {
        "commodity": pl.String(),
        "series_id": pl.String(),
        "reading": pl.String(),
        "step_days": pl.Int64(),
        "method": pl.String(),
        "imputer": pl.String(),
        "nearest": pl.Int64(),
        "parameter": pl.Float64(),
        "day": pl.Date(),
        "true_label": pl.Int8(),
        "true_price": pl.Float64(),
        "label": pl.Int8(),
        "price": pl.Float64(),
        # For RFNN: what an interval needs to hold the true price; then the two tuned intervals, and those of Figure 6.
        "count_needed": pl.Float64(),
        "threshold_needed": pl.Float64(),
        **{f"{kind}_{end}": pl.Float64() for kind in ("count", "threshold", "few", "many") for end in ("low", "high")},
    }
)


class Choice(NamedTuple):
    step_days: int
    method: str  # one of LEARNERS, NO_CHANGE or COMMONEST
    imputer: str
    nearest: int
    parameter: float
    reach: Reach | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    """Both crops are filled, and start on the same day. Steps that end before `start` are learnt from."""

    neighbourhood: Crop  # nearest first
    subject: Crop  # the one market to predict
    start: date
    reading: str
    choices: list[Choice]
    design: Design


@dataclass(frozen=True, eq=False)
class Fold:
    """All of a commodity's markets, to be predicted from `start` to the crop's last day."""

    crop: Crop
    start: date
    reading: str
    _filled: dict[str, Crop] = field(default_factory=dict, repr=False)

    def trial(self, market: Crop, choices: list[Choice], design: Design, outside: bool = False) -> Trial:
        """The trial of choices that share an imputer, for one of the crop's markets or one from `outside` it."""
        imputer, strict = choices[0].imputer, self.reading == STRICT
        if imputer not in self._filled:
            known = self.crop.rows(np.flatnonzero(self.crop.quote_counts(self.start)))
            self._filled[imputer] = known.filled(imputer_named(imputer), self.start if strict else None)
        filled = self._filled[imputer]
        nearest = nearest_markets(market.markets, filled.markets, max(choice.nearest for choice in choices))[0]
        own = filled.rows(nearest[:1])
        subject = beside_twin(market, own, strict) if outside else own
        return Trial(filled.rows(nearest), subject, self.start, self.reading, choices, design)


def run_trial(trial: Trial) -> pl.DataFrame:
    """The predictions, in PREDICTION_SCHEMA."""
    tables = [pl.DataFrame(schema=PREDICTION_SCHEMA)]
    for step_days in sorted({choice.step_days for choice in trial.choices}):
        learnt, _ = split_examples(trial.neighbourhood, step_days, trial.start, trial.design)
        _, asked = split_examples(trial.subject, step_days, trial.start, trial.design)
        if trial.reading == STRICT:
            asked = asked[~np.isnan(asked.real_label)]
        if len(asked) and np.sum(learnt.market == 0) >= _FEWEST_EXAMPLES:
            for choice in (choice for choice in trial.choices if choice.step_days == step_days):
                tables += _predictions(trial, choice, learnt[learnt.market < choice.nearest], asked)
    return pl.concat(tables, how="diagonal_relaxed").cast(PREDICTION_SCHEMA)


def split_examples(crop: Crop, step_days: int, start: date, design: Design) -> tuple[Examples, Examples]:
    """The examples to learn from, and those from `start` on."""
    examples = make_examples(crop, step_days, start, design.look_back)
    steps = (examples.day - np.datetime64(start, "D")).astype(np.int64) // step_days
    return examples[(-design.train_steps <= steps) & (steps < 0)], examples[steps >= 0]


def _predictions(trial: Trial, choice: Choice, learnt: Examples, asked: Examples) -> list[pl.DataFrame]:
    strict = trial.reading == STRICT
    true_price = asked.real_price if strict else asked.price

    def table(method: str, **answers: np.ndarray) -> pl.DataFrame:
        labels = trial.subject.markets.select("commodity", "series_id").row(0, named=True)
        labels |= choice._replace(method=method)._asdict() | {"reading": trial.reading}
        truth = {"day": asked.day, "true_label": asked.real_label if strict else asked.label, "true_price": true_price}
        return pl.DataFrame(truth | answers, nan_to_null=True).with_columns(
            pl.lit(value).alias(name) for name, value in labels.items() if name in PREDICTION_SCHEMA
        )

    if choice.method == NO_CHANGE:
        previous = asked.real_previous if strict else asked.previous
        return [table(NO_CHANGE, label=np.full(len(asked), SAME), price=previous)]
    if choice.method == COMMONEST:
        own = learnt[learnt.market == 0]
        return [table(COMMONEST, label=np.full(len(asked), _commonest(own.real_label if strict else own.label)))]

    learner = LEARNERS[choice.method]
    estimator = learner.fit(learnt, choice.parameter, trial.design.seed)
    tables = [table(choice.method, **{"label" if learner.classifies else "price": estimator.predict(asked.features)})]
    if choice.method == FOREST:
        weights = neighbour_weights(estimator, learnt, asked.features).weights
        intervals = _intervals(NeighbourIntervals(weights, learnt.price), true_price, choice.reach)
        tables.append(table(RFNN, price=weights @ learnt.price, **intervals))
    return tables


def _commonest(labels: np.ndarray) -> int:
    return max((SAME, UP, DOWN), key=lambda label: np.sum(labels == label))


def _intervals(intervals: NeighbourIntervals, true_price: np.ndarray, reach: Reach | None) -> dict[str, np.ndarray]:
    columns = dict(zip(("count_needed", "threshold_needed"), intervals.needed(true_price), strict=True))
    kinds = dict(zip(("few", "many"), map(intervals.top, paper.FIGURE_COUNTS), strict=True))
    if reach:
        kinds |= {"count": intervals.top(reach.top), "threshold": intervals.above(reach.threshold)}
    for kind, bounds in kinds.items():
        columns[f"{kind}_low"], columns[f"{kind}_high"] = bounds.T
    return columns
