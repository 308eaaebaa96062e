"""The archive holds wholesale prices in rupees. A file may say that some or all of its own are not."""

import re

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.options import ignore_flag
from kalbhav.tables.cells import matching, parse_text, quoted
from kalbhav.tables.columns import plain
from kalbhav.tables.header import Table
from kalbhav.tables.words import RUPEES, any_of

# Some tables give each bound a row of its own.
NOT_WHOLESALE = any_of(
    "retail consumer farm.?gate producer min(?:imum)? max(?:imum)?",
    "खुदरा फुटकर किरकोळ ಚಿಲ್ಲರೆ ଖୁଚୁରା சில்லறை ചില്ലറ છૂટક ਪ੍ਰਚੂਨ చిల్లర খুচর",
)
WHOLESALE = any_of("wholesale modal mandi", "थोक घाऊक ಸಗಟು ପାଇକାର மொத்த മൊത്ത જથ્થાબંધ ਥੋਕ టోకు পাইকার")
_IN_RUPEES = re.compile(rf"(?<![a-z]){RUPEES}(?![a-z])")


def check_currency(table: Table, stated: pl.Series | None) -> None:
    for currency in parse_text(table.cells("currency")).drop_nulls().unique().sort():
        if not _IN_RUPEES.search(plain(currency)) or re.search("nepal|pak|lanka", plain(currency)):
            raise _foreign(currency, table.header.heading("currency"))
    if stated is not None and stated.count():
        refuse_currency(stated.drop_nulls()[0])


def refuse_currency(remark: str) -> None:
    raise _foreign(remark, remark)


def _foreign(currency: str, where: str) -> KalbhavError:
    return KalbhavError(
        f"It gives the currency as {quoted(currency)}, and only Indian rupees can be stored. Convert the prices or, "
        f"if they are in rupees after all, add {ignore_flag(where)}."
    )


def other_rows(table: Table) -> pl.Series:
    """Those whose type of price is stated, and is not wholesale."""
    types = parse_text(table.cells("price_type"))
    return types.is_not_null() & ~matching(types, f"(?i){WHOLESALE}")


def none_is_wholesale(heading: str) -> KalbhavError:
    return KalbhavError(
        f"Its column {quoted(heading)} says that its prices are retail or of another type, and not wholesale. "
        f"To store them all the same, add {ignore_flag(heading)}."
    )
