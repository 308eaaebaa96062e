"""Where a table's quotes come from, and whether their modal is an arrival-weighted mean over varieties."""

import re

import polars as pl

from kalbhav.quotes import FILE, SIMULATED
from kalbhav.tables.cells import matching, per_spelling, tidy
from kalbhav.tables.header import Table

_TRUE = r"(?i)^\s*(true|yes|1(\.0)?)\s*$"
# Agmarknet 2.0's "All Type of Report" puts the period in the heading, and its dashboard has keys of its own.
_WEIGHTED_HEADING = re.compile(r"(?i)weighted|(?<![a-z])wt\b|^as.on$|\d{4} to \d")
_WEIGHTED_TITLE = re.compile(r"(?i)all type of report|weighted av")


def weighted(table: Table, remarks: str) -> pl.Series:
    """`remarks` is the text of the titles and footers. A row that names a variety is that variety's own quote."""
    if "weighted" in table.header:
        return matching(table.cells("weighted").cast(pl.String), _TRUE)
    marked = _WEIGHTED_HEADING.search(table.header.heading("modal_price")) or _WEIGHTED_TITLE.search(remarks)
    return pl.repeat(bool(marked) and "variety" not in table.header, len(table.body), eager=True)


def sources(table: Table, given: str | None) -> pl.Series:
    """`given` wins over a `source` column, except that simulated quotes stay simulated."""

    def source(cells: pl.Series) -> pl.Series:
        name = pl.lit(tidy(cells))
        lower = name.str.to_lowercase()
        chosen = pl.when(lower == SIMULATED).then(lower).when(given is not None).then(None)
        if "weighted" in table.header:  # our own export
            return pl.select(chosen.otherwise(name)).to_series()
        # A file that credits a service is still a file.
        return pl.select(chosen.when(~lower.str.contains(r"agmark|data\.gov")).then(lower)).to_series()

    names = per_spelling(table.cells("source").cast(pl.String), source).fill_null(given or FILE)
    return names.set(matching(table.cells("simulated").cast(pl.String), _TRUE), SIMULATED)
