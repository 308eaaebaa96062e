"""Selling now, against which every plan is measured: to the offer in hand, or at the own market's first trading day."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kalbhav.advice import proceeds
from kalbhav.advice.codes import Item
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Terms
from kalbhav.history.trading_days import TRADING_DAY_CHANCE

# A farmer who needs the money by a day counts on a market only if it is this likely to have traded by then.
CHANCE_IN_TIME = 0.7
_WEEK = 7


@dataclass(frozen=True, eq=False)
class Baseline:
    quintals: float
    terms: Terms
    first_day: int  # on which the lot can be sold at its own market
    last_day: int  # for any plan
    market_price: float  # likely, on `first_day`
    market_prices: np.ndarray  # (futures,)
    market_in_time: bool  # for the money
    day_is_known: bool  # false for a market that has fallen silent or keeps no regular day
    offer: float | None = None  # if it is taken

    @property
    def day(self) -> int:
        return self.first_day if self.offer is None else 0

    def lines(self, quintals: proceeds.Figures) -> dict[Item, np.ndarray]:
        """The receipt for selling so much of the lot now."""
        if self.offer is not None:
            return {Item.OFFER: np.multiply(quintals, self.offer)}
        sale = proceeds.sale_lines(quintals, self.market_price, 1, self._kept, self.terms.commission, self.terms)
        return sale | {Item.FREIGHT: -self.freight(quintals)}

    def freight(self, quintals: proceeds.Figures) -> np.ndarray:
        km = self.terms.market_km if self.offer is None else 0
        return proceeds.freight(km, quintals, self.terms) if km else np.zeros(np.shape(quintals))

    @cached_property
    def likely_net(self) -> float:
        return float(sum(self.lines(self.quintals).values()))

    @cached_property
    def worth(self) -> float:
        """Likely Rs a quintal, before freight. Limits on gain and risk are shares of this."""
        return max((self.likely_net + float(self.freight(self.quintals))) / self.quintals, 0)

    @cached_property
    def takings(self) -> np.ndarray:
        """(futures,) Rs a quintal before freight.

        Nothing is charged for a wait that was not foreseen: a missing report need not mean a shut market, and must not
        flatter a plan.
        """
        if self.offer is not None:
            return np.full_like(self.market_prices, self.offer)
        return self.market_prices * self._kept * (1 - self.terms.commission) - self.terms.handling

    @property
    def nets(self) -> np.ndarray:
        """(futures,) rupees for the whole lot."""
        return self.quintals * self.takings - self.freight(self.quintals)

    @property
    def _kept(self) -> np.ndarray:
        return proceeds.share_kept(self.first_day, self.first_day, self.terms)


def find_baseline(
    futures: Futures, row: int, quintals: float, offer: float | None, earliest: int, terms: Terms, policy: Policy
) -> Baseline:
    """`earliest` is the first day on which the lot can reach its own market."""
    scenarios, earliest = futures.scenarios(row), min(earliest, futures.days - 1)
    trades = scenarios.chance_open[earliest:] >= TRADING_DAY_CHANCE
    # A market with no regular day is given its usual wait.
    wait = trades.argmax() if trades.any() else min(np.median(scenarios.sales.delay[earliest]), _WEEK - 1)
    day = min(earliest + int(wait), futures.days - 1)
    is_silent = bool(futures.is_silent(np.array([row]))[0])
    cash_day = futures.days + _WEEK if terms.cash_day is None else terms.cash_day
    in_time = day <= cash_day and not (cash_day < _WEEK and is_silent)
    last_day = min(terms.last_day, futures.days - 1)
    price = round(float(futures.middle_prices(np.array([row]))[0, day]))
    is_known = bool(trades.any()) and not is_silent
    # A lot that must wait for its own market can wait as long for another.
    market = Baseline(quintals, terms, day, max(last_day, day), price, scenarios.sales.price[day], in_time, is_known)
    if offer is None:
        return market
    if not in_time or (day + scenarios.sales.delay[day] <= cash_day).mean() < CHANCE_IN_TIME:
        return replace(market, offer=offer, last_day=last_day, market_in_time=False)
    # Money in hand is given up only for a clear gain.
    return replace(market, offer=offer) if quintals * offer * (1 + policy.least_gain) >= market.likely_net else market
