"""Writes a batch. What the archive already has is set apart, to count only if an earlier batch is withdrawn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from kalbhav.archive.batches import KEY, Batch, gaps, in_folder, scan_stored, spans_of
from kalbhav.archive.drafts import Draft, drafting
from kalbhav.archive.entries import FETCH, Entry
from kalbhav.archive.grouping import packed
from kalbhav.archive.holdings import CONTENT, Holdings, rows_by_source, versions
from kalbhav.archive.identity import PRICED
from kalbhav.archive.in_memory import checked_quotes, is_simulated


@dataclass
class Counts:
    offered: int = 0
    replaced: int = 0  # earlier rows that are no longer in force
    corrected_by: set[int] = field(default_factory=set)  # batches that have since corrected rows offered again


def append(archive: Path, batches: Sequence[Batch], parts: Iterable[Iterable[pl.DataFrame]], entry: Entry) -> Counts:
    """Each part, such as a file, comes in pieces, and replaces the keys that it shares with those before it.

    Nothing is written for a fetch that brings nothing new, or for an import that only repeats an earlier one.
    """
    number, live = entry.number, entry.kind == FETCH
    holdings = Holdings.of(batches)
    if not live:
        holdings = replace(holdings, from_files=[*holdings.from_files, number])
    sources = set(rows_by_source(batches))
    stored_spans = spans_of([*batches, *(batch.repeats for batch in batches if batch.repeats)])
    # A missing batch may be put back, and may have any of these keys.
    may_replace = bool(gaps(batches, number - 1))
    counts, digests = Counts(), []
    with drafting(archive, number, number) as draft:
        sifter = _Sifter(draft, holdings, live, may_replace, counts)
        for part, pieces in enumerate(parts):
            earlier_files, digest = draft.files, 0
            for piece in map(checked_quotes, pieces):
                sources.update(piece["source"].unique())
                is_simulated(sources)
                counts.offered += len(piece)
                digest += int((piece.hash_rows() // (1 << 28)).sum())
                version = {"batch": pl.lit(number, pl.UInt32), "part": pl.lit(part, pl.UInt32)}
                draft.write(piece.with_columns(**version, replaces=may_replace))
            earlier = pl.concat([stored_spans, in_folder(draft.spans(earlier_files), draft.folder)])
            sifter.sift(draft.files[len(earlier_files) :], earlier)
            digests.append(digest)
        entry = replace(entry, digest=None if live else f"{hash(tuple(digests)):x}")
        remaining = (old for batch in batches for old in batch.entries if old.number not in holdings.withdrawn)
        is_rerun = not live and any(old.digest == entry.digest for old in remaining)
        if draft.files or (draft.repeats.files and not is_rerun):
            entry = entry.of_quotes(draft.names(), draft.repeats.names())
            draft.entries.append(replace(entry, replaced=counts.replaced, unchanged=counts.offered - entry.rows))
    return counts


@dataclass(frozen=True)
class _Sifter:
    draft: Draft
    holdings: Holdings
    live: bool
    may_replace: bool
    counts: Counts

    def sift(self, files: list[str], earlier: pl.DataFrame) -> None:
        """Rewrite a part's files, with the keys that bring nothing new among the repeats."""
        draft = self.draft
        offered = in_folder(draft.spans(files), draft.folder)
        extents = offered.group_by("commodity").agg(pl.col("first").min(), pl.col("last").max(), pl.col("rows").sum())
        overlapping = extents.join(earlier, on="commodity", suffix="_earlier").filter(
            pl.col("first") <= pl.col("last_earlier"), pl.col("last") >= pl.col("first_earlier")
        )
        if overlapping.is_empty():
            return
        commodities: list[str]
        for commodities in packed(extents.sort("commodity").select("commodity", "rows").iter_rows()):
            extent = extents.filter(pl.col("commodity").is_in(commodities))
            days = extent.select(pl.col("first").min(), pl.col("last").max()).row(0)
            rows = scan_stored(offered, commodities, *days).with_columns(PRICED).collect()
            keys = self._judged(rows, scan_stored(earlier, commodities, *days).with_columns(PRICED))
            rows = rows.drop("replaces").join(keys, on=KEY, nulls_equal=True, maintain_order="left")
            draft.write(rows.filter("is_new"))
            draft.repeats.write(rows.filter("is_repeat"))
        draft.discard(files)

    def _judged(self, offered: pl.DataFrame, stored: pl.LazyFrame) -> pl.DataFrame:
        """For each offered key: whether it `is_new`, `is_repeat` or neither, and whether it `replaces`."""
        keys = offered.group_by(KEY).agg(CONTENT)
        every = versions(stored, keys.lazy())
        remaining = self.holdings.remaining(every.lazy()).collect()
        current = remaining.filter(self.holdings.is_accepted()).unique(KEY, keep="last")
        # A file that matches any version is an old one. A service that does has gone back to it.
        known = current if self.live else remaining
        last = every.unique(KEY, keep="last")
        # A fetch reads each day many times. To keep all those readings would multiply the archive.
        reread = last.filter(self.live, ~pl.col("batch").is_in(self.holdings.from_files + self.holdings.withdrawn))

        def marked(table: pl.DataFrame, among: pl.DataFrame, on: list[str], mark: str) -> pl.DataFrame:
            found = among.select(on).unique().with_columns(pl.lit(True).alias(mark))
            return table.join(found, on=on, how="left", nulls_equal=True).with_columns(pl.col(mark).fill_null(False))

        keys = marked(keys, known, [*KEY, "content"], "is_known")
        keys = marked(keys, reread, [*KEY, "content"], "is_reread")
        keys = marked(keys, last, KEY, "replaces")
        differing = keys.join(current, on=KEY, nulls_equal=True).filter(pl.col("content") != pl.col("content_right"))
        self.counts.replaced += int(differing.filter(~pl.col("is_known"))["rows"].sum())
        self.counts.corrected_by.update(differing.filter("is_known")["batch"].unique())
        return keys.select(
            *KEY,
            is_new=~pl.col("is_known"),
            is_repeat=pl.col("is_known") & ~pl.col("is_reread"),
            replaces=pl.col("replaces") | self.may_replace,
        )
