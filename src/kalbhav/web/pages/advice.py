"""Sell or store, for one lot."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from kalbhav.advice.codes import Action, Caution, Verdict
from kalbhav.advice.english import SENTENCES
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.notes import AdviceError
from kalbhav.advice.one_lot import advise
from kalbhav.advice.results import Advice, Plan
from kalbhav.advice.scenarios import Futures
from kalbhav.answers.catalog import Catalog, Listing
from kalbhav.web.pages.forms import Form
from kalbhav.web.rendering import Page

CASH_DAYS = {"0": 0, "3": 3, "7": 7, "14": 14}
FOLDED_FIELDS = (
    "offer",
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
# The page's frame says these already.
_IN_THE_FRAME = (Caution.SIMULATED, Caution.OTHER_MODELS_CASES, Caution.ESTIMATED_PRICE)
_OTHER_PLANS = 3


def advice(catalog: Catalog, listing: Listing, today: date, typed: Mapping[str, str]) -> Page:
    """The form, and above it the answer once it has been filled in."""
    form = Form(typed)
    values: dict[str, Any] = {"listing": listing, "form": form, "advice": None, "spellings": catalog.spellings}
    values |= {"folded": FOLDED_FIELDS, "cash_days": CASH_DAYS}
    if "quintals" in typed:
        try:
            if lot := _read_lot(form, Futures(catalog.outlook, today).today):
                values |= _answer(advise(catalog.outlook, listing.row, lot, today))
        except AdviceError as error:
            form.fault = error.note
    return Page("advice", f"advice/{listing.slug}.html", values, 400 if form.wrong or form.fault else 200)


def _read_lot(form: Form, first_day: date) -> Lot | None:
    """Days count from the advice's first day, which is not today on the eve of a forecast or after its end."""
    numbers: dict[str, Any] = {name: form.number(name, name == "quintals") for name in ("quintals", *FOLDED_FIELDS)}
    if form.wrong:
        return None
    days = CASH_DAYS.get(form.typed.get("cash_days", ""))
    storage = next((kind for kind in Storage if kind == form.typed.get("storage")), None)
    return Lot(storage=storage, cash_by=None if days is None else first_day + timedelta(days=days), **numbers)


def _answer(advice: Advice) -> dict[str, Any]:
    return {
        "advice": advice,
        "acts": advice.plan is not advice.now,
        "cautions": [caution for caution in advice.cautions if caution.code not in _IN_THE_FRAME],
        "others": [(plan, SENTENCES[plan.verdict]) for plan in _other_plans(advice)],
    }


def _other_plans(advice: Advice) -> list[Plan]:
    """For each market, its best plan that was not advised."""
    best: dict[str, Plan] = {}
    for plan in sorted(advice.plans, key=lambda plan: -plan.outcome.expected_gain):
        if plan.verdict is not Verdict.ADVISED and plan.action is not Action.SPLIT:
            best.setdefault(plan.series_id, plan)
    own = best.pop(advice.series_id, None)
    return [plan for plan in (own, *best.values()) if plan][:_OTHER_PLANS]
