"""A row's weight, from whichever of its cells and their headings give one. No unit is guessed in silence."""

from collections.abc import Sequence
from math import isclose
from typing import Any, NamedTuple

from kalbhav.advice.codes import Fault
from kalbhav.advice.lot_list.codes import ListFault
from kalbhav.advice.lot_list.headings import units_in
from kalbhav.advice.notes import AdviceError, note
from kalbhav.advice.quantity import KG_PER_QUINTAL, Quantity, Unit, read_quantity

# What a crate or bag can weigh. Beside a count of them, a weight outside this is more likely that of one than of all.
_PACK_KG = (5, 120)
_LONGEST_SHOWN = 60


class Cell(NamedTuple):
    heading: str
    typed: str
    value: Any  # its number or its date, or None if it has none
    unit: str | None  # the words after the number

    def fault(self, code: ListFault) -> AdviceError:
        return AdviceError(note(code, cell=shortened(self.typed), heading=self.heading))


class Weight(NamedTuple):
    cell: Cell
    quantity: Quantity
    is_known: bool  # not for crates, bags or maunds whose weight the list does not give


def weigh(cell: Cell, headings_measure: str, unit_cell: Cell | None, kg_each: float | None) -> Weight:
    """A unit in the cell or beside it wins over the heading's."""
    stated = [words for words in (cell.unit, unit_cell and unit_cell.typed) if words]
    if cell.value is None:
        raise cell.fault(ListFault.NOT_A_WEIGHT)
    if not stated and not headings_measure:
        raise cell.fault(ListFault.NO_UNIT)
    if stated and kg_each is None and len(units_in(headings_measure)) > 1:
        kg_each = _read(cell._replace(value=1), headings_measure, None).quantity.kg_each
    first, *others = [_read(cell, words, kg_each) for words in stated or [headings_measure]]
    if unit_cell and any(other.quantity.unit is not first.quantity.unit for other in others):
        raise AdviceError(note(ListFault.RIVAL_COLUMNS, other=cell.heading, heading=unit_cell.heading))
    return next((weight for weight in (first, *others) if weight.is_known), first)


def agreed(weights: Sequence[Weight]) -> Weight:
    """The one weight that all of a row's columns bear out."""
    chosen = next((weight for weight in weights if weight.is_known), None)
    if chosen is None:
        raise AdviceError(note(ListFault.NO_PACK_WEIGHT, heading=weights[0].cell.heading))
    quintals = chosen.quantity.quintals
    for other in weights:
        kg_each = KG_PER_QUINTAL * quintals / other.quantity.count
        if not (
            isclose(other.quantity.quintals, quintals, rel_tol=0.01)
            if other.is_known
            else _PACK_KG[0] <= kg_each <= _PACK_KG[1]
        ):
            raise AdviceError(note(ListFault.RIVAL_COLUMNS, other=chosen.cell.heading, heading=other.cell.heading))
    return chosen


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 1]}…"


def _read(cell: Cell, words: str, kg_each: float | None) -> Weight:
    try:
        quantity = read_quantity(f"{abs(cell.value):f} {words}", kg_each=kg_each)
        if cell.value < 0:
            quantity = Quantity(cell.value, quantity.unit, quantity.kg_each)
    except AdviceError as error:
        if error.note.code is Fault.OUT_OF_RANGE:
            figures = {name: error.note.values[name] for name in ("value", "low", "high")}
            raise AdviceError(note(ListFault.CELL_OUT_OF_RANGE, heading=cell.heading, **figures)) from None
        quantity = None
    if quantity is None or not units_in(words):
        typed = cell.typed if words == cell.unit else f"{cell.typed} {words}"
        raise cell._replace(typed=typed).fault(ListFault.NOT_A_WEIGHT)
    return Weight(cell, quantity, not quantity.weight_varies or kg_each is not None or Unit.KG in units_in(words))
