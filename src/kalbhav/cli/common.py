"""Options and output that several commands share."""

import json
import sys
from contextlib import AbstractContextManager, redirect_stdout
from datetime import date, datetime
from typing import Annotated, Any, Literal

import typer

from kalbhav.answers.credit import SIMULATED_NOTICE as SIMULATED_NOTICE
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home

# Counting back or on from a day outside these could leave the calendar.
_YEARS = range(1900, 3000)


def parse_date(text: str) -> date:
    for spelling in ("%Y-%m-%d", "%d/%m/%Y", "%d-%m-%Y"):
        try:
            day = datetime.strptime(text.strip(), spelling).date()
        except ValueError:
            continue
        if day.year not in _YEARS:
            raise typer.BadParameter(f"{text!r} is not in the years {_YEARS[0]} to {_YEARS[-1]}.")
        return day
    raise typer.BadParameter(f"{text!r} is not a date. Write it as YYYY-MM-DD.")


def date_option(description: str) -> Any:
    return typer.Option(parser=parse_date, metavar="DATE", help=description)


Markets = Annotated[
    list[str] | None, typer.Option("--market", metavar="NAME", help="A market's name, or part of it. May be repeated.")
]
Commodities = Annotated[
    list[str] | None,
    typer.Option("--commodity", metavar="NAME", help="A commodity's name, or part of it. May be repeated."),
]
States = Annotated[
    list[str] | None, typer.Option("--state", metavar="NAME", help="Only this state's markets. May be repeated.")
]
State = Annotated[str | None, typer.Option(help="The market's state, where its name is not enough.")]
Variety = Annotated[str | None, typer.Option(help="One variety of the commodity.")]
Origin = Annotated[date | None, date_option("The first forecast day. By default, the day after the newest quote.")]
ModelName = Annotated[str, typer.Option("--model", help="A model's name, or your own as package.module:Class.")]
ModelSettings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model. May be repeated.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

# What a price file does not say of itself.
DateOrder = Annotated[
    Literal["day-first", "month-first", "year-first", "swapped"] | None,
    typer.Option(case_sensitive=False, help="How to read dates such as 03/04/2024."),
]
Unit = Annotated[str | None, typer.Option(help="What the prices are for, such as kg, '20 kg' or 'crate=25 kg'.")]
ArrivalUnit = Annotated[str | None, typer.Option(help="What the arrivals are in, such as quintal or '50 kg'.")]
Sheet = Annotated[str | None, typer.Option(help="The workbook's sheet to read.")]
FileDate = Annotated[date | None, date_option("The date, for a file that does not give it.")]
NamedColumns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="ROLE=HEADING", help="A column's heading, as in price=Kimmat. May be repeated."),
]
Ignored = Annotated[
    list[str] | None,
    typer.Option("--ignore", metavar="HEADING", help="A column, or words of a title, to pass over. May be repeated."),
]
TrustPrices = Annotated[bool, typer.Option("--trust-prices", help="Store prices that seem to be in another unit.")]


def home_of(context: typer.Context) -> Home:
    return context.find_root().obj


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """`NAME=VALUE` pairs, each value read as JSON where it is that and as text otherwise."""
    settings = {}
    for pair in pairs or []:
        name, equals, text = pair.partition("=")
        if not equals:
            raise KalbhavError(f"--set {pair} has no value. Write it as --set NAME=VALUE.")
        try:
            settings[name] = json.loads(text)
        except ValueError:
            settings[name] = text
    return settings


def printing_aside() -> AbstractContextManager[Any]:
    """Sends what a user's own model prints to standard error, so that standard output holds only results."""
    return redirect_stdout(sys.stderr)


def print_json(document: Any) -> None:
    print(json.dumps(document, default=date.isoformat, allow_nan=False))
