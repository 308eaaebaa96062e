"""From an outlook's futures to a lot's comparison. One lot, a cold room and the backtest all come through here."""

import numpy as np

from kalbhav.advice import proceeds
from kalbhav.advice.comparison import Comparison, Outlet, Valuation
from kalbhav.advice.markets import NOWHERE, Reach
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Terms
from kalbhav.history.trading_days import TRADING_DAY_CHANCE

# Only this many other markets, the best at first sight, are valued from their cases. That bounds the time of an answer.
SHORTLIST = 8


class Adviser:
    def __init__(self, futures: Futures, terms: Terms) -> None:
        self.futures, self.terms = futures, terms
        self._valuations: dict[int, Valuation] = {}

    def first_sight(self, reach: Reach, quintals: float) -> np.ndarray:
        """Net rupees for the lot at each market's middle forecast for today."""
        takings = self.futures.middle_prices(reach.rows)[:, 0] * (1 - self.terms.commission)
        return quintals * takings - proceeds.freight(reach.km, quintals, self.terms)

    def compare(
        self, row: int, quintals: float, policy: Policy, reach: Reach = NOWHERE, offer: float | None = None
    ) -> Comparison:
        outlets = [self._outlet(row, self.terms.market_km)]
        if len(reach.rows):
            chances = self.futures.chance_open(reach.rows)[:, : self.terms.last_day + 1]
            ranked = np.argsort(-self.first_sight(reach, quintals), kind="stable")
            likeliest = ranked[chances.max(axis=1)[ranked] >= TRADING_DAY_CHANCE][:SHORTLIST]
            outlets += map(self._outlet, reach.rows[likeliest].tolist(), reach.km[likeliest].tolist())
        return Comparison(outlets, 1 + len(reach.rows), quintals, offer, self.terms, policy)

    def _outlet(self, row: int, km: float) -> Outlet:
        if row not in self._valuations:
            self._valuations[row] = Valuation(self.futures.scenarios(row), self.terms)
        return Outlet(row, km, int(self.futures.quote_ages[row]), self._valuations[row])
