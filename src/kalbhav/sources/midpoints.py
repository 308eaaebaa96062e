"""Prices given only as a range. The midpoint stands in for the modal, and the quote's source says so."""

from dataclasses import replace

import polars as pl

from kalbhav.quotes import FILE, MIDPOINT, SIMULATED
from kalbhav.tables.cells import matching, per_spelling, with_western_digits
from kalbhav.tables.header import Table
from kalbhav.tables.words import RUPEES

_MONEY = rf"(?:{RUPEES}\.?\s*)?"
_AMOUNT = r"\d[\d,]*(?:\.\d+)?"
_RANGE = (
    rf"(?i)^\s*{_MONEY}(?<low>{_AMOUNT})\s*(?:/-)?\s*(?:-|~|—|to|से|ते|થી|ರಿಂದ|থেকে)\s*{_MONEY}(?<high>{_AMOUNT})"
    r"(?<unit>\s*(?:/-)?\s*(?:[/(]\s*\d*\s*)?(?:\p{L}.*)?)$"
)
_WIDEST = 10  # times the lower end; more is no range of prices


def with_ranges_split(table: Table) -> tuple[Table, pl.Series]:
    """The table with cells such as `14-16` moved into the columns of the bounds, and which rows had one."""
    cells = table.cells("modal_price")
    nothing = pl.repeat(False, len(cells), eager=True)
    if not matching(cells, r"\d\D{0,4}(?:[-–~—]|to|से|ते|થી|ರಿಂದ|থেকে)\D{0,5}\d").any():
        return table, nothing
    ends = with_western_digits(cells).str.extract_groups(_RANGE).struct.unnest()
    low, high = (ends[end].str.replace_all(",", "").cast(pl.Float64, strict=False) for end in ("low", "high"))
    is_range = ((low <= high) & (high <= low * _WIDEST)).fill_null(False)
    if not is_range.any():
        return table, nothing
    frame, positions = table.body.cells, dict(table.header.positions)
    headings = [*table.header.headings, *[None] * (frame.width - len(table.header.headings))]
    frame = frame.with_columns(cells.set(is_range, None).alias(frame.columns[positions["modal_price"][0]]))
    for name, end in (("min_price", "low"), ("max_price", "high")):
        bound = (ends[end] + ends["unit"]).zip_with(is_range, table.cells(name).cast(pl.String))
        if name in positions and positions[name][0] < frame.width:
            frame = frame.with_columns(bound.alias(frame.columns[positions[name][0]]))
        else:
            positions[name] = [frame.width]
            headings.insert(frame.width, table.header.heading("modal_price"))
            frame = frame.with_columns(bound.alias(name))
    header = replace(table.header, headings=tuple(headings), positions=positions)
    return replace(table, header=header, body=replace(table.body, cells=frame)), is_range


def fill_in(columns: dict[str, pl.Series], wanted: pl.Series) -> pl.Series:
    """Give the wanted rows their midpoint and its mark, and say which got one."""
    low, high = columns["min_price"], columns["max_price"]
    filled = (wanted & columns["modal_price"].is_null() & (low > 0) & (high >= low)).fill_null(False)
    if filled.any():
        columns["modal_price"] = ((low + high) / 2).zip_with(filled, columns["modal_price"])
        columns["source"] = per_spelling(columns["source"], _marked).zip_with(filled, columns["source"])
    return filled


def _marked(sources: pl.Series) -> pl.Series:
    marks = {FILE: MIDPOINT, SIMULATED: SIMULATED}
    return pl.Series([marks.get(source, f"{source} {MIDPOINT}") for source in sources], dtype=pl.String)
