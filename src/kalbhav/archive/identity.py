"""Which market, commodity and series each published name belongs to.

A name's identity is settled on the day it first appears, from the names seen up to that day. Later quotes
therefore change no earlier key, and the order in which files were imported does not matter.
"""

import polars as pl

from kalbhav.names.aliases import Aliases
from kalbhav.names.spelling import is_retail, key_part, respell, state_label, tidy
from kalbhav.quotes import OFFICIAL_SOURCES, QUINTAL

# What a quote is about, as published. Rows that only report arrivals are not `priced`.
NAME = ["source", "state", "district", "market", "commodity", "variety", "unit", "weighted", "priced"]
PRICED = pl.col("modal_price").is_not_null().alias("priced")
ALL_VARIETIES = "All varieties"  # the variety of a series of weighted modals
UNKNOWN = "NA"  # a missing district or variety in a series id, as in MandiBench

_WEIGHTED_ROOT = "*"  # no plain name is like it


def names_in(quotes: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
    """One row for each name, with its `first` and `last` day and its number of `rows`."""
    spans = {"first": pl.col("date").min(), "last": pl.col("date").max(), "rows": pl.len().cast(pl.Int64)}
    return quotes.lazy().with_columns(PRICED).group_by(NAME).agg(**spans).collect()


def merge_names(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables).group_by(NAME).agg(pl.col("first").min(), pl.col("last").max(), pl.col("rows").sum())


def identify(names: pl.DataFrame, aliases: Aliases) -> pl.DataFrame:
    """Add each name's keys, labels and precedence. `series_id` is null where its quotes are no prices per quintal."""
    names = _with_roots(names.sort(NAME), aliases)
    names = names.join(_markets(names, aliases), on=_PLACE, how="left", nulls_equal=True, maintain_order="left")
    source_rank = pl.col("source").replace_strict(
        {source: rank for rank, source in enumerate(OFFICIAL_SOURCES)}, default=len(OFFICIAL_SOURCES)
    )
    # The lowest rank wins: by source, and within a source the fuller description.
    place_rank = source_rank.cast(pl.Int32) * 2 + pl.col("district_root").is_null()
    return _with_series(names).with_columns(
        official=pl.col("source").is_in(OFFICIAL_SOURCES),
        price_rank=place_rank * 2 + pl.col("variety_root").is_null(),
        arrivals_rank=place_rank * 4 + (~pl.col("weighted")).cast(pl.Int32) * 2 + ~pl.col("priced"),
    )


_PLACE = ["state_root", "district_root", "market_root"]


def _with_roots(names: pl.DataFrame, aliases: Aliases) -> pl.DataFrame:
    names = respell(names, ["state"], aliases.state, "state_root")
    names = respell(names, ["state"], state_label, "state_spelt")
    names = respell(names, ["state"], aliases.state_label, "state_label")
    names = respell(names, ["state_root", "district"], aliases.district, "district_root")
    names = respell(names, ["state_root", "market"], aliases.market, "market_root")
    names = respell(names, ["commodity"], aliases.commodity, "commodity_root")
    names = respell(names, ["commodity_root"], key_part, "commodity_key")
    names = respell(names, ["state_root", "commodity_root", "variety"], aliases.variety, "variety_root")
    for column in ("district", "market", "commodity", "variety"):
        names = respell(names, [column], lambda name: name and tidy(name), f"{column}_label")
    return names.with_columns(
        district_label=pl.when(pl.col("district_root").is_not_null()).then("district_label"),
        variety_root=pl.when("weighted").then(pl.lit(_WEIGHTED_ROOT)).otherwise("variety_root"),
        variety_label=pl.when("weighted")
        .then(pl.lit(ALL_VARIETIES))
        .when(pl.col("variety_root").is_not_null())
        .then("variety_label"),
    )


def _with_unknown_joined(names: pl.DataFrame, group: list[str], part: str) -> pl.DataFrame:
    """Give a null `part` the group's first known one, unless a second was known by the time they could be joined."""
    firsts = names.group_by(*group, part).agg(pl.col("first").min())
    known = firsts.filter(pl.col(part).is_not_null()).sort("first")
    candidates = known.group_by(group).agg(
        candidate=pl.col(part).first(), since=pl.col("first").first(), rival=pl.col("first").slice(1, 1).first()
    )
    unknown = firsts.filter(pl.col(part).is_null()).join(candidates, on=group)
    joins = unknown.filter(pl.col("rival").is_null() | (pl.max_horizontal("first", "since") < pl.col("rival")))
    joined = names.join(joins.select(*group, "candidate"), on=group, how="left", maintain_order="left")
    return joined.with_columns(pl.col(part).fill_null(pl.col("candidate"))).drop("candidate")


def _markets(names: pl.DataFrame, aliases: Aliases) -> pl.DataFrame:
    """The `market_key` of each place. One name in two unrelated districts is two markets, unless an alias names it."""
    town = ["state_root", "market_root"]
    places = names.group_by(_PLACE).agg(pl.col("first").min()).sort("first", "district_root")
    is_single = pl.Series([aliases.is_single(*row) for row in places.select(town).iter_rows()], dtype=pl.Boolean)
    places = places.with_columns(where=pl.when(~is_single).then("district_root"))
    places = _with_unknown_joined(places, town, "where")
    is_namesake = pl.col("where").ne_missing(pl.col("where").first().over(town))
    places = places.with_columns(namesake=pl.when(is_namesake).then(pl.col("where").fill_null("unknown")))
    places = respell(places, [*town, "namesake"], market_key, "market_key")
    retail = pl.Series([is_retail(name) for name in places["market_root"]], dtype=pl.Boolean)
    return places.select(*_PLACE, "market_key", retail=retail)


def market_key(state: str, market: str, district: str | None = None) -> str:
    return "-".join(key_part(part) for part in (state, market, district) if part is not None)


def _with_series(names: pl.DataFrame) -> pl.DataFrame:
    """A series' id is spelt as its first quote was."""
    labels = [pl.col(f"{part}_label").fill_null(UNKNOWN) for part in ("district", "market", "commodity", "variety")]
    spelt_id = pl.concat_str(pl.lit("mandi"), "state_spelt", *labels, separator="|")
    usable = pl.col("priced") & (pl.col("unit") == QUINTAL)
    names = names.with_row_index("name").with_columns(spelt_id=pl.when(usable).then(spelt_id))

    group = ["market_key", "commodity_key", "weighted"]
    members = names.filter(usable).select(*group, "name", "variety_root", "first", "spelt_id")
    members = _with_unknown_joined(members, group, "variety_root").sort("first", "spelt_id")
    ids = members.select("name", series_id=pl.col("spelt_id").first().over(*group, "variety_root"))
    return names.join(ids, on="name", how="left", maintain_order="left").drop("name")
