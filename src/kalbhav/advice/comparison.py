"""Every way to sell one lot, valued against selling now, and the choice among them.

A plan is a fixed market, day and quantity, so it can be followed. The fee enters only as a charge that is the same in
every future. A higher fee therefore lowers each plan's gain and can only fail more plans, and the advised gain, which
is the highest among those that pass, cannot rise.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kalbhav.advice import proceeds
from kalbhav.advice.codes import Verdict
from kalbhav.advice.policy import Policy, bad_case, chance_worse
from kalbhav.advice.scenarios import Scenarios
from kalbhav.advice.terms import Terms
from kalbhav.history.trading_days import TRADING_DAY_CHANCE

SPLIT_SHARES = (0.75, 0.5, 0.25)
# A later day is planned only if a shut market is this unlikely to push the sale past the lot's last day.
_MOST_CHANCE_LATE = 0.1


class Valuation:
    """One market under one set of terms. Arrays are (days, futures) or (days,), in Rs a quintal."""

    def __init__(self, scenarios: Scenarios, terms: Terms) -> None:
        days = np.arange(min(terms.last_day + 1, len(scenarios.chance_open)))
        self.sales = sales = scenarios.sales.first(len(days))
        self.from_cases = scenarios.from_cases
        self.takings = proceeds.takings(sales, days[:, None], terms)
        self.mean, self.spread = self.takings.mean(axis=1), self.takings.std(axis=1)
        self.chance_shut = (sales.delay > 0).mean(axis=1)
        in_time = (days[:, None] + sales.delay > terms.last_day).mean(axis=1) <= _MOST_CHANCE_LATE
        self.plannable = (scenarios.chance_open[days] >= TRADING_DAY_CHANCE) & (in_time | (days == 0))


class Outlet(NamedTuple):
    row: int
    km: float
    quote_age: int
    valuation: Valuation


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
        shares = len(SPLIT_SHARES)
        quintals = np.multiply.outer(self.quintals, SPLIT_SHARES).ravel()
        return Options(self.outlet.repeat(shares), self.day.repeat(shares), quintals)


@dataclass(frozen=True)
class Choice:
    outlet: int
    day: int
    quintals: float
    expected_gain: float
    bad_case: float
    chance_worse: float


class Comparison:
    """`markets` counts all that were looked at, of which `outlets` are the likeliest, after the lot's own."""

    def __init__(
        self, outlets: list[Outlet], markets: int, quintals: float, offer: float | None, terms: Terms, policy: Policy
    ) -> None:
        self.outlets, self.quintals, self.terms, self.policy = outlets, quintals, terms, policy
        valuations = [outlet.valuation for outlet in outlets]
        own = valuations[0]
        self._km = np.array([outlet.km for outlet in outlets])
        self._mean = np.array([valuation.mean for valuation in valuations])  # (outlets, days)
        self._chance_shut = np.array([valuation.chance_shut for valuation in valuations])
        self._plannable = np.array([valuation.plannable for valuation in valuations])
        self._backed = np.array([valuation.from_cases and own.from_cases for valuation in valuations])

        ages = np.array([[outlet.quote_age] for outlet in outlets])
        spread = np.array([valuation.spread for valuation in valuations])
        self.allowance = policy.luck_allowance(spread, markets * len(own.mean))
        self.allowance += policy.gap_allowance(self._mean, own.mean, ages)
        self.allowance[0, 0] = 0

        at_market = own.mean[0] - proceeds.freight(terms.market_km, quintals, terms) / quintals
        self.takes_offer = offer is not None and bool(offer >= at_market)
        # Rs a quintal in each future, before the freight for `now_km`.
        self.now = np.full_like(own.takings[0], offer) if self.takes_offer else proceeds.selling_now(own.sales, terms)
        self.now_km = 0.0 if self.takes_offer else terms.market_km
        self.worth = float(self.now.mean())

    def whole_lot(self) -> Options:
        """The whole lot at each outlet on each day that can be planned."""
        outlet, day = np.nonzero(self._plannable)
        return Options(outlet, day, np.full(len(day), float(self.quintals)))

    def expected_gains(self, options: Options) -> np.ndarray:
        """(options,) in rupees."""
        outlet, day, _ = options
        trips = 1 + self._chance_shut[outlet, day] * (outlet > 0)
        return self._gain(options, self._mean[outlet, day] - self.worth, trips)

    def gains(self, options: Options) -> np.ndarray:
        """(options, futures) in rupees."""
        picks = [(self.outlets[outlet].valuation, day) for outlet, day in zip(options.outlet, options.day, strict=True)]
        shape = (len(picks), len(self.now))
        takings = np.array([valuation.takings[day] for valuation, day in picks]).reshape(shape)
        delay = np.array([valuation.sales.delay[day] for valuation, day in picks]).reshape(shape)
        return self._gain(options, (takings - self.now).T, proceeds.trips(delay.T, options.outlet > 0)).T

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
            return options, np.empty((0, len(self.now)))
        gains = self.gains(options)
        likely = chance_worse(gains) <= self.policy.most_chance_worse
        return options.take(likely), gains[likely]

    def choose(self) -> Choice | None:
        """The clear gain with the highest expected value and a bearable bad case, or None for selling now."""
        options, gains = self.clear(self.whole_lot())
        if not len(gains):
            return None
        bad = bad_case(gains)
        if (too_risky := bad < -self.bearable_loss).any():
            parts, part_gains = self.clear(options.take(too_risky).split())
            options = options.joined(parts)
            gains, bad = np.concatenate([gains, part_gains]), np.concatenate([bad, bad_case(part_gains)])
        expected = np.where(bad >= -self.bearable_loss, gains.mean(axis=1), -np.inf)
        best = int(expected.argmax())
        if expected[best] == -np.inf:
            return None
        outlet, day, quintals = (values[best].item() for values in options)
        return Choice(outlet, day, quintals, float(expected[best]), float(bad[best]), float(chance_worse(gains[best])))

    @property
    def net_now(self) -> float:
        return self.quintals * self.worth - float(proceeds.freight(self.now_km, self.quintals, self.terms))

    @property
    def bearable_loss(self) -> float:
        return self.terms.risk * self.worth * self.quintals

    def _gains_enough(self, options: Options) -> np.ndarray:
        return self.expected_gains(options) > self.policy.least_gain * self.worth * options.quintals

    def _gain(self, options: Options, more_takings: np.ndarray, trips: np.ndarray) -> np.ndarray:
        outlet, day, quintals = options
        charges = proceeds.storage_fee(day, self.terms) + self.allowance[outlet, day]
        freight = proceeds.net_freight(self._km[outlet], quintals, trips, self.quintals, self.now_km, self.terms)
        return quintals * (more_takings - charges) - freight
