"""The append-only store: numbered folders of Parquet files, each of which appears by one rename."""

import re
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from kalbhav.archive.identity import NAME, PRICED, merge_names, names_in
from kalbhav.quotes import QUOTE_SCHEMA
from kalbhav.runtime.stored import MANIFEST, Format

BATCH = Format(
    "batch of quotes",
    1,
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
_NAMES_FILE, _SPANS_FILE = "names.parquet", "spans.parquet"
_ROW_GROUP = 32_768  # small enough that reading a commodity's last weeks decodes little else


@dataclass(frozen=True)
class Batch:
    """A folder that holds the batches `first` to `last`: one, or several after compaction."""

    folder: Path
    first: int
    last: int
    token: str  # tells this batch from one with the same number in another copy of the archive
    sources: dict[str, int]  # rows of each
    sizes: dict[str, int]  # bytes of each file of quotes

    @property
    def rows(self) -> int:
        return sum(self.sources.values())

    def verify(self) -> None:
        BATCH.read(self.folder)

    def names(self) -> pl.DataFrame:
        return pl.read_parquet(self.folder / _NAMES_FILE, glob=False)

    def spans(self) -> pl.DataFrame:
        return in_folder(pl.read_parquet(self.folder / _SPANS_FILE, glob=False), self.folder)


def in_folder(spans: pl.DataFrame, folder: Path) -> pl.DataFrame:
    return spans.with_columns(file=pl.concat_str(pl.lit(folder.as_posix()), "file", separator="/"))


def batch_folders(archive: Path) -> tuple[list[tuple[Path, int, int]], list[Path]]:
    """The folders in force with their first and last batch, in order, and those that a compacted one covers."""
    matches = [(folder, _FOLDER_NAME.fullmatch(folder.name)) for folder in archive.glob("*")]
    found = [(folder, int(match[1]), int(match[2])) for folder, match in matches if match]
    in_force: list[tuple[Path, int, int]] = []
    covered = []
    for folder, first, last in sorted(found, key=lambda entry: (entry[1], -entry[2])):
        if in_force and last <= in_force[-1][2]:
            covered.append(folder)
        else:
            in_force.append((folder, first, last))
    return in_force, covered


def list_batches(archive: Path) -> list[Batch]:
    """Checks formats and file sizes, which is quick. Checksums are for whoever reads the quotes."""
    return [_opened(*entry) for entry in batch_folders(archive)[0]]


def _opened(folder: Path, first: int, last: int) -> Batch:
    details = BATCH.read(folder, verify=False)
    try:
        batch = Batch(folder, first, last, details["token"], dict(details["sources"]), dict(details["sizes"]))
    except (KeyError, TypeError, ValueError) as error:
        raise BATCH.damaged(folder, f"{MANIFEST} is incomplete") from error
    for name, size in batch.sizes.items():
        if not (folder / name).is_file() or (folder / name).stat().st_size != size:
            raise BATCH.damaged(folder, f"{name} is missing or has the wrong size")
    return batch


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


def in_force(stored: pl.LazyFrame) -> pl.LazyFrame:
    """Without the rows that a later version of their key replaces."""
    stored = stored.with_columns(PRICED, VERSION)
    newest = stored.filter("replaces").group_by(KEY).agg(newest=pl.col("version").max()).collect()
    if not newest.is_empty():
        stored = stored.join(newest.lazy(), on=KEY, how="left", nulls_equal=True, maintain_order="left")
        stored = stored.filter(pl.col("version") >= pl.col("newest").fill_null(0))
    return stored.select(*QUOTE_SCHEMA, "batch")


class Draft:
    """A batch that is being written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._names: dict[str, pl.DataFrame] = {}
        self._spans: dict[str, pl.DataFrame] = {}
        self._written = 0

    @property
    def files(self) -> list[str]:
        return list(self._spans)

    def write(self, stored: pl.DataFrame) -> None:
        if stored.is_empty():
            return
        self._written += 1
        file = f"quotes-{self._written:06}.parquet"
        ordered = stored.select(STORED_SCHEMA.names()).sort("commodity", "date", maintain_order=True)
        ordered.write_parquet(self.folder / file, row_group_size=_ROW_GROUP)
        self._names[file] = names = names_in(stored)
        spans = names.group_by("commodity").agg(pl.col("first").min(), pl.col("last").max(), pl.col("rows").sum())
        self._spans[file] = spans.select(pl.lit(file).alias("file"), pl.all())

    def discard(self, files: Sequence[str]) -> None:
        for file in files:
            (self.folder / file).unlink()
            del self._names[file], self._spans[file]

    def spans(self, files: Sequence[str]) -> pl.DataFrame:
        return pl.concat([SPAN_SCHEMA.to_frame(), *(self._spans[file] for file in files)])

    def finish(self) -> dict[str, Any]:
        """Write the indexes, and return what the manifest says of the batch."""
        names = merge_names(list(self._names.values()))
        names.write_parquet(self.folder / _NAMES_FILE)
        self.spans(self.files).write_parquet(self.folder / _SPANS_FILE)
        return {
            "sources": dict(names.group_by("source").agg(pl.col("rows").sum()).sort("source").iter_rows()),
            "sizes": {file: (self.folder / file).stat().st_size for file in self.files},
        }


class _NothingWritten(Exception):
    pass


@contextmanager
def drafting(archive: Path, first: int, last: int, token: str | None = None) -> Iterator[Draft]:
    """Yield a draft, which joins the archive if the block succeeds and has written anything."""
    details = {"token": token or uuid.uuid4().hex}
    try:
        with BATCH.writing(archive / f"{first:08}-{last:08}", details) as folder:
            draft = Draft(folder)
            yield draft
            if not draft.files:
                raise _NothingWritten
            details.update(draft.finish())
    except _NothingWritten:
        return
