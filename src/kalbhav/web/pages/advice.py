"""Sell or store, for one lot."""

from collections.abc import Mapping
from datetime import date, timedelta
from functools import partial
from typing import Any
from urllib.parse import urlencode

from kalbhav.advice.codes import Caution
from kalbhav.advice.doubts import is_credible
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.notes import AdviceError
from kalbhav.advice.quantity import (
    KG_PER_QUINTAL,
    LONGEST_QUANTITY,
    Unit,
    check_weighed,
    kg_in,
    size_and_offer,
    unit_named,
)
from kalbhav.advice.results import Advice
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.season import Holding
from kalbhav.answers.advice import tell
from kalbhav.answers.catalog import Catalog, Listing
from kalbhav.answers.receipts import UNIT_NAMES
from kalbhav.answers.whole_advice import advise_from_release
from kalbhav.names.staples import staple_of
from kalbhav.runtime import clock
from kalbhav.web.pages.forms import Form
from kalbhav.web.rendering import Page

CASH_DAYS = {"0": 0, "3": 3, "7": 7, "14": 14, "30": 30, "60": 60, "90": 90, "120": 120}
FOLDED_FIELDS = (
    "age_days",
    "keeps_days",
    "loss_percent",
    "fee",
    "room_temperature",
    "market_km",
    "radius_km",
    "freight",
    "commission_percent",
    "risk_percent",
)
SEASON_FIELDS = ("monthly_rent", "store_handling", "monthly_loss_percent", "interest_percent")
# The page's frame says these already.
_IN_THE_FRAME = (Caution.SIMULATED, Caution.OTHER_MODELS_CASES, Caution.ESTIMATED_PRICE)


def advice(catalog: Catalog, listing: Listing, today: date, typed: Mapping[str, str]) -> Page:
    """The form, and above it the answer once it has been filled in."""
    typed = dict(typed)
    if "quintals" in typed:  # the field's released name
        typed.setdefault("quantity", typed.pop("quintals"))
    form, state = Form(typed), listing.market.state.name
    values: dict[str, Any] = {"listing": listing, "form": form, "advice": None, "spellings": catalog.spellings}
    values |= {"folded": FOLDED_FIELDS, "cash_days": CASH_DAYS, "units": UNIT_NAMES, "longest": LONGEST_QUANTITY}
    staple = staple_of(listing.crop.name)
    values |= {"staple": staple, "season_fields": SEASON_FIELDS}
    try:
        check_weighed(listing.crop.name, listing.last_price)
        held: dict[str, Any] = {name: form.number(name) for name in SEASON_FIELDS}
        held |= {name: typed.get(name) == "on" for name in ("in_store", "pledge_loan")}
        if "quantity" in typed and (lot := _read_lot(form, state, Futures(catalog.outlook, today).today)):
            answer = advise_from_release(catalog.release, listing.row, lot, Holding(**held), today, clock.now())
            values |= {"advice": answer, "tell": partial(tell, advice=answer, spellings=catalog.spellings)}
            values |= {"in_the_frame": _IN_THE_FRAME, "ways_out": _ways_out(answer, typed)}
    except AdviceError as error:
        form.fault = error.note
    values["weights"] = {unit: kg_in(unit, state) for unit in (Unit.CRATE, Unit.BAG, Unit.MAUND)}
    return Page("advice", f"advice/{listing.slug}.html", values, 400 if form.wrong or form.fault else 200)


def _read_lot(form: Form, state: str, first_day: date) -> Lot | None:
    """Days count from the advice's first day, which is not today on the eve of a forecast or after its end."""
    typed = form.typed
    numbers: dict[str, Any] = {name: form.number(name) for name in FOLDED_FIELDS}
    offer, kg_each = form.number("offer"), form.number("kg_each")
    if form.wrong:
        return None
    unit, offer_per = (unit_named(typed.get(name, "")) or Unit.QUINTAL for name in ("unit", "offer_per"))
    days = CASH_DAYS.get(typed.get("cash_days", ""))
    return Lot(
        **size_and_offer(None, typed["quantity"], offer, offer_per, state, kg_each, unit),
        storage=next((kind for kind in Storage if kind == typed.get("storage")), None),
        cash_by=None if days is None else first_day + timedelta(days=days),
        fetches_premium=typed.get("fetches_premium") == "on",
        **numbers,
    )


def _ways_out(answer: Advice, typed: Mapping[str, str]) -> dict[str, str]:
    """For the cautions that one tap can settle, the query that asks again."""
    changes: dict[str, dict[str, str]] = {
        Caution.DOUBTFUL_QUANTITY: {"quantity": f"{answer.quintals:g}", "unit": Unit.KG},
        Caution.PAYS_A_PREMIUM: {"fetches_premium": "on"},
    }
    if answer.offer and is_credible(answer.offer.values["price"] * KG_PER_QUINTAL, answer.last_price):
        changes[Caution.DOUBTFUL_OFFER] = {"offer": f"{answer.offer.values['price']:g}", "offer_per": Unit.KG}
    given = {name: text for name, text in typed.items() if text}
    return {code: urlencode(given | change) for code, change in changes.items()}
