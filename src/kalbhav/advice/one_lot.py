"""The answer for one lot: the advised plan, the plans that it beat, and all that it assumed."""

from datetime import date, datetime
from math import ceil
from typing import Any

import numpy as np

from kalbhav.advice import hours
from kalbhav.advice.adviser import Adviser
from kalbhav.advice.baseline import Baseline
from kalbhav.advice.candidates import list_candidates, remark_on_candidates
from kalbhav.advice.cautions import remark_on_outlook, remark_on_quote, remark_on_series
from kalbhav.advice.codes import Action, Caution, Compared, Default, Offer, Verdict
from kalbhav.advice.comparison import Comparison
from kalbhav.advice.doubts import remark_on_lot
from kalbhav.advice.lot import Lot
from kalbhav.advice.markets import find_reach
from kalbhav.advice.notes import Note, note
from kalbhav.advice.plans import Planner
from kalbhav.advice.policy import Policy
from kalbhav.advice.premium import MARKET_SHARE
from kalbhav.advice.quantity import Quantity, check_weighed
from kalbhav.advice.results import Advice, Candidate, Plan
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Remarks, settle_terms
from kalbhav.advice.vehicles import hire
from kalbhav.history.trading_days import TRADING_DAY_CHANCE
from kalbhav.outlook import Outlook


def advise(
    outlook: Outlook,
    row: int,
    lot: Lot,
    today: date | None = None,
    policy: Policy | None = None,
    now: datetime | None = None,
) -> Advice:
    """Advice for a lot of the outlook's series in `row`, from `today` on if the outlook covers that day.

    `now` is India's time, which says what can still be done today. Without it, it is morning.
    """
    futures, remarks, policy = Futures(outlook, today), Remarks(), policy or Policy()
    series = outlook.series.row(row, named=True)
    check_weighed(series["commodity"], series["last_price"])
    remark_on_outlook(futures, policy, remarks)
    remark_on_series(futures, row, remarks)
    terms = settle_terms(lot, series["commodity"], futures.today, futures.days, remarks, series["state"])
    reach = find_reach(outlook.series, row, lot, remarks)

    adviser = Adviser(futures, terms, hours.hour_on(futures.today, now))
    comparison = adviser.compare(row, lot.quintals, policy, reach, lot.offer)
    choice, planner = comparison.choose(), Planner(futures, comparison)
    selling_now = planner.selling_now(Verdict.GAINS_LESS if choice else Verdict.ADVISED)
    plans = planner.others(choice, lot.offer)
    plan = next((plan for plan in plans if plan.verdict is Verdict.ADVISED), selling_now)
    standing = adviser.standings.of(row, reach, lot.quintals, policy)
    in_time = np.isfinite(adviser.first_sight(standing, comparison.now))
    candidates = list_candidates(futures, comparison, standing, in_time)

    remark_on_lot(futures, row, lot, comparison.now, remarks)
    _remark_on_timing(futures, comparison, plan, lot, remarks)
    if choice and choice.outlet:
        remarks.caution(Caution.CHECK_BEFORE_TRAVEL, market=plan.market)
        remark_on_quote(futures, comparison.outlets[choice.outlet].row, remarks)
    remark_on_candidates(candidates, plan, comparison, remarks)
    _state_travel_defaults(lot, plan, candidates, remarks)
    return Advice(
        headline=_headline(plan, selling_now, futures.today, comparison.now.day_is_known),
        action=plan.action,
        **vars(plan.outcome),
        **{name: series[name] for name in ("series_id", "state", "market", "commodity", "variety", "last_day")},
        last_price=round(series["last_price"], 2),
        quintals=lot.quintals,
        origin=outlook.origin,
        today=futures.today,
        model=outlook.model,
        simulated=outlook.simulated,
        now=selling_now,
        plan=plan,
        plans=plans,
        candidates=candidates,
        cautions=remarks.cautions,
        defaults=remarks.defaults,
        likely_gain=plan.likely_gain,
        quantity=lot.quantity or Quantity.in_quintals(lot.quintals),
        offer=None if lot.offer is None else _offer_verdict(plan, selling_now, plans[0], comparison.now),
        compared=_compared(futures, comparison, candidates),
    )


def _headline(plan: Plan, now: Plan, today: date, day_is_known: bool) -> Note:
    if plan.action is Action.TAKE_OFFER:
        return note(plan.action, rupees=plan.price)
    values = {"market": plan.market, "day": plan.day, "km": plan.km, "quintals": plan.quintals}
    values |= {"quintals_now": round(now.quintals - plan.quintals, 4), "own_market": now.market, "first_day": now.day}
    if plan.action is Action.SELL_NOW and not day_is_known:
        return Note(plan.action, values, form="unsure")
    is_trip = plan.action is Action.SPLIT and plan.series_id != now.series_id
    is_later = plan.action in (Action.SELL_NOW, Action.SPLIT) and now.day > today
    return Note(plan.action, values, form="_".join(["trip"] * is_trip + ["later"] * is_later) or None)


def _offer_verdict(plan: Plan, now: Plan, other_way: Plan, baseline: Baseline) -> Note:
    offer, market = (other_way, now) if baseline.offer is None else (now, other_way)
    values: dict[str, Any] = {"price": offer.price, "offered": offer.likely_net}
    if plan is offer:
        values |= {"market": market.market, "rupees": market.likely_net}
        return Note(Offer.TAKE_IT, values, form=None if baseline.market_in_time else "cash")
    if offer is now and plan.action is Action.SPLIT:
        return note(Offer.TAKE_IT_FOR_PART, None, quintals=round(now.quintals - plan.quintals, 4), **values)
    return note(Offer.REFUSE_IT, None, fair_price=ceil(plan.likely_net / now.quintals), **values)


def _compared(futures: Futures, comparison: Comparison, candidates: list[Candidate]) -> list[Note]:
    last_day = int(comparison.whole_lot().day.max(initial=0))
    markets = sum(candidate.ruled_out is None for candidate in candidates)
    is_later = last_day > comparison.now.first_day
    return [
        note(Compared.LATER_DAYS, day=futures.day(last_day)) if is_later else note(Compared.NO_LATER_DAY),
        note(Compared.OTHER_MARKETS, count=markets) if markets else note(Compared.NO_OTHER_MARKET),
    ]


def _remark_on_timing(futures: Futures, comparison: Comparison, plan: Plan, lot: Lot, remarks: Remarks) -> None:
    own, now = comparison.outlets[0], comparison.now
    market = futures.outlook.series["market"][own.row]
    if own.first_day and futures.scenarios(own.row).chance_open[0] >= TRADING_DAY_CHANCE:
        remarks.caution(Caution.TOO_LATE_TODAY, market=market)
    if lot.cash_by and now.offer is None and not now.market_in_time:
        is_mended = plan.action in (Action.TRAVEL, Action.HOLD_AND_TRAVEL) and plan.day <= lot.cash_by
        remarks.caution(Caution.ONLY_WAY_IN_TIME if is_mended else Caution.CASH_LATE, market=market, day=lot.cash_by)


def _state_travel_defaults(lot: Lot, plan: Plan, candidates: list[Candidate], remarks: Remarks) -> None:
    remarks.default(Default.MARKET_HOURS, hour=hours.LAST_SALE_HOUR - 12, km=hours.KM_AN_HOUR)
    if candidates:
        remarks.default(Default.MARKET_SHARE, percent=100 * MARKET_SHARE)
    if lot.freight is None and (km := plan.km or lot.market_km or (candidates[0].km if candidates else 0)):
        for vehicle in dict.fromkeys(hire(km, plan.quintals).vehicles):
            fare = {"quintals": vehicle.quintals, "rupees": vehicle.rupees_a_km, "least": vehicle.least_rupees}
            remarks.default(Default.FREIGHT, vehicle.source, **fare)
