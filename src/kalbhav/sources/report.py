"""What a reading has to tell the user: how it understood the file, what it assumed, and what it left out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import polars as pl

from kalbhav.quotes import QUOTE_SCHEMA
from kalbhav.tables.containers.grid import Grid

BAD_ROWS_KEPT = 1000
_SAMPLED = 2000  # rows of each piece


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
        self.origins: dict[str, dict[str, None]] = {}  # where each part of a quote came from, in order
        self.ignored: dict[str, None] = {}  # headings
        self.rows = 0
        self.days: set[date] = set()
        self._samples = [QUOTE_SCHEMA.to_frame()]

    def took(self, part: str, origin: str) -> None:
        self.origins.setdefault(part, {})[origin] = None

    def add_quotes(self, quotes: pl.DataFrame) -> None:
        self.rows += len(quotes)
        self.days.update(quotes["date"].unique())
        self._samples.append(quotes.sample(_SAMPLED, seed=0) if len(quotes) > _SAMPLED else quotes)

    @property
    def sample(self) -> pl.DataFrame:
        """All the quotes of a small file, and some from every piece of a large one."""
        return pl.concat(self._samples)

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

    def examples(self) -> str:
        return "; ".join(map(str, self.bad_rows[:3])) + ("; ..." if self.bad_count > 3 else "")

    @property
    def notes(self) -> list[str]:
        return [f"{text}: {number:,}." if text in self._counted else text for text, number in self._notes.items()]
