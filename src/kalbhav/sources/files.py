"""Quotes from a file: a portal's export, a data set or someone's own sheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import polars as pl

from kalbhav.runtime import limits
from kalbhav.sources.cautions import warn
from kalbhav.sources.options import Options, check_options, speaking_python, vocabulary_of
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
        self.options = options
        self._vocabulary = vocabulary_of(options)

    def pieces(self, max_rows: int = limits.ROWS) -> Iterator[pl.DataFrame]:
        """Quotes in the file's order. The file may still be refused after any piece, the last included."""
        with naming(self.path):
            grids = read_grids(
                self.path, self._vocabulary, max_rows, sheet=self.options.get("sheet"), every_column=True
            )
            yield from read_pieces(grids, self.options, self._vocabulary, self)


def read_file(path: Path | str, **options: Unpack[Options]) -> Reading:
    file = QuoteFile(path, **options)
    quotes = pl.concat(file.pieces(limits.ROWS_IN_MEMORY))
    return Reading(quotes, file.bad_rows, file.bad_count, file.notes)


def read_quotes(path: Path | str, **options: Unpack[Options]) -> pl.DataFrame:
    """The quotes in a CSV, TSV, JSON, XML, HTML, xlsx or Parquet file. Bad rows are left out, with a warning.

    `state`, `market`, `commodity`, `date`, `unit` and `arrival_unit` supply what the file does not say. `date_order`
    is "day-first", "month-first", "year-first" or "swapped". `columns` gives roles their headings, as in
    `{"price": "Kimmat"}`, and `ignore` lists headings to pass over. `sheet` picks one sheet of a workbook, and
    `source` labels the quotes. Prices that seem to be in another unit give a warning, unless `trust_prices`.
    """
    with speaking_python():
        file = QuoteFile(path, **options)
        quotes = pl.concat(file.pieces(limits.ROWS_IN_MEMORY))
    warn(str(path), file, options)
    return quotes
