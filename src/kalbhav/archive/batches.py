"""The append-only store: numbered folders of Parquet files, each of which appears by one rename."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from kalbhav.archive.entries import FETCH, IMPORT, Entry
from kalbhav.archive.identity import NAME
from kalbhav.quotes import AGMARKNET, DATA_GOV_IN, QUOTE_SCHEMA
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.stored import MANIFEST, Format

BATCH = Format(
    "batch of quotes",
    2,  # 1 had no entries and no repeats, and its readers would count withdrawn quotes
    "Restore that folder from a backup, or move it out of the archive and import or fetch its quotes again.",
)
# A `part` is one of the files imported together. `replaces` marks rows whose key an earlier part or batch also has.
STORED_SCHEMA = pl.Schema({**QUOTE_SCHEMA, "batch": pl.UInt32(), "part": pl.UInt32(), "replaces": pl.Boolean()})
KEY = [*NAME, "grade", "date"]
VERSION = (pl.col("batch").cast(pl.Int64) * (1 << 32) + pl.col("part")).alias("version")

SPAN_SCHEMA = pl.Schema(
    {"file": pl.String(), "commodity": pl.String(), "first": pl.Date(), "last": pl.Date(), "rows": pl.Int64()}
)
_FOLDER_NAME = re.compile(r"(\d{8})-(\d{8})")
NAMES_FILE, SPANS_FILE = "names.parquet", "spans.parquet"
REPEATS = "repeats"


@dataclass(frozen=True)
class Batch:
    """A folder that holds the batches `first` to `last`: one, or several after compaction."""

    folder: Path
    first: int
    last: int
    token: str  # tells this batch from one with the same number in another copy of the archive
    sources: dict[str, int]  # rows of each
    sizes: dict[str, int]  # bytes of each file of quotes
    entries: list[Entry] = field(default_factory=list)  # none in format 1
    repeats: "Batch | None" = None  # the rows that were offered, but that the archive already had

    @property
    def rows(self) -> int:
        return sum(self.sources.values())

    @property
    def files(self) -> list[str]:
        return [str(self.folder / file) for file in self.sizes]

    @property
    def numbers(self) -> set[int]:
        """By the manifest alone. In format 1 that may hide a batch which was missing at compaction."""
        return {entry.number for entry in self.entries} or set(range(self.first, self.last + 1))

    @cached_property
    def logged(self) -> set[int]:
        """The numbers that it really holds."""
        if self.entries or self.first == self.last:
            return self.numbers
        return set(scan(self.files).select(pl.col("batch").unique()).collect()["batch"])

    def log(self) -> list[Entry]:
        """Its entries or, in format 1, what its rows tell of them."""
        if self.entries:
            return self.entries
        days = {"first": pl.col("date").min(), "last": pl.col("date").max()}
        names = scan(self.files).group_by("batch", "source", "commodity").agg(**days, rows=pl.len()).collect()
        return [
            Entry(number, FETCH if set(own["source"]) <= {DATA_GOV_IN, AGMARKNET} else IMPORT).of_quotes(own)
            for (number,), own in sorted(names.partition_by("batch", as_dict=True).items())
        ]

    def verify(self) -> None:
        BATCH.read(self.folder)

    def names(self) -> pl.DataFrame:
        return pl.read_parquet(self.folder / NAMES_FILE, glob=False)

    def spans(self) -> pl.DataFrame:
        return in_folder(pl.read_parquet(self.folder / SPANS_FILE, glob=False), self.folder)


def in_folder(spans: pl.DataFrame, folder: Path) -> pl.DataFrame:
    return spans.with_columns(file=pl.concat_str(pl.lit(folder.as_posix()), "file", separator="/"))


def batch_folders(archive: Path) -> list[tuple[Path, int, int]]:
    """Every numbered folder, with its first and last batch. One that covers others comes before them."""
    matches = [(folder, _FOLDER_NAME.fullmatch(folder.name)) for folder in archive.glob("*")]
    found = [(folder, int(match[1]), int(match[2])) for folder, match in matches if match]
    return sorted(found, key=lambda entry: (entry[1], -entry[2]))


def list_batches(archive: Path) -> list[Batch]:
    """Those that no compacted one holds, in order.

    Checks formats and file sizes, which is quick. Checksums are for whoever reads the quotes.
    """
    batches: list[Batch] = []
    for folder, first, last in batch_folders(archive):
        # A folder that was missing when format 1 compacted its neighbours is covered by name only.
        if not any(last <= wider.last and first in wider.logged for wider in batches):
            batches.append(_opened(folder, first, last))
    return sorted(batches, key=lambda batch: batch.last)


def gaps(batches: Sequence[Batch], last: int = 0) -> set[int]:
    """The numbers up to the newest batch's, or up to `last`, that no folder has."""
    last = max([last, *(batch.last for batch in batches)])
    return set(range(1, last + 1)).difference(*(batch.numbers for batch in batches))


def _opened(folder: Path, first: int, last: int) -> Batch:
    details = BATCH.read(folder, verify=False)

    def shelf(place: Path, said: dict[str, Any]) -> Batch:
        batch = Batch(place, first, last, details["token"], dict(said["sources"]), dict(said["sizes"]))
        for name, size in batch.sizes.items():
            if not (place / name).is_file() or (place / name).stat().st_size != size:
                raise BATCH.damaged(folder, f"{name} is missing or has the wrong size")
        return batch

    try:
        entries = [Entry(**entry) for entry in details.get("entries", ())]
        repeats = shelf(folder / REPEATS, details[REPEATS]) if REPEATS in details else None
        return replace(shelf(folder, details), entries=entries, repeats=repeats)
    except KalbhavError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise BATCH.damaged(folder, f"{MANIFEST} is incomplete") from error


def spans_of(batches: Sequence[Batch]) -> pl.DataFrame:
    """Which files hold which days of which commodities, as they are spelt there."""
    return pl.concat([SPAN_SCHEMA.to_frame(), *(batch.spans() for batch in batches)])


def scan(files: Sequence[str]) -> pl.LazyFrame:
    return pl.scan_parquet(list(files), glob=False, schema=STORED_SCHEMA) if files else STORED_SCHEMA.to_frame().lazy()


def scan_stored(
    spans: pl.DataFrame, commodities: Collection[str], first_day: date, last_day: date = date.max
) -> pl.LazyFrame:
    """Every version of some commodities' quotes between two days."""
    wanted = pl.col("commodity").is_in(list(commodities))
    files = spans.filter(wanted, pl.col("last") >= first_day, pl.col("first") <= last_day)["file"].unique().sort()
    return scan(files.to_list()).filter(wanted, pl.col("date").is_between(first_day, last_day))
