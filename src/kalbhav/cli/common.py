"""Options and output that several commands share."""

import json
from datetime import date, datetime
from typing import Annotated, Any

import typer

from kalbhav.errors import KalbhavError
from kalbhav.home import Home

SIMULATED_NOTICE = "SIMULATED prices: invented for demonstration, not from any real market."


def parse_date(text: str) -> date:
    for spelling in ("%Y-%m-%d", "%d/%m/%Y", "%d-%m-%Y"):
        try:
            return datetime.strptime(text.strip(), spelling).date()
        except ValueError:
            continue
    raise typer.BadParameter(f"{text!r} is not a date. Write it as YYYY-MM-DD.")


def date_option(description: str) -> Any:
    return typer.Option(parser=parse_date, metavar="DATE", help=description)


State = Annotated[str | None, typer.Option(help="The market's state, where its name is not enough.")]
Variety = Annotated[str | None, typer.Option(help="One variety of the commodity.")]
Origin = Annotated[date | None, date_option("The first forecast day. By default, the day after the newest quote.")]
ModelName = Annotated[str, typer.Option("--model", help="A model's name, or your own as package.module:Class.")]
ModelSettings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model. May be repeated.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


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


def print_json(document: Any) -> None:
    print(json.dumps(document, default=date.isoformat, allow_nan=False))
