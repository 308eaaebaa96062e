"""Answers for a few series from a night's release, which spares loading a model and reading years of prices."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.errors import KalbhavError
from kalbhav.evidence import Support
from kalbhav.home import Home
from kalbhav.outlook import Outlook
from kalbhav.release.folder import RELEASE, read_release, release_folders

# Beyond this the model itself is quicker.
MOST_SERIES = 200


def provenance(archive_fingerprint: str, origin: date, model_folder: Path) -> str:
    """Forecasts with the same provenance are the same."""
    return f"{archive_fingerprint} {origin} {model_folder.name}"


def released_outlook(home: Home, made_from: str, series: Sequence[str]) -> Outlook | None:
    """None unless a sound release has that provenance, and has cases for each of the series that it forecasts."""
    for folder in reversed(release_folders(home)):
        with suppress(KalbhavError, OSError):  # a night may be pruning it
            if RELEASE.read(folder, verify=False).get("made_from") == made_from:
                return _part_of(read_release(home, folder.name).outlook, series)
    return None


def _part_of(whole: Outlook, series: Sequence[str]) -> Outlook | None:
    rows = np.flatnonzero(whole.series.select(pl.col("series_id").is_in(list(series))).to_series())
    support = whole.support
    if support is None or not 0 < len(rows) <= MOST_SERIES:
        return None
    # A release rounds its quantiles to single precision, so they are read off the cases again.
    cases = [evidence for row in rows.tolist() if (evidence := support.evidence(row))]
    if len(cases) < len(rows):
        return None
    return replace(
        whole,
        series=whole.series[rows],
        quantiles=np.stack([evidence.quantiles() for evidence in cases]),
        chance_of_rise=np.stack([evidence.chance_above() for evidence in cases]),
        recent_prices=whole.recent_prices[rows],
        recent_arrivals=whole.recent_arrivals[rows],
        support=Support(support.table, support.leaves[rows], support.levels[rows], support.last_price[rows]),
    )
