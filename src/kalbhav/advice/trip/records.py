"""What a cooperative asks about a vehicle, and its plan. A gain is that of the receipts, over selling at home now."""

from dataclasses import dataclass
from datetime import date

from kalbhav.advice.codes import Verdict
from kalbhav.advice.lot_list.matching import LeftOut
from kalbhav.advice.notes import Note
from kalbhav.advice.ranges import check_ranges
from kalbhav.advice.results import Line, Outcome


@dataclass(frozen=True)
class Journey:
    market: str  # the members' own, where a vehicle starts
    state: str | None = None
    radius_km: float | None = None
    freight: float | None = None  # Rs a quintal a km, in place of the vehicles' fares
    commission_percent: float | None = None
    risk_percent: float | None = None  # of the value of what a member sends, that a bad case may lose
    chance_worse_percent: float | None = None  # that members accept, of doing worse than at home
    fetches_premium: bool = False  # the lots are good enough for another market's usual premium

    def __post_init__(self) -> None:
        check_ranges(self)


@dataclass(frozen=True)
class Load:
    """A lot, or a part of one, that is sold at one stop."""

    line: int
    commodity: str
    series_id: str
    market: str
    quintals: float
    price: float  # Rs a quintal: the forecast's likely one there


@dataclass(frozen=True)
class Rider:
    farmer: str
    loads: list[Load]
    freight: int  # the member's share
    receipt: list[Line]
    likely_net: int  # the receipt's sum
    net_at_home: int  # for the same quintals
    outcome: Outcome
    gain_alone: int  # with a vehicle of their own, or 0 where that would not pay


@dataclass(frozen=True)
class Stop:
    market: str
    km: float  # from the stop before, or from home
    quintals: float


@dataclass(frozen=True)
class Trip:
    day: date
    stops: list[Stop]
    km: float  # there and back
    quintals: float
    vehicles: list[str]  # none where the freight was given
    freight: int  # the riders' shares add up to it
    riders: list[Rider]


@dataclass(frozen=True)
class HomeLot:
    """What is not sent of a lot."""

    line: int
    farmer: str
    commodity: str
    quintals: float


@dataclass(frozen=True)
class OtherMarket:
    """One crop in one market within reach."""

    market: str
    commodity: str
    km: float
    gain: int | None  # Rs a quintal over home, before freight; None if it was not valued
    freight: int  # Rs a quintal, if all of the crop that it can take went there
    usual_premium: int | None  # Rs a quintal; None if it cannot be told
    most_quintals: float
    ruled_out: Verdict | None


@dataclass(frozen=True)
class TripPlan:
    origin: date
    today: date
    model: str
    simulated: bool
    market: str
    state: str
    outcome: Outcome
    trips: list[Trip]  # the shared ones, the best first, then those of members who do better alone
    at_home: list[HomeLot]
    markets: list[OtherMarket]  # by crop, the best first
    cautions: list[Note]
    defaults: list[Note]
    left_out: list[LeftOut]
    read: list[Note]  # how the list was understood
