"""Published storage lives and costs, each with its source."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from kalbhav.advice.lot import Storage
from kalbhav.names.classes import commodity_class
from kalbhav.names.spelling import plain, plain_state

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
    """How a crop keeps in one kind of store. None is "not known"; losses are in percent a day."""

    days: int
    coldest_c: float | None
    warmest_c: float | None
    drying_percent: float | None
    rot_percent: float | None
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
    return _IS_DRY.get(plain(commodity), commodity_class(commodity) in _DRY_CLASSES)


def keeping(commodity: str, storage: Storage) -> Keeping | None:
    own = _keepings().get((plain(commodity), storage))
    return own or (_keepings().get((plain(_ANY_DRY_CROP), storage)) if is_dry(commodity) else None)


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
        coldest, warmest, drying, rot = (float(row[name]) if row[name] else None for name in Keeping._fields[1:5])
        figures = Keeping(int(row["keeps_days"]), coldest, warmest, drying, rot, row["source"] or None)
        found |= {(plain(name), Storage(row["storage"])): figures for name in row["commodities"].split("|")}
    return found


@cache
def data_rows(name: str) -> list[dict[str, str]]:
    text = (files("kalbhav.advice") / "data" / name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))
