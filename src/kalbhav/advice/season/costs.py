"""What holding a lot costs, and for how long it can be held."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache

from kalbhav.advice import vehicles
from kalbhav.advice.figures import DAYS_A_MONTH, charges, cost, data_rows, keeping
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.ranges import check_ranges
from kalbhav.advice.season.records import Assumption, Call
from kalbhav.names.staples import Staple, staple_of

RABI_MONTHS = (4, 5, 6)  # of an onion's harvest. March's is late kharif, which does not keep
LOADING_MONTHS = (1, 2, 3, 4)  # in which a cold store takes potatoes
CLOSING = 10, 31  # the month and day on which its flat rent runs out


@dataclass(frozen=True)
class Holding:
    """What only a long stay needs to know, beside the `Lot`. None means "use the default"."""

    in_store: bool = False  # already, so that its bags, loading and flat rent are spent
    pledge_loan: bool = False  # a loan against the lot meets the need for cash
    interest_percent: float | None = None  # a year: what the money would save or earn if it came now
    monthly_rent: float | None = None  # Rs a quintal
    store_handling: float | None = None  # Rs a quintal, for bags and loading
    monthly_loss_percent: float | None = None

    def __post_init__(self) -> None:
        check_ranges(self)

    def without_spent_costs(self, lot: Lot, commodity: str) -> Lot:
        """The lot as the advice for the next 30 days should see it. A stored potato is in a cold store."""
        if not self.in_store:
            return lot
        is_potato = (staple := staple_of(commodity)) is not None and staple.name == "potato"
        storage = Storage.COLD if is_potato else lot.storage
        return replace(lot, storage=storage, flat_fee=0.0 if is_potato or lot.flat_fee else lot.flat_fee)


@dataclass(frozen=True)
class Costs:
    """Rates are shares of 1, and rupees are for a quintal."""

    monthly_rent: float
    flat_rent: float
    handling: float
    monthly_loss: float
    interest: float  # a year
    loan: float  # rupees that could be borrowed against it
    loan_interest: float | None  # None unless that loan is taken
    commission: float
    carriage: float  # to the market and within it, which a sale pays now or later
    net_now: float
    risk: float  # of that, which a bad case may lose
    last_day: date
    is_cash_bound: bool  # the need for cash sets `last_day`
    assumptions: list[Assumption]

    def kept(self, days: float) -> float:
        return (1 - self.monthly_loss) ** (days / DAYS_A_MONTH)

    def outlay(self, days: float) -> dict[str, float]:
        yearly = self.net_now * self.interest
        if self.loan_interest is not None:
            yearly += self.loan * (self.loan_interest - self.interest)
        rent = self.flat_rent + self.monthly_rent * days / DAYS_A_MONTH
        return {"rent": rent, "handling": self.handling, "interest": max(yearly, 0) * days / 365}

    def net(self, price: float) -> float:
        return price * (1 - self.commission) - self.carriage

    def gain(self, price: float, days: float) -> float:
        """Of storing a quintal and selling what is left of it at that price."""
        return self.kept(days) * self.net(price) - sum(self.outlay(days).values()) - self.net_now


def obstacle(staple: Staple, lot: Lot, holding: Holding, today: date) -> Call | None:
    """Why the lot cannot be held for months at any price."""
    if lot.storage is Storage.NONE and not holding.in_store:
        return Call.NO_STORE
    harvest = today - timedelta(days=lot.age_days or 0)
    if staple.name == "onion" and lot.keeps_days is None and harvest.month not in RABI_MONTHS:
        return Call.NOT_RABI
    if staple.name == "potato" and lot.storage is Storage.AMBIENT and not holding.in_store:
        return Call.NEEDS_COLD_STORE
    if staple.name == "potato" and not holding.in_store and today.month not in LOADING_MONTHS:
        return Call.NOT_LOADING
    return None


def settle_costs(
    staple: Staple, series: dict, lot: Lot, holding: Holding, price: float, today: date, support_price: float | None
) -> Costs:
    """`series` has the lot's `commodity` and `state`, and `price` is its market's today."""
    assumptions = []

    def given_or(given: float | None, name: str) -> float:
        if given is None and (default := default_cost(staple, name)).figure:
            assumptions.append(default)
        return default_cost(staple, name).figure if given is None else given

    monthly_rent = holding.monthly_rent if holding.monthly_rent is not None else lot.fee and lot.fee * DAYS_A_MONTH
    no_other_rent = None if monthly_rent is None and lot.flat_fee is None else 0.0
    monthly_rent = given_or(monthly_rent or no_other_rent, "monthly_rent")
    flat_rent = handling = 0.0
    if not holding.in_store:
        flat_rent = given_or(lot.flat_fee or no_other_rent, "flat_rent")
        handling = holding.store_handling or 0.0
        if holding.store_handling is None:
            handling = given_or(None, "bags") + given_or(None, "loading")
    loss_percent = holding.monthly_loss_percent
    if loss_percent is None and lot.loss_percent is not None:
        loss_percent = 100 * (1 - (1 - lot.loss_percent / 100) ** DAYS_A_MONTH)
    loss_percent, interest = (
        given_or(loss_percent, "monthly_loss_percent"),
        given_or(holding.interest_percent, "interest_percent"),
    )

    loan = given_or(None, "pledge_percent") / 100 * min(price, support_price or price)
    is_pledged = holding.pledge_loan and loan > 0
    last_day = today + timedelta(days=given_or(lot.keeps_days, "keeps_days") - (lot.age_days or 0))
    if staple.name == "potato" and lot.keeps_days is None:
        last_day = min(last_day, date(today.year, *CLOSING))
    cash_by = last_day if is_pledged else lot.cash_by or last_day
    commission, carriage = _selling(series, lot)
    return Costs(
        monthly_rent,
        flat_rent,
        handling,
        min(loss_percent / 100, 0.9),
        interest / 100,
        loan,
        given_or(None, "pledge_interest_percent") / 100 if is_pledged else None,
        commission,
        carriage,
        max(price * (1 - commission) - carriage, lot.offer or 0),
        given_or(lot.risk_percent, "risk_percent") / 100,
        min(last_day, cash_by),
        cash_by < last_day,
        assumptions,
    )


@cache
def default_cost(staple: Staple, name: str) -> Assumption:
    """The crop's own, or else its family's, or else that of any crop."""
    if name in (shared := _shared_with_daily_advice(staple)):
        return shared[name]
    rows = {
        crop: row for row in data_rows("season_costs.csv") if row["cost"] == name for crop in row["crops"].split("|")
    }
    row = rows.get(staple.name) or rows.get(staple.family) or rows["any"]
    return Assumption(name, float(row["figure"]), row["source"] or None)


def _shared_with_daily_advice(staple: Staple) -> dict[str, Assumption]:
    """Only a potato is held in a cold store, whose rent is flat."""
    is_potato = staple.name == "potato"
    figures = keeping(staple.name, Storage.COLD if is_potato else Storage.AMBIENT)
    assert figures and figures.monthly_loss_percent, "data/storage.csv covers every staple"
    shared = {
        "keeps_days": (figures.days, None if figures.is_life_assumed else figures.source),
        "monthly_loss_percent": (figures.monthly_loss_percent, None if figures.is_loss_assumed else figures.source),
        "flat_rent": cost("potato_store_fee") if is_potato else (0.0, None),
    }
    return {name: Assumption(name, *sourced) for name, sourced in shared.items()}


def _selling(series: dict, lot: Lot) -> tuple[float, float]:
    """The commission as a share, and the other costs of a sale."""
    percent, handling, _ = charges(series["commodity"], series["state"])
    if lot.commission_percent is not None:
        percent, handling = lot.commission_percent, 0
    if not lot.market_km:
        return percent / 100, handling
    fare = float(vehicles.freight(lot.market_km, lot.quintals)) / lot.quintals
    return percent / 100, handling + (fare if lot.freight is None else lot.freight * lot.market_km)
