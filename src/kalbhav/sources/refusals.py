"""Why a file holds no daily quotes, in words that say what to bring instead."""

import re
from collections.abc import Collection

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.quote_columns import NEEDED
from kalbhav.sources.titles import text_of
from kalbhav.tables.cells import matching, quoted
from kalbhav.tables.dates import MONTH, MONTH_ONLY
from kalbhav.tables.header import Header, Table, TableFinder

_PERIOD = re.compile(
    rf"(?i)\b(monthly|weekly|yearly|annual|month.?wise|previous (month|week))\b|(prices?|arrivals?) {MONTH},? \d{{4}}"
)
_DAILY = "A forecast needs each market's price on each day: download a daily or date-wise report instead."


class NotQuotesError(KalbhavError):
    """A table of something else. Beside tables of quotes, it is only passed over."""


def summary(evidence: str) -> NotQuotesError:
    return NotQuotesError(f"It is a monthly or other periodic summary ({evidence}). {_DAILY}")


def check_table(table: Table, title: str, stated: Collection[str]) -> None:
    """`stated` is what titles, section lines and options supply."""
    header = table.header
    if "date" in header:
        cells = table.cells("date").drop_nulls()
        if (months := matching(cells, MONTH_ONLY)).sum() > len(cells) / 2:
            raise summary(f"its dates are months, such as {quoted(cells.filter(months)[0])}")
    elif not has_date_parts(header):
        _check_dateless(header, title, stated)
    header.refuse_ties()
    if "modal_price" not in header and ("min_price" in header or "max_price" in header):
        raise KalbhavError(
            f"It has minimum or maximum prices but no modal price. Its headings are {header}. "
            "Head the column of the day's usual price 'Modal Price'."
        )
    if lacking := [name for name in NEEDED if name not in header and name not in stated]:
        options = " ".join(f"--{name} NAME" for name in lacking)
        where = f"Its sheet {quoted(table.body.sheet)}" if table.body.sheet else "It"
        one_sheet = " If the sheets differ in that, import each with --sheet NAME." if table.body.sheet else ""
        raise KalbhavError(f"{where} does not name the {' or the '.join(lacking)}. Add {options}.{one_sheet}")


def has_date_parts(header: Header) -> bool:
    return all(name in header for name in ("day", "month", "year"))


def _check_dateless(header: Header, title: str, stated: Collection[str]) -> None:
    if "month" in header:
        raise summary(f"it has a column {quoted(header.heading('month'))} and no dates")
    if period := _PERIOD.search(f"{title} {text_of(header.headings)}"):
        raise summary(f"it says {quoted(period[0])} and has no date column")
    if len(header.positions.get("modal_price", ())) > 1:
        if "market" not in header:
            raise NotQuotesError(f"It is a summary by commodity, with days across and no markets. {_DAILY}")
        raise NotQuotesError("It has several price columns and no date column. Give each price a row, with its date.")
    if "date" not in stated:
        raise NotQuotesError(
            f"It has no date column. Its headings are {header}. "
            "Head the dates 'Date' or, if all are of one day, add --date YYYY-MM-DD."
        )


def no_table(finder: TableFinder) -> KalbhavError:
    if period := _PERIOD.search(" ".join(map(text_of, [*finder.first_rows, finder.nearest.headings]))):
        return summary(f"it says {quoted(period[0])}")
    found = f" The likeliest header is {finder.nearest}." if finder.nearest.positions else ""
    return KalbhavError(
        f"No table of prices was found in it.{found} It needs a header row such as "
        "'State, Market, Commodity, Date, Modal Price', and under it one price a row."
    )
