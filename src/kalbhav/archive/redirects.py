"""Where the keys lead that a merge has retired. They follow from the names and aliases, so nothing is stored."""

from collections.abc import Iterator
from itertools import product

import polars as pl

from kalbhav.archive.identity import market_key
from kalbhav.names.aliases import Aliases
from kalbhav.names.spelling import key_part

_SCHEMA = pl.Schema({"old": pl.String(), "new": pl.String()})


def redirects(identities: pl.DataFrame, aliases: Aliases) -> pl.DataFrame:
    """`kind`, `old` and `new`, for every key that a name would have had without a merge."""
    commodities = [
        (key_part(name), key)
        for root, key in identities.select("commodity_root", "commodity_key").unique().iter_rows()
        for name in aliases.joined("commodity", root)
    ]
    pairs = {
        "market": pl.DataFrame(list(_markets(identities, aliases)), _SCHEMA, orient="row"),
        "commodity": pl.DataFrame(commodities, _SCHEMA, orient="row"),
        "series": identities.select(old="spelt_id", new="series_id").drop_nulls(),
    }
    return pl.concat(
        pair.join(pair.select(old="new"), on="old", how="anti")
        .group_by("old")
        .agg(pl.col("new").min())
        .select(pl.lit(kind).alias("kind"), "old", "new")
        for kind, pair in pairs.items()
    ).sort("kind", "old")


def _markets(identities: pl.DataFrame, aliases: Aliases) -> Iterator[tuple[str, str]]:
    town = ["state_root", "market_root"]
    places = identities.select(*town, "district_root", "district_label", "market_key").unique()
    # A key carries its district only beside a namesake.
    has_namesake = pl.col("district_label").drop_nulls().n_unique().over(town) > 1
    rows = places.select(*town, pl.when(has_namesake).then("district_root"), "market_key")
    for state, market, district, key in rows.iter_rows():
        districts = [None, *(aliases.joined("district", state, district) if district else ())]
        for parts in product(aliases.joined("state", state), aliases.joined("market", state, market), districts):
            yield market_key(*parts), key
