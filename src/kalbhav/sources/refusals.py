"""Why a file holds no daily quotes, in words that say what to bring instead."""

import re
from collections.abc import Callable, Collection

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.options import column_flag
from kalbhav.sources.quote_columns import NEEDED, hints
from kalbhav.sources.titles import text_of
from kalbhav.tables.cells import matching, quoted
from kalbhav.tables.columns import told_apart
from kalbhav.tables.dates import MONTH_ONLY
from kalbhav.tables.header import Header, Table, TableFinder
from kalbhav.tables.months import MONTH

_PERIOD = re.compile(
    rf"(?i)\b(monthly|weekly|yearly|annual|month.?wise|previous (month|week))\b|(prices?|arrivals?) {MONTH},? \d{{4}}"
)
ACROSS = "(across)"  # the heading of what a wide table's own headings name
_DAILY = "A forecast needs each market's price on each day: download a daily or date-wise report instead."


class NotQuotesError(KalbhavError):
    """A table of something else. Beside tables of quotes, it is only passed over."""


def summary(evidence: str) -> NotQuotesError:
    return NotQuotesError(f"It is a monthly or other periodic summary ({evidence}). {_DAILY}")


def check_table(table: Table, title: str, stated: Collection[str], candidates: Callable[[str], str]) -> None:
    """`stated` is what titles, section lines and options supply. `candidates` offers unused columns for a role."""
    header = table.header
    if "date" in header:
        cells = table.cells("date").drop_nulls()
        if (months := matching(cells, MONTH_ONLY)).sum() > len(cells) / 2:
            raise summary(f"its dates are months, such as {quoted(cells.filter(months)[0])}")
    elif not has_date_parts(header):
        _check_dateless(header, title, stated, candidates)
    _refuse_ties(header)
    if "modal_price" not in header and ("min_price" in header) != ("max_price" in header):
        bound = header.heading("min_price") or header.heading("max_price")
        raise KalbhavError(
            f"It has one bound of the price but no modal price. Its headings are {header}. Name the column of the "
            f"day's usual price, such as {column_flag('modal_price', bound)}."
        )
    if lacking := [name for name in NEEDED if name not in header and name not in stated]:
        options = " ".join(f"--{name} NAME" for name in lacking)
        if "market" in lacking and header.heading("date") == ACROSS:
            raise KalbhavError(
                f"It has days across and no markets, as a summary by commodity does. {_DAILY} If these are one "
                f"market's prices, add {options}."
            )
        where = f"Its sheet {quoted(table.body.sheet)}" if table.body.sheet else "It"
        other = next((name for name in lacking if name != "state"), None)
        sheets = (
            f" If each sheet's name is its {other}, add --column sheets={other} instead; to read one, add --sheet NAME."
        )
        raise KalbhavError(
            f"{where} does not name the {' or the '.join(lacking)}. Add {options}."
            f"{candidates(other or 'state')}{sheets if table.body.sheet and other else ''}"
        )


def has_date_parts(header: Header) -> bool:
    return all(name in header for name in ("day", "month", "year"))


def _refuse_ties(header: Header) -> None:
    names = told_apart(header.headings)
    for role, positions in header.positions.items():
        if len(positions) > 1:
            header.refuse_ties(f"Add {' or '.join(column_flag(role, names[at] or '') for at in positions[:3])}.")


def _check_dateless(header: Header, title: str, stated: Collection[str], candidates: Callable[[str], str]) -> None:
    if "month" in header:
        raise summary(f"it has a column {quoted(header.heading('month'))} and no dates")
    if period := _PERIOD.search(f"{title} {text_of(header.headings)}"):
        raise summary(f"it says {quoted(period[0])} and has no date column")
    if "date" not in stated:
        column = candidates("date") or ' If a column has the dates, add --column "date=HEADING".'
        raise NotQuotesError(
            f"It has no date column. Its headings are {header}. If all its prices are of one day, add "
            f"--date YYYY-MM-DD.{column}"
        )


def no_table(finder: TableFinder) -> KalbhavError:
    if period := _PERIOD.search(" ".join(map(text_of, [*finder.first_rows, finder.nearest.headings]))):
        return summary(f"it says {quoted(period[0])}")
    fullest = max(finder.first_rows, key=lambda row: sum(map(bool, row)), default=())
    header = finder.nearest if finder.nearest.positions else Header(fullest, {})
    if len(months := [cell for cell in header.headings if re.match(MONTH_ONLY, cell or "")]) > 1:
        return summary(f"its headings are months, such as {quoted(months[0])}")
    found = f" The likeliest header is {header}." if any(header.headings) else ""
    lacking = "date" if "modal_price" in header else "modal_price"
    likely = [heading for heading in header.unused().values() if lacking in hints(heading)]
    naming = column_flag(lacking, likely[0] if len(likely) == 1 else "HEADING")
    return KalbhavError(
        f"No table of prices was found in it.{found} It needs a header row such as 'State, Market, Commodity, Date, "
        f"Modal Price'. Name your own headings with {naming}, and so for any other role. If the "
        "headings are the names of markets or crops, add --column headings=market or --column headings=commodity."
    )
