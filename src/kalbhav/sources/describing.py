"""How a file was understood, in a line for every import and in full for a dry run."""

from collections.abc import Iterator

import polars as pl

from kalbhav.sources.options import role_word
from kalbhav.sources.quote_columns import VOCABULARY
from kalbhav.sources.report import Report
from kalbhav.tables.cells import quoted

_ROWS_SHOWN, _ORIGINS_SHOWN, _HEADINGS_SHOWN = 5, 4, 12
_LABELS = {"unit": "price unit", "min_price": "minimum", "max_price": "maximum"}


def in_short(report: Report) -> str:
    first, last = min(report.days), max(report.days)
    days = f"of {first}" if first == last else f"from {first} to {last}"
    prices = "; ".join(list(report.origins.get("unit", {}))[:2])
    column = next(iter(report.origins.get("modal_price", {})), None)
    parts = [f"read {report.rows:,} {'row' if report.rows == 1 else 'rows'} {days}."]
    if prices:
        parts.append(f"Prices{f' in {column}' if column else ''} are {prices}.")
    if report.ignored:
        parts.append(f"Ignored {_listed(list(map(quoted, report.ignored)), _HEADINGS_SHOWN, ', ')}.")
    return " ".join(parts)


def in_full(report: Report) -> Iterator[str]:
    """As far as the reading got."""
    lines = {
        _LABELS.get(role) or role_word(role).replace("_", " "): _listed(
            list(report.origins[role]), _ORIGINS_SHOWN, "; "
        )
        for role in VOCABULARY.columns
        if role in report.origins
    }
    if report.ignored:
        lines["ignored"] = ", ".join(map(quoted, report.ignored))
    width = max(map(len, lines), default=0)
    yield from (f"  {label:<{width}}  {text}" for label, text in lines.items())
    if report.rows:
        yield "Rows as they would be stored, with prices in rupees for one unit:"
        yield from _table(report.sample)


def _table(quotes: pl.DataFrame) -> Iterator[str]:
    """Some rows from all through the file, with one of each unit and source."""
    rows = quotes.with_row_index("row")
    spread = rows.gather_every(-(-len(rows) // _ROWS_SHOWN))
    shown = (
        pl.concat([rows.unique(["unit", "source"], keep="first").head(_ROWS_SHOWN), spread]).unique("row").sort("row")
    )
    columns = [
        [role_word(cells.name) if cells.name != "arrivals_tonnes" else "tonnes", *map(_cell, cells)]
        for cells in shown.drop("row", *([] if shown["weighted"].any() else ["weighted"]))
        if cells.count()
    ]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _cell(value: object) -> str:
    return "" if value is None else f"{value:,.10g}" if isinstance(value, float) else str(value)[:30]


def _listed(items: list[str], most: int, separator: str) -> str:
    return separator.join(items[:most]) + (f"{separator}..." if len(items) > most else "")
