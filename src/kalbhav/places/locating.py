"""A point for each market of a table."""

from pathlib import Path

import polars as pl

from kalbhav.names.towns import town_parts
from kalbhav.places.choosing import BY_TOWN, find_market
from kalbhav.places.corrections import Corrections
from kalbhav.places.gazetteer import gazetteer_of, state_key

BY_CORRECTION = "correction"
NAME_COLUMNS = ("state", "district", "market")
_POINT = pl.Schema({"latitude": pl.Float64(), "longitude": pl.Float64(), "located_by": pl.String()})


def locate(markets: pl.DataFrame, corrections: Path | None = None) -> pl.DataFrame:
    """Add `latitude`, `longitude` and `located_by` (correction, town, guess or district), all null for an unknown
    place, and `rough_point`, which is true unless the point is the market's own.

    A market's point depends on its own state, district and name alone. The corrections file need not exist.
    """
    corrected = Corrections(corrections)

    def point(state: str | None, district: str | None, market: str | None) -> tuple:
        if row := corrected.find(state, district, market):
            return row.latitude, row.longitude, BY_CORRECTION
        if match := find_market(state, district, market):
            return match.town.latitude, match.town.longitude, match.located_by
        return None, None, None

    labelled = markets if "district" in markets else markets.with_columns(district=None)
    names = labelled.select(NAME_COLUMNS).rows()
    points = {place: point(*place) for place in set(names)}
    located = markets.with_columns(pl.DataFrame([points[place] for place in names], schema=_POINT, orient="row"))
    return located.with_columns(rough_point=~pl.col("located_by").fill_null("").is_in([BY_TOWN, BY_CORRECTION]))


def native_names(state: str | None, district: str | None, market: str) -> tuple[str, ...]:
    """The market's town as GeoNames spells it in Indian scripts. Most small towns have no such name there."""
    # A namesake is spelt the same, so the district need not choose between them.
    towns = gazetteer_of(state_key(state or "")).towns
    named = (town for key in town_parts(market) for town in towns.named(key)[2])
    return next((town.native_names for town in named if town.native_names), ())
