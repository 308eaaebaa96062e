"""Published storage lives and costs, each with its source."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from kalbhav.advice.lot import Storage
from kalbhav.names.spelling import plain


class Keeping(NamedTuple):
    """How a crop keeps in one kind of store. None is "not known"; losses are in percent a day."""

    days: int
    coldest_c: float | None
    warmest_c: float | None
    drying_percent: float | None
    rot_percent: float | None
    source: str


class Cost(NamedTuple):
    figure: float
    source: str


def keeping(commodity: str, storage: Storage) -> Keeping | None:
    return _keepings().get((plain(commodity), storage))


@cache
def cost(name: str) -> Cost:
    return next(Cost(float(row["figure"]), row["source"]) for row in data_rows("costs.csv") if row["cost"] == name)


@cache
def _keepings() -> dict[tuple[str, Storage], Keeping]:
    found: dict[tuple[str, Storage], Keeping] = {}
    for row in data_rows("storage.csv"):
        coldest, warmest, drying, rot = (float(row[name]) if row[name] else None for name in Keeping._fields[1:5])
        figures = Keeping(int(row["keeps_days"]), coldest, warmest, drying, rot, row["source"])
        found |= {(plain(name), Storage(row["storage"])): figures for name in row["commodities"].split("|")}
    return found


def data_rows(name: str) -> list[dict[str, str]]:
    text = (files("kalbhav.advice") / "data" / name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))
