"""A table's prices and arrivals, brought to rupees per quintal and to tonnes."""

import re
from collections.abc import Callable, Mapping

import polars as pl

from kalbhav.quotes import QUINTAL
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.quote_columns import PRICES
from kalbhav.sources.report import Faults, Report
from kalbhav.sources.units import PRICE_UNITS, names_a_unit, price_unit, tonnes_in
from kalbhav.tables.cells import matching, no_text, parse_text, per_spelling, quoted
from kalbhav.tables.header import Table
from kalbhav.tables.numbers import Numbers

_WORDS = {
    "min_price": "minimum price",
    "max_price": "maximum price",
    "modal_price": "price",
    "arrivals_tonnes": "arrivals",
}
_TONNES = r"(?i)\bton|^m?t\W*$"
_LOWEST_USUAL_PRICE = 150  # a quintal of hardly anything costs less


def check_readable(table: Table, numbers: Mapping[str, Numbers], faults: Faults) -> None:
    def check(name: str) -> None:
        cells = table.cells(name)
        faults.add(numbers[name].unreadable, lambda row: f"cannot read the {_WORDS[name]} {quoted(cells[row])}")

    for name in ("modal_price", *_WORDS):
        check(name)


def prices(
    table: Table, numbers: Mapping[str, Numbers], default_unit: pl.Series, faults: Faults, report: Report
) -> dict[str, pl.Series]:
    """The three prices and `unit`. A unit in the cell comes first, then a unit column, the heading and the default."""
    in_headings = {name: heading for name in reversed(PRICES) if names_a_unit(heading := table.header.heading(name))}
    for heading in in_headings.values():
        if price_unit(heading) is None and "unit" not in table.header:
            raise KalbhavError(f"The heading {quoted(heading)} has no known unit. Give rupees per {PRICE_UNITS}.")
    in_column, weights = parse_text(table.cells("unit")), _arrivals_units_in_shared_column(table)
    # Beside arrivals, a plain "Tonnes" is theirs alone, and so is any unit once a heading gives the price's.
    in_column = in_column.set(weights.is_not_null() if in_headings else matching(weights, _TONNES), None)
    in_row = _first_of(*(numbers[name].units for name in reversed(PRICES)))
    in_header = next(iter(in_headings.values()), None)

    def converted(name: str) -> tuple[pl.Series, pl.Series]:
        values = numbers[name].values
        written = _first_of(numbers[name].units, in_column, in_headings.get(name), in_row, in_header, default_unit)
        if name == "modal_price" and written.count() == 0 and values.count():
            _note_low_prices(values, report)
        factor = _each(written, lambda text: getattr(price_unit(text), "factor", None), pl.Float64())
        faults.add(
            values.is_not_null() & written.is_not_null() & factor.is_null(),
            lambda row: f"the unit {quoted(written[row])} is not rupees per {PRICE_UNITS}",
        )
        if name == "modal_price":
            report.count("Prices converted from the file's unit", values.is_not_null() & (factor != 1))
        return _scaled(values, factor.fill_null(1)), written

    modal, written = converted("modal_price")
    unit = _each(written, lambda text: getattr(price_unit(text), "name", None), pl.String()).fill_null(QUINTAL)
    return {
        "min_price": converted("min_price")[0],
        "max_price": converted("max_price")[0],
        "modal_price": modal,
        "unit": unit,
    }


def arrivals(table: Table, numbers: Numbers, report: Report) -> pl.Series:
    if not numbers.values.count():
        return numbers.values
    heading = table.header.heading("arrivals_tonnes")
    written = _first_of(
        numbers.units, parse_text(table.cells("arrival_unit")), heading if names_a_unit(heading) else None
    )
    if written.count() == 0:
        written = _arrivals_units_in_shared_column(table)
        report.note(
            f"{quoted(heading)} names no unit, and was read "
            + ("in each row's unit." if written.count() else "as tonnes.")
        )
    factor = _each(written.fill_null("tonnes"), tonnes_in, pl.Float64())
    report.count(
        "Arrivals left out because they are not a plain weight", numbers.values.is_not_null() & factor.is_null()
    )
    return _scaled(numbers.values, factor)


def _arrivals_units_in_shared_column(table: Table) -> pl.Series:
    """Under a plain `Unit`, a cell such as `Quintal` also measures the arrivals; `Rs./Quintal` does not."""
    heading = table.header.heading("unit")
    if "arrivals_tonnes" not in table.header or "weighted" in table.header or re.search("(?i)price|rate|per", heading):
        return no_text(len(table.body))
    units = parse_text(table.cells("unit"))
    return units.set(matching(units, r"(?i)rs|₹|/|per"), None)


def _first_of(first: pl.Series, *others: pl.Series | str | None) -> pl.Series:
    stated = [other for other in others if (other.count() if isinstance(other, pl.Series) else other)]
    return pl.select(pl.coalesce(first, *map(pl.lit, stated))).to_series() if stated else first


def _each(written: pl.Series, meaning: Callable[[str], object], dtype: pl.DataType) -> pl.Series:
    return per_spelling(written, lambda texts: pl.Series([meaning(text) for text in texts], dtype=dtype))


def _scaled(values: pl.Series, factor: pl.Series) -> pl.Series:
    """Rounded where scaled, so that 12.1 a kg is 1210 a quintal and not a hair less."""
    unscaled = factor.eq_missing(1)
    if unscaled.all():
        return values
    scaled = (values * factor).round(6)
    return values.zip_with(unscaled, scaled.set(scaled.is_infinite().fill_null(False), None))


def _note_low_prices(values: pl.Series, report: Report) -> None:
    if (values < _LOWEST_USUAL_PRICE).sum() > values.count() / 2:
        report.note(
            f"No unit is stated, so prices were read as per quintal, but most are under Rs {_LOWEST_USUAL_PRICE}. "
            "If they are per kg, add --unit kg."
        )
