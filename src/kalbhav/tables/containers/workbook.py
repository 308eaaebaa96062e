"""Excel workbooks, a grid for each visible sheet."""

from collections.abc import Iterator
from pathlib import Path

import fastexcel
import polars as pl

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.cells import quoted
from kalbhav.tables.containers.grid import Grid, numbered, trimmed
from kalbhav.tables.containers.workbook_size import DAMAGED, check_workbook


def read_workbook(path: Path, only_sheet: str | None) -> Iterator[Grid]:
    check_workbook(path)
    try:
        book = fastexcel.read_excel(path.read_bytes())
        names = book.sheet_names
        limits.check_tables(len(names))
        cell_count = 0
        for name in _chosen(names, only_sheet):
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            cell_count += sheet.width * sheet.height
            limits.check_cells(cell_count)
            if sheet.width and (only_sheet or sheet.visible == "visible"):
                cells = pl.DataFrame(sheet.to_polars())
                yield trimmed(Grid(cells, numbered(len(cells)), "row", sheet=name))
    except fastexcel.FastExcelError as error:
        raise KalbhavError(DAMAGED) from error


def _chosen(names: list[str], only_sheet: str | None) -> list[str]:
    if only_sheet is None:
        return names
    chosen = [name for name in names if name.strip().casefold() == only_sheet.strip().casefold()]
    if not chosen:
        raise KalbhavError(f"It has no sheet {quoted(only_sheet)}. Choose from {', '.join(map(quoted, names[:20]))}.")
    return chosen
