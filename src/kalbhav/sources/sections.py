"""Rows that are not quotes: section lines, which speak for the rows below them, and page titles and footers."""

import re
from dataclasses import dataclass

import polars as pl

from kalbhav.sources.options import Options
from kalbhav.sources.quote_columns import FIGURES, NEEDED
from kalbhav.sources.titles import APART, STATED, facts_in, text_of
from kalbhav.tables.cells import count_true, matching, no_text
from kalbhav.tables.header import Table

_LABELLED = r"^[^:\d]{1,30}:"
_BARE_NAME = re.compile(r"(?i)(?!(notes?|source|page|contd|continued|end of|no data)\b)[^\W\d_][^:=\d]{1,60}")


@dataclass(frozen=True)
class Outline:
    remarks: pl.Series  # which rows are not quotes
    strays: pl.Series  # remarks that say nothing and stand amid the quotes
    stated: dict[str, pl.Series]  # for each row, what the titles and section lines above it say


class Sections:
    """Follows one sheet's titles and section lines from the top."""

    def __init__(self, table: Table, options: Options) -> None:
        titles = [text_of(row) for row in table.titles or ()]
        self.title, self.footer = " ".join(titles), ""
        self._titles = set(titles) - {table.body.sheet}
        self.bare_field: str | None = None
        self._options = options
        self._at_top = True
        self._current: dict[str, str] = {}
        for title in titles:
            self._current |= facts_in(title)

    def outline(self, table: Table, has_figure: pl.Series) -> Outline:
        body = table.body
        nothing = pl.repeat(False, len(body), eager=True)
        remarks = nothing if body.keyed or has_figure.all() else ~has_figure & _looks_like_remark(table)
        rows = remarks.arg_true()
        texts = [text_of(cells) for cells in body.cells[rows].iter_rows()] if len(rows) else []
        if self._at_top and len(body):
            self._at_top = False
            leading = (~remarks).arg_max() or 0
            self.bare_field = self._field_of_bare_lines(table, texts[:leading], texts)
        facts = [self._facts(text) for text in texts]
        self.footer = " ".join(texts[-3:])

        stated = {}
        for name in STATED:
            values = pl.Series([fact.get(name) for fact in facts], dtype=pl.String)
            if name in self._current or values.count():
                column = no_text(len(body)).scatter(rows, values)
                carried = pl.Series(name, [self._current.get(name)], pl.String).append(column).forward_fill()
                stated[name], self._current[name] = carried[1:], carried[-1]

        if not texts:
            return Outline(nothing, nothing, stated)
        silent = nothing.clone().scatter(rows, pl.Series([not fact for fact in facts], dtype=pl.Boolean))
        quote_lines = body.lines.set(remarks, None)
        amid = quote_lines.shift(-1) - quote_lines.shift(1) == 2
        cut_short = (body.lines - quote_lines.shift(1) == 1) & (body.filled() > 1) & ~_labelled(table)
        # An unused name may have been meant for the rows below it.
        names = nothing.clone().scatter(rows, pl.Series([self._is_name(text) for text in texts]))
        unused = names & quote_lines.backward_fill().is_not_null() & quote_lines.forward_fill().is_not_null()
        return Outline(remarks, silent & (amid | cut_short | unused).fill_null(False), stated)

    def _is_name(self, text: str) -> bool:
        return bool(_BARE_NAME.fullmatch(text)) and text not in self._titles

    def _field_of_bare_lines(self, table: Table, leading: list[str], texts: list[str]) -> str | None:
        """Lines such as `Onion` name what has no column, if the table opens with one and only one thing is lacking."""
        if not any(map(self._is_name, leading)):
            return None
        said = {name for text in leading for name in facts_in(text)} | self._current.keys()
        lacking = [name for name in NEEDED if name not in table.header and name not in said]
        open_fields = [name for name in lacking if not self._options.get(name)]
        several = len({text for text in texts if self._is_name(text)}) > 1
        for fields in (open_fields, lacking if several else []):
            if len(fields := [name for name in fields if name != "state"]) == 1:
                return fields[0]
        return None

    def _facts(self, text: str) -> dict[str, str]:
        facts = facts_in(text)
        if not facts and self.bare_field and self._is_name(text):
            return {self.bare_field: text.partition(APART)[0]}
        return facts


def _labelled(table: Table) -> pl.Series:
    return matching(table.body.first_cells(), _LABELLED)


def _looks_like_remark(table: Table) -> pl.Series:
    body = table.body
    lone = body.filled() == 1
    no_figures = count_true(table.cells(name).is_not_null() for name in FIGURES) == 0
    remark = lone | _labelled(table) | (no_figures & ~matching(table.cells("date"), r"\d"))
    for name in (*NEEDED, "date"):
        # A name alone in its own column, with blanks under it, heads its rows as a merged cell does.
        cells = table.cells(name)
        heads = cells.is_not_null() & cells.is_null().shift(-1, fill_value=False) & ~lone.shift(-1, fill_value=True)
        remark = remark & ~(lone & heads & ~matching(cells, _LABELLED))
    return remark
