"""Blank cells and ditto marks that mean "as above"."""

import polars as pl

from kalbhav.sources.quote_columns import NAMES, NEEDED
from kalbhav.sources.report import Report
from kalbhav.tables.cells import count_true, matching
from kalbhav.tables.header import Table

_DITTO = r"""(?i)^(["“”〃]{1,2}|''|,,|-*\s*do\s*-*|ditto|same|(same )?as above)$"""
_KEYS = (*NAMES, "date")


class FillDown:
    """Fills one sheet's names and dates. Figures are never filled: a market-day's arrivals are stated once."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._last: dict[str, str | None] = {}
        self._habit: dict[str, int] = {}  # for each column, its blanks less its needless repeats

    def filled(self, table: Table) -> dict[str, pl.Series]:
        cells = {name: table.cells(name) for name in _KEYS}
        present = sorted((name for name in _KEYS if name in table.header), key=table.header.positions.__getitem__)
        outer = [name for name in present if name in (*NEEDED, "date")]
        if table.body.keyed or not outer:
            return cells
        blank = {name: cells[name].is_null() for name in present}
        ditto = {name: matching(cells[name], _DITTO) for name in present}
        above, full = {}, {}
        for name in present:
            carried = pl.Series(name, [self._last.get(name)], pl.String).append(cells[name].set(ditto[name], None))
            carried = carried.forward_fill()
            above[name], full[name], self._last[name] = carried[:-1], carried[1:], carried[-1]
        same = {name: full[name].eq_missing(above[name]) for name in present}

        # A row that names nothing is a sum; one that lacks a single cell and would copy the row above has lost it.
        arrivals = table.cells("arrivals_tonnes")
        gaps = count_true([*(blank[name] for name in outer), arrivals.is_null() & (arrivals.count() > 0)])
        copies = (count_true(same.values()) == len(present)) & (gaps == 1)
        suspect = copies | (count_true(blank.values()) == len(present))
        fills, same_so_far = {}, (table.body.lines.diff() == 1).fill_null(False)
        for name in outer:
            same_so_far = same_so_far & same[name]
            repeats = same_so_far & ~blank[name]
            self._habit[name] = self._habit.get(name, 0) + int(blank[name].sum()) - int(repeats.sum())
            if self._habit[name] > 0:
                fills[name] = blank[name] & ~suspect
        # A district may be unknown, so it follows only a market or a state that is itself as above.
        if "district" in blank and (leaders := [fills[name] for name in ("market", "state") if name in fills]):
            fills["district"] = blank["district"] & (count_true(leaders) > 0)

        for name, fill in fills.items():
            self._report.count('Blank cells read as "same as above"', fill & full[name].is_not_null())
        for name in present:
            fill = ditto[name] | fills[name] if name in fills else ditto[name]
            if fill.any():
                cells[name] = full[name].zip_with(fill, cells[name])
        return cells
