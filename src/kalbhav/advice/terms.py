"""A lot's costs and limits with every default filled in, and the notes that say so."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from kalbhav.advice.codes import Caution, Default, Fault
from kalbhav.advice.figures import DAYS_A_MONTH, Keeping, charges, cost, keeping
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.notes import AdviceError, Note, note
from kalbhav.names.spelling import plain

DEFAULT_RISK_PERCENT = 10.0
# A room's thermostat is not exact, and several crops have a single published temperature.
TEMPERATURE_SLACK_C = 1.0

# Assumptions, where nothing is published. Over its whole storage life a crop loses this much to drying, and as much
# again to rot.
_LIFETIME_LOSS_PERCENT = {Storage.AMBIENT: 5.0, Storage.COLD: 2.5}
_WAITING_LOSS_PERCENT = 1.0


@dataclass(frozen=True)
class Terms:
    """Days count from today, which is day 0. Rates are shares of 1, and rupees are for a quintal."""

    last_day: int  # by which the lot must be sold, for its life or for cash; 0 if it cannot be stored
    daily_fee: float
    flat_fee: float
    daily_loss: float  # in store
    waiting_loss: float  # a day, out of store, while the market is shut
    commission: float
    handling: float
    freight: float | None  # a km; None for the fare of the vehicle that the load needs
    market_km: float
    risk: float
    cash_day: int | None = None
    fetches_premium: bool = False
    commission_by_state: bool = False  # a market in another state may take more
    cost_scale: float = 1.0  # of fares and other states' commissions, for the backtest


@dataclass
class Remarks:
    cautions: list[Note] = field(default_factory=list)
    defaults: list[Note] = field(default_factory=list)

    def caution(self, code: Caution, **values: Any) -> None:
        self.cautions.append(note(code, **values))

    def default(self, code: Default, source: str | None = None, **values: Any) -> None:
        self.defaults.append(note(code, source, **values))

    def given_or(
        self, given: float | None, code: Default, name: str, figure: float, source: str | None = None
    ) -> float:
        if given is None:
            self.default(code, source, **{name: figure})
        return figure if given is None else given


def settle_terms(
    lot: Lot, commodity: str, today: date, forecast_days: int, remarks: Remarks, state: str | None = None
) -> Terms:
    if lot.cash_by and lot.cash_by < today:
        raise AdviceError(note(Fault.CASH_DAY_PAST, day=lot.cash_by, today=today))
    storage = lot.storage or (Storage.AMBIENT if lot.room_temperature is None else Storage.COLD)
    if lot.storage is None and storage is Storage.AMBIENT:
        remarks.default(Default.AMBIENT_STORAGE)

    days_left = _days_left(lot, commodity, storage, remarks)
    cash_day = (lot.cash_by - today).days if lot.cash_by else None
    last_day = days_left if cash_day is None else min(days_left, cash_day)
    if last_day > forecast_days:
        remarks.caution(Caution.KEEPS_LONGER, commodity=commodity, days=days_left, forecast_days=forecast_days)
    daily_fee = flat_fee = loss_percent = 0.0
    if last_day:
        daily_fee, flat_fee = _fees(lot, commodity, storage, remarks)
        loss_percent = _loss_in_store(lot, commodity, storage, remarks)
        if lot.cash_by is None:
            remarks.default(Default.NO_CASH_DAY, days=forecast_days)

    waiting_percent = _waiting_loss(lot, commodity, storage)
    remarks.default(Default.WAITING_LOSS, percent=waiting_percent)
    if lot.market_km is None:
        remarks.default(Default.AT_THE_MARKET)
    commission, handling = _charges(lot, commodity, state, remarks)
    return Terms(
        last_day=last_day,
        daily_fee=daily_fee,
        flat_fee=flat_fee,
        daily_loss=loss_percent / 100,
        waiting_loss=waiting_percent / 100,
        commission=commission / 100,
        handling=handling,
        freight=lot.freight,
        market_km=lot.market_km or 0.0,
        risk=remarks.given_or(lot.risk_percent, Default.RISK, "percent", DEFAULT_RISK_PERCENT) / 100,
        cash_day=cash_day,
        fetches_premium=lot.fetches_premium,
        commission_by_state=lot.commission_percent is None,
    )


def _charges(lot: Lot, commodity: str, state: str | None, remarks: Remarks) -> tuple[float, float]:
    """Commission in percent, and handling in Rs a quintal."""
    if lot.commission_percent is not None:
        return lot.commission_percent, 0.0
    percent, handling, source = charges(commodity, state)
    form = None if percent else "on_buyer"
    remarks.defaults.append(Note(Default.COMMISSION, {"percent": percent, "rupees": handling}, source, form))
    return percent, handling


def _days_left(lot: Lot, commodity: str, storage: Storage, remarks: Remarks) -> int:
    if storage is Storage.NONE:
        return 0
    figures, cold = keeping(commodity, storage), keeping(commodity, Storage.COLD)
    if storage is Storage.COLD and cold and not _suits(cold, lot.room_temperature, commodity, remarks):
        return 0
    life = lot.keeps_days or (figures.days if figures else 0)
    if storage is Storage.AMBIENT and cold and life < min(cold.days, 30):
        remarks.caution(Caution.COLD_KEEPS_LONGER, commodity=commodity, days=cold.days, **_range_to_state(cold))
    if not life:
        remarks.caution(Caution.NO_STORAGE_FIGURE, commodity=commodity)
        return 0
    if figures and lot.keeps_days is None:
        form = "assumed" if figures.is_life_assumed else None
        remarks.defaults.append(
            Note(Default.STORAGE_LIFE, {"commodity": commodity, "days": life}, figures.source, form)
        )
    if lot.age_days is None:
        remarks.default(Default.FRESH_PRODUCE)
    days_left = max(int(life - (lot.age_days or 0)), 0)
    if not days_left:
        remarks.caution(Caution.PAST_ITS_LIFE, commodity=commodity, days=life)
    return days_left


def _suits(cold: Keeping, celsius: float | None, commodity: str, remarks: Remarks) -> bool:
    low, high = cold.coldest_c or 0.0, cold.warmest_c or 0.0
    celsius = remarks.given_or(celsius, Default.ROOM_TEMPERATURE, "celsius", high, cold.source)
    suits = low - TEMPERATURE_SLACK_C <= celsius <= high + TEMPERATURE_SLACK_C
    if not suits:
        remarks.caution(Caution.WRONG_TEMPERATURE, commodity=commodity, celsius=celsius, **_range_to_state(cold))
    return suits


def _range_to_state(cold: Keeping) -> dict[str, float]:
    """The published range or, for a single temperature, the slack around it."""
    low, high = cold.coldest_c or 0.0, cold.warmest_c or 0.0
    slack = TEMPERATURE_SLACK_C if low == high else 0.0
    return {"low": round(low - slack, 1), "high": round(high + slack, 1)}


def _fees(lot: Lot, commodity: str, storage: Storage, remarks: Remarks) -> tuple[float, float]:
    """By the day, and flat."""
    if lot.fee is not None or lot.flat_fee is not None:
        return lot.fee or 0.0, lot.flat_fee or 0.0
    if storage is Storage.AMBIENT:
        return remarks.given_or(None, Default.DAILY_FEE, "rupees", 0.0), 0.0
    if plain(commodity) == "potato":
        return 0.0, remarks.given_or(None, Default.FLAT_FEE, "rupees", *cost("potato_store_fee"))
    return remarks.given_or(None, Default.DAILY_FEE, "rupees", *cost("cold_room_fee")), 0.0


def _loss_in_store(lot: Lot, commodity: str, storage: Storage, remarks: Remarks) -> float:
    if lot.loss_percent is not None:
        return lot.loss_percent
    figures = keeping(commodity, storage)
    percent = _daily_loss(commodity, storage, lot.keeps_days)
    if figures and not figures.is_loss_assumed:
        remarks.default(Default.MEASURED_LOSS, figures.source, commodity=commodity, percent=percent)
    else:
        remarks.default(Default.ASSUMED_LOSS, commodity=commodity, percent=percent)
    return percent


def _waiting_loss(lot: Lot, commodity: str, storage: Storage) -> float:
    """The lot waits in the open, whatever store it came from."""
    if storage is Storage.AMBIENT and lot.loss_percent is not None:
        return lot.loss_percent
    keeps_days = lot.keeps_days if storage is Storage.AMBIENT else None
    is_known = keeping(commodity, Storage.AMBIENT) or keeps_days
    return _daily_loss(commodity, Storage.AMBIENT, keeps_days) if is_known else _WAITING_LOSS_PERCENT


def _daily_loss(commodity: str, storage: Storage, keeps_days: float | None) -> float:
    """Percent, for a crop whose life is known from a published figure or from `keeps_days`."""
    figures = keeping(commodity, storage)
    if figures and figures.monthly_loss_percent:
        percent = 100 * (1 - (1 - figures.monthly_loss_percent / 100) ** (1 / DAYS_A_MONTH))
    else:
        drying, days = (figures.drying_percent, figures.days) if figures else (None, 1)
        assumed = _LIFETIME_LOSS_PERCENT[storage] / (keeps_days or days)
        percent = (drying or assumed) + assumed
    # To the digits that a page shows.
    return round(float(f"{percent:.2g}"), 3)
