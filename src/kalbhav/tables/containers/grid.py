from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from kalbhav.runtime import limits
from kalbhav.tables.cells import no_text

Row = tuple[str | None, ...]

PIECE_ROWS = 1_000_000


@dataclass(frozen=True)
class Grid:
    """A sheet's cells, or a bounded piece of them. Cells are text, or null if empty, unless the grid is `keyed`."""

    cells: pl.DataFrame
    lines: pl.Series  # where the user will find each row
    line_word: str = "line"
    headings: Row | None = None  # of a format that names its columns itself
    title: str | None = None
    sheet: str | None = None
    separator: str | None = None
    continues: bool = False  # a further piece of the grid before it

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def keyed(self) -> bool:
        return self.headings is not None

    def column(self, position: int) -> pl.Series:
        if position >= self.cells.width:
            return no_text(len(self))
        return self.cells.to_series(position)

    def filled(self, first_position: int = 0) -> pl.Series:
        """How many cells each row has, from a position on."""
        names = self.cells.columns[first_position:]
        if not names:
            return pl.zeros(len(self), pl.UInt32, eager=True)
        return self.cells.select(pl.sum_horizontal(pl.col(names).is_not_null())).to_series()

    def first_cells(self) -> pl.Series:
        return self.cells.select(pl.coalesce(pl.all())).to_series()

    def where(self, keep: pl.Series) -> "Grid":
        return self if keep.all() else replace(self, cells=self.cells.filter(keep), lines=self.lines.filter(keep))

    def part(self, start: int, stop: int, without: Sequence[int] = ()) -> "Grid":
        part = replace(self, cells=self.cells[start:stop], lines=self.lines[start:stop])
        return part.where(~pl.int_range(start, stop, eager=True).is_in(without)) if without else part

    def place(self, row: int) -> str:
        place = f"{self.line_word} {self.lines[row]}"
        return f"sheet {self.sheet!r}, {place}" if self.sheet else place


def numbered(count: int, first: int = 1) -> pl.Series:
    return pl.int_range(first, first + count, eager=True)


def check_cell_lengths(cells: pl.Series) -> None:
    if (cells.str.len_bytes() > limits.CELL_LENGTH).any():
        limits.check_cell_length(cells.str.len_chars().top_k(1).item())


def trimmed(grid: Grid) -> Grid:
    """A grid of text without the cells' padding and the empty rows."""
    for column in grid.cells:
        check_cell_lengths(column)
    text = pl.all().str.strip_chars()
    cells = grid.cells.select(pl.when(text.str.len_bytes() > 0).then(text))
    grid = replace(grid, cells=cells)
    return grid.where(grid.filled() > 0)


def cells_of(rows: Sequence[Sequence[str | None]]) -> pl.DataFrame:
    """Rows of any lengths as one frame."""
    width = max(map(len, rows), default=0) or 1
    limits.check_columns(width)
    limits.check_cells(width * len(rows))
    columns = {str(at): [row[at] if at < len(row) else None for row in rows] for at in range(width)}
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
