"""What a room's plan holds. Rupees are net of all costs. A gain is that of the receipts, over selling now."""

from dataclasses import dataclass, field
from datetime import date

from kalbhav.advice.lot_list.matching import LeftOut
from kalbhav.advice.notes import Note
from kalbhav.advice.results import Line, Outcome


@dataclass(frozen=True)
class Sale:
    day: date
    quintals: float
    price: float = 0.0  # Rs a quintal: the forecast's likely one
    receipt: list[Line] = field(default_factory=list)
    likely_net: int = 0  # the receipt's sum
    net_now: int = 0  # for the same quintals


@dataclass(frozen=True)
class StoredLot:
    line: int
    farmer: str
    series_id: str
    market: str
    commodity: str
    variety: str | None
    quintals: float
    stored: float
    sell_now: float
    sales: list[Sale]  # of what is stored: one, or none
    sell_order: int | None  # 1 for the lots that leave the room first
    outcome: Outcome  # of the plan
    cautions: list[Note]
    best_day: date | None = None  # on which to sell it from the room; None if it cannot be stored
    if_stored: Outcome | None = None  # of the whole lot, until that day


@dataclass(frozen=True)
class FarmerShare:
    farmer: str
    quintals: float
    stored: float
    alone: Outcome
    pooled: Outcome
    pool_basis_points: int  # of the room's gain or loss; they add up to 10,000 when anything is stored


@dataclass(frozen=True)
class RoomPlan:
    origin: date
    today: date
    model: str
    simulated: bool
    capacity: float
    stored: float
    pooled: bool
    outcome: Outcome
    tail_loss: int  # the mean loss in the worst tenth of cases (CVaR); negative if even those gain
    lots: list[StoredLot]  # in the order of selling, then those that are not stored
    farmers: list[FarmerShare]
    cautions: list[Note]
    defaults: list[Note]
    left_out: list[LeftOut] = field(default_factory=list)
    read: list[Note] = field(default_factory=list)  # how the list was understood
