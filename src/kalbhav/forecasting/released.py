"""Answers for a few series from a night's release, which spares loading a model and reading years of prices."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.evidence import Support
from kalbhav.outlook import Outlook
from kalbhav.release.folder import RELEASE, read_release
from kalbhav.release.live import live_release_id
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home

# Beyond this the model itself is quicker.
MOST_SERIES = 200


def provenance(archive_fingerprint: str, origin: date, model_folder: Path | None = None) -> str:
    """Forecasts with the same provenance are the same. An outlook that a program publishes names no stored model."""
    return f"{archive_fingerprint} {origin} {model_folder.name if model_folder else ''}"


def released_outlook(home: Home, is_current: Callable[[str, str | None], bool]) -> Outlook | None:
    """The live release's, if it is sound, and current by its model's name and its provenance."""
    with suppress(KalbhavError, OSError):  # a night may be pruning it
        if release_id := live_release_id(home):
            details = RELEASE.read(home.releases / release_id, verify=False)
            if is_current(details["model"], details.get("made_from")):
                return read_release(home, release_id).outlook
    return None


def part_of(whole: Outlook, series: Sequence[str]) -> Outlook | None:
    """None unless it has cases for each of the series that it forecasts."""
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
        earlier_prices=None if whole.earlier_prices is None else whole.earlier_prices[rows],
        support=Support(support.table, support.leaves[rows], support.levels[rows], support.last_price[rows]),
    )
