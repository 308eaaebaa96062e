"""Rows that are not quotes: section lines, which speak for the rows below them, and page titles and footers."""

from dataclasses import dataclass

import polars as pl

from kalbhav.sources.lines import UNUSED, Lines
from kalbhav.sources.options import Options
from kalbhav.sources.quote_columns import FIGURES, NEEDED
from kalbhav.sources.titles import STATED, text_of
from kalbhav.tables.cells import count_true, matching, no_text
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.header import Table

_LABELLED = r"^[^:\d]{1,30}:"


@dataclass(frozen=True)
class Outline:
    remarks: pl.Series  # which rows are not quotes
    strays: pl.Series  # remarks that say nothing and stand amid the quotes
    stated: dict[str, pl.Series]  # for each row, what the titles and section lines above it say


class Sections:
    """Follows one sheet's titles and section lines from the top."""

    def __init__(self, table: Table, options: Options, vocabulary: Vocabulary) -> None:
        self.titles = [text_of(row) for row in table.titles or ()]
        self.title, self.footer = " ".join(self.titles), ""
        self.lines = Lines(table.header, options, vocabulary)
        self.in_titles = self.lines.of_titles(self.titles, table.body.sheet)
        self.in_footer: dict[str, str] = {}  # what was said after the last quote
        self._at_top = True
        self._current = dict(self.in_titles)

    def outline(self, table: Table, has_figure: pl.Series) -> Outline:
        body = table.body
        nothing = pl.repeat(False, len(body), eager=True)
        remarks = nothing if body.keyed or has_figure.all() else ~has_figure & _looks_like_remark(table)
        rows = remarks.arg_true()
        texts = [text_of(cells) for cells in body.cells[rows].iter_rows()] if len(rows) else []
        if self._at_top and len(body):
            self._at_top = False
            leading = (~remarks).arg_max() or 0
            self.lines.learn_bare_field(texts[:leading], texts, set(self._current))
        facts = [self.lines.facts(text) for text in texts]
        self.footer = " ".join(texts[-3:])
        self._note_footer(facts, rows, has_figure)

        stated = {}
        for name in (*STATED, UNUSED):
            values = pl.Series([fact.get(name) for fact in facts], dtype=pl.String)
            if name in self._current or values.count():
                column = no_text(len(body)).scatter(rows, values)
                carried = pl.Series(name, [self._current.get(name)], pl.String).append(column).forward_fill()
                stated[name], self._current[name] = carried[1:], carried[-1]

        if not texts:
            return Outline(nothing, nothing, stated)
        silent = nothing.clone().scatter(rows, pl.Series([fact.keys() <= {UNUSED} for fact in facts], dtype=pl.Boolean))
        quote_lines = body.lines.set(remarks, None)
        amid = quote_lines.shift(-1) - quote_lines.shift(1) == 2
        cut_short = (body.lines - quote_lines.shift(1) == 1) & (body.filled() > 1) & ~_labelled(table)
        # An unused name may have been meant for the rows below it.
        names = nothing.clone().scatter(rows, pl.Series([self.lines.is_name(text) for text in texts]))
        unused = names & quote_lines.backward_fill().is_not_null() & quote_lines.forward_fill().is_not_null()
        return Outline(remarks, silent & (amid | cut_short | unused).fill_null(False), stated)

    def _note_footer(self, facts: list[dict[str, str]], rows: pl.Series, has_figure: pl.Series) -> None:
        last_quote = has_figure.arg_true()[-1] if has_figure.any() else -1
        if last_quote >= 0:
            self.in_footer = {}
        for row, fact in zip(rows, facts, strict=True):
            if row > last_quote:
                self.in_footer |= fact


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
