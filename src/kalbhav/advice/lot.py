"""What a farmer asks about. None means "use the default", which the advice then states."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date
from enum import StrEnum, auto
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
    "capacity": (0.01, 1_000_000.0),
    "chance_worse_percent": (0.0, 100.0),
    "fair_share_percent": (0.0, 100.0),
}


class Storage(StrEnum):
    NONE = auto()
    AMBIENT = auto()
    COLD = auto()


@dataclass(frozen=True)
class Lot:
    quintals: float
    storage: Storage | None = None
    fee: float | None = None  # Rs a quintal a day
    flat_fee: float | None = None  # Rs a quintal, for a stay of any length
    room_temperature: float | None = None  # °C; giving it means cold storage
    age_days: float | None = None
    keeps_days: float | None = None  # from harvest, in place of the published storage life
    loss_percent: float | None = None  # a day in store, drying and rot together
    cash_by: date | None = None
    offer: float | None = None  # Rs a quintal in hand, with no commission or freight to pay
    market_km: float | None = None  # by road to the lot's own market
    # Candidates, as rows of the outlook, each with its km by road or None to take that from the map.
    markets: Mapping[int, float | None] | None = None
    radius_km: float | None = None  # 0 rules out travel; by default it applies only when no market is named
    freight: float | None = None  # Rs a quintal a km, in place of a vehicle's fare
    commission_percent: float | None = None  # all that a market takes from the seller
    risk_percent: float | None = None  # of the lot's value, that a bad case may lose
    fetches_premium: bool = False  # the lot is as good as what the dearer markets usually get
    said_in_quintals: bool = True  # and not worked out from another unit; only then can its size be a slip

    def __post_init__(self) -> None:
        check_ranges(self)
        for km in (self.markets or {}).values():
            check_range("market_km", km)
        if self.room_temperature is not None and self.storage not in (None, Storage.COLD):
            raise AdviceError(note(Fault.TEMPERATURE_WITHOUT_COLD))


def check_ranges(record: Any) -> None:
    for field in fields(record):
        if field.name in RANGES:
            check_range(field.name, getattr(record, field.name))


def check_range(name: str, value: float | None) -> None:
    low, high = RANGES[name]
    if value is not None and not low <= value <= high:
        raise AdviceError(note(Fault.OUT_OF_RANGE, field=name, value=value, low=low, high=high))
