"""What each key was called on any day."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from kalbhav.names.aliases import shipped_synonyms
from kalbhav.names.spelling import plain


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
        synonyms = shipped_synonyms()
        regional = [label for label in names["commodity"].unique() if plain(label) in synonyms]
        commodities = _spellings(names, "commodity_key", ["commodity"]).sort(
            "commodity_key", "official", ~pl.col("commodity").is_in(regional), maintain_order=True
        )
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
