"""Finds unit slips and outliers from a series' own past and the same day's peers.

The past is the quotes as published, flagged or not. So no flag depends on another, a lasting change of level
soon becomes the past itself, and nothing older than LOOKBACK_DAYS matters.
"""

import numpy as np
import polars as pl

from kalbhav.history.gaps import log_of

LOOKBACK_DAYS = 90
UNIT_SLIP, OUTLIER = "unit_slip", "outlier"

# A quote's `cell` is its series' number times this, plus its day's, so that cells sort by series and then by day.
CELLS_PER_SERIES = 1 << 24

_RECENT, _SETTLED, _ENOUGH = 5, 15, 3  # trading days in the two medians of the past, and the fewest to go by alone
_FEWEST_MARKETS = 3  # in a peer group, with the quote's own
_LOWEST_PRICE = 20  # Rs per quintal; anything lower is by the kg or the bunch
_HIGHEST_PRICE = 1e8  # several times saffron's

# Ratios of prices.
_AGREES = 2
_JUMP, _LONE_JUMP = 3, 5  # with peers to compare, and without
_FAR = 5
_STRANGE = 10
_OTHER_SCALE = 30
_ROUGHLY = 1.6
_STEADY, _IN_LINE, _EXACTLY = 1.05, 1.2, 1.0001


def flag(quotes: pl.DataFrame) -> pl.DataFrame:
    """Add `reason`, null for a sound quote, and `expected_price`. The quotes are positive and sorted by `cell`."""
    days = quotes.group_by("cell", maintain_order=True).agg(
        pl.col("date", "commodity", "state", "retail", "market").first(), level=pl.col("modal_price").median()
    )
    cells, levels = days["cell"].to_numpy(), np.log(days["level"].to_numpy()).astype(np.float32)
    known = np.arange(len(cells)) - np.searchsorted(cells, cells - LOOKBACK_DAYS)
    recent = _median_before(levels, known, np.arange(len(cells)), _RECENT)
    peers = _peers(days.with_columns(level=levels, move=pl.Series(levels - recent, nan_to_null=True)))

    day = quotes["cell"].rle_id().to_numpy()
    price = np.log(quotes["modal_price"].to_numpy())
    local, national, shared_move = (peers[name].to_numpy() for name in ("local", "national", "move"))
    # Nearly all quotes are like both their past and their peers, and need no closer look.
    usual = _near(price, recent[day], _JUMP) & ~_far(price, local[day], _FAR) & ~_far(price, national[day], _FAR)
    impossible = (price < np.log(_LOWEST_PRICE)) | (price > np.log(_HIGHEST_PRICE))
    doubled = _doubled(price, levels[day.astype(np.int64) - 1], recent[day], local[day]) & (known[day] >= _ENOUGH)
    rows = np.flatnonzero(~usual | impossible | doubled)
    day, price = day[rows].astype(np.int64), price[rows]
    local, national, shared_move, recent = local[day], national[day], shared_move[day], recent[day]
    settled = _median_before(levels, known, day, _SETTLED)

    other_scale = (
        impossible[rows]
        | (price < np.fmax(local, national) - np.log(_OTHER_SCALE))
        | (price > np.fmax(local, national) + np.log(_OTHER_SCALE))
    )
    previous = levels[day - 1]
    explained = (
        _near(price, local, _AGREES)
        | _near(price, recent + shared_move, _AGREES)
        | _near(price, settled, _AGREES)
        | (_near(price, previous, _ROUGHLY) & _near(previous, recent, _JUMP))  # one more step of a steep climb
    )
    jump = _far(price, recent, np.where(np.isnan(local), _LONE_JUMP, _JUMP)) & (known[day] >= _ENOUGH)
    adrift = _far(price, settled, _FAR) & _far(price, local, _FAR)
    low, high = (log_of(quotes[bound].gather(rows).to_numpy()) for bound in ("min_price", "max_price"))
    out_of_bounds = (price < low - np.log(_JUMP)) | (price > high + np.log(_JUMP))
    strange = (known[day] < _ENOUGH) & ~_near(price, recent, _JUMP) & (_far(price, local, _STRANGE) | out_of_bounds)
    faulty = other_scale | adrift | doubled[rows] | ((jump | strange) & ~explained)

    own_past = np.where(jump | doubled[rows], recent, settled)
    expected = _first_known(np.where(other_scale, national, own_past), local, (low + high) / 2)
    powers_of_ten = np.round((price - expected) / np.log(10))
    is_slip = other_scale | ((powers_of_ten != 0) & _near(price, expected + powers_of_ten * np.log(10), _ROUGHLY))
    reasons = pl.Series(np.where(is_slip, UNIT_SLIP, OUTLIER)[faulty], dtype=pl.String)
    expected_prices = pl.Series(np.exp(expected[faulty]).round(), dtype=pl.Float64, nan_to_null=True)
    blank = pl.Series(dtype=pl.UInt32).extend_constant(None, len(quotes))
    verdict = blank.scatter(rows[faulty], np.arange(len(reasons)))
    return quotes.with_columns(reason=reasons.gather(verdict), expected_price=expected_prices.gather(verdict))


def _doubled(price: np.ndarray, previous: np.ndarray, recent: np.ndarray, local: np.ndarray) -> np.ndarray:
    """Two entries added up: exactly twice a steady price, while the peers still stand at the old one."""
    twice = _near(price, previous + np.log(2), _EXACTLY)
    return twice & _near(previous, recent, _STEADY) & _near(previous, local, _IN_LINE)


def _median_before(levels: np.ndarray, known: np.ndarray, days: np.ndarray, window: int) -> np.ndarray:
    """For each of `days`, the median of up to `window` of the `known` levels before it. NaN if there are none."""
    count = np.minimum(known[days], window)
    padded = np.concatenate([np.full(window + 1, np.nan, np.float32), levels])[1:]
    past = np.lib.stride_tricks.sliding_window_view(padded, window)[days]  # (days, window), oldest first
    past[np.arange(window) < window - count[:, None]] = np.nan
    past.sort(axis=1)
    rows = np.arange(len(days))
    return (past[rows, (count - 1) // 2] + past[rows, count // 2]) / 2


def _peers(days: pl.DataFrame) -> pl.DataFrame:
    """The day's median level and move in the state, or in the country where the state has too few markets."""
    plausible = days.lazy().filter(pl.col("level") >= np.log(_LOWEST_PRICE))
    country = ["commodity", "retail", "date"]
    result = days.lazy()
    for area, group in (("state", [*country, "state"]), ("country", country)):
        medians = plausible.group_by(group).agg(
            pl.col("level", "move").median().name.prefix(f"{area}_"), markets=pl.col("market").n_unique()
        )
        enough = medians.filter(pl.col("markets") >= _FEWEST_MARKETS).drop("markets")
        result = result.join(enough, on=group, how="left", maintain_order="left")
    return result.select(
        local=pl.coalesce("state_level", "country_level"),
        national="country_level",
        move=pl.coalesce("state_move", "country_move"),
    ).collect()


# Both are false where the reference is NaN.
def _near(price: np.ndarray, reference: np.ndarray, ratio: float) -> np.ndarray:
    return np.abs(price - reference) <= np.log(ratio)


def _far(price: np.ndarray, reference: np.ndarray, ratio: float | np.ndarray) -> np.ndarray:
    return np.abs(price - reference) > np.log(ratio)


def _first_known(values: np.ndarray, *fallbacks: np.ndarray) -> np.ndarray:
    for fallback in fallbacks:
        values = np.where(np.isnan(values), fallback, values)
    return values
