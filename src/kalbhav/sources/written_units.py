"""Where a table's units are written, and the record of which place gave each."""

import re
from collections.abc import Callable, Mapping

import polars as pl

from kalbhav.sources.quote_columns import role_of
from kalbhav.sources.report import Report
from kalbhav.sources.units import may_be_a_unit, names_a_unit
from kalbhav.tables.cells import matching, no_text, parse_text, per_spelling, quoted
from kalbhav.tables.dates import DATE_IN_TEXT
from kalbhav.tables.header import Table
from kalbhav.tables.words import INDIC, PER, RUPEES

Written = pl.Series | str | None  # a unit for each row, or one for all
Places = Mapping[str, Written]  # the first that says anything counts
NOTHING_SAYS = "since nothing says"

_UNITS_SHOWN = 8


def first_of(rows: int, *places: Written) -> pl.Series:
    stated = [place for place in places if (place.count() if isinstance(place, pl.Series) else place)]
    return pl.select(pl.coalesce(no_text(rows), *map(pl.lit, stated))).to_series() if stated else no_text(rows)


def tell_origins(
    report: Report, part: str, places: Places, rows: pl.Series, describe: Callable[[str | None], str]
) -> bool:
    """Say in the report what unit the rows have and why. Returns whether some have none."""
    for place, written in places.items():
        if isinstance(written, pl.Series) and written.count():
            units = written.filter(rows).drop_nulls().unique().sort().head(_UNITS_SHOWN).to_list()
            rows = rows & written.is_null()
        elif isinstance(written, str) and rows.any():
            units, rows = [written], rows & False
        else:
            continue
        for unit in units:
            report.took(part, f"{describe(unit)}, from {quoted(unit)} in {place}")
    if rows.any():
        report.took(part, f"{describe(None)}, {NOTHING_SAYS}")
    return rows.any()


def in_heading(heading: str) -> str | None:
    """The heading, if it says or seems to say what its prices are for."""
    text = DATE_IN_TEXT.sub(" ", heading)
    if re.search(f"[{INDIC}]", text) and re.search("[A-Za-z]", text):  # the slash of "भाव / Price" is no "per"
        text = re.sub(r"([^/(]+)/(?=\s*([^/(]+))", lambda pair: f"{pair[1]} " if role_of(pair[2]) else pair[0], text)
    asides = [aside for aside in re.findall(r"[(\[]([^)\]]*)", text) if not role_of(aside)]
    return heading if names_a_unit(text) or any(map(may_be_a_unit, asides)) else None


def in_unit_column(table: Table) -> pl.Series:
    """Under `Unit (kg)`, the cell `20` is 20 kg."""
    cells, heading = parse_text(table.cells("unit")), table.header.heading("unit")
    if not (bracketed := re.search(r"\((.+)\)", heading)):
        return cells
    return (cells + f" {bracketed[1]}").zip_with(matching(cells, r"^[\d.]+$"), cells)


def arrivals_in_unit_column(table: Table) -> pl.Series:
    """Under a plain `Unit`, a cell such as `Quintal` also measures the arrivals; `Rs./Quintal` does not."""
    heading = table.header.heading("unit")
    is_shared = "arrivals_tonnes" in table.header and not {"weighted", "arrival_unit"} & table.header.positions.keys()
    if not is_shared or re.search("(?i)price|rate|per", heading):
        return no_text(len(table.body))
    units = parse_text(table.cells("unit"))
    return units.set(matching(units, rf"(?i)(^|\s){RUPEES}(\W|$)|/|(^|\s){PER}(\W|\d)"), None)


def each(written: pl.Series, meaning: Callable[[str], object], dtype: pl.DataType) -> pl.Series:
    return per_spelling(written, lambda texts: pl.Series([meaning(text) for text in texts], dtype=dtype))


def scaled(values: pl.Series, factor: pl.Series) -> pl.Series:
    """Rounded where scaled, so that 12.1 a kg is 1210 a quintal and not a hair less."""
    unscaled = factor.eq_missing(1)
    if unscaled.all():
        return values
    product = (values * factor).round(6)
    return values.zip_with(unscaled, product.set(product.is_infinite().fill_null(False), None))
