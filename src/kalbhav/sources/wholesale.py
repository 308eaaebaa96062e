"""The archive holds wholesale prices in rupees. A file may say that some or all of its own are not."""

import re

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.options import ignore_flag
from kalbhav.tables.cells import matching, parse_text, quoted
from kalbhav.tables.columns import plain
from kalbhav.tables.header import Table
from kalbhav.tables.words import RUPEES, any_of

RETAIL = any_of("retail consumer", "खुदरा फुटकर किरकोळ ಚಿಲ್ಲರೆ ଖୁଚୁରା சில்லறை ചില്ലറ છૂટક ਪ੍ਰਚੂਨ చిల్లర খুচর")
WHOLESALE = any_of("wholesale", "थोक घाऊक ಸಗಟು ପାଇକାର மொத்த മൊത്ത જથ્થાબંધ ਥੋਕ టోకు পাইকার")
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


def retail_rows(table: Table) -> pl.Series:
    return matching(table.cells("price_type"), f"(?i){RETAIL}")


def only_retail(heading: str) -> KalbhavError:
    return KalbhavError(
        f"Its column {quoted(heading)} says that all its prices are retail, and forecasts are of wholesale prices. "
        f"To store them all the same, add {ignore_flag(heading)}."
    )
