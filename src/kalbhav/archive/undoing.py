"""Withdrawing an entry of the log, by adding one more."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from kalbhav.archive.batches import Batch, spans_of
from kalbhav.archive.entries import IMPORT, UNDO, Entry, withdrawals
from kalbhav.archive.grouping import packed
from kalbhav.archive.holdings import Holdings, rows_by_source
from kalbhav.archive.in_memory import is_simulated
from kalbhav.runtime.errors import KalbhavError


@dataclass(frozen=True)
class Undone:
    """What one call of `Archive.undo` did."""

    entry: Entry  # the undo itself
    affected: Entry | None  # the import or fetch; None if that is missing, or if another undo withdraws it too
    is_back: bool  # it counts again, because an undo was undone


def plan_undo(batches: Sequence[Batch], undo: Entry) -> Undone:
    """Complete the entry of an undo, or refuse it. One that names no number takes the last import."""
    log = {entry.number: entry for batch in batches for entry in batch.log()}
    withdrawn_by = withdrawals(log.values())
    number = _last_import(log, withdrawn_by) if undo.undoes is None else undo.undoes
    if not 0 < number < undo.number:
        raise KalbhavError(f"There is no import {number}. `kalbhav imports` lists them.")
    if number in withdrawn_by:
        raise KalbhavError(f"{number} is already withdrawn. To bring it back: kalbhav undo {withdrawn_by[number]}")
    undo = replace(undo, undoes=number)
    before, after = Holdings.of(batches), Holdings.of(batches, undo)
    toggled = (log.get(other) for other in set(before.withdrawn) ^ set(after.withdrawn))
    affected = next((entry for entry in toggled if entry and entry.kind != UNDO), None)
    if affected:
        undo = replace(undo, first_day=affected.first_day, last_day=affected.last_day)
    change = _change(batches, before, after, undo)
    rows = rows_by_source(batches)
    rows.update(change)
    is_simulated(+rows)
    is_back = affected is not None and affected.number in before.withdrawn
    return Undone(replace(undo, rows_by_source=change), affected, is_back)


def _last_import(log: dict[int, Entry], withdrawn_by: dict[int, int]) -> int:
    """Not one that added nothing, unless an undo may have brought its rows into force."""
    first_withdrawn = min((number for number in withdrawn_by if number not in log or not log[number].undoes), default=0)
    numbers = [
        number
        for number, entry in log.items()
        if entry.kind == IMPORT and number not in withdrawn_by and (entry.rows or 0 < first_withdrawn < number)
    ]
    if not numbers:
        raise KalbhavError("No import is left to withdraw. For a fetch or an undo, give its number: `kalbhav imports`.")
    return max(numbers)


def _change(batches: Sequence[Batch], before: Holdings, after: Holdings, undo: Entry) -> dict[str, int]:
    """How many more rows of each source are accepted afterwards."""
    first = date.fromisoformat(undo.first_day) if undo.first_day else date.min
    last = date.fromisoformat(undo.last_day) if undo.last_day else date.max
    spans_before, spans_after = (spans_of(holdings.shelves(batches)) for holdings in (before, after))
    reached = pl.concat([spans_before, spans_after]).unique().filter(pl.col("last") >= first, pl.col("first") <= last)
    change = Counter[str]()
    commodities: list[str]
    for commodities in packed(reached.group_by("commodity").agg(pl.col("rows").sum()).sort("commodity").iter_rows()):
        change.update(after.count(spans_after, commodities, first, last))
        change.subtract(before.count(spans_before, commodities, first, last))
    return {source: rows for source, rows in change.items() if rows}
