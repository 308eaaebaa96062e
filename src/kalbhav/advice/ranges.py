"""The numbers that a user can give, and their limits."""

from dataclasses import fields
from typing import Any

from kalbhav.advice.codes import Fault
from kalbhav.advice.notes import AdviceError, note

# The lowest and highest value of each number that a user can give.
RANGES = {
    "quintals": (0.01, 10_000.0),
    "kg_each": (1.0, 200.0),
    "fee": (0.0, 1_000.0),
    "flat_fee": (0.0, 10_000.0),
    "room_temperature": (-30.0, 40.0),
    "age_days": (0.0, 1_000.0),
    "keeps_days": (1.0, 1_000.0),
    "loss_percent": (0.0, 50.0),
    "offer": (1.0, 1_000_000.0),
    "market_km": (0.0, 3_000.0),
    "radius_km": (0.0, 500.0),
    "freight": (0.0, 100.0),
    "commission_percent": (0.0, 50.0),
    "risk_percent": (0.0, 100.0),
    "interest_percent": (0.0, 100.0),
    "monthly_rent": (0.0, 1_000.0),
    "store_handling": (0.0, 2_000.0),
    "monthly_loss_percent": (0.0, 50.0),
    "capacity": (0.01, 1_000_000.0),
    "chance_worse_percent": (0.0, 100.0),
    "fair_share_percent": (0.0, 100.0),
}


def check_ranges(record: Any) -> None:
    for field in fields(record):
        if field.name in RANGES:
            check_range(field.name, getattr(record, field.name))


def check_range(name: str, value: float | None) -> None:
    low, high = RANGES[name]
    if value is not None and not low <= value <= high:
        raise AdviceError(note(Fault.OUT_OF_RANGE, field=name, value=value, low=low, high=high))
