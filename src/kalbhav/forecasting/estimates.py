"""Forecasts for markets outside Agmarknet, from a few quotes gathered by hand and the official markets most like them.

Similar markets are those whose log price keeps the steadiest gap to the gathered quotes. Their prices now, plus those
gaps, give the market's price now; their cases give what may follow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from kalbhav.evidence import Support
from kalbhav.history import History, Panel, last_quotes
from kalbhav.history.gaps import carried_for
from kalbhav.models.case_quantiles import Distribution, summarise
from kalbhav.places.nearness import market_distances, with_points
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, MEDIAN, NORMAL_QUANTILES, QUANTILES

# An estimate is given for this long after the last gathered quote.
ESTIMATE_DAYS = 180
FEWEST_QUOTES = 3
SIMILAR_MARKETS = 8

LOOK_BACK_DAYS = ESTIMATE_DAYS + 365
# An official price stands for this many days without a quote.
_CARRY_DAYS = 6
# Before any quote is seen, the gap to a market is taken to wander by this much, and by more with distance. That belief
# weighs as much as so many quotes.
_GAP_SPREAD = 0.12
_GAP_SPREAD_PER_KM = 0.001
_BELIEF_QUOTES = 20
# The variance that each day adds to a price that has not been quoted since.
_STALE_VARIANCE = 0.001
# The newest quote's departure from the usual gap halves in this many days, and old quotes' say in that gap in so many.
_DEPARTURE_HALF_LIFE = 10
_GAP_HALF_LIFE = 90

_NORMAL = np.array(NORMAL_QUANTILES)
_OUTERMOST_LEVEL = 0.002


@dataclass(frozen=True)
class Estimate:
    series_id: str
    similar_series: list[str]  # official and active, the most similar first
    price: float  # where the market probably stands on the day before the origin, Rs per quintal
    doubt: float  # the standard deviation of that price's logarithm
    last_day: date  # of the newest gathered quote


def find_estimates(history: History, series: Sequence[str] | None = None) -> list[Estimate]:
    """An estimate for each series outside Agmarknet, or each such among `series`, that can have one.

    It needs a quote in the last ESTIMATE_DAYS, and FEWEST_QUOTES on days when an official market had a price too.
    """
    outside = history.series.filter(~pl.col("official"))
    if series is not None:
        outside = outside.filter(pl.col("series_id").is_in(list(series)))
    estimates = []
    for (commodity,), wanted in outside.sort("commodity").group_by("commodity", maintain_order=True):
        panel = history.panel(commodity, LOOK_BACK_DAYS)
        estimates += _estimates_in(panel, panel.positions(wanted["series_id"].to_list()))
    return estimates


def similar_series(estimates: Sequence[Estimate]) -> list[str]:
    """The official series that must be forecast before these estimates can be."""
    return sorted({series_id for estimate in estimates for series_id in estimate.similar_series})


def estimated_support(estimates: Sequence[Estimate], support: Support, series: Sequence[str]) -> Support:
    """The estimates' cases, from the `support` of `series`, which must hold all their similar series.

    The similar series take turns to lend their leaf in each tree. The levels widen for the doubt about today's price,
    so the forecast is still exactly the weighted quantiles of its cases.
    """
    leaves = np.full((len(estimates), support.leaves.shape[1]), -1, dtype=np.int32)
    levels = np.full((len(estimates), HORIZON, len(QUANTILES)), QUANTILES, dtype=np.float32)
    estimated = Support(support.table, leaves, levels, np.array([estimate.price for estimate in estimates]))
    trees = np.arange(leaves.shape[1])
    for row, lenders in enumerate(_lenders(estimates, series, support.answered)):
        if len(lenders):
            leaves[row] = support.leaves[lenders[trees % len(lenders)], trees]
            levels[row] = support.levels[lenders].mean(axis=0)

    def widen(rows: np.ndarray, cases: Distribution) -> np.ndarray:
        doubts = (estimates[row].doubt for row in rows)
        wanted = np.stack(list(map(_widened, cases.outcomes_at(levels[rows]), doubts)))
        return np.clip(cases.levels_at(wanted), _OUTERMOST_LEVEL, 1 - _OUTERMOST_LEVEL)

    summarise(estimated, widen)
    return estimated


def estimated_quantiles(
    estimates: Sequence[Estimate], quantiles: np.ndarray, last_price: np.ndarray, series: Sequence[str]
) -> np.ndarray:
    """(estimates, 30, 9) for a model without cases: the similar series' mean relative quantiles, widened for doubt."""
    estimated = np.full((len(estimates), HORIZON, len(QUANTILES)), np.nan)
    for row, lenders in enumerate(_lenders(estimates, series, np.isfinite(quantiles).all(axis=(1, 2)))):
        if len(lenders):
            ratios = (quantiles[lenders] / last_price[lenders, None, None]).mean(axis=0)
            estimated[row] = _widened(estimates[row].price * ratios, estimates[row].doubt)
    return estimated


def _estimates_in(panel: Panel, rows: np.ndarray) -> list[Estimate]:
    _, age = last_quotes(panel.price)
    rows = rows[rows >= 0]
    rows = rows[age[rows] <= ESTIMATE_DAYS]
    official = np.flatnonzero(panel.series["official"].to_numpy() & (age <= ACTIVE_DAYS))
    if not len(rows) or not len(official):
        return []
    labels = with_points(panel.series)
    logs = np.log(panel.price, dtype=np.float64)
    peers = _Peers(labels[official], carried_for(logs[official], _CARRY_DAYS), *last_quotes(logs[official]))
    last_day = panel.first_day + timedelta(days=panel.days - 1)
    estimates = (
        _estimate(labels["series_id"][int(row)], logs[row], peers, distances, last_day)
        for row, distances in zip(rows, market_distances(labels[rows], peers.labels), strict=True)
    )
    return [estimate for estimate in estimates if estimate]


@dataclass(frozen=True)
class _Peers:
    labels: pl.DataFrame
    logs: np.ndarray  # (peers, days), carried over short gaps
    last_log: np.ndarray
    age: np.ndarray


def _estimate(series_id: str, logs: np.ndarray, peers: _Peers, distances: np.ndarray, today: date) -> Estimate | None:
    days = np.flatnonzero(~np.isnan(logs))
    gaps = logs[days] - peers.logs[:, days]  # (peers, quotes)
    shared = (~np.isnan(gaps)).sum(axis=1)
    usable = np.flatnonzero(shared >= max(FEWEST_QUOTES, shared.max() / 2))
    if not len(usable):
        return None
    belief = (_GAP_SPREAD + _GAP_SPREAD_PER_KM * distances[usable]) ** 2
    scatter = np.nanvar(gaps[usable], axis=1) * shared[usable]
    unlikeness = (scatter + _BELIEF_QUOTES * belief) / (shared[usable] - 1 + _BELIEF_QUOTES)
    ranked = usable[np.argsort(unlikeness + _STALE_VARIANCE * peers.age[usable], kind="stable")]
    # A market speaks once, through its most similar variety.
    similar = ranked[peers.labels["market_key"].gather(ranked).is_first_distinct().to_numpy()][:SIMILAR_MARKETS]

    gaps, silent_days = gaps[similar], len(logs) - 1 - int(days[-1])
    say = np.where(np.isnan(gaps), 0, 0.5 ** ((days[-1] - days) / _GAP_HALF_LIFE))
    usual = np.nansum(gaps * say, axis=1) / say.sum(axis=1)
    newest = gaps[:, ~np.isnan(gaps).all(axis=0)][:, -1]
    lasting = 0.5 ** (silent_days / _DEPARTURE_HALF_LIFE)
    log_price = np.mean(peers.last_log[similar] + usual) + lasting * np.nanmean(newest - usual)

    doubt = _drift(peers.logs[similar], silent_days)
    names = peers.labels["series_id"].gather(similar).to_list()
    return Estimate(series_id, names, float(np.exp(log_price)), doubt, today - timedelta(days=silent_days))


def _drift(logs: np.ndarray, days: int) -> float:
    """How far one of these markets' log prices moves away from the others in that many days, on average."""
    if not days:
        return 0.0
    moves = logs[:, days:] - logs[:, :-days]
    moves = moves[:, (~np.isnan(moves)).sum(axis=0) > 1]
    if not moves.size:
        return _GAP_SPREAD
    count = (~np.isnan(moves)).sum(axis=0)
    from_others = (moves - np.nanmean(moves, axis=0)) * count / (count - 1)
    return float(np.nanmean(np.abs(from_others)))


def _lenders(estimates: Sequence[Estimate], series: Sequence[str], answered: np.ndarray) -> list[np.ndarray]:
    """For each estimate, the positions in `series` of its similar series that have a forecast."""
    row_of = {series_id: row for row, series_id in enumerate(series)}
    similar = (np.array([row_of[series_id] for series_id in estimate.similar_series]) for estimate in estimates)
    return [rows[answered[rows]] for rows in similar]


def _widened(quantiles: np.ndarray, doubt: float) -> np.ndarray:
    """Add an independent error to (30, 9) prices: in logarithms, distances from the median add as squares."""
    median = quantiles[:, [MEDIAN]]
    return median * np.exp(np.sign(_NORMAL) * np.hypot(np.log(quantiles / median), doubt * _NORMAL))
