"""One row of a list as a lot."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from kalbhav.advice.lot_list import headings
from kalbhav.advice.lot_list.codes import ListFault
from kalbhav.advice.lot_list.weights import Cell, Weight, agreed, weigh
from kalbhav.advice.notes import AdviceError, note
from kalbhav.advice.quantity import Unit
from kalbhav.advice.ranges import RANGES
from kalbhav.tables.columns import as_typed


@dataclass(frozen=True)
class LotLine:
    line: int
    farmer: str
    commodity: str
    quintals: float
    market: str | None = None
    state: str | None = None
    variety: str | None = None
    age_days: float | None = None
    keeps_days: float | None = None
    cash_by: date | None = None
    harvested: date | None = None  # in place of the age


def lot_of(
    line: int, given: Mapping[str, Cell], weighed: list[tuple[Cell, str]], named: Collection[str]
) -> tuple[LotLine, Weight]:
    """`given` has the filled cells by role, and `weighed` each weight with what a bare number counts there."""
    weight = _weight(weighed, given.get("unit"), given.get("kg_each"))
    details: dict[str, Any] = {}
    for role, cell in given.items():
        if role in ("farmer", "commodity", "market", "state", "variety"):
            details[role] = cell.typed
        elif role in ("age_days", "keeps_days"):
            details[role] = _within(role, _days(cell, role, role in named), cell)
        elif role in ("harvested", "cash_by"):
            if cell.value is None:
                raise cell.fault(ListFault.NOT_A_DATE)
            details[role] = cell.value
    return LotLine(line, quintals=_within("quintals", weight.quantity.quintals, weight.cell), **details), weight


def _weight(weighed: list[tuple[Cell, str]], unit: Cell | None, each: Cell | None) -> Weight:
    if each and (each.value is None or headings.units_in(each.unit or "kg") != [Unit.KG]):
        raise each.fault(ListFault.NOT_A_WEIGHT)
    kg_each = _within("kg_each", each.value, each) if each else None
    # A column of units belongs to the weights whose heading has none, if there are such.
    for_all = all(measure for _, measure in weighed)
    return agreed(
        [weigh(cell, measure, unit if for_all or not measure else None, kg_each) for cell, measure in weighed]
    )


def _days(cell: Cell, role: str, was_named: bool) -> float:
    if cell.unit:
        each = headings.days_in(as_typed(cell.unit))
    elif (each := headings.days_in_heading(cell.heading, role, was_named)) is None:
        raise AdviceError(note(ListFault.UNUSED_COLUMN, heading=cell.heading))
    if cell.value is None or each is None:
        raise cell.fault(ListFault.NOT_DAYS)
    return cell.value * each


def _within(name: str, value: float, cell: Cell) -> float:
    low, high = RANGES[name]
    if not low <= value <= high:
        raise AdviceError(note(ListFault.CELL_OUT_OF_RANGE, heading=cell.heading, value=value, low=low, high=high))
    return value
