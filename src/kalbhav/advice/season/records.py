"""What the season's advice answers. Prices and costs are Rs a quintal; a gain is against selling now."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum, auto


class Call(StrEnum):
    STORE = auto()
    STORE_PART = auto()
    # Compared, and not advised.
    DOES_NOT_PAY = auto()  # the likely price is below the one needed
    TOO_CLOSE = auto()  # it is above, but not surely enough
    TOO_RISKY = auto()
    SOONER_IS_BETTER = auto()  # a plan within the month gains more
    # Not compared.
    CANNOT_JUDGE = auto()
    NO_STORE = auto()
    NOT_RABI = auto()
    NEEDS_COLD_STORE = auto()
    NOT_LOADING = auto()
    CASH_TOO_SOON = auto()
    LIFE_TOO_SHORT = auto()


@dataclass(frozen=True)
class Assumption:
    code: str  # as `costs.default_cost` names it
    figure: float
    source: str | None  # None for a figure that is only assumed


@dataclass(frozen=True)
class Stay:
    """Holding until one day. `price_now` and the `costs` add up to `needed`."""

    week: int
    day: date
    price_now: int  # at the market; with a better offer, the market price that would match it
    costs: dict[str, int]  # rent, handling, interest, loss and commission, without those that are nothing
    needed: int
    low: int  # one case in ten is below it, and one above `high`
    likely: int
    high: int
    chance: float  # of a price above `needed`
    years_beaten: int  # the past years whose move would have taken today's price above it
    worst_year: int
    # For a quintal put in store.
    likely_gain: float
    bad_case: float
    worst_year_gain: float


@dataclass(frozen=True)
class SeasonAdvice:
    call: Call
    stay: Stay | None = None  # the advised one or, if none is, the best of those turned down
    stays: list[Stay] = field(default_factory=list)  # about one for each month
    quintals_stored: float = 0
    quintals_sold: float = 0
    # Rupees for the quintals stored or, if none is, for the whole lot had it been.
    likely_gain: int = 0
    bad_case: int = 0
    worst_year_gain: int = 0
    years: tuple[int, ...] = ()  # the past ones that the outlook rests on
    level: float | None = None  # the crop's price over its usual one; None where those years are the shipped record's
    dry: bool = False  # a grain, pulse, oilseed, fibre or spice
    in_store: bool = False
    last_day: date | None = None  # to which the crop keeps, the store is open and the cash can wait
    pledge_cash: int = 0  # that a loan against those quintals could give today
    pledged: bool = False  # whether the costs count on that loan
    assumptions: list[Assumption] = field(default_factory=list)
    support_price: float | None = None
    lacks: str | None = None  # why there is no outlook to judge by

    @property
    def stores(self) -> bool:
        return self.quintals_stored > 0
