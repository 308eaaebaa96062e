"""How long to store, and how much."""

from dataclasses import dataclass
from datetime import date
from math import floor

import numpy as np

from kalbhav.advice.lot import Lot
from kalbhav.advice.season.costs import Costs, Holding, obstacle, settle_costs
from kalbhav.advice.season.records import Call, SeasonAdvice, Stay
from kalbhav.names.staples import Staple, staple_of
from kalbhav.runtime.horizon import MEDIAN, QUANTILES
from kalbhav.season_outlook import MONTH_WEEKS, WEEKS, PastYears, SeasonOutlook, middle_of

_LEAST_DAYS = 21  # a shorter stay is for the daily forecast to judge
_THREE_MONTHS = MONTH_WEEKS[2]
_PARTS = 4  # a lot is split into quarters at the finest
_LEAST_SHARE = 0.5  # stays so risky that less could be held lost two times in three before 2016


@dataclass(frozen=True)
class _Caution:
    """The chance of paying that a stay needs."""

    to_store_half: float
    to_store_all: float


# A dry crop's rise is so slight that a narrow lead is mostly noise.
_FRESH, _DRY = _Caution(0.6, 0.7), _Caution(0.7, 0.8)


def advise_season(
    season: SeasonOutlook,
    row: int,
    lot: Lot,
    price: float,
    today: date | None = None,
    holding: Holding | None = None,
    support_price: float | None = None,
    gain_to_beat: float = 0,
) -> SeasonAdvice:
    """For a lot of the series in `row`, whose market pays `price` today.

    `gain_to_beat` is the likely gain, in rupees for the whole lot, of the best plan within the month.
    """
    today, holding, series = today or season.origin, holding or Holding(), season.series.row(row, named=True)
    staple, past = staple_of(series["commodity"]), season.past_years(row)
    assert staple, "a season's outlook holds only staples"
    if call := obstacle(staple, lot, holding, today):
        return SeasonAdvice(call, in_store=holding.in_store)
    costs = settle_costs(staple, series, lot, holding, price, today, support_price)
    days = _sale_days(season.origin, today, costs.last_day)
    if not days:
        return SeasonAdvice(
            _why_no_day(season.origin, today, costs), last_day=costs.last_day, in_store=holding.in_store
        )
    stays = [_stay(week, day, today, season.quantiles[row, week - 1], past, price, costs) for week, day in days.items()]

    shares = [_share(stay, staple, costs.risk * costs.net_now) for stay in stays]
    share, stay = max(zip(shares, stays, strict=True), key=_merit)
    call = _call(share, stay, staple)
    if share and share * stay.likely_gain * lot.quintals <= gain_to_beat:
        share, call = 0, Call.SOONER_IS_BETTER
    stored = round(share * lot.quintals, 4)
    counted = stored or lot.quintals
    return SeasonAdvice(
        call,
        stay,
        stays,
        stored,
        round(lot.quintals - stored, 4),
        likely_gain=round(stay.likely_gain * counted),
        bad_case=round(stay.bad_case * counted),
        worst_year_gain=round(stay.worst_year_gain * counted),
        years=past.years,
        level=past.level,
        dry=staple.dry,
        in_store=holding.in_store,
        last_day=costs.last_day,
        pledge_cash=round(costs.loan * counted),
        pledged=costs.loan_interest is not None,
        assumptions=costs.assumptions,
    )


def _sale_days(origin: date, today: date, last_day: date) -> dict[int, date]:
    """By week: one a month, and the last that can be reached."""
    days = {week: middle_of(origin, week) for week in range(1, WEEKS + 1)}
    days = {week: day for week, day in days.items() if (day - today).days >= _LEAST_DAYS and day <= last_day}
    last = max(days, default=0)
    return {week: day for week, day in days.items() if week == last or (week in MONTH_WEEKS and week < last - 1)}


def _why_no_day(origin: date, today: date, costs: Costs) -> Call:
    if not _sale_days(origin, today, date.max):
        return Call.CANNOT_JUDGE  # the outlook has run out
    return Call.CASH_TOO_SOON if costs.is_cash_bound else Call.LIFE_TOO_SHORT


def _stay(week: int, day: date, today: date, prices: np.ndarray, past: PastYears, price: float, costs: Costs) -> Stay:
    days, sellers_share = (day - today).days, 1 - costs.commission
    outlay = costs.outlay(days)
    to_recover = costs.net_now + sum(outlay.values())
    price_now, loss = (
        round((costs.net_now + costs.carriage) / sellers_share),
        to_recover / costs.kept(days) - to_recover,
    )
    lines = outlay | {"loss": loss, "commission": (sum(outlay.values()) + loss) * costs.commission / sellers_share}
    rounded = {name: round(rupees) for name, rupees in lines.items() if round(rupees)}
    needed, replayed = price_now + sum(rounded.values()), price * past.paths[:, week - 1]
    low, likely, high = (round(float(prices[level])) for level in (0, MEDIAN, -1))

    def gain_at(sale: float) -> float:
        """From the rounded figures, so that a reader can work it out."""
        return round((sale - needed) * sellers_share * costs.kept(days), 2)

    return Stay(
        week,
        day,
        price_now,
        rounded,
        needed,
        low,
        likely,
        high,
        round(1 - float(np.interp(needed, prices, QUANTILES, left=0.05, right=0.95)), 3),
        int(np.count_nonzero(replayed > needed)),
        past.years[replayed.argmin()],
        *map(gain_at, (likely, low, float(replayed.min()))),
    )


def _share(stay: Stay, staple: Staple, risk: float) -> float:
    """Of the lot, to store. `risk` is the rupees a quintal of it that the bad case may lose."""
    caution = _DRY if staple.dry else _FRESH
    share: float = 1 if stay.chance >= caution.to_store_all else 0.5 if stay.chance >= caution.to_store_half else 0
    if stay.bad_case < 0:
        share = min(share, floor(_PARTS * risk / -stay.bad_case) / _PARTS)
    return share if share >= _LEAST_SHARE else 0


def _merit(choice: tuple[float, Stay]) -> tuple[float, bool, float, int]:
    """Where nothing is advised, the stay to show is the likeliest to pay among those of three months or more."""
    share, stay = choice
    return share * stay.likely_gain, stay.week >= _THREE_MONTHS, stay.chance, stay.week


def _call(share: float, stay: Stay, staple: Staple) -> Call:
    if share:
        return Call.STORE if share == 1 else Call.STORE_PART
    if stay.likely <= stay.needed:
        return Call.DOES_NOT_PAY
    return Call.TOO_RISKY if _share(stay, staple, 1e12) else Call.TOO_CLOSE
