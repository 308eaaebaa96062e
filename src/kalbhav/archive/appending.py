"""Writes a batch that holds only what the archive has not seen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kalbhav.archive.batches import KEY, VERSION, Batch, Draft, drafting, in_folder, scan_stored, spans_of
from kalbhav.archive.grouping import packed
from kalbhav.archive.identity import PRICED
from kalbhav.archive.in_memory import checked_quotes, is_simulated

_VALUES = ("min_price", "max_price", "modal_price", "arrivals_tonnes")


@dataclass
class Counts:
    offered: int = 0
    replaced: int = 0  # earlier rows that are no longer in force


def append(archive: Path, batches: Sequence[Batch], parts: Iterable[Iterable[pl.DataFrame]], live: bool) -> Counts:
    """Each part, such as a file, comes in pieces, and replaces the keys that it shares with those before it."""
    number = batches[-1].last + 1 if batches else 1
    sources = {source for batch in batches for source in batch.sources}
    stored_spans = spans_of(batches)
    counts = Counts()
    with drafting(archive, number, number) as draft:
        for part, pieces in enumerate(parts):
            earlier_files = draft.files
            for piece in map(checked_quotes, pieces):
                sources.update(piece["source"].unique())
                is_simulated(sources)
                counts.offered += len(piece)
                version = {"batch": pl.lit(number, pl.UInt32), "part": pl.lit(part, pl.UInt32)}
                draft.write(piece.with_columns(**version, replaces=False))
            earlier = pl.concat([stored_spans, in_folder(draft.spans(earlier_files), draft.folder)])
            counts.replaced += _drop_known(draft, draft.files[len(earlier_files) :], earlier, live)
    return counts


def _drop_known(draft: Draft, files: list[str], earlier: pl.DataFrame, live: bool) -> int:
    """Rewrite a part's files without the keys that bring nothing new. Return how many earlier rows they replace."""
    offered = in_folder(draft.spans(files), draft.folder)
    extents = offered.group_by("commodity").agg(pl.col("first").min(), pl.col("last").max(), pl.col("rows").sum())
    overlapping = extents.join(earlier, on="commodity", suffix="_earlier").filter(
        pl.col("first") <= pl.col("last_earlier"), pl.col("last") >= pl.col("first_earlier")
    )
    if overlapping.is_empty():
        return 0
    replaced = 0
    commodities: list[str]
    for commodities in packed(extents.sort("commodity").select("commodity", "rows").iter_rows()):
        extent = extents.filter(pl.col("commodity").is_in(commodities))
        days = extent.select(pl.col("first").min(), pl.col("last").max()).row(0)
        rows = scan_stored(offered, commodities, *days).with_columns(PRICED).collect()
        news = _news(rows, scan_stored(earlier, commodities, *days).with_columns(PRICED), live)
        replaced += int(news["replaced"].sum())
        novel = rows.join(news, on=KEY, nulls_equal=True, maintain_order="left")
        draft.write(novel.with_columns(replaces=pl.col("replaced") > 0))
    draft.discard(files)
    return replaced


def _news(offered: pl.DataFrame, stored: pl.LazyFrame, live: bool) -> pl.DataFrame:
    """The offered keys whose values are new, each with the number of rows in force that it has `replaced`."""
    # The same for the same set of rows, in any order and however often each is repeated.
    content = (pl.struct(_VALUES).hash() // (1 << 8)).unique().sum().alias("content")
    keys = offered.group_by(KEY).agg(content)
    relevant = stored.join(keys.lazy(), on=KEY, how="semi", nulls_equal=True)
    versions = relevant.group_by(*KEY, VERSION).agg(content, replaced=pl.len()).collect()
    current = versions.sort("version").unique(KEY, keep="last")
    # A file that matches any version is an old one. A service that does has gone back to it.
    news = keys.join(current if live else versions, on=[*KEY, "content"], how="anti", nulls_equal=True)
    return news.join(current, on=KEY, how="left", nulls_equal=True).select(*KEY, pl.col("replaced").fill_null(0))
