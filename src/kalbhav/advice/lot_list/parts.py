"""The columns of a list of lots: which are read, and which must not be passed over."""

from collections.abc import Iterator, Mapping
from typing import Any

from kalbhav.advice.lot_list import headings
from kalbhav.advice.lot_list.codes import ListFault
from kalbhav.advice.lot_list.rows import LotLine, lot_of
from kalbhav.advice.lot_list.weights import Cell, Weight, shortened
from kalbhav.advice.notes import AdviceError, note
from kalbhav.tables.cells import parse_text
from kalbhav.tables.columns import Vocabulary, as_typed
from kalbhav.tables.dates import DateParser, order_in_heading
from kalbhav.tables.header import Table
from kalbhav.tables.numbers import NumberParser
from kalbhav.tables.user_table import without_asides

# Under a heading with no unit, a figure this large is as likely kg as quintals.
_DOUBTFUL_QUINTALS = 100
_WAY_OUT = "Name a column with --column ROLE=HEADING, or leave one out with --ignore HEADING."
ROLES = f"{_WAY_OUT} The roles are {', '.join(column.name for column in headings.COLUMNS)}."


class Part:
    """The rows under one header."""

    def __init__(self, whole: Table, vocabulary: Vocabulary) -> None:
        self._table = without_asides(whole, headings.COLUMNS, rows_commented_out=False)
        self.body = self._table.body
        self.headings = {at: text for at, text in enumerate(whole.header.headings) if text}
        self._named = {as_typed(heading): role for role, heading in vocabulary.named.items()}
        self._ignored = {at for at, heading in self.headings.items() if vocabulary.ignores(heading)}
        self.roles: dict[int, str] = {}
        self.taken_as_quintals: list[str] = []
        for at, heading in self.headings.items():
            role = headings.role_of(heading, vocabulary)
            if role and (role in headings.WEIGHTS or at in whole.header.positions.get(role, [at])):
                self._take(at, role)
        asides = whole.body.where(~whole.body.lines.is_in(self.body.lines.implode())).cells.rows()
        around = [str(cell) for row in [*(whole.titles or ()), *asides] for cell in row if cell]
        self._unit_said_elsewhere = any(map(headings.names_a_measure, around))

    def _take(self, at: int, role: str) -> None:
        for other, taken in self.roles.items():
            if taken == role and role not in headings.WEIGHTS:
                rivals = note(ListFault.RIVAL_COLUMNS, other=self.headings[other], heading=self.headings[at])
                raise AdviceError(rivals, hint=_WAY_OUT)
        self.roles[at] = role

    def lots(self, numbers: NumberParser, dates: DateParser) -> Iterator[tuple[LotLine, Weight]]:
        if not set(self.roles.values()) & set(headings.WEIGHTS):
            raise AdviceError(note(ListFault.NO_HEADER), hint=f"\nIts headings are {self._table.header}. {ROLES}")
        self._refuse_what_is_not_read()
        columns = self._cells(numbers, dates)
        measures = {at: self._measure(at, columns) for at, role in self.roles.items() if role in headings.WEIGHTS}
        for row, line in enumerate(self.body.lines):
            try:
                yield self._lot(line, {at: cell for at, cells in columns.items() if (cell := cells[row])}, measures)
            except AdviceError as error:
                hint = _WAY_OUT if error.note.code in (ListFault.RIVAL_COLUMNS, ListFault.NO_UNIT) else ""
                raise AdviceError(error.note, line, hint) from None

    def _refuse_what_is_not_read(self) -> None:
        figures = [name for name in self._table.header.positions if name in headings.WEIGHTS]
        for row in self._table.split_numbers(figures, words=()).arg_true():
            heading = self._table.header.heading(figures[0])
            typed = f"{self._table.cells(figures[0])[row]},…"
            raise AdviceError(note(ListFault.NOT_A_WEIGHT, cell=typed, heading=heading), self.body.lines[row])
        for at in sorted(set(range(self.body.cells.width)) - self.roles.keys() - self._ignored):
            cells = parse_text(self.body.column(at))
            filled, heading = cells.drop_nulls().to_list(), self.headings.get(at, "")
            # An unnamed column before the named ones is a numbering.
            is_stray = not heading and at > max(self.headings) and self.body.separator
            if filled and (is_stray or headings.seems_to_matter(heading, filled)):
                if heading:
                    raise AdviceError(note(ListFault.UNUSED_COLUMN, heading=heading), hint=ROLES)
                line = self.body.lines.filter(cells.is_not_null())[0]
                raise AdviceError(note(ListFault.STRAY_CELL, cell=shortened(filled[0])), line)

    def _cells(self, numbers: NumberParser, dates: DateParser) -> dict[int, list[Cell | None]]:
        """Of each column that is read."""
        kinds = {column.name: column.kind for column in headings.COLUMNS}
        texts = {at: parse_text(self.body.column(at)) for at in self.roles}
        wanted = {str(at): texts[at] for at, role in self.roles.items() if kinds[role] == "number"}
        figures = numbers.parse(wanted, semicolons=self.body.separator == ";")
        columns = {}
        for at, role in self.roles.items():
            heading = self.headings[at]
            values: Any = [None] * len(self.body)
            units: Any = values
            if kinds[role] == "number":
                values, units = figures[str(at)].values, figures[str(at)].units
            elif kinds[role] == "date":
                values, _ = dates.parse(self.body.column(at), self.body.place, order_in_heading(heading))
            cells = zip(texts[at], values, units, strict=True)
            columns[at] = [text and Cell(heading, text, value, unit) for text, value, unit in cells]
        return columns

    def _measure(self, at: int, columns: Mapping[int, list[Cell | None]]) -> str:
        """What a bare number in a column of weights counts, or nothing if that is in doubt."""
        heading = self.headings[at]
        if (role := self._named.get(as_typed(heading))) in headings.WEIGHTS[1:]:
            return str(role)
        if headings.units_in(heading):
            return headings.measure_in(heading)
        figures = [cell for cell in columns[at] if cell]
        in_doubt = self._unit_said_elsewhere or "unit" in self.roles.values()
        in_doubt |= any(cell.unit or (cell.value or 0) >= _DOUBTFUL_QUINTALS for cell in figures)
        if in_doubt or not headings.is_plain_quantity(heading):
            return ""
        self.taken_as_quintals.append(heading)
        return "quintals"

    def _lot(self, line: int, row: Mapping[int, Cell], measures: Mapping[int, str]) -> tuple[LotLine, Weight]:
        weighed = [(row[at], measure) for at, measure in measures.items() if at in row]
        for at, role in self.roles.items():
            if (role in ("farmer", "commodity") and at not in row) or (at in measures and not weighed):
                raise AdviceError(note(ListFault.EMPTY_CELL, heading=self.headings[at]))
        return lot_of(line, {self.roles[at]: cell for at, cell in row.items()}, weighed, self._named.values())
