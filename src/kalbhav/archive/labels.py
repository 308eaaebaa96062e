"""What each key was called on any day, and where former keys now lead."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from kalbhav.archive.identity import market_key
from kalbhav.archive.spelling import key_part, plain, plain_market, respell


@dataclass(frozen=True)
class Labels:
    """Each key's spellings with the day `since` which they are known, the one to show last."""

    markets: pl.DataFrame
    commodities: pl.DataFrame
    series: pl.DataFrame

    @classmethod
    def of(cls, identities: pl.DataFrame, first_days: pl.DataFrame) -> "Labels":
        """`first_days` has the `first_day` of each series that has a clean price."""
        names = identities.with_columns(
            pl.col(f"{part}_label").alias(part) for part in ("state", "district", "market", "commodity", "variety")
        )
        markets = _spellings(names, "market_key", ["district", "market", "state", "retail"])
        commodities = _spellings(names, "commodity_key", ["commodity"])
        series = _spellings(names, "series_id", ["variety", "market_key", "commodity_key"]).drop("official")
        return cls(markets, commodities.drop("official"), series.join(first_days, "series_id", maintain_order="left"))

    def before(self, origin: date) -> "Labels":
        """One row for each key, as it was known before the origin."""

        def newest(spellings: pl.DataFrame) -> pl.DataFrame:
            key = pl.first()
            return spellings.filter(pl.col("since") < origin).filter(key.ne_missing(key.shift(-1)))

        return Labels(newest(self.markets), newest(self.commodities), newest(self.series))

    def table(self) -> pl.DataFrame:
        """Each series with the labels of its market and commodity."""
        return (
            self.series.drop("since")
            .join(self.markets.drop("since"), on="market_key", maintain_order="left")
            .join(self.commodities.drop("since"), on="commodity_key", maintain_order="left")
        )


def _spellings(names: pl.DataFrame, key: str, labels: list[str]) -> pl.DataFrame:
    """Official spellings beat others, a known first label beats a missing one, and then the newest wins."""
    spellings = names.drop_nulls(key).group_by(key, *labels, "official").agg(since=pl.col("first").min())
    return spellings.sort(key, "official", pl.col(labels[0]).is_not_null().alias("known"), "since", *labels)


def redirects(identities: pl.DataFrame) -> pl.DataFrame:
    """`kind`, `old` and `new`, for every key that a name would have had before a merge."""
    places = identities.select("state_root", "market", "market_root", "district_root", "market_key").unique()
    places = respell(places, ["market"], plain_market, "market_plain")
    markets = [
        respell(places, ["state_root", *parts], market_key, "old").select("old", new="market_key")
        for parts in (["market_plain"], ["market_root"], ["market_root", "district_root"])
    ]
    # A key carries its district only beside a namesake.
    has_namesake = pl.col("district_root").drop_nulls().n_unique().over("state_root", "market_root") > 1
    markets[-1] = markets[-1].filter(places.select(has_namesake).to_series())
    commodities = identities.select("commodity", new="commodity_key").unique()
    pairs = {
        "market": pl.concat(markets),
        "commodity": respell(commodities, ["commodity"], lambda name: key_part(plain(name)), "old"),
        "series": identities.select(old="spelt_id", new="series_id").drop_nulls(),
    }
    return pl.concat(
        pair.join(pair.select(old="new"), on="old", how="anti")
        .group_by("old")
        .agg(pl.col("new").min())
        .select(pl.lit(kind).alias("kind"), "old", "new")
        for kind, pair in pairs.items()
    ).sort("kind", "old")
