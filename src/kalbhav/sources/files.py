"""Quotes from a file: a portal's export, a data set or someone's own sheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import polars as pl

from kalbhav.runtime import limits
from kalbhav.sources.options import Options, check_options
from kalbhav.sources.quote_columns import VOCABULARY
from kalbhav.sources.reader import read_pieces
from kalbhav.sources.report import BadRow, Report
from kalbhav.tables.containers.opening import naming, read_grids


@dataclass(frozen=True)
class Reading:
    quotes: pl.DataFrame
    bad_rows: list[BadRow]  # the first of `bad_count`
    bad_count: int
    notes: list[str]


class QuoteFile(Report):
    """A file of any size, read in bounded pieces. Its bad rows and notes are complete after the last piece."""

    def __init__(self, path: Path | str, **options: Unpack[Options]) -> None:
        super().__init__()
        check_options(options)
        self.path = Path(path)
        self._options = options

    def pieces(self, max_rows: int = limits.ROWS) -> Iterator[pl.DataFrame]:
        """Quotes in the file's order. The file may still be refused after any piece, the last included."""
        with naming(self.path):
            grids = read_grids(self.path, VOCABULARY, max_rows, sheet=self._options.get("sheet"))
            yield from read_pieces(grids, self._options, self)


def read_file(path: Path | str, **options: Unpack[Options]) -> Reading:
    file = QuoteFile(path, **options)
    quotes = pl.concat(file.pieces(limits.ROWS_IN_MEMORY))
    return Reading(quotes, file.bad_rows, file.bad_count, file.notes)


def read_quotes(path: Path | str, **options: Unpack[Options]) -> pl.DataFrame:
    """The quotes in a CSV, TSV, JSON, XML, HTML, xlsx or Parquet file. Bad rows are left out, with a warning.

    `state`, `market`, `commodity`, `date` and `unit` supply what the file does not say. `date_order` is
    "day-first", "month-first" or "swapped". `sheet` picks one sheet of a workbook, and `source` labels the quotes.
    """
    file = QuoteFile(path, **options)
    quotes = pl.concat(file.pieces(limits.ROWS_IN_MEMORY))
    file.warn(str(path))
    return quotes
