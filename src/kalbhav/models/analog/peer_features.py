"""What other markets of the same commodity say. Retail and wholesale markets are never each other's peers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kalbhav.models.analog.kernels import level_index
from kalbhav.models.analog.moments import MOVE, Features, Moments, lookup, mean_of_known

SEASON_YEARS = 6
_NEAREST = 8
_LEADERS = 6
# Who counts as near or as leading is settled anew this often, from what was known by then.
_PERIOD_DAYS = 182
_LEAD_WEEKS = 78


def index_features(moments: Moments, name: str, keys: Sequence[str]) -> Features:
    """From the level of the series that share these labels: its moves, the series' gap to it, and its seasons."""
    group = moments.panel.series.select(pl.struct(*keys).rank("dense") - 1).to_series().to_numpy().astype(np.int64)
    starts = np.concatenate([[0], np.cumsum(np.bincount(group))])
    whole = level_index(moments.whole_log_prices, starts, np.argsort(group, kind="stable"))
    index = moments.trimmed(whole)[group]  # (series, days)
    now = moments.ago(index, 1)
    features = {f"{MOVE}{name} since quote": now - moments.at_last_quote(index)}
    features |= {f"{MOVE}{name} ago {back}": moments.ago(index, back + 1) - now for back in (2, 4, 7, 14, 30, 60)}
    features |= {f"{name} mean {h}": mean - now for h, mean in moments.means(index, (60, 240)).items()}

    spread = moments.log_prices - index
    usual = moments.means(spread, (3, 10, 30, 120))
    features |= {f"{MOVE}{name} gap {h}": mean - moments.at_last_quote(spread) for h, mean in usual.items()}

    weekly, own_weekly = np.full_like(index, np.nan), np.full_like(index, np.nan)
    weekly[:, 7:] = index[:, 7:] - index[:, :-7]
    own_weekly[:, 7:] = np.clip(moments.log_prices[:, 7:] - moments.carried_prices[:, :-7], -0.5, 0.5)
    size = moments.means(np.abs(weekly), (10, 120))
    features |= {f"{name} volatility {h}": np.log(mean + 0.002) for h, mean in size.items()}
    features[f"{name} following"] = moments.means(own_weekly * np.sign(weekly), (120,))[120] / (size[120] + 0.002)

    reports = np.zeros((len(starts) - 1, index.shape[1]), np.float32)
    np.add.at(reports, group, ~np.isnan(moments.log_prices))
    fortnight = lookup(reports, group[moments.rows, None], moments.days[:, None] - np.arange(1, 15))
    features[f"{name} reports"] = np.log1p(np.nansum(fortnight, axis=1))
    return features | _season_features(moments, name, whole, group[moments.rows])


def _season_features(moments: Moments, name: str, index: np.ndarray, groups: np.ndarray) -> Features:
    """What the level did around the same date in earlier years."""
    smooth = index.copy()
    smooth[:, 6:] = sum(index[:, 6 - back : index.shape[1] - back] for back in range(7)) / 7
    then = moments.panel_days + 2 - np.round(365.25 * np.arange(1, SEASON_YEARS + 1)).astype(np.int64)[:, None]
    start = lookup(smooth, groups, then)  # (years, moments), centred on the day before the date
    moves = {days: np.clip(lookup(smooth, groups, then + days) - start, -0.4, 0.4) for days in (-30, 10, 30, 50)}
    features = {f"{MOVE}season {name} {days}": mean_of_known(move) for days, move in moves.items()}
    features[f"season {name} size"] = np.log(mean_of_known(np.abs(moves[30])) + 0.005)
    features[f"season {name} agreement"] = np.nansum(np.sign(moves[30]), axis=0) / SEASON_YEARS
    features[f"season {name} level"] = mean_of_known(start[:3]) - lookup(index, groups, moments.panel_days - 1)
    return features


def neighbour_features(moments: Moments) -> Features:
    """From the nearest markets, and from those whose moves have come before this one's."""
    prices = moments.carried_prices
    series = moments.panel.series
    retail = series["retail"].to_numpy()
    points = series.select("latitude", "longitude").to_numpy()
    epoch_day = (moments.dates - moments.days).astype(np.int64)[0]
    period_starts = (moments.days + epoch_day) // _PERIOD_DAYS * _PERIOD_DAYS - epoch_day

    nearest = np.full((len(moments.rows), _NEAREST), -1)
    leaders = np.full((len(moments.rows), _LEADERS), -1)
    for start in np.unique(period_starts[period_starts > 0]):
        inside = np.flatnonzero(period_starts == start)
        rows, position = np.unique(moments.rows[inside], return_inverse=True)
        peers = np.flatnonzero((~np.isnan(moments.log_prices[:, max(start - 365, 0) : start])).sum(axis=1) >= 40)
        if not len(peers):
            continue
        allowed = (retail[rows, None] == retail[peers]) & (rows[:, None] != peers)
        distance = np.hypot(points[rows, :1] - points[peers, 0], points[rows, 1:] - points[peers, 1])
        nearest[inside] = _best(np.where(allowed, -distance, np.nan), peers, _NEAREST)[position]
        leading = _leading(prices, start, rows, peers)
        leaders[inside] = _best(np.where(allowed, leading, np.nan), peers, _LEADERS)[position]

    features = {}
    own = _against_own_means(moments)
    for name, chosen in (("nearest", nearest), ("leaders", leaders)):
        yesterday = moments.days[:, None] - 1
        fresh = np.where(chosen >= 0, own["fresh"][chosen, yesterday], np.nan)
        now = prices[chosen, yesterday] + fresh
        since = now - prices[chosen, moments.quote_days[:, :1]]
        features[f"{MOVE}{name} since quote"] = mean_of_known(np.clip(since, -0.3, 0.3), axis=1)
        for back in (3, 10):
            move = lookup(prices, chosen, yesterday - back) - now
            features[f"{MOVE}{name} ago {back}"] = mean_of_known(np.clip(move, -0.4, 0.4), axis=1)
        for span in (21, 90):
            theirs = mean_of_known(np.clip(now - own[span][chosen, yesterday], -1, 1), axis=1)
            features[f"{MOVE}{name} gap {span}"] = theirs - (moments.last - moments.ago(own[span], 1))
    return features


def _against_own_means(moments):
    from kalbhav.models.analog.kernels import carried

    prices = moments.carried_prices
    out = {"fresh": carried(moments.log_prices, 7) * 0}
    total = np.cumsum(np.nan_to_num(prices), axis=1, dtype=np.float64)
    count = np.cumsum(~np.isnan(prices), axis=1, dtype=np.float32)
    for span in (21, 90):
        t, c = total.copy(), count.copy()
        t[:, span:] -= total[:, :-span]
        c[:, span:] -= count[:, :-span]
        out[span] = (t / np.where(c > 0, c, np.nan)).astype(np.float32)
    return out


def _leading(prices: np.ndarray, day: int, rows: np.ndarray, peers: np.ndarray) -> np.ndarray:
    """(rows, peers): how well each peer's past fortnight has foretold each row's next, less the reverse."""
    weeks = np.arange(day - 1, max(day - 1 - 7 * _LEAD_WEEKS, -1), -7)[::-1]
    moves = np.nan_to_num(np.clip(np.diff(prices[:, weeks], axis=1), -0.3, 0.3)).astype(np.float64)
    moves /= np.sqrt((moves**2).sum(axis=1, keepdims=True)) + 0.05
    return (moves[rows, 1:] + 0.5 * moves[rows, :-1]) @ moves[peers, :-1].T


def _best(scores: np.ndarray, peers: np.ndarray, count: int) -> np.ndarray:
    """(rows, count): the peers with the highest known scores, padded with -1."""
    order = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    best = np.where(np.isnan(np.take_along_axis(scores, order, axis=1)), -1, peers[order])
    return np.pad(best, ((0, 0), (0, count - best.shape[1])), constant_values=-1)
