"""Which stored rows count: those that an archive of only the remaining imports would have stored.

A file's values for a key are accepted unless an earlier batch offered the same, and a service's always are. While
nothing has been withdrawn, that was settled as each batch came. Afterwards it is worked out on reading, from the
accepted rows and the repeats together.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from kalbhav.archive.batches import KEY, VERSION, Batch, gaps, scan, scan_stored
from kalbhav.archive.entries import UNDO, Entry, withdrawals
from kalbhav.archive.identity import PRICED, merge_names, names_in
from kalbhav.quotes import QUOTE_SCHEMA

_VALUES = ("min_price", "max_price", "modal_price", "arrivals_tonnes")
# The same for the same set of rows, in any order and however often each is repeated.
CONTENT = (pl.struct(_VALUES).hash() // (1 << 8)).unique().sum().alias("content")


@dataclass(frozen=True)
class Holdings:
    """It holds only numbers, so it pickles."""

    withdrawn: list[int]
    from_files: list[int]  # the batches in which an old value undoes no correction
    disturbed_at: int | None  # the first batch that is missing or was ever withdrawn

    @classmethod
    def of(cls, batches: Sequence[Batch], *more: Entry) -> "Holdings":
        entries = [*(entry for batch in batches for entry in batch.entries), *more]
        disturbed = [*gaps(batches), *(entry.undoes for entry in entries if entry.undoes)]
        from_files = [entry.number for entry in entries if entry.digest]
        return cls(sorted(withdrawals(entries)), from_files, min(disturbed, default=None))

    def has_quotes(self, batch: Batch) -> bool:
        undos = {entry.number for entry in batch.entries if entry.kind == UNDO}
        return bool(batch.numbers - undos - set(self.withdrawn))

    def shelves(self, batches: Sequence[Batch]) -> list[Batch]:
        """The folders that hold rows which may count."""
        held = list(filter(self.has_quotes, batches))
        after = [batch for batch in held if self.disturbed_at and batch.last > self.disturbed_at]
        return held + [batch.repeats for batch in after if batch.repeats]

    def names(self, batches: Sequence[Batch]) -> pl.DataFrame:
        return merge_names(
            [
                names_in(self.remaining(scan(shelf.files)))
                if any(shelf.first <= number <= shelf.last for number in self.withdrawn)
                else shelf.names()
                for shelf in self.shelves(batches)
            ]
        )

    def remaining(self, stored: pl.LazyFrame) -> pl.LazyFrame:
        return stored.filter(~pl.col("batch").is_in(self.withdrawn)) if self.withdrawn else stored

    def is_accepted(self) -> pl.Expr:
        """Of the remaining rows of `versions`."""
        is_first = pl.col("version") == pl.col("version").min().over(*KEY, "content")
        return is_first | ~pl.col("batch").is_in(self.from_files)

    def accepted(self, stored: pl.LazyFrame) -> pl.LazyFrame:
        """The rows that count or once did, with their `version`."""
        stored = self.remaining(stored).with_columns(PRICED, VERSION)
        if self.disturbed_at is None:
            return stored
        repeats = versions(stored, stored.filter("replaces")).filter(~self.is_accepted())
        return stored.join(repeats.lazy(), on=[*KEY, "version"], how="anti", nulls_equal=True, maintain_order="left")

    def in_force(self, stored: pl.LazyFrame) -> pl.LazyFrame:
        """Without the rows that a later version of their key replaces."""
        stored = self.accepted(stored)
        newest = stored.filter("replaces").group_by(KEY).agg(newest=pl.col("version").max()).collect()
        if not newest.is_empty():
            stored = stored.join(newest.lazy(), on=KEY, how="left", nulls_equal=True, maintain_order="left")
            stored = stored.filter(pl.col("version") >= pl.col("newest").fill_null(0))
        return stored.select(*QUOTE_SCHEMA, "batch")

    def count(self, spans: pl.DataFrame, commodities: Collection[str], first: date, last: date) -> Counter[str]:
        """The accepted rows of each source."""
        rows = self.accepted(scan_stored(spans, commodities, first, last)).group_by("source").len().collect()
        return Counter(dict(rows.iter_rows()))


def versions(stored: pl.LazyFrame, keys: pl.LazyFrame) -> pl.DataFrame:
    """Each `version` of some keys, in order, with its `batch`, `content` and number of `rows`."""
    relevant = stored.join(keys.select(KEY), on=KEY, how="semi", nulls_equal=True)
    return relevant.group_by(*KEY, "batch", VERSION).agg(CONTENT, rows=pl.len()).sort("version").collect()


def rows_by_source(batches: Sequence[Batch]) -> Counter[str]:
    """The accepted rows, replaced ones too. Each undo has recorded how it changed them."""
    rows = Counter[str]()
    for batch in batches:
        rows.update(batch.sources)
        for entry in batch.entries:
            rows.update(entry.rows_by_source if entry.kind == UNDO else {})
    return +rows
