"""What a reading has to tell the user: the rows that it left out, and what it assumed."""

import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from kalbhav.tables.containers.grid import Grid

BAD_ROWS_KEPT = 1000


@dataclass(frozen=True)
class BadRow:
    line: int
    reason: str
    place: str  # such as "line 7" or "sheet 'May', row 7"

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


class Faults:
    """The first fault of each of a grid's rows."""

    def __init__(self, grid: Grid, exempt: pl.Series | None = None) -> None:
        self.count = 0
        self.left_out = pl.repeat(False, len(grid), eager=True) if exempt is None else exempt
        self._grid = grid
        self.first: list[BadRow] = []

    def add(self, faulty: pl.Series, reason: Callable[[int], str]) -> None:
        new = faulty.fill_null(False) & ~self.left_out
        if new.any():
            self.left_out = self.left_out | new
            self.count += int(new.sum())
            rows = new.arg_true().head(BAD_ROWS_KEPT)
            self.first += [BadRow(self._grid.lines[row], reason(row), self._grid.place(row)) for row in rows]


class Report:
    def __init__(self) -> None:
        self.bad_rows: list[BadRow] = []
        self.bad_count = 0
        self._notes: Counter[str] = Counter()
        self._counted: set[str] = set()

    def add_faults(self, *of_one_grid: Faults) -> None:
        self.bad_count += sum(faults.count for faults in of_one_grid)
        found = sorted((bad for faults in of_one_grid for bad in faults.first), key=lambda bad: bad.line)
        self.bad_rows += found[: BAD_ROWS_KEPT - len(self.bad_rows)]

    def note(self, text: str) -> None:
        self._notes[text] += 1

    def count(self, what: str, rows: pl.Series) -> None:
        if number := int(rows.sum()):
            self._counted.add(what)
            self._notes[what] += number

    def warn(self, what: str) -> None:
        """For callers from Python, who get the quotes alone."""
        if self.bad_rows:
            warnings.warn(f"{what}: bad rows left out: {self.bad_count:,} ({self.examples()}).", stacklevel=3)

    def examples(self) -> str:
        return "; ".join(map(str, self.bad_rows[:3])) + ("; ..." if self.bad_count > 3 else "")

    @property
    def notes(self) -> list[str]:
        return [f"{text}: {number:,}." if text in self._counted else text for text, number in self._notes.items()]
