"""What the advice answers. Rupees are net of all costs; a gain is against selling now, so a loss is negative."""

from dataclasses import dataclass, fields, is_dataclass
from datetime import date
from importlib import import_module
from typing import Any

import numpy as np

from kalbhav.advice.codes import Action, Verdict
from kalbhav.advice.notes import Note
from kalbhav.advice.policy import bad_case, chance_worse


@dataclass(frozen=True)
class Outcome:
    expected_gain: int
    bad_case: int  # one case in ten gains this or less
    chance_worse: float  # 0 to 1

    @classmethod
    def of(cls, gains: np.ndarray) -> "Outcome":
        """From the gain in each of equally likely futures."""
        return cls(round(gains.mean()), round(float(bad_case(gains))), float(chance_worse(gains)))


NO_CHANGE = Outcome(0, 0, 0.0)


@dataclass(frozen=True)
class Plan:
    """Sell `quintals` at a market on a day, or on its next trading day if it is shut. The rest is sold now."""

    action: Action
    series_id: str
    market: str
    km: float
    day: date
    quintals: float
    expected_net: int  # for the whole lot
    outcome: Outcome
    costs: dict[str, int]  # expected: commission, storage, loss, freight, and the allowance for forecast error
    verdict: Verdict


@dataclass(frozen=True)
class Candidate:
    """Another market at first sight: the whole lot at today's middle forecast, before any allowance for risk."""

    series_id: str
    market: str
    variety: str | None
    km: float
    last_price: float
    last_day: date
    chance_open: float  # today
    net: int


@dataclass(frozen=True)
class Advice:
    headline: Note  # its code is the action
    action: Action
    expected_gain: int
    bad_case: int
    chance_worse: float
    series_id: str
    state: str
    market: str
    commodity: str
    variety: str | None
    quintals: float
    last_price: float
    last_day: date
    origin: date
    today: date
    model: str
    simulated: bool
    now: Plan  # selling now: at the lot's own market, or to the offer where that is better
    plan: Plan  # the advised one, which may be `now`
    plans: list[Plan]  # the own market on each day, the best day at the likeliest other markets, and splits
    candidates: list[Candidate]  # the best first
    cautions: list[Note]
    defaults: list[Note]


def as_document(record: Any) -> Any:
    """A record as plain values and dates, with each note's English sentence as its `text`."""
    if isinstance(record, list):
        return [as_document(item) for item in record]
    if not is_dataclass(record):
        return record
    document = {field.name: as_document(getattr(record, field.name)) for field in fields(record)}
    return document | {"text": record.text} if isinstance(record, Note) else document


def __getattr__(name: str) -> Any:
    """The room's records were released under this module's name."""
    if name in ("FarmerShare", "RoomPlan", "Sale", "StoredLot"):
        return getattr(import_module("kalbhav.advice.room.records"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
