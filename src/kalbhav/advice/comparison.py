"""Every way to sell one lot, valued against selling now, and the choice among them.

A plan is a fixed market, day and quantity, so it can be followed. Its gain is that of its receipt, which uses the
forecast's likely price, so no single case can swing it. The futures give its risk.

The fee enters only as a charge that is the same in every future. A higher fee therefore lowers each plan's gain and can
only fail more plans, and the advised gain, which is the highest among those that pass, cannot rise.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kalbhav.advice import proceeds
from kalbhav.advice.baseline import CHANCE_IN_TIME, Baseline
from kalbhav.advice.codes import Item, Verdict
from kalbhav.advice.policy import Policy, bad_case, chance_worse
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Terms
from kalbhav.history.trading_days import TRADING_DAY_CHANCE

SPLIT_SHARES = (0.75, 0.5, 0.25)
# A later day is planned only if a shut market is this unlikely to push the sale past the lot's last day.
_MOST_CHANCE_LATE = 0.1


class Valuation:
    """One market, for any lot under one set of terms. Arrays are (days, futures) or (days,), in Rs a quintal."""

    def __init__(self, futures: Futures, row: int, terms: Terms) -> None:
        scenarios = futures.scenarios(row)
        price, delay = scenarios.sales
        self.from_cases = scenarios.from_cases
        self.likely_price = futures.middle_prices(np.array([row]))[0].astype(np.float64).round()
        self.prices = price * proceeds.after_delay(delay, terms)
        self.spread = futures.spreads(row)
        self.shut = delay > 0
        self.chance_shut = self.shut.mean(axis=1)
        self.trades = scenarios.chance_open >= TRADING_DAY_CHANCE
        self.in_time = (np.arange(len(delay))[:, None] + delay > terms.last_day).mean(axis=1) <= _MOST_CHANCE_LATE


class Outlet(NamedTuple):
    row: int
    km: float
    quote_age: int
    valuation: Valuation
    credited: float  # the share of its price that the lot fetches
    commission: float
    load: float  # the most quintals that may go there
    first_day: int  # on which the lot can be there


class Options(NamedTuple):
    """Plans, as arrays of one length. Outlet 0 is the lot's own market."""

    outlet: np.ndarray
    day: np.ndarray
    quintals: np.ndarray

    def take(self, which: np.ndarray) -> "Options":
        return Options(self.outlet[which], self.day[which], self.quintals[which])

    def joined(self, others: "Options") -> "Options":
        return Options(*map(np.concatenate, zip(self, others, strict=True)))

    def split(self) -> "Options":
        """In whole kilograms."""
        shares = len(SPLIT_SHARES)
        quintals = np.multiply.outer(self.quintals, SPLIT_SHARES).ravel().round(2)
        return Options(self.outlet.repeat(shares), self.day.repeat(shares), quintals).take(quintals > 0)


@dataclass(frozen=True)
class Choice:
    outlet: int
    day: int
    quintals: float
    likely_gain: float
    bad_case: float
    chance_worse: float


class Comparison:
    """`markets` counts all that were looked at, of which `outlets` are the likeliest, after the lot's own."""

    def __init__(self, outlets: list[Outlet], markets: int, now: Baseline, terms: Terms, policy: Policy) -> None:
        self.outlets, self.now, self.quintals, self.terms, self.policy = outlets, now, now.quintals, terms, policy
        _, self._km, ages, valuations, self._credited, self._commission, self._load, first_days = map(
            np.array, zip(*outlets, strict=True)
        )
        days = np.arange(now.last_day + 1)
        self._price, spread, chance_shut, trades, in_time = (
            np.array([getattr(valuation, name)[days] for valuation in valuations])  # (outlets, days)
            for name in ("likely_price", "spread", "chance_shut", "trades", "in_time")
        )
        # A trip to another market that turns out to be shut is paid for twice.
        self._second_trip = chance_shut * (np.arange(len(outlets)) > 0)[:, None]
        self._plannable = trades & (days >= first_days[:, None]) & (in_time | (days <= now.first_day))
        self._plannable[0] &= now.market_in_time
        self._backed = np.array([valuation.from_cases and valuations[0].from_cases for valuation in valuations])
        self._kept = proceeds.share_kept(days, now.first_day, terms)
        self._fee = proceeds.storage_fee(days, now.first_day, terms)

        self._share = np.outer(self._credited * (1 - self._commission), self._kept)  # of the price, that is paid out
        takings = self._price * self._share
        self._allowance = policy.luck_allowance(spread * self._share, markets * len(days))
        self._allowance += policy.gap_allowance(takings, takings[0], np.maximum(ages, ages[0])[:, None])
        self._allowance += policy.waiting_error * np.maximum(days - now.first_day, 0) * takings
        self._allowance[0, : now.first_day + 1] = 0

    def whole_lot(self) -> Options:
        """As much of the lot as each outlet can take, on each day that can be planned."""
        outlet, day = np.nonzero(self._plannable)
        return Options(outlet, day, self._load[outlet].astype(np.float64))

    def lines(self, options: Options) -> dict[Item, np.ndarray]:
        """The receipts for the quintals that each option moves or stores."""
        outlet, day, quintals = options
        freight = proceeds.freight(self._km[outlet], quintals, self.terms)
        market = self._price[outlet, day], self._credited[outlet], self._kept[day], self._commission[outlet]
        return proceeds.sale_lines(quintals, *market, self.terms) | {
            Item.STORAGE: -quintals * self._fee[day],
            Item.FREIGHT: -freight,
            Item.SHUT_MARKET: -freight * self._second_trip[outlet, day],
            Item.ALLOWANCE: -quintals * self._allowance[outlet, day],
        }

    def likely_gains(self, options: Options) -> np.ndarray:
        """(options,) in rupees."""
        rest = self.now.lines(self.quintals - options.quintals)
        return np.sum([*self.lines(options).values(), *rest.values()], axis=0) - self.now.likely_net

    def gains(self, options: Options) -> np.ndarray:
        """(options, futures) in rupees."""
        outlet, day, quintals = options
        picks = [(self.outlets[index].valuation, when) for index, when in zip(outlet, day, strict=True)]
        shape = (len(picks), len(self.now.takings))
        prices = np.array([valuation.prices[when] for valuation, when in picks]).reshape(shape).T
        shut = np.array([valuation.shut[when] for valuation, when in picks], bool).reshape(shape).T
        charges = self.terms.handling + self._fee[day] + self._allowance[outlet, day]
        more = prices * self._share[outlet, day] - charges - self.now.takings[:, None]
        freight = proceeds.freight(self._km[outlet], quintals, self.terms) * (1 + (shut & (outlet > 0)))
        return (
            quintals * more - freight + self.now.freight(self.quintals) - self.now.freight(self.quintals - quintals)
        ).T

    def verdicts(self, options: Options) -> list[Verdict]:
        """The first test that each fails, or GAINS_LESS for one that passes all."""
        gains = self.gains(options)
        tests = {
            Verdict.GAIN_TOO_SMALL: self._gains_enough(options),
            Verdict.NOT_BACKED_BY_CASES: self._backed[options.outlet],
            Verdict.TOO_LIKELY_WORSE: chance_worse(gains) <= self.policy.most_chance_worse,
            Verdict.BAD_CASE_TOO_LARGE: bad_case(gains) >= -self.bearable_loss,
        }
        failures = ([verdict for verdict, passed in tests.items() if not passed[index]] for index in range(len(gains)))
        return [failed[0] if failed else Verdict.GAINS_LESS for failed in failures]

    def clear(self, options: Options) -> tuple[Options, np.ndarray]:
        """Those whose gain is clear, whatever their bad case, and their (options, futures) gains."""
        options = options.take(self._gains_enough(options) & self._backed[options.outlet])
        if not len(options.day):
            return options, np.empty((0, len(self.now.takings)))
        gains = self.gains(options)
        likely = chance_worse(gains) <= self.policy.most_chance_worse
        return options.take(likely), gains[likely]

    def choose(self) -> Choice | None:
        """The clear gain that is likely to be the largest and has a bearable bad case, or None for selling now."""
        whole = self.whole_lot()
        if self.now.offer is None and not self.now.market_in_time and (choice := self._in_time_for_cash(whole)):
            return choice
        options, gains = self.clear(whole)
        if (too_risky := bad_case(gains) < -self.bearable_loss).any():
            parts, part_gains = self.clear(options.take(too_risky).split())
            options, gains = options.joined(parts), np.concatenate([gains, part_gains])
        return self._best(options.take(bad_case(gains) >= -self.bearable_loss))

    @property
    def bearable_loss(self) -> float:
        return self.terms.risk * self.now.worth * self.quintals

    def _in_time_for_cash(self, whole: Options) -> Choice | None:
        """Where the own market would pay too late, another that takes the whole lot in time need not gain."""
        outlet, day, quintals = whole
        in_time = (day <= self.terms.cash_day) & (1 - self._second_trip[outlet, day] >= CHANCE_IN_TIME)
        bearable = self._backed[outlet] & (self.likely_gains(whole) >= -self.bearable_loss)
        return self._best(whole.take(in_time & bearable & (quintals == self.quintals)))

    def _best(self, options: Options) -> Choice | None:
        if not len(options.day):
            return None
        likely = self.likely_gains(options)
        best = options.take(likely.argmax(axis=0, keepdims=True))
        gains = self.gains(best)[0]
        outlet, day, quintals = (values.item() for values in best)
        return Choice(outlet, day, quintals, float(likely.max()), float(bad_case(gains)), float(chance_worse(gains)))

    def _gains_enough(self, options: Options) -> np.ndarray:
        least = self.policy.least_gain * self.now.worth * options.quintals
        return self.likely_gains(options) > np.maximum(least, self.policy.least_trip_gain * (options.outlet > 0))
