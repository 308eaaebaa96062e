"""What one import or fetch changed."""

from dataclasses import dataclass, field

import polars as pl

from kalbhav.archive.batches import Batch


@dataclass(frozen=True)
class Added:
    """What one call of `Archive.add` changed."""

    unchanged: int  # rows that the archive already had
    batch: int | None = None  # None if nothing was new
    rows_by_source: dict[str, int] = field(default_factory=dict)
    replaced: int = 0  # earlier rows that the new ones correct
    flagged: int = 0
    new_markets: list[str] = field(default_factory=list)
    new_commodities: list[str] = field(default_factory=list)
    corrected_by: list[int] = field(default_factory=list)  # batches whose corrections of the unchanged rows stay

    @property
    def rows(self) -> int:
        return sum(self.rows_by_source.values())


def first_seen_in(batch: Batch, identities: pl.DataFrame) -> tuple[list[str], list[str]]:
    """The markets and the commodities all of whose rows are in this batch."""
    ours = batch.names().drop("first", "last")
    names = identities.join(ours, on=ours.columns[:-1], how="left", nulls_equal=True, suffix="_new")
    is_new = pl.col("rows").sum() == pl.col("rows_new").sum()
    market = pl.concat_str("market_label", "district_label", "state_label", separator=", ", ignore_nulls=True)
    markets, commodities = (
        names.group_by(key).agg(label.max().alias("label"), new=is_new).filter("new")["label"].sort().to_list()
        for key, label in (("market_key", market), ("commodity_key", pl.col("commodity_label")))
    )
    return markets, commodities
