"""A table's prices and arrivals, brought to rupees per quintal and to tonnes."""

import re
from collections.abc import Callable, Mapping

import polars as pl

from kalbhav.quotes import QUINTAL
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.options import Options, ignore_flag
from kalbhav.sources.quote_columns import PRICES
from kalbhav.sources.report import Faults, Report
from kalbhav.sources.units import (
    PER_QUINTAL,
    PRICE_UNITS,
    given_units,
    is_foreign,
    names_a_unit,
    price_unit,
    tonnes_in,
)
from kalbhav.sources.written_units import (
    Places,
    Written,
    arrivals_in_unit_column,
    each,
    first_of,
    in_heading,
    in_unit_column,
    scaled,
    tell_origins,
)
from kalbhav.tables.cells import count_true, matching, parse_text, quoted
from kalbhav.tables.columns import plain
from kalbhav.tables.header import Table
from kalbhav.tables.numbers import Numbers

PRICE_UNIT, ARRIVAL_UNIT = "unit", "arrival_unit"
_WORDS = {
    "min_price": "minimum price",
    "max_price": "maximum price",
    "modal_price": "price",
    "arrivals_tonnes": "arrivals",
}
_TONNES = r"(?i)\bton|^m\.?t\W*$|^t\W*$"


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
        self, table: Table, numbers: Mapping[str, Numbers], in_row_names: Places, in_title: Written, faults: Faults
    ) -> dict[str, pl.Series]:
        """The three prices and `unit`."""
        in_headings = {name: found for name in reversed(PRICES) if (found := in_heading(table.header.heading(name)))}
        in_column, weights = in_unit_column(table), arrivals_in_unit_column(table)
        # Beside arrivals, a plain "Tonnes" is theirs alone, and so is any unit once a heading gives the price's.
        in_column = in_column.set(weights.is_not_null() if in_headings else matching(weights, _TONNES), None)
        in_row = first_of(len(table.body), *(numbers[name].units for name in reversed(PRICES)))

        def places(name: str) -> dict[str, Written]:
            return {
                "the cell": numbers[name].units,
                **in_row_names,
                f"the column {quoted(table.header.heading('unit'))}": in_column,
                "the heading": in_headings.get(name),
                "another price's cell": in_row,
                "another price's heading": next(iter(in_headings.values()), None),
                "a title": in_title,
                "--unit": self._units.get(""),
            }

        main = max(reversed(PRICES), key=lambda name: numbers[name].values.count() > 0)
        priced = count_true(numbers[name].values.is_not_null() for name in PRICES) > 0
        written = {name: first_of(len(table.body), *places(name).values()) for name in PRICES}
        spellings = written[main].filter(priced).drop_nulls().unique().to_list()
        meant = self._settling(spellings, is_lone=len(spellings) == 1 and not written[main].filter(priced).null_count())
        if tell_origins(
            self._report, PRICE_UNIT, places(main), priced, lambda text: _described(meant(text or QUINTAL))
        ):
            self.assumed.add(PRICE_UNIT)

        def converted(name: str) -> pl.Series:
            values, units = numbers[name].values, written[name]
            factor = each(units, lambda text: getattr(price_unit(meant(text)), "factor", None), pl.Float64())
            faults.add(
                values.is_not_null() & units.is_not_null() & factor.is_null(),
                lambda row: (
                    f"the unit {quoted(units[row])} is not rupees per {PRICE_UNITS}{_way_to_weigh(units[row], True)}"
                ),
            )
            if name == main:
                self._report.count("Prices converted from the file's unit", values.is_not_null() & (factor != 1))
            return scaled(values, factor.fill_null(1))

        unit = each(written[main], lambda text: getattr(price_unit(meant(text)), "name", None), pl.String())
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
            if is_foreign(spellings[0]):
                raise KalbhavError(
                    f"{quoted(spellings[0])} has no known unit: its currency is not the rupee. Convert the prices."
                )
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
        if first_of(len(table.body), *places.values()).count() == 0:
            shared = arrivals_in_unit_column(table)
            places[f"the column {quoted(table.header.heading('unit'))}"] = shared
            how = "in each row's unit." if shared.count() else "as tonnes. If it is not, add --arrival-unit."
            self._report.note(f"{quoted(heading)} names no unit, and was read {how}")

        def weight(text: str) -> float | None:
            """The option weighs bags, but not what is counted."""
            return tonnes_in(text) or (None if price_unit(text) else tonnes_in(self._arrival_unit or ""))

        reported = numbers.values.is_not_null()
        if tell_origins(self._report, ARRIVAL_UNIT, places, reported, lambda text: _in_tonnes(weight(text or "tonne"))):
            self.assumed.add(ARRIVAL_UNIT)
        factor = each(first_of(len(table.body), *places.values()).fill_null("tonnes"), weight, pl.Float64())
        self._report.count("Arrivals left out because they are not a plain weight", reported & factor.is_null())
        return scaled(numbers.values, factor)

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


def _in_tonnes(weight: float | None) -> str:
    return "no weight" if weight is None else "tonnes" if weight == 1 else f"{weight * 1000:g} kg"
