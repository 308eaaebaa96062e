"""A table's prices and arrivals, brought to rupees per quintal and to tonnes."""

import re
from collections.abc import Callable, Mapping

import polars as pl

from kalbhav.quotes import QUINTAL
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.options import Options, ignore_flag
from kalbhav.sources.quote_columns import PRICES, role_of
from kalbhav.sources.report import Faults, Report
from kalbhav.sources.units import (
    PER_QUINTAL,
    PRICE_UNITS,
    given_units,
    is_foreign,
    may_be_a_unit,
    names_a_unit,
    price_unit,
    tonnes_in,
)
from kalbhav.tables.cells import matching, no_text, parse_text, per_spelling, quoted
from kalbhav.tables.columns import plain
from kalbhav.tables.dates import DATE_IN_TEXT
from kalbhav.tables.header import Table
from kalbhav.tables.numbers import Numbers
from kalbhav.tables.words import INDIC, PER, RUPEES

PRICE_UNIT, ARRIVAL_UNIT = "unit", "arrival_unit"
_WORDS = {
    "min_price": "minimum price",
    "max_price": "maximum price",
    "modal_price": "price",
    "arrivals_tonnes": "arrivals",
}
_TONNES = r"(?i)\bton|^m\.?t\W*$|^t\W*$"
_UNITS_SHOWN = 8

Written = pl.Series | str | None  # a unit for each row, or one for all


def check_readable(table: Table, numbers: Mapping[str, Numbers], faults: Faults) -> None:
    def check(name: str) -> None:
        cells = table.cells(name)
        faults.add(numbers[name].unreadable, lambda row: f"cannot read the {_WORDS[name]} {quoted(cells[row])}")

    for name in ("modal_price", *_WORDS):
        check(name)


class Figures:
    """Of one sheet. `assumed` holds PRICE_UNIT or ARRIVAL_UNIT once some figure had no stated unit."""

    def __init__(self, options: Options, report: Report) -> None:
        self._units, self._arrival_unit = given_units(options.get("unit")), options.get("arrival_unit")
        self._report = report
        self.assumed: set[str] = set()

    def prices(
        self, table: Table, numbers: Mapping[str, Numbers], in_names: pl.Series, in_title: Written, faults: Faults
    ) -> dict[str, pl.Series]:
        """The three prices and `unit`."""
        in_headings = {name: found for name in reversed(PRICES) if (found := _unit_in(table.header.heading(name)))}
        in_column, weights = _unit_column(table), _arrivals_units_in_shared_column(table)
        # Beside arrivals, a plain "Tonnes" is theirs alone, and so is any unit once a heading gives the price's.
        in_column = in_column.set(weights.is_not_null() if in_headings else matching(weights, _TONNES), None)
        in_row = _first_of(*(numbers[name].units for name in reversed(PRICES)))

        def places(name: str) -> dict[str, Written]:
            return {
                "the cell": numbers[name].units,
                "the commodity's name": in_names,
                f"the column {quoted(table.header.heading('unit'))}": in_column,
                "the heading": in_headings.get(name),
                "another price's cell": in_row,
                "another price's heading": next(iter(in_headings.values()), None),
                "a title": in_title,
                "--unit": self._units.get(""),
            }

        main = max(reversed(PRICES), key=lambda name: numbers[name].values.count() > 0)
        priced = _first_of(*(numbers[name].values for name in PRICES)).is_not_null()
        written = {name: _first_of(*places(name).values()) for name in PRICES}  # type: ignore[arg-type]
        spellings = written[main].filter(priced).drop_nulls().unique().to_list()
        meant = self._settling(spellings, is_lone=len(spellings) == 1 and not written[main].filter(priced).null_count())
        self._tell(PRICE_UNIT, places(main), priced, lambda text: _described(meant(text)))

        def converted(name: str) -> pl.Series:
            values, units = numbers[name].values, written[name]
            factor = _each(units, lambda text: getattr(price_unit(meant(text)), "factor", None), pl.Float64())
            faults.add(
                values.is_not_null() & units.is_not_null() & factor.is_null(),
                lambda row: (
                    f"the unit {quoted(units[row])} is not rupees per {PRICE_UNITS}{_way_to_weigh(units[row], True)}"
                ),
            )
            if name == main:
                self._report.count("Prices converted from the file's unit", values.is_not_null() & (factor != 1))
            return _scaled(values, factor.fill_null(1))

        unit = _each(written[main], lambda text: getattr(price_unit(meant(text)), "name", None), pl.String())
        return {name: converted(name) for name in reversed(PRICES)} | {"unit": unit.fill_null(QUINTAL)}

    def _settling(self, spellings: list[str], is_lone: bool) -> Callable[[str], str]:
        """What each written unit stands for. `--unit` replaces one that it names, or an unknown one that is alone."""

        def meant(text: str) -> str:
            if is_foreign(text):
                return text
            for word, unit in self._units.items():
                if word and (price_unit(word) == price_unit(text) if price_unit(word) else word in plain(text)):
                    return unit
            return self._units.get("", text) if is_lone and not price_unit(text) else text

        if is_lone and price_unit(meant(spellings[0])) is None:
            raise KalbhavError(
                f"{quoted(spellings[0])} has no known unit. Give rupees per {PRICE_UNITS}"
                f"{_way_to_weigh(spellings[0], False)}."
            )
        if (given := self._units.get("")) and any(price_unit(meant(text)) != price_unit(given) for text in spellings):
            self._report.note("--unit was not used where the file names the unit itself.")
        return meant

    def arrivals(self, table: Table, numbers: Numbers, in_title: Written) -> pl.Series:
        if not numbers.values.count():
            return numbers.values
        heading = table.header.heading("arrivals_tonnes")
        places: dict[str, Written] = {
            "the cell": numbers.units,
            f"the column {quoted(table.header.heading('arrival_unit'))}": parse_text(table.cells("arrival_unit")),
            "the heading": heading if names_a_unit(heading) else None,
            "a title": in_title,
            "--arrival-unit": self._arrival_unit,
        }
        if _first_of(*places.values()).count() == 0:  # type: ignore[arg-type]
            shared = places[f"the column {quoted(table.header.heading('unit'))}"] = _arrivals_units_in_shared_column(
                table
            )
            how = "in each row's unit." if shared.count() else "as tonnes. If it is not, add --arrival-unit."
            self._report.note(f"{quoted(heading)} names no unit, and was read {how}")

        def weight(text: str) -> float | None:
            """The option weighs bags, but not what is counted."""
            return tonnes_in(text) or (None if price_unit(text) else tonnes_in(self._arrival_unit or ""))

        reported = numbers.values.is_not_null()
        self._tell(ARRIVAL_UNIT, places, reported, lambda text: f"{weight(text):g} t" if weight(text) else "no weight")
        factor = _each(_first_of(*places.values()).fill_null("tonnes"), weight, pl.Float64())  # type: ignore[arg-type]
        self._report.count("Arrivals left out because they are not a plain weight", reported & factor.is_null())
        return _scaled(numbers.values, factor)

    def _tell(self, part: str, places: Mapping[str, Written], rows: pl.Series, describe: Callable[[str], str]) -> None:
        for place, written in places.items():
            if isinstance(written, pl.Series) and written.count():
                units = written.filter(rows).drop_nulls().unique().sort().head(_UNITS_SHOWN).to_list()
                rows = rows & written.is_null()
            elif isinstance(written, str) and rows.any():
                units, rows = [written], rows & False
            else:
                continue
            for unit in units:
                self._report.took(part, f"{describe(unit)}, from {quoted(unit)} in {place}")
        if rows.any():
            self.assumed.add(part)
            self._report.took(part, f"{describe(QUINTAL if part == PRICE_UNIT else 'tonne')}, since nothing says")

    def check_mentions(self, mentions: Mapping[str, str]) -> None:
        """Units that a title or a footer mentions, and that were not used."""
        for kind, text in mentions.items():
            if kind in (PRICE_UNIT, "measure") and PRICE_UNIT in self.assumed and price_unit(text) != PER_QUINTAL:
                what, example = "prices", '--unit "20 kg" or --unit quintal'
            elif kind in (ARRIVAL_UNIT, "measure") and ARRIVAL_UNIT in self.assumed and tonnes_in(text) != 1:
                what, example = "arrivals", "--arrival-unit quintal"
            else:
                continue
            raise KalbhavError(
                f"It says {quoted(text)}, which may be the unit of its {what}, and nothing else gives one. Add their "
                f"unit, such as {example}. If those words are about something else, add {ignore_flag(text)}."
            )


def _unit_in(heading: str) -> str | None:
    """The heading, if it says or seems to say what its prices are for."""
    text = DATE_IN_TEXT.sub(" ", heading)
    if re.search(f"[{INDIC}]", text) and re.search("[A-Za-z]", text):  # the slash of "भाव / Price" is no "per"
        text = re.sub(r"([^/(]+)/(?=\s*([^/(]+))", lambda pair: f"{pair[1]} " if role_of(pair[2]) else pair[0], text)
    asides = [aside for aside in re.findall(r"[(\[]([^)\]]*)", text) if not role_of(aside)]
    return heading if names_a_unit(text) or any(map(may_be_a_unit, asides)) else None


def _way_to_weigh(unit: str, among_others: bool) -> str:
    if is_foreign(unit):
        return ""
    word = re.sub(r"[^\w\u0900-\u0d7f ]", "", plain(unit)).strip()
    return f'; if it is a weight, give that, such as --unit "{f"{word}=" if among_others else ""}25 kg"'


def _described(text: str) -> str:
    unit = price_unit(text)
    if unit is None or unit.factor == 1:
        return f"per {unit.name}" if unit else "unknown"
    return f"per {100 / unit.factor:g} kg" if unit.name == QUINTAL else f"per {1 / unit.factor:g} {unit.name}s"


def _unit_column(table: Table) -> pl.Series:
    """Under `Unit (kg)`, the cell `20` is 20 kg."""
    cells, heading = parse_text(table.cells("unit")), table.header.heading("unit")
    if not (bracketed := re.search(r"\((.+)\)", heading)):
        return cells
    return (cells + f" {bracketed[1]}").zip_with(matching(cells, r"^[\d.]+$"), cells)


def _arrivals_units_in_shared_column(table: Table) -> pl.Series:
    """Under a plain `Unit`, a cell such as `Quintal` also measures the arrivals; `Rs./Quintal` does not."""
    heading = table.header.heading("unit")
    is_shared = "arrivals_tonnes" in table.header and not {"weighted", "arrival_unit"} & table.header.positions.keys()
    if not is_shared or re.search("(?i)price|rate|per", heading):
        return no_text(len(table.body))
    units = parse_text(table.cells("unit"))
    return units.set(matching(units, rf"(?i)(^|\s){RUPEES}(\W|$)|/|(^|\s){PER}(\W|\d)"), None)


def _first_of(first: pl.Series, *others: Written) -> pl.Series:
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
