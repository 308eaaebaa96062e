"""A year of Mondays: train once on what came before it, then forecast and judge each."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import cast

import numpy as np
import polars as pl

from kalbhav.advice.lot import check_range
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import ADVICE_DAYS
from kalbhav.backtest.monday import QUINTALS, judge_monday
from kalbhav.forecasting.outlooks import case_model_of, make_outlook
from kalbhav.forecasting.trained import train
from kalbhav.history import History
from kalbhav.models import DEFAULT_MODEL, CaseModel, Model
from kalbhav.names.spelling import plain
from kalbhav.outlook import Outlook
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.parallel import map_jobs
from kalbhav.runtime.progress import note

CROPS = ("Tomato", "Onion", "Potato")
COST_SCALES = (0.5, 1.0, 2.0)
# A sale waits for a quote until this many days from its Monday.
_OUTCOME_DAYS = 45
_LEAST_TRAINING_DAYS = 90
_MOST_COST_SCALE = 5


@dataclass(frozen=True)
class Backtest:
    year: int  # from its 1 June to the next 31 May
    model: str = DEFAULT_MODEL
    commodities: Sequence[str] = CROPS
    cost_scales: Sequence[float] = COST_SCALES
    every: int = 1  # judge one Monday in this many
    quintals: float = QUINTALS  # in each lot
    sample: int = 1  # judge one lot in this many

    def __post_init__(self) -> None:
        check_range("quintals", self.quintals)
        for scale in self.cost_scales:
            if not 0 <= scale <= _MOST_COST_SCALE:
                raise KalbhavError(f"The cost scale cannot be {scale:g}. Give a number from 0 to {_MOST_COST_SCALE}.")

    @property
    def label(self) -> str:
        return f"{self.year}-{(self.year + 1) % 100:02}"

    def mondays(self, history: History) -> list[date]:
        """Those whose 30 days lie within the history."""
        start = date(self.year, 6, 1)
        end = min(date(self.year + 1, 5, 31), history.origin - timedelta(days=ADVICE_DAYS))
        first_day = min(history.series["first_day"].to_list(), default=history.origin)
        first_monday = start + timedelta(days=-start.weekday() % 7)
        if (start - first_day).days < _LEAST_TRAINING_DAYS or end < first_monday:
            raise KalbhavError(
                f"A backtest of {self.label} needs prices from {_LEAST_TRAINING_DAYS} days before {start} to "
                f"{ADVICE_DAYS} days after its first Monday, but they run from {first_day} to "
                f"{history.origin - timedelta(days=1)}. Choose another year, or import more."
            )
        return [first_monday + timedelta(days=day) for day in range(0, (end - first_monday).days + 1, 7 * self.every)]

    def crops(self, history: History) -> list[str]:
        found = [name for name in history.commodities if plain(name) in map(plain, self.commodities)]
        if not found:
            raise KalbhavError(f"There are no prices for {', '.join(self.commodities)}. Name a crop that has some.")
        return found


def replay(history: History, backtest: Backtest, policy: Policy | None = None) -> pl.DataFrame:
    """One row for each lot, cost scale, strategy and choice of travel."""
    mondays, crops = backtest.mondays(history), backtest.crops(history)
    note(f"Training {backtest.model} on prices before June {backtest.year}, then replaying {len(mondays)} Mondays.")
    before = history.before(date(backtest.year, 6, 1))
    model = train(backtest.model, before).model
    companion = None if case_model_of(model) else cast(CaseModel, train(DEFAULT_MODEL, before).model)
    job = _MondayJob(history, backtest, model, companion, crops, policy or Policy())
    tables = [table for table in map_jobs(job, mondays, f"Replaying {backtest.label}") if table is not None]
    if not any(map(len, tables)):
        raise KalbhavError(f"No market quoted {', '.join(crops)} in {backtest.label}. Choose another year or crop.")
    return pl.concat(tables).with_columns(year=pl.lit(backtest.label), simulated=history.simulated)


@dataclass(frozen=True)
class _MondayJob:
    history: History
    backtest: Backtest
    model: Model
    companion: CaseModel | None
    crops: list[str]
    policy: Policy

    def __call__(self, monday: date) -> pl.DataFrame | None:
        past = self.history.before(monday)
        series = past.where(pl.col("commodity").is_in(self.crops) & pl.col("official")).active()
        if not series:
            return None
        outlook = make_outlook(self.backtest.model, self.model, past, series, self.companion)
        prices = prices_after(self.history, outlook)
        return judge_monday(
            outlook, prices, self.backtest.cost_scales, self.policy, self.backtest.quintals, self.backtest.sample
        )


def prices_after(history: History, outlook: Outlook) -> np.ndarray:
    """(series, days) from the outlook's origin on. Only the judge sees them."""
    days = min(_OUTCOME_DAYS, (history.origin - outlook.origin).days)
    return history.before(outlook.origin + timedelta(days=days)).prices(outlook.series["series_id"].to_list(), days)
