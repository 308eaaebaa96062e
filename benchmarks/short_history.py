"""Print the starter's WQL at 30 days in a new archive, over the fallback's, and its coverage, as Markdown.

Usage: python benchmarks/short_history.py DATA
"""

import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from markdown_table import print_table

from kalbhav.archive import history_from_quotes
from kalbhav.bench.metrics import band_coverage, weighted_quantile_loss
from kalbhav.history import History
from kalbhav.models.analog import Analog
from kalbhav.models.checked import checked_predict
from kalbhav.runtime.horizon import HORIZON
from kalbhav.sources.files import read_quotes

ORIGINS = (date(2026, 3, 1), date(2026, 3, 30))
DAYS = (7, 21)
CROPS = 40


def scores(quotes: pl.DataFrame, whole: History, origin: date, days: int) -> list[float]:
    """The archive holds only those days, so its cleaning has no more to go by either."""
    young = history_from_quotes(
        quotes.filter(pl.col("date").is_between(origin - timedelta(days), origin, "left")), origin
    )
    later = whole.before(origin + timedelta(HORIZON))
    series = sorted(set(young.active()) & set(later.active()))
    actual, starter = later.prices(series, HORIZON), Analog()
    starter.fit(young)
    ours, fallback = (checked_predict(model, young, series).quantiles for model in (starter, Analog()))
    losses = [weighted_quantile_loss(quantiles, actual) for quantiles in (ours, fallback)]
    return [len(series), *losses, band_coverage(ours, actual)[0.8]]


def main(data: Path) -> None:
    quotes = read_quotes(data / "prices" / "national-2026-spring.parquet")
    crops = quotes["commodity"].value_counts().sort("count", "commodity").tail(CROPS)["commodity"]
    quotes = quotes.filter(pl.col("commodity").is_in(crops.implode()))
    whole, rows = history_from_quotes(quotes), []
    for days in DAYS:
        windows, ours, fallback, covered = np.array([scores(quotes, whole, origin, days) for origin in ORIGINS]).T
        ratio = ours.mean() / fallback.mean()
        rows.append([days, f"{windows.sum():,.0f}", f"{ours.mean():.4f}", f"{ratio:.3f}", f"{covered.mean():.1%}"])
    print_table(["Days of history", "Windows", "WQL", "Over the fallback's", "80% range covers"], rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
