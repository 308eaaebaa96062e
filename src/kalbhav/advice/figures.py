"""Storage lives, losses and costs, each with its source. The advice for 30 days and the season's both ask here."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from kalbhav.advice.lot import Storage
from kalbhav.names.classes import commodity_class
from kalbhav.names.spelling import plain, plain_state
from kalbhav.names.staples import staple_of

DAYS_A_MONTH = 365.25 / 12

_DRY_CLASSES = ("cereal", "pulse", "oilseed", "spice", "sugar")
# What the class of a crop does not tell.
_FRESH = """Garlic; Snow Mountain Garlic; Ginger(Green); Turmeric(raw); Curry Leaf; basil; Coconut; Coconut Seed;
    Sugarcane; Groundnut pods(raw)"""
_DRY = (
    "Cotton; Lint; Jute; Arecanut(Betelnut/Supari); Arecanut; Betelnuts; Cashewnuts; Coffee; Isabgul(Psyllium); Tobacco"
)
_IS_DRY = {plain(name): is_dry for names, is_dry in ((_FRESH, False), (_DRY, True)) for name in names.split(";")}
_ANY_DRY_CROP = "any dry crop"


class Keeping(NamedTuple):
    """How a crop keeps in one kind of store. None is "not known"."""

    days: int
    coldest_c: float | None
    warmest_c: float | None
    drying_percent: float | None  # a day
    monthly_loss_percent: float | None  # by drying and rot together
    is_life_assumed: bool
    is_loss_assumed: bool
    source: str | None


class Cost(NamedTuple):
    figure: float
    source: str


class Charges(NamedTuple):
    """What a market takes from the seller."""

    commission_percent: float
    handling: float  # Rs a quintal, for unloading and weighing
    source: str | None


def is_dry(commodity: str) -> bool:
    """Whether it is sold dry, like grain, and so keeps for months and has other charges than fresh produce."""
    if staple := staple_of(commodity):
        return staple.dry
    return _IS_DRY.get(plain(commodity), commodity_class(commodity) in _DRY_CLASSES)


def keeping(commodity: str, storage: Storage) -> Keeping | None:
    """The crop's own, or else its family's, or else that of any dry crop."""
    names = [commodity, *(staple_of(commodity) or ()), *[_ANY_DRY_CROP] * is_dry(commodity)]
    return next(filter(None, (_keepings().get((plain(name), storage)) for name in names)), None)


@cache
def charges(commodity: str, state: str | None) -> Charges:
    """Those of the state, or else of the row that names none."""
    kind = "dry" if is_dry(commodity) else "fresh"
    rows = {
        plain_state(name): row
        for row in data_rows("charges.csv")
        if row["crops"] == kind
        for name in row["states"].split("|")
    }
    row = rows.get(plain_state(state or ""), rows[""])
    return Charges(float(row["commission_percent"]), float(row["handling"]), row["source"] or None)


@cache
def cost(name: str) -> Cost:
    return next(Cost(float(row["figure"]), row["source"]) for row in data_rows("costs.csv") if row["cost"] == name)


@cache
def _keepings() -> dict[tuple[str, Storage], Keeping]:
    found: dict[tuple[str, Storage], Keeping] = {}
    for row in data_rows("storage.csv"):
        coldest, warmest, drying, loss = (float(row[name]) if row[name] else None for name in Keeping._fields[1:5])
        life_assumed, loss_assumed = (name in row["assumed"].split("|") for name in ("life", "loss"))
        days, source = int(row["keeps_days"]), row["source"] or None
        figures = Keeping(days, coldest, warmest, drying, loss, life_assumed, loss_assumed, source)
        found |= {(plain(name), Storage(row["storage"])): figures for name in row["commodities"].split("|")}
    return found


@cache
def data_rows(name: str) -> list[dict[str, str]]:
    text = (files("kalbhav.advice") / "data" / name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))
