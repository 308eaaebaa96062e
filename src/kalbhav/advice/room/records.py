"""What a room's plan holds. Rupees are net of all costs, and a gain is against selling now."""

from dataclasses import dataclass
from datetime import date

from kalbhav.advice.notes import Note
from kalbhav.advice.results import Outcome


@dataclass(frozen=True)
class Sale:
    day: date
    quintals: float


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
    sales: list[Sale]  # of what is stored, by day
    sell_order: int | None  # 1 for the lots that leave the room first
    outcome: Outcome
    cautions: list[Note]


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
