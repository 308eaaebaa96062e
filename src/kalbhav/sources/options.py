"""What the user may say about a file. Names, date and unit fill in only what the file itself does not say."""

import datetime
from typing import TypedDict, get_args

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.units import PRICE_UNITS, price_unit
from kalbhav.tables.cells import quoted
from kalbhav.tables.dates import DateOrder


class Options(TypedDict, total=False):
    state: str | None
    market: str | None
    commodity: str | None
    date: datetime.date | None
    unit: str | None
    date_order: DateOrder | None
    sheet: str | None
    source: str | None


def check_options(options: Options) -> None:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"Unknown option {min(unknown)!r}. Choose from {', '.join(Options.__annotations__)}.")
    for name, value in options.items():
        if isinstance(value, str) and not (0 < len(value.strip()) <= limits.NAME_LENGTH and value.isprintable()):
            raise KalbhavError(f"--{name.replace('_', '-')} {quoted(value)} is not a name. Give a short, plain one.")
    if options.get("date_order") not in (None, *get_args(DateOrder)):
        raise KalbhavError(f"--date-order must be one of {', '.join(get_args(DateOrder))}.")
    if (unit := options.get("unit")) and price_unit(unit) is None:
        raise KalbhavError(f"--unit {quoted(unit)} is not a known unit. Use {PRICE_UNITS}.")
