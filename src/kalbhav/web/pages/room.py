"""The plan for a shared cold room, for its operator."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from kalbhav.advice import Room, plan_room, read_lots
from kalbhav.advice.notes import AdviceError
from kalbhav.advice.room.lots import LotLine
from kalbhav.advice.room.records import RoomPlan
from kalbhav.answers.catalog import Catalog, Market
from kalbhav.answers.language.catalogs import Language
from kalbhav.names.spelling import plain
from kalbhav.runtime.errors import KalbhavError
from kalbhav.web.pages.finding import most_traded_first
from kalbhav.web.pages.forms import Form
from kalbhav.web.rendering import Page


def room(
    catalog: Catalog, market: Market, today: date, typed: Mapping[str, str], languages: Iterable[Language]
) -> Page:
    """The form, and above it the plan once it has been filled in."""
    form = Form(typed)
    values: dict[str, Any] = {"market": market, "form": form, "plan": None, "unreadable": None}
    values |= {"spellings": catalog.spellings, "example": most_traded_first(market.listings)[0].crop}
    if typed:
        try:
            values["plan"] = _plan(catalog, market, today, form, languages)
        except AdviceError as error:
            form.fault, form.fault_line = error.note, error.line
        except KalbhavError as error:
            values["unreadable"] = str(error)
    return Page("room", f"room/{market.slug}.html", values, 400 if typed and not values["plan"] else 200)


def _plan(catalog: Catalog, market: Market, today: date, form: Form, languages: Iterable[Language]) -> RoomPlan | None:
    capacity, celsius = form.number("capacity", required=True), form.number("room_temperature", required=True)
    fee, risk = form.number("fee"), form.number("risk_percent")
    if capacity is None or celsius is None or form.wrong:
        return None
    crops = {
        plain(language.crops.local(listing.crop.name)): listing.crop.name
        for language in languages
        for listing in market.listings
    }
    lots = [replace(lot, commodity=crops.get(plain(lot.commodity), lot.commodity)) for lot in _lots(form)]
    # By its key, since another district of the state may have a market of the same name.
    terms = Room(
        capacity, celsius, fee, market.key, market.state.name, pooled="pooled" in form.typed, risk_percent=risk
    )
    try:
        return plan_room(catalog.outlook, lots, terms, today=today)
    except AdviceError as error:
        if error.note.values.get("market") == market.key:
            error.note.values["market"] = market.name
        raise


def _lots(form: Form) -> list[LotLine]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "lots.csv"
        path.write_text(form.typed.get("lots", ""), encoding="utf-8", newline="")
        try:
            return read_lots(path)
        except AdviceError:
            raise
        except KalbhavError as error:
            raise KalbhavError(str(error).replace(str(path), path.name)) from error
