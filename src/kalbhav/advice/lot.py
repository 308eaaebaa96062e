"""What a farmer asks about. None means "use the default", which the advice then states."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum, auto

from kalbhav.advice.codes import Fault
from kalbhav.advice.notes import AdviceError, note
from kalbhav.advice.quantity import Quantity
from kalbhav.advice.ranges import RANGES as RANGES
from kalbhav.advice.ranges import check_range as check_range
from kalbhav.advice.ranges import check_ranges as check_ranges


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
    quantity: Quantity | None = None  # `quintals` as the farmer said them

    def __post_init__(self) -> None:
        check_ranges(self)
        for km in (self.markets or {}).values():
            check_range("market_km", km)
        if self.room_temperature is not None and self.storage not in (None, Storage.COLD):
            raise AdviceError(note(Fault.TEMPERATURE_WITHOUT_COLD))
