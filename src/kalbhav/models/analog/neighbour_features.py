"""What single other markets say: the nearest, and those whose moves have come before this one's."""

import numpy as np

from kalbhav.models.analog.feature_set import FeatureSet, Trait
from kalbhav.models.analog.kernels import carried, window_means
from kalbhav.models.analog.moments import Moments, lookup, shrunk_mean

_NEIGHBOURS = 8
# Who is near and who leads is settled anew this often, among the series that were well quoted in the year before.
_PERIOD_DAYS = 182
_FEWEST_QUOTES = 40
_LEAD_WEEKS = 78
_FRESH_DAYS = 7


def add_neighbours(features: FeatureSet, moments: Moments) -> None:
    prices, fresh = moments.carried_prices, carried(moments.log_prices, _FRESH_DAYS)
    means = {span: window_means(prices, span) for span in (21, 90)}
    yesterday = moments.days[:, None] - 1
    for name, chosen in zip(("nearest", "leaders"), _choose(moments), strict=True):
        now = np.where(chosen >= 0, fresh[chosen, yesterday], np.nan)  # (moments, neighbours)
        moves = {"since quote": now - prices[chosen, moments.quote_days[:, :1]]}
        moves |= {f"ago {days}": lookup(prices, chosen, yesterday - days) - now for days in (3, 10)}
        for span, mean in means.items():
            moves[f"gap {span}"] = now - mean[chosen, yesterday] - (moments.last - moments.ago(mean, 1))[:, None]
        for kind, move in moves.items():
            features.add_move(f"{name} {kind}", shrunk_mean(np.clip(move, -0.5, 0.5), axis=1), Trait.OPTIONAL)


def _choose(moments: Moments) -> np.ndarray:
    """(2, moments, neighbours): the rows of the nearest series and of the leading ones, padded with -1."""
    series = moments.panel.series
    retail = series["retail"].to_numpy()
    latitude, longitude = series["latitude"].to_numpy(), series["longitude"].to_numpy()
    period_starts = moments.panel_days - moments.dates.astype(np.int64) % _PERIOD_DAYS
    chosen = np.full((2, len(moments.rows), _NEIGHBOURS), -1)
    for start in np.unique(period_starts[period_starts > 0]):
        known = moments.whole_log_prices[:, max(start - 7 * _LEAD_WEEKS, 0) : start]
        peers = np.flatnonzero((~np.isnan(known[:, -365:])).sum(axis=1) >= _FEWEST_QUOTES)
        inside = np.flatnonzero(period_starts == start)
        rows, position = np.unique(moments.rows[inside], return_inverse=True)
        allowed = (retail[rows, None] == retail[peers]) & (rows[:, None] != peers)
        # In degrees, which across India ranks neighbours almost as kilometres do.
        distances = (latitude[rows, None] - latitude[peers]) ** 2 + (longitude[rows, None] - longitude[peers]) ** 2
        for kind, ranks in enumerate((distances, -_leading(known, rows, peers))):
            ranks = np.where(allowed & ~np.isnan(ranks), ranks, np.inf)
            for place in range(min(_NEIGHBOURS, len(peers))):
                best = np.arange(len(rows)), ranks.argmin(axis=1)
                chosen[kind, inside, place] = np.where(ranks[best] < np.inf, peers[best[1]], -1)[position]
                ranks[best] = np.inf
    return chosen


def _leading(log_prices: np.ndarray, rows: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """(rows, peers): how well each peer's weekly moves have foretold the row's of the next week."""
    weekly = carried(np.ascontiguousarray(log_prices), 14)[:, ::-7][:, ::-1]
    moves = np.nan_to_num(np.clip(np.diff(weekly, axis=1), -0.3, 0.3)).astype(np.float64)
    moves /= np.sqrt((moves**2).sum(axis=1, keepdims=True)) + 0.05
    # Rounded, so that a tie falls the same way however many rows are asked for.
    return ((moves[rows, 1:] + 0.5 * moves[rows, :-1]) @ moves[peers, :-1].T).round(9)
