"""A comparison's options as plans, each with its receipt."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kalbhav.advice.baseline import Baseline
from kalbhav.advice.codes import Action, Item, Verdict
from kalbhav.advice.comparison import Choice, Comparison, Options
from kalbhav.advice.results import Line, Outcome, Plan
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.vehicles import hire

_COST_HEADS = {
    "commission": (Item.COMMISSION, Item.HANDLING),
    "storage": (Item.STORAGE,),
    "loss": (Item.LOSS,),
    "freight": (Item.FREIGHT, Item.SHUT_MARKET),
    "allowance": (Item.USUAL_PREMIUM, Item.ALLOWANCE),
}
_TAKINGS = (Item.SALE, Item.REST_SALE, Item.OFFER)


class Planner:
    def __init__(self, futures: Futures, comparison: Comparison) -> None:
        self._futures, self._comparison, self._now = futures, comparison, comparison.now
        self._likely_now = sum(line.rupees for line in _receipt(self._now.lines(self._now.quintals)))

    def selling_now(self, verdict: Verdict, way: Baseline | None = None) -> Plan:
        """`way` is the one that lost, of the offer and the own market."""
        way = way or self._now
        action, km, price = (
            (Action.SELL_NOW, way.terms.market_km, way.market_price)
            if way.offer is None
            else (Action.TAKE_OFFER, 0.0, way.offer)
        )
        lines, gains = way.lines(way.quintals), way.nets - self._now.nets
        return self._plan(
            action, self._comparison.outlets[0].row, km, way.day, way.quintals, price, lines, gains, verdict
        )

    def others(self, choice: Choice | None, offer: float | None) -> list[Plan]:
        """The other way of selling now, if there is an offer, and then the options that are worth showing."""
        comparison, now, plans = self._comparison, self._now, []
        if offer is not None:
            other = replace(now, offer=offer if now.offer is None else None)
            too_late = other.offer is None and not now.market_in_time
            plans.append(self.selling_now(Verdict.TOO_LATE_FOR_CASH if too_late else Verdict.GAIN_TOO_SMALL, other))
        options = self._worth_showing(choice)
        advised = (choice.outlet, choice.day, choice.quintals) if choice else None
        lines, gains, verdicts = comparison.lines(options), comparison.gains(options), comparison.verdicts(options)
        for position, option in enumerate(zip(*(values.tolist() for values in options), strict=True)):
            own_lines = {item: rupees[position] for item, rupees in lines.items()}
            verdict = Verdict.ADVISED if option == advised else verdicts[position]
            plans.append(self._option(option, own_lines, gains[position], verdict))
        return plans

    def _worth_showing(self, choice: Choice | None) -> Options:
        """The own market on every day, each other market on its best day, and the advised or best plan's splits."""
        whole = self._comparison.whole_lot()
        whole = whole.take((whole.outlet > 0) | (whole.day > self._now.first_day))
        if not len(whole.day):
            return whole
        likely = self._comparison.likely_gains(whole)
        ranked = np.argsort(-likely, kind="stable")
        shown = whole.outlet == 0
        shown[ranked[np.unique(whole.outlet[ranked], return_index=True)[1]]] = True
        best = np.flatnonzero((whole.outlet == choice.outlet) & (whole.day == choice.day)) if choice else ranked[:1]
        shown[best] = True
        return whole.take(shown).joined(whole.take(best[likely[best] > 0]).split())

    def _option(self, option: tuple, lines: dict, gains: np.ndarray, verdict: Verdict) -> Plan:
        index, day, quintals = option
        outlet, now = self._comparison.outlets[index], self._now
        if quintals < now.quintals:
            action, rest = Action.SPLIT, now.lines(now.quintals - quintals)
            if Item.SALE in rest:
                rest[Item.REST_SALE] = rest.pop(Item.SALE)
            lines = {item: lines.get(item, 0) + rest.get(item, 0) for item in lines | rest}
        elif index:
            action = Action.HOLD_AND_TRAVEL if day > max(now.first_day, outlet.first_day) else Action.TRAVEL
        else:
            action = Action.HOLD
        price = outlet.valuation.likely_price[day]
        return self._plan(action, outlet.row, outlet.km, day, quintals, price, lines, gains, verdict)

    def _plan(
        self,
        action: Action,
        row: int,
        km: float,
        day: int,
        quintals: float,
        price: float,
        lines: Mapping[Item, np.ndarray],
        gains: np.ndarray,
        verdict: Verdict,
    ) -> Plan:
        series, outcome, receipt = self._futures.outlook.series, Outcome.of(gains), _receipt(lines)
        rupees = Counter({line.code: line.rupees for line in receipt})
        hired = hire(km, quintals).vehicles if km and self._now.terms.freight is None else ()
        return Plan(
            action=action,
            series_id=series["series_id"][row],
            market=series["market"][row],
            km=km,
            day=self._futures.day(day),
            quintals=round(quintals, 4),
            expected_net=round(self._now.nets.mean()) + outcome.expected_gain,
            outcome=outcome,
            costs={head: -sum(rupees[item] for item in items) for head, items in _COST_HEADS.items()},
            verdict=verdict,
            price=float(price),
            receipt=receipt,
            likely_net=rupees.total(),
            likely_gain=rupees.total() - self._likely_now,
            vehicles=[vehicle.name for vehicle in hired],
        )


def _receipt(lines: Mapping[Item, np.ndarray]) -> list[Line]:
    """In whole rupees, and without the costs that come to nothing."""
    rounded = [Line(item, round(float(lines[item]))) for item in Item if item in lines]
    return [line for line in rounded if line.rupees or line.code in _TAKINGS]
