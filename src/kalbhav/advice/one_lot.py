"""The answer for one lot: the advised plan, the plans that it beat, and all that it assumed."""

from dataclasses import replace
from datetime import date

import numpy as np

from kalbhav.advice import proceeds
from kalbhav.advice.adviser import Adviser
from kalbhav.advice.cautions import remark_on_outlook, remark_on_quote, remark_on_series
from kalbhav.advice.codes import Action, Caution, Default, Verdict
from kalbhav.advice.comparison import Choice, Comparison, Options
from kalbhav.advice.figures import cost
from kalbhav.advice.lot import Lot
from kalbhav.advice.markets import Reach, find_reach
from kalbhav.advice.notes import Note, note
from kalbhav.advice.policy import Policy
from kalbhav.advice.results import NO_CHANGE, Advice, Candidate, Outcome, Plan
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Remarks, settle_terms
from kalbhav.outlook import Outlook


def advise(outlook: Outlook, row: int, lot: Lot, today: date | None = None, policy: Policy | None = None) -> Advice:
    """Advice for a lot of the outlook's series in `row`, from `today` on if the outlook covers that day."""
    futures, remarks, policy = Futures(outlook, today), Remarks(), policy or Policy()
    series = outlook.series.row(row, named=True)
    remark_on_outlook(futures, policy, remarks)
    remark_on_series(futures, row, remarks)
    terms = settle_terms(lot, series["commodity"], futures.today, futures.days, remarks)
    reach = find_reach(outlook.series, row, lot, remarks)
    if lot.freight is None and (len(reach.rows) or terms.market_km):
        remarks.default(Default.FREIGHT, cost("freight").source, rupees=terms.freight, quintals=terms.smallest_load)

    adviser = Adviser(futures, terms)
    comparison = adviser.compare(row, lot.quintals, policy, reach, lot.offer)
    choice = comparison.choose()
    plans = _plans(futures, comparison, choice)
    now = _selling_now(futures, comparison, Verdict.GAINS_LESS if choice else Verdict.ADVISED)
    if lot.offer is not None and not comparison.takes_offer:
        plans.insert(0, _passed_offer(now, comparison, lot.offer))
    plan = next((plan for plan in plans if plan.verdict is Verdict.ADVISED), now)
    if choice and choice.outlet:
        remarks.caution(Caution.CHECK_BEFORE_TRAVEL, market=plan.market)
        remark_on_quote(futures, comparison.outlets[choice.outlet].row, remarks)
    return Advice(
        headline=_headline(plan, lot),
        action=plan.action,
        **vars(plan.outcome),
        **{name: series[name] for name in ("series_id", "state", "market", "commodity", "variety", "last_day")},
        last_price=round(series["last_price"], 2),
        quintals=lot.quintals,
        origin=outlook.origin,
        today=futures.today,
        model=outlook.model,
        simulated=outlook.simulated,
        now=now,
        plan=plan,
        plans=plans,
        candidates=_candidates(adviser, reach, lot.quintals),
        cautions=remarks.cautions,
        defaults=remarks.defaults,
    )


def _headline(plan: Plan, lot: Lot) -> Note:
    if plan.action is Action.TAKE_OFFER:
        return note(plan.action, rupees=lot.offer)
    rest = round(lot.quintals - plan.quintals, 4)
    return note(plan.action, market=plan.market, day=plan.day, km=plan.km, quintals=plan.quintals, quintals_now=rest)


def _selling_now(futures: Futures, comparison: Comparison, verdict: Verdict) -> Plan:
    terms, quintals = comparison.terms, comparison.quintals
    series = futures.outlook.series.row(comparison.outlets[0].row, named=True)
    takings, freight = quintals * comparison.worth, float(proceeds.freight(comparison.now_km, quintals, terms))
    commission = 0 if comparison.takes_offer else takings * terms.commission / (1 - terms.commission)
    return Plan(
        action=Action.TAKE_OFFER if comparison.takes_offer else Action.SELL_NOW,
        series_id=series["series_id"],
        market=series["market"],
        km=comparison.now_km,
        day=futures.today,
        quintals=quintals,
        expected_net=round(comparison.net_now),
        outcome=NO_CHANGE,
        costs={"commission": round(commission), "storage": 0, "loss": 0, "freight": round(freight), "allowance": 0},
        verdict=verdict,
    )


def _passed_offer(now: Plan, comparison: Comparison, offer: float) -> Plan:
    net = comparison.quintals * offer
    at_market = comparison.net_now + comparison.quintals * (comparison.now - comparison.worth)
    return replace(
        now,
        action=Action.TAKE_OFFER,
        km=0.0,
        expected_net=round(net),
        outcome=Outcome.of(net - at_market),
        costs=dict.fromkeys(now.costs, 0),
        verdict=Verdict.GAIN_TOO_SMALL,
    )


def _plans(futures: Futures, comparison: Comparison, choice: Choice | None) -> list[Plan]:
    options = _worth_showing(comparison, choice)
    advised = (choice.outlet, choice.day, choice.quintals) if choice else None
    each = zip(
        *(values.tolist() for values in options), comparison.gains(options), comparison.verdicts(options), strict=True
    )
    return [
        _plan(
            futures,
            comparison,
            outlet,
            day,
            quintals,
            gains,
            Verdict.ADVISED if (outlet, day, quintals) == advised else verdict,
        )
        for outlet, day, quintals, gains, verdict in each
    ]


def _worth_showing(comparison: Comparison, choice: Choice | None) -> Options:
    """The own market on every day, each other market on its best day, and the splits of the advised or best plan."""
    whole = comparison.whole_lot()
    if not comparison.takes_offer:
        whole = whole.take((whole.outlet > 0) | (whole.day > 0))
    if not len(whole.day):
        return whole
    expected = comparison.expected_gains(whole)
    ranked = np.argsort(-expected, kind="stable")
    shown = whole.outlet == 0
    shown[ranked[np.unique(whole.outlet[ranked], return_index=True)[1]]] = True
    best = np.flatnonzero((whole.outlet == choice.outlet) & (whole.day == choice.day)) if choice else ranked[:1]
    shown[best] = True
    splits = whole.take(best[expected[best] > 0]).split()
    return whole.take(shown).joined(splits)


def _plan(
    futures: Futures, comparison: Comparison, index: int, day: int, quintals: float, gains: np.ndarray, verdict: Verdict
) -> Plan:
    outlet, terms = comparison.outlets[index], comparison.terms
    valuation, series = outlet.valuation, futures.outlook.series
    sold = valuation.mean[day] / (1 - terms.commission)
    trips = proceeds.trips(valuation.sales.delay[day], index > 0).mean()
    costs = {
        "commission": quintals * sold * terms.commission,
        "storage": quintals * proceeds.storage_fee(np.array(day), terms),
        "loss": quintals * (valuation.sales.price[day].mean() - sold),
        "freight": proceeds.freight(outlet.km, quintals, terms) * trips,
        "allowance": quintals * comparison.allowance[index, day],
    }
    whole_actions = ((Action.SELL_NOW, Action.HOLD), (Action.TRAVEL, Action.HOLD_AND_TRAVEL))
    outcome = Outcome.of(gains)
    return Plan(
        action=Action.SPLIT if quintals < comparison.quintals else whole_actions[index > 0][day > 0],
        series_id=series["series_id"][outlet.row],
        market=series["market"][outlet.row],
        km=outlet.km,
        day=futures.day(day),
        quintals=round(quintals, 4),
        expected_net=round(comparison.net_now) + outcome.expected_gain,
        outcome=outcome,
        costs={name: round(float(rupees)) for name, rupees in costs.items()},
        verdict=verdict,
    )


def _candidates(adviser: Adviser, reach: Reach, quintals: float) -> list[Candidate]:
    labels = adviser.futures.outlook.series.select("series_id", "market", "variety", "last_price", "last_day")
    chances = adviser.futures.chance_open(reach.rows)[:, 0].round(2).tolist()
    nets = adviser.first_sight(reach, quintals).tolist()
    candidates = [
        Candidate(series_id, market, variety, km, round(price, 2), last_day, chance, round(net))
        for (series_id, market, variety, price, last_day), km, chance, net in zip(
            labels[reach.rows].iter_rows(), reach.km.tolist(), chances, nets, strict=True
        )
    ]
    return sorted(candidates, key=lambda candidate: -candidate.net)
