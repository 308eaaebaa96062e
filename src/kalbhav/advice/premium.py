"""How much of another market's price a lot can count on, and how much produce that market can take.

A market that always pays more mostly gets better produce. So its lead is split into a usual premium, which a lot is not
credited with, and today's departure from that, which it is. A usual discount counts in full.
"""

import numpy as np
import polars as pl

from kalbhav.history.gaps import median_of, weekly_medians
from kalbhav.outlook import Outlook

MARKET_SHARE = 0.25  # of a usual day's arrivals: the most that one seller can bring without moving the price
UNKNOWN_SIZE_QUINTALS = 5.0  # the most that is sent to a market whose arrivals are not known
LEAST_SHARED_WEEKS = 4

_QUINTALS_PER_TONNE = 10
_FROZEN_QUOTES, _FROZEN_DAYS = 5, 10


def usual_premium(outlook: Outlook, row: int, others: np.ndarray) -> np.ndarray:
    """(others,): each one's usual price over that of the series in `row`, so 1.2 for a fifth more.

    It is the median over the past year's weeks in which both were quoted, and NaN where those are too few to tell.
    """
    rows = np.append(row, others)
    weekly = weekly_medians(outlook.recent_prices[rows]).astype(np.float64)
    if outlook.earlier_prices is not None:
        weekly = np.hstack([outlook.earlier_prices[rows], weekly])
    ratios = weekly[1:] / weekly[0]
    return np.where((~np.isnan(ratios)).sum(axis=1) >= LEAST_SHARED_WEEKS, median_of(ratios), np.nan)


def credited_share(premium: np.ndarray) -> np.ndarray:
    """The share of a market's price that a lot from elsewhere is credited with. The rest of its lead is departure."""
    return 1 / np.fmax(premium, 1)


def usual_arrivals(outlook: Outlook, rows: np.ndarray) -> np.ndarray:
    """(rows,) quintals on a usual trading day, or NaN.

    Some sources put a market's whole day on one variety, so a variety with no figure takes that of its largest sister.
    """
    usual = _own_arrivals(outlook, rows)
    if np.isnan(usual).any():
        keys = outlook.series.select("market_key", "commodity_key")
        unknown = keys[rows].with_row_index("position").filter(pl.Series(np.isnan(usual)))
        sisters = keys.with_row_index().join(unknown, on=keys.columns)
        np.fmax.at(usual, sisters["position"].to_numpy(), _own_arrivals(outlook, sisters["index"].to_numpy()))
    return usual


def most_quintals(arrivals: np.ndarray) -> np.ndarray:
    """The most that may be sent to markets with these usual arrivals."""
    return np.where(np.isnan(arrivals), UNKNOWN_SIZE_QUINTALS, MARKET_SHARE * arrivals)


def is_frozen(outlook: Outlook, rows: np.ndarray) -> np.ndarray:
    """(rows,): whether the price has stood still so long that it is more likely copied forward than paid."""
    prices = outlook.recent_prices[rows][:, ::-1]
    quoted = ~np.isnan(prices)
    newest = quoted.argmax(axis=1)
    moved = quoted & (prices != prices[np.arange(len(prices)), newest, None])
    run = quoted & ~np.logical_or.accumulate(moved, axis=1)
    days = (run * np.arange(run.shape[1])).max(axis=1) - newest + 1
    return (run.sum(axis=1) >= _FROZEN_QUOTES) & (days >= _FROZEN_DAYS)


def _own_arrivals(outlook: Outlook, rows: np.ndarray) -> np.ndarray:
    tonnes = outlook.recent_arrivals[rows].astype(np.float64)
    return _QUINTALS_PER_TONNE * median_of(np.where(tonnes > 0, tonnes, np.nan))
