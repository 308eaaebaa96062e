"""The markets and their points, for the operator to check."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from kalbhav.places.corrections import Correction, Corrections
from kalbhav.places.locating import NAME_COLUMNS, locate


def list_places(
    series: pl.DataFrame, corrections: Path, market: str | Sequence[str] | None = None, rough: bool = False
) -> pl.DataFrame:
    """One row for each market, in the layout of the corrections file. `rough` keeps those with no known point."""
    places = locate(series.select(NAME_COLUMNS).unique().sort(NAME_COLUMNS), corrections)
    if market:
        parts = [part.lower() for part in ([market] if isinstance(market, str) else market)]
        places = places.filter(pl.col("market").str.to_lowercase().str.contains_any(parts))
    return places.filter("rough_point") if rough else places


def unused_corrections(series: pl.DataFrame, corrections: Path) -> list[Correction]:
    corrected = Corrections(corrections)
    used = {corrected.find(*place) for place in series.select(NAME_COLUMNS).unique().iter_rows()}
    return [row for row in corrected.rows if row not in used]
