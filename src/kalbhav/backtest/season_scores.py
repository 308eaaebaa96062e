"""The season's outlook against the plain baseline, at an origin every four weeks."""

from datetime import date

import numpy as np
import polars as pl

from kalbhav.models.season.model import CropSeason
from kalbhav.runtime.horizon import QUANTILES
from kalbhav.season_outlook import WEEKS

SCORED = np.arange(13, WEEKS + 1)  # weeks ahead. The daily forecast has no part in them
_LEVELS = np.array(QUANTILES)
_DRAWS = 2000


def origin_weeks(weeks: int) -> range:
    return range(weeks - 1 - SCORED[0], 0, -4)[::-1]


def score_crop(crop: CropSeason, first_day: date, last_day: date) -> pl.DataFrame:
    """Sums for each year of origins, over every series that traded in the week before one. Outcomes end by `last_day`.

    A loss is the mean pinball loss as a share of that week's price. The baseline is that price times the quantiles of
    all the crop's changes over as many weeks that had ended before the year.
    """
    weekly, sums, baselines = crop.weekly, [], {}
    prices = np.exp(weekly.log_prices[:, : max((last_day - weekly.first_day).days + 1, 0) // 7])
    for week in origin_weeks(weekly.weeks):
        origin, ahead = weekly.origin_after(week), SCORED[prices.shape[1] > week + SCORED]
        if origin < first_day or not len(ahead):
            continue
        rows = np.flatnonzero(~np.isnan(prices[:, week]))
        if not len(rows) or not (forecast := crop.forecast(week, rows)):
            continue
        if origin.year not in baselines:
            baselines[origin.year] = _past_changes(prices[:, : (date(origin.year, 1, 1) - weekly.first_day).days // 7])
        start = prices[rows, week, None]
        came = prices[rows[:, None], week + ahead] / start
        ours, known = forecast[0][:, ahead - 1] / start[..., None], ~np.isnan(came)
        plain = np.broadcast_to(baselines[origin.year][: len(ahead)], ours.shape)[known]
        came, ours = came[known], ours[known]
        covered = (ours[:, 0] <= came) & (came <= ours[:, -1])
        sums.append((origin.year, len(came), _loss(ours, came), _loss(plain, came), int(covered.sum())))
    schema = {"year": pl.Int64, "outcomes": pl.Int64, "loss": pl.Float64, "plain_loss": pl.Float64, "covered": pl.Int64}
    years = pl.DataFrame(sums, schema, orient="row").group_by("year").sum().filter(pl.col("outcomes") > 0)
    return years.sort("year").with_columns(crop=pl.lit(crop.staple.name), dry=crop.staple.dry)


def pooled(scores: pl.DataFrame) -> dict[str, float]:
    """The loss as a share of the baseline's and the 80% range's coverage, each with a 90% interval."""
    ratio, low, high = ratio_over_years(scores, "loss", "plain_loss")
    coverage, least, most = ratio_over_years(scores, "covered", "outcomes")
    counts = {"years": scores["year"].n_unique(), "outcomes": int(scores["outcomes"].sum())}
    return counts | {"ratio": ratio, "low": low, "high": high, "coverage": coverage, "least": least, "most": most}


def ratio_over_years(table: pl.DataFrame, part: str, whole: str) -> tuple[float, float, float]:
    """One column's sum over another's, and its 90% interval. Markets move together, so whole years are resampled."""
    sums = table.group_by("year").agg(pl.col(part, whole).sum()).sort("year").select(part, whole).to_numpy()
    drawn = sums[np.random.default_rng(0).integers(len(sums), size=(_DRAWS, len(sums)))].sum(axis=1)
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1], (0.05, 0.95))
    return float(sums[:, 0].sum() / sums[:, 1].sum()), float(low), float(high)


def _past_changes(prices: np.ndarray) -> np.ndarray:
    """(SCORED, 9)"""
    changes = (prices[:, ahead:] / prices[:, :-ahead] for ahead in SCORED)
    return np.array([np.quantile(change[~np.isnan(change)], QUANTILES) for change in changes])


def _loss(quantiles: np.ndarray, came: np.ndarray) -> float:
    errors = came[:, None] - quantiles
    return float(np.maximum(_LEVELS * errors, (_LEVELS - 1) * errors).mean(axis=1).sum())
