"""Numbers as people write them: `1,25,000`, `₹ 25/kg`, `Rs. 1200/-`, `1.250,50`."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.cells import among, no_text, quoted, spread, tidy, with_western_digits
from kalbhav.tables.words import RUPEES

_RUPEES = rf"(?:{RUPEES}\.?)"
_CELL = (
    rf"^'?(?<sign>[-+]?)\s*{_RUPEES}?\s*(?<late_sign>-?)"
    r"(?<digits>(?:\d(?:[\d,.' ]*\d)?|\.\d+)(?:e[-+]?\d+)?)\.?"
    rf"\s*(?:/[-=])?\s*{_RUPEES}?\s*(?<unit>(?:[/(][\d\s,.₹/]*)?\p{{L}}.*)?$"
)
# Groups of three, or India's groups of two before the last three.
_WITH_POINT = r"^(\d*|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3})(\.\d+)?(e[-+]?\d+)?$"
_WITH_COMMA = r"^(\d+|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?(e[-+]?\d+)?$"


@dataclass(frozen=True)
class Numbers:
    values: pl.Series
    units: pl.Series  # the words after the number
    unreadable: pl.Series

    def where(self, keep: pl.Series) -> "Numbers":
        return Numbers(self.values.filter(keep), self.units.filter(keep), self.unreadable.filter(keep))


class NumberParser:
    """Parses a table's numbers, whose decimal mark it learns from the cells that can be read only one way."""

    def __init__(self) -> None:
        self._points = self._commas = 0

    def parse(
        self, columns: Mapping[str, pl.Series], *, semicolons: bool = False, money: tuple[str, ...] = ()
    ) -> dict[str, Numbers]:
        """`1.250` needs other cells to explain it in a file with `semicolons`, and in the columns of `money`."""
        spellings = {name: _spellings(cells) for name, cells in columns.items() if cells.dtype == pl.String}
        for found in spellings.values():
            self._learn(found, semicolons)
        if not (self._points or self._commas):
            for name, found in spellings.items():
                if semicolons or name in money:
                    _refuse_lone_points(found)
        return {
            name: self._from_text(cells, spellings[name]) if name in spellings else _from_typed(cells)
            for name, cells in columns.items()
        }

    def _learn(self, found: pl.DataFrame, semicolons: bool) -> None:
        point, comma = found["point"].is_not_null(), found["comma"].is_not_null()
        self._commas += int((comma & ~point).sum())
        self._points += int((point & ~comma).sum())
        if not semicolons:  # in India 1,250 is over a thousand, and a slip such as 12,50 must not change that
            self._points += int((found["point"] > found["comma"]).sum())

    def _from_text(self, cells: pl.Series, found: pl.DataFrame) -> Numbers:
        values = found["comma"].fill_null(found["point"]) if self._commas > self._points else found["point"]
        unreadable = found["cell"].filter(found["stated"] & values.is_null())
        return Numbers(
            spread(cells, found["cell"], values),
            spread(cells, found["cell"], found["unit"]),
            among(cells, unreadable),
        )


def _spellings(cells: pl.Series) -> pl.DataFrame:
    """Each distinct cell, with its value if the decimal mark is a point, and if it is a comma."""
    distinct = cells.drop_nulls().unique()
    text = with_western_digits(tidy(distinct)).str.to_lowercase()
    digits = pl.col("digits")
    sign = pl.when((pl.col("sign") == "-") | (pl.col("late_sign") == "-")).then(-1.0).otherwise(1.0)

    def value(shape: str, grouping: str) -> pl.Expr:
        number = digits.str.replace_all(grouping, "").str.replace(",", ".").cast(pl.Float64, strict=False)
        return pl.when(digits.str.contains(shape) & number.is_finite()).then(sign * number)

    return (
        text.str.extract_groups(_CELL)
        .struct.unnest()
        .with_columns(cell=distinct, stated=text.is_not_null())
        .with_columns(point=value(_WITH_POINT, "[,' ]"), comma=value(_WITH_COMMA, "[.' ]"))
    )


def _refuse_lone_points(found: pl.DataFrame) -> None:
    doubtful = found.filter(pl.col("comma") > pl.col("point")).sort("cell")
    if len(doubtful):
        first = doubtful.row(0, named=True)
        raise KalbhavError(
            f"The number {quoted(first['cell'])} could mean {first['comma']:g} or {first['point']:g}. "
            "Save the numbers without thousands marks, or show two or four decimals."
        )


def _from_typed(cells: pl.Series) -> Numbers:
    numeric = cells.dtype.is_numeric()
    values = cells.cast(pl.Float64).fill_nan(None) if numeric else pl.Series(dtype=pl.Float64).clear(len(cells))
    unreadable = values.is_infinite().fill_null(False) if numeric else cells.is_not_null()
    return Numbers(values.set(unreadable, None), no_text(len(cells)), unreadable)
