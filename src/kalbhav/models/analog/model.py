"""The flagship: finds the past cases most like today, and forecasts what followed in them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from kalbhav.evidence import CaseTable, Support
from kalbhav.evidence.reasons import Influence
from kalbhav.history import History, last_quotes
from kalbhav.models.analog.calibration import calibration, earlier_forecasts, excess_misses
from kalbhav.models.analog.committee import Committee, daily_quantiles
from kalbhav.models.analog.features import CONTEXT_DAYS, FAMILIES, compute_features
from kalbhav.models.analog.fitted import TREES, Fitted, learn
from kalbhav.models.analog.influence import influences
from kalbhav.models.analog.moments import Moments
from kalbhav.models.base import CaseModel
from kalbhav.models.case_quantiles import summarise
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, QUANTILES
from kalbhav.runtime.parallel import map_jobs

# They gained nothing on the tuning suites.
_LEFT_OUT = ("festivals",)
# The jobs already fill the cores, and BLAS's own threads would only spin against them.
_one_blas_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")


class Analog(CaseModel):
    """`without` names families of features to leave out. `calibrate=False` reads the cases at the plain levels."""

    def __init__(
        self,
        cases: int = 300_000,
        networks: int = 8,
        without: Sequence[str] | str = _LEFT_OUT,
        calibrate: bool = True,
        seed: int = 0,
    ) -> None:
        without = [name for name in without.split(",") if name] if isinstance(without, str) else without
        if not isinstance(without, Sequence) or not all(name in FAMILIES for name in without):
            raise KalbhavError(f"analog cannot be without {without!r}. Choose from {', '.join(FAMILIES)}.")
        if not isinstance(calibrate, bool):
            raise KalbhavError(f"analog's calibrate must be true or false, not {calibrate!r}.")
        self._cases = _whole_number("cases", cases, 1000, 3_000_000)
        self._networks = _whole_number("networks", networks, 2, 32)
        self._seed = _whole_number("seed", seed, 0, 2**32)
        self._without, self._calibrate = list(without), calibrate
        self._families = [family for family in FAMILIES if family not in without]
        self._fitted: Fitted | None = None

    def settings(self) -> dict[str, Any]:
        return {
            "cases": self._cases,
            "networks": self._networks,
            "without": self._without,
            "calibrate": self._calibrate,
            "seed": self._seed,
        }

    def fit(self, history: History) -> None:
        with _one_blas_thread():
            self._fitted = learn(history, self._families, self._cases, self._networks, self._seed)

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
        """Calibrating sorts the cases' outcomes, so the quantiles come with it at no cost."""
        leaves = np.full((len(series), TREES), -1, np.int32)
        levels = np.tile(np.array(QUANTILES, np.float32), (len(series), HORIZON, 1))
        last_price = np.full(len(series), np.nan)
        if self._fitted is None:
            return Support(CaseTable.empty(), leaves, levels, last_price), np.full(levels.shape, np.nan)

        guide, misses = np.zeros(levels.shape), np.zeros(levels.shape[:2])
        groups = history.by_commodity(series)
        jobs = [(commodity, [series[position] for position in positions]) for commodity, positions in groups.items()]
        look = partial(_look, self._fitted.feature_names, self._fitted.committee, self._families, history)
        for positions, seen in zip(groups.values(), map_jobs(look, jobs, "Finding similar cases"), strict=True):
            if seen:
                found = positions[seen.answered]
                leaves[found], guide[found] = self._fitted.leaves(seen.outputs), daily_quantiles(seen.outputs)
                last_price[found], misses[found] = seen.last_price, seen.misses
        support = Support(self._fitted.table, leaves, levels, last_price)
        return support, summarise(support, calibration(guide, misses) if self._calibrate else None).quantiles

    def save(self, folder: Path) -> None:
        if self._fitted:
            self._fitted.save(folder)

    def load(self, folder: Path) -> None:
        self._fitted = Fitted.load(folder) if any(folder.iterdir()) else None


class _Seen(NamedTuple):
    answered: np.ndarray  # which of the series have a recent quote; the next two are for those
    last_price: np.ndarray
    outputs: np.ndarray  # the networks'
    misses: np.ndarray  # (30,) of the whole commodity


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
    return _Seen(answered, last_price[rows], outputs[now], misses)


def _whole_number(name: str, value: Any, low: int, high: int) -> int:
    if not isinstance(value, int) or not low <= value <= high:
        raise KalbhavError(f"analog's {name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return value
