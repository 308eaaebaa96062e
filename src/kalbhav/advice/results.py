"""What the advice answers. Rupees are net of all costs; a gain is against selling now, so a loss is negative."""

from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date
from importlib import import_module
from typing import Any

import numpy as np

from kalbhav.advice.codes import Action, Item, Verdict
from kalbhav.advice.notes import Note
from kalbhav.advice.policy import bad_case, chance_worse
from kalbhav.advice.quantity import Quantity
from kalbhav.advice.season.records import SeasonAdvice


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
class Line:
    code: Item
    rupees: int  # a cost is negative


@dataclass(frozen=True)
class Plan:
    """Sell `quintals` at a market on a day, or on its next trading day if it is shut. The rest is sold now."""

    action: Action
    series_id: str
    market: str
    km: float
    day: date
    quintals: float
    expected_net: int  # for the whole lot: the mean over futures, none of which lies above the forecast's range
    outcome: Outcome
    costs: dict[str, int]  # the receipt's, under five heads: commission, storage, loss, freight and allowance
    verdict: Verdict
    price: float  # Rs a quintal: the forecast's likely price at that market on that day, or the offer
    receipt: list[Line]  # for the whole lot
    likely_net: int  # the receipt's sum
    likely_gain: int  # over the `likely_net` of selling now
    vehicles: list[str]  # that `quintals` need; none where no fare is paid or the freight was given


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
    usual_premium: int | None  # Rs a quintal over the own market, negative for a discount; None if it cannot be told
    usual_arrivals: float | None  # quintals a day
    most_quintals: float  # that may be sent there
    ruled_out: Verdict | None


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
    likely_gain: int = 0
    quantity: Quantity | None = None  # as it was understood
    offer: Note | None = None  # the verdict on it
    compared: list[Note] = field(default_factory=list)
    season: SeasonAdvice | None = None  # for a stored crop. All above is the best plan within 30 days


def as_document(record: Any) -> Any:
    """A record as plain values and dates, with each note's English sentence as its `text`."""
    if isinstance(record, list):
        return [as_document(item) for item in record]
    if not is_dataclass(record):
        return record
    document = {each.name: as_document(getattr(record, each.name)) for each in fields(record)}
    return document | {"text": record.text} if isinstance(record, Note) else document


def __getattr__(name: str) -> Any:
    """The room's records were released under this module's name."""
    if name in ("FarmerShare", "RoomPlan", "Sale", "StoredLot"):
        return getattr(import_module("kalbhav.advice.room.records"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
