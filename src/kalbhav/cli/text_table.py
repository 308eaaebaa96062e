"""A table as text for a terminal."""

from collections.abc import Collection

import polars as pl

from kalbhav.answers.language.numbers import grouped


def text_table(
    table: pl.DataFrame, decimals: int = 4, max_rows: int | None = None, rupees: Collection[str] = ()
) -> str:
    """Aligned columns: text to the left, numbers to the right, and a dash for null. `rupees` get commas."""
    columns = []
    for column in table.head(max_rows or len(table)):
        pattern = f".{decimals}f" if column.dtype.is_float() else ""
        written = grouped if column.name in rupees else f"{{:{pattern}}}".format
        cells = [column.name, *("-" if value is None else written(value) for value in column)]
        align = str.rjust if column.dtype.is_numeric() else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    left_out = len(table) - (len(lines) - 1)
    return "\n".join([*lines, *([f"... and {left_out:,} more"] if left_out else [])])
