"""Rows with the same names and date become one price. Whatever in the file tells them apart must not be lost unseen."""

import re
from collections.abc import Mapping

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.options import column_flag, ignore_flag
from kalbhav.sources.quote_columns import NAMES
from kalbhav.sources.report import Report
from kalbhav.sources.titles import labels_in
from kalbhav.sources.unused import NUMBER, Spare
from kalbhav.tables.cells import quoted
from kalbhav.tables.columns import plain
from kalbhav.tables.header import Table

_KEY = pl.struct(*NAMES, "date", "unit", "source").hash().alias("key")
_REMARKS = re.compile(r"\b(remarks?|notes?|comments?|trend|change)\b|टिप्पणी|शेरा")
# Published data repeat a few rows. Fewer than this share is worth only a note.
_SHARE = 0.01
_ROWS_REMEMBERED = 2_000_000


def _rivals(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows that share their key with another price."""
    rows = rows.drop_nulls("modal_price").filter(pl.col("key").is_duplicated())
    return rows.filter(pl.col("modal_price").n_unique().over("key") > 1)


def _told_apart(rivals: pl.DataFrame, by: str) -> pl.DataFrame:
    return rivals.filter(pl.col(by).n_unique().over("key") > 1)


def check_columns(table: Table, spares: list[Spare], quotes: pl.DataFrame, keep: pl.Series, report: Report) -> None:
    """`keep` is which of the table's rows the quotes are."""
    cells = {spare.position: table.body.column(spare.position).filter(keep) for spare in spares}
    spares = [spare for spare in spares if _may_be_a_name(spare, cells[spare.position])]
    if not spares:
        return
    rivals = _rivals(quotes.select(_KEY, "modal_price", *(cells[s.position].alias(str(s.position)) for s in spares)))
    telling = []
    for spare in sorted(spares, key=lambda spare: (spare.holds == NUMBER, len(spare.examples))):
        if (rows := len(_told_apart(rivals, str(spare.position)))) >= max(_SHARE * len(quotes), 1):
            telling.append(spare)
        elif rows:
            report.note(f"A few rows differ only in {quoted(spare.heading)} and price, and are blended.")
    if telling:
        roles = [role for role in ("market", "commodity", "variety") if role not in table.header] or ["market"]
        if telling[0].holds in ("market", "commodity", "state"):
            roles = [telling[0].holds]
        ways = "; ".join(f"if it is the {role}, add {column_flag(role, telling[0].heading)}" for role in roles)
        raise KalbhavError(
            f"Its column {telling[0]} tells apart rows that would be blended into one price. I{ways[1:]}. "
            f"To take their median, add {' '.join(ignore_flag(spare.heading) for spare in telling)}."
        )


def _may_be_a_name(spare: Spare, cells: pl.Series) -> bool:
    if spare.holds == "date" or spare.is_serial or _REMARKS.search(plain(spare.heading)):
        return False
    # Numbers are names if they are headed as codes, or if a few whole ones recur.
    is_whole = all(re.fullmatch(r"\d+", example) for example in spare.examples)
    return spare.holds != NUMBER or spare.is_code or (is_whole and cells.n_unique() * 2 <= len(cells))


class Places:
    """The same for a row's sheet, and for the last line above it that was not understood."""

    def __init__(self) -> None:
        self._parts: list[pl.DataFrame] = []
        self._rows = 0

    def add(self, quotes: pl.DataFrame, places: Mapping[str, pl.Series | str | None]) -> None:
        if self._rows < _ROWS_REMEMBERED and (self._parts or not quotes.is_empty()):
            self._rows += len(quotes)
            columns = {name: pl.lit(place).cast(pl.String) for name, place in places.items()}
            self._parts.append(quotes.head(_ROWS_REMEMBERED).select(_KEY, "modal_price", **columns))

    def check(self) -> None:
        rows = pl.concat(self._parts) if self._parts else pl.DataFrame()
        for place in ("sheet", "line") if self._parts else ():
            if rows[place].n_unique() > 1 and len(found := _told_apart(_rivals(rows), place)) >= _SHARE * len(rows):
                raise _blended(place, found[place].drop_nulls().unique(maintain_order=True).to_list())


def _blended(place: str, names: list[str]) -> KalbhavError:
    start = (
        f"Its {place}s {', '.join(map(quoted, names[:4]))} tell apart rows that would be blended into one price. If "
        "they name markets, add "
    )
    if place == "sheet":
        return KalbhavError(
            f"{start}--column sheets=market (or commodity, or variety). Otherwise import each with --sheet NAME."
        )
    labels = labels_in(names[0])
    way = column_flag("market", labels[0][0]) if labels else "--column lines=market"
    ignoring = " ".join(map(ignore_flag, [labels[0][0]] if labels else names[:10]))
    return KalbhavError(f"{start}{way} (or commodity, or variety). To take their median, add {ignoring}.")
