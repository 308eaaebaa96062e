"""Writing a batch."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from kalbhav.archive.batches import BATCH, NAMES_FILE, REPEATS, SPAN_SCHEMA, SPANS_FILE, STORED_SCHEMA
from kalbhav.archive.entries import Entry
from kalbhav.archive.identity import merge_names, names_in

_ROW_GROUP = 32_768  # small enough that reading a commodity's last weeks decodes little else


class Draft:
    """A batch that is being written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries: list[Entry] = []
        self._names: dict[str, pl.DataFrame] = {}
        self._spans: dict[str, pl.DataFrame] = {}
        self._written = 0

    @cached_property
    def repeats(self) -> "Draft":
        return Draft(self.folder / REPEATS)

    @property
    def files(self) -> list[str]:
        return list(self._spans)

    def write(self, stored: pl.DataFrame) -> None:
        if stored.is_empty():
            return
        self.folder.mkdir(exist_ok=True)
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

    def names(self) -> pl.DataFrame:
        return merge_names([names_in(STORED_SCHEMA.to_frame()), *self._names.values()])

    def spans(self, files: Sequence[str]) -> pl.DataFrame:
        return pl.concat([SPAN_SCHEMA.to_frame(), *(self._spans[file] for file in files)])

    def finish(self) -> dict[str, Any]:
        """Write the indexes, and return what the manifest says of the quotes."""
        names = self.names()
        names.write_parquet(self.folder / NAMES_FILE)
        self.spans(self.files).write_parquet(self.folder / SPANS_FILE)
        return {
            "sources": dict(names.group_by("source").agg(pl.col("rows").sum()).sort("source").iter_rows()),
            "sizes": {file: (self.folder / file).stat().st_size for file in self.files},
        }


class _NothingWritten(Exception):
    pass


@contextmanager
def drafting(archive: Path, first: int, last: int, token: str | None = None) -> Iterator[Draft]:
    """Yield a draft, which joins the archive if the block succeeds and has given it an entry."""
    details: dict[str, Any] = {"token": token or uuid.uuid4().hex}
    try:
        with BATCH.writing(archive / f"{first:08}-{last:08}", details) as folder:
            draft = Draft(folder)
            yield draft
            if not draft.entries:
                raise _NothingWritten
            details.update(draft.finish(), entries=list(map(asdict, draft.entries)))
            if draft.repeats.files:
                details[REPEATS] = draft.repeats.finish()
    except _NothingWritten:
        return
