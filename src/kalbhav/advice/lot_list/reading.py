"""A table of lots as a cooperative keeps it. Whatever could change a lot and is not understood stops the reading."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from kalbhav.advice.codes import Fault
from kalbhav.advice.lot_list import headings
from kalbhav.advice.lot_list.codes import ListFault, Reading
from kalbhav.advice.lot_list.parts import ROLES, Part
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.advice.lot_list.weights import Weight, shortened
from kalbhav.advice.notes import AdviceError, Note, note
from kalbhav.advice.quantity import Unit
from kalbhav.runtime import limits
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.containers.opening import naming, read_grids
from kalbhav.tables.dates import DateParser
from kalbhav.tables.header import TableFinder, check_named
from kalbhav.tables.numbers import NumberParser

MAX_LOTS = 500


@dataclass(frozen=True)
class LotList:
    lines: list[LotLine]
    read: list[Note]  # how it was understood


def read_lots(path: Path) -> list[LotLine]:
    return read_lot_list(path).lines


def read_lot_list(path: Path, named: Mapping[str, str] | None = None, ignore: Collection[str] = ()) -> LotList:
    """`named` gives a role its column's heading, and the headings in `ignore` are not read."""
    vocabulary, dates = Vocabulary(headings.COLUMNS, named, ignore), DateParser(has_option=False)
    finder = TableFinder(vocabulary, lambda found: {"farmer", "commodity"} <= set(found))
    with naming(Path(path)):
        tables = list(finder.tables(read_grids(Path(path), vocabulary, limits.ROWS_IN_MEMORY, every_column=True)))
        check_named(vocabulary, [table.header for table in tables])
    if not tables:
        found = f"Its headings are {finder.nearest}. " if finder.nearest.positions else ""
        raise AdviceError(note(ListFault.NO_HEADER), hint=f"\n{found}{ROLES}")
    parts = [Part(table, vocabulary) for table in tables]
    check_count(sum(len(part.body) for part in parts))
    numbers = NumberParser()
    lots = [lot for part in parts for lot in part.lots(numbers, dates)]
    with naming(Path(path)):
        dates.finish()
    return LotList([line for line, _ in lots], _how_read(parts, lots))


def check_count(lots: int) -> None:
    if not lots:
        raise AdviceError(note(Fault.NO_LOTS))
    if lots > MAX_LOTS:
        raise AdviceError(note(Fault.TOO_MANY_LOTS, count=lots, limit=MAX_LOTS))


def _how_read(parts: list[Part], lots: list[tuple[LotLine, Weight]]) -> list[Note]:
    notes = [note(Reading.LOTS_READ, count=len(lots), quintals=round(sum(line.quintals for line, _ in lots), 2))]
    examples: dict[tuple, Weight] = {}
    for _, weight in lots:
        examples.setdefault((weight.cell.heading, weight.quantity.unit), weight)
    for cell, quantity, _ in examples.values():
        if quantity.unit is not Unit.QUINTAL:
            notes.append(
                note(Reading.WEIGHT_READ, cell=shortened(cell.typed), heading=cell.heading, quintals=quantity.quintals)
            )
    for heading in dict.fromkeys(heading for part in parts for heading in part.taken_as_quintals):
        notes.append(note(Reading.TAKEN_AS_QUINTALS, heading=heading))
    for code, used in ((Reading.COLUMNS_USED, True), (Reading.COLUMNS_NOT_USED, False)):
        found = [text for part in parts for at, text in part.headings.items() if (at in part.roles) == used]
        notes += [note(code, headings=", ".join(map(shortened, dict.fromkeys(found))))] if found else []
    return notes
