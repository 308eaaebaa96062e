"""The flagship: finds the past cases most like today, and forecasts what followed in them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from kalbhav.evidence import CaseTable, Support
from kalbhav.evidence.reasons import Influence
from kalbhav.history import History, last_quotes
from kalbhav.models.analog.calibration import earlier_forecasts, excess_misses, first_misses
from kalbhav.models.analog.committee import Committee, daily_quantiles
from kalbhav.models.analog.features import CONTEXT_DAYS, FAMILIES, compute_features
from kalbhav.models.analog.fitted import Fitted, Question
from kalbhav.models.analog.influence import influences
from kalbhav.models.analog.learning import learn
from kalbhav.models.analog.moments import Moments
from kalbhav.models.analog.starter import may_start, shipped_starter, starter_for
from kalbhav.models.base import UNTRAINED, CaseModel
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, QUANTILES
from kalbhav.runtime.parallel import map_jobs

# They gained nothing on the tuning suites.
_LEFT_OUT = ("festivals",)
# The jobs already fill the cores, and BLAS's own threads would only spin against them.
_one_blas_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")


class Analog(CaseModel):
    """`without` names families of features to leave out. `calibrate=False` reads the cases at the plain levels.

    `starter=False` keeps to the history's own prices, however few they are.
    """

    def __init__(
        self,
        cases: int = 300_000,
        networks: int = 8,
        without: Sequence[str] | str = _LEFT_OUT,
        calibrate: bool = True,
        seed: int = 0,
        starter: bool = True,
    ) -> None:
        without = [name for name in without.split(",") if name] if isinstance(without, str) else without
        if not isinstance(without, Sequence) or not all(name in FAMILIES for name in without):
            raise KalbhavError(f"analog cannot be without {without!r}. Choose from {', '.join(FAMILIES)}.")
        for name, value in (("calibrate", calibrate), ("starter", starter)):
            if not isinstance(value, bool):
                raise KalbhavError(f"analog's {name} must be true or false, not {value!r}.")
        self._cases = _whole_number("cases", cases, 1000, 3_000_000)
        self._networks = _whole_number("networks", networks, 2, 32)
        self._seed = _whole_number("seed", seed, 0, 2**32)
        self._without, self._calibrate, self._starter = list(without), calibrate, starter
        self._families = [family for family in FAMILIES if family not in without]
        self._fitted: Fitted | None = None
        self._is_untrained = False  # it is the starter as shipped

    def settings(self) -> dict[str, Any]:
        return {
            "cases": self._cases,
            "networks": self._networks,
            "without": self._without,
            "calibrate": self._calibrate,
            "seed": self._seed,
        } | ({} if self._starter else {"starter": False})  # as runs and models from before that setting spell theirs

    @property
    def uses_starter(self) -> bool:
        return self._fitted is not None and self._fitted.starter

    def start(self, history: History) -> bool:
        self._fitted = starter_for(history) if self._starter else None
        self._is_untrained = self._fitted is not None
        return self._is_untrained

    def fit(self, history: History) -> None:
        self.start(history)
        with _one_blas_thread():
            learnt = learn(history, self._families, self._cases, self._networks, self._seed, self._fitted)
        if learnt:
            self._fitted, self._is_untrained = learnt, False

    def support(self, history: History, series: Sequence[str]) -> Support:
        with _one_blas_thread():
            return self._answer(history, series)[0]

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        with _one_blas_thread():
            return self._answer(history, series)[1]

    def influences(self, history: History, series: Sequence[str]) -> dict[Influence, np.ndarray] | None:
        with _one_blas_thread():
            return influences(self._fitted, self._families, history, series) if self._fitted else None

    def _answer(self, history: History, series: Sequence[str]) -> tuple[Support, np.ndarray]:
        fitted = self._fitted
        asked = None if fitted is None or (fitted.starter and not may_start(history)) else self._ask(history, series)
        levels = np.tile(np.array(QUANTILES, np.float32), (len(series), HORIZON, 1))
        last_price, quantiles = np.full(len(series), np.nan), np.full(levels.shape, np.nan)
        if fitted is None or asked is None:
            return Support(CaseTable.empty(), np.full((len(series), 1), -1, np.int32), levels, last_price), quantiles
        rows, question = asked
        found, quantiles[rows] = fitted.answer(question, self._calibrate)
        leaves = np.full((len(series), found.leaves.shape[1]), -1, np.int32)
        leaves[rows], levels[rows], last_price[rows] = found.leaves, found.levels, found.last_price
        return Support(fitted.table, leaves, levels, last_price), quantiles

    def _ask(self, history: History, series: Sequence[str]) -> tuple[np.ndarray, Question] | None:
        """The positions of the series that have a recent quote, and what the networks make of them."""
        fitted = cast(Fitted, self._fitted)
        groups = history.by_commodity(series)
        jobs = [(commodity, [series[position] for position in positions]) for commodity, positions in groups.items()]
        look = partial(_look, fitted.feature_names, fitted.committee, self._families, history)
        looks = zip(groups.values(), map_jobs(look, jobs, "Finding similar cases"), strict=True)
        parts = [(positions[seen.answered], *seen[1:]) for positions, seen in looks if seen]
        if not parts:
            return None
        rows, last_price, lead_up, outputs, misses = map(np.concatenate, zip(*parts, strict=True))
        labels, dates = history.labels(series)[rows], np.full(len(rows), np.datetime64(history.origin))
        if fitted.starter:
            misses += first_misses(history, labels)[:, None]
        return rows, Question(labels, dates, last_price, lead_up, outputs, misses)

    def save(self, folder: Path) -> None:
        if self._is_untrained:
            (folder / UNTRAINED).touch()
        elif self._fitted:
            self._fitted.save(folder)

    def load(self, folder: Path) -> None:
        self._is_untrained = (folder / UNTRAINED).exists()
        if self._is_untrained:
            self._fitted = shipped_starter()
        else:
            self._fitted = Fitted.load(folder) if any(folder.iterdir()) else None


class _Seen(NamedTuple):
    answered: np.ndarray  # which of the series have a recent quote; the rest is for those
    last_price: np.ndarray
    lead_up: np.ndarray
    outputs: np.ndarray
    misses: np.ndarray


def _look(
    names: list[str], committee: Committee, families: list[str], history: History, job: tuple[str, list[str]]
) -> _Seen | None:
    """Ask the networks about one commodity's series at the origin, and about some at earlier ones, in one pass."""
    commodity, series = job
    panel = history.panel(commodity, CONTEXT_DAYS)
    last_price = np.append(last_quotes(panel.price[:, -ACTIVE_DAYS:])[0], np.nan)
    rows = panel.positions(series)
    answered = ~np.isnan(last_price[rows])
    if not answered.any():
        return None
    rows, width = rows[answered], panel.days + 1
    earlier_rows, earlier_days = earlier_forecasts(panel)
    cells = np.concatenate([rows * width + panel.days, earlier_rows * width + earlier_days])
    cells, position = np.unique(cells, return_inverse=True)
    now, earlier = np.split(position, [len(rows)])
    moments = Moments(history, panel, *np.divmod(cells, width))
    outputs = committee(compute_features(moments, families).matrix(names), moments.dates)
    misses = excess_misses(daily_quantiles(outputs[earlier]), np.log(moments.ratios(0, HORIZON)[earlier]))
    return _Seen(answered, last_price[rows], moments.lead_up[now], outputs[now], np.tile(misses, (len(now), 1)))


def _whole_number(name: str, value: Any, low: int, high: int) -> int:
    if not isinstance(value, int) or not low <= value <= high:
        raise KalbhavError(f"analog's {name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return value
