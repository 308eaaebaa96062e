"""From an outlook's futures to a lot's comparison. One lot, a cold room and the backtest all come through here."""

import numpy as np

from kalbhav.advice import hours, proceeds
from kalbhav.advice.baseline import Baseline, find_baseline
from kalbhav.advice.comparison import Comparison, Outlet, Valuation
from kalbhav.advice.markets import NOWHERE, Reach
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.standing import Standing, Standings
from kalbhav.advice.terms import Terms
from kalbhav.history.trading_days import TRADING_DAY_CHANCE

# Only this many other markets, the best at first sight, are valued from their cases. That bounds the time of an answer.
SHORTLIST = 8


class Adviser:
    def __init__(self, futures: Futures, terms: Terms, hour: float = hours.MORNING) -> None:
        self.futures, self.terms, self.hour = futures, terms, hour
        self.standings = Standings(futures, terms)
        self._valuations: dict[int, Valuation] = {}

    def compare(
        self, row: int, quintals: float, policy: Policy, reach: Reach = NOWHERE, offer: float | None = None
    ) -> Comparison:
        terms = self.terms
        outlets = [self._outlet(row, terms.market_km, 1.0, terms.commission, quintals)]
        now = find_baseline(self.futures, row, quintals, offer, outlets[0].first_day, terms, policy)
        if len(reach.rows):
            standing = self.standings.of(row, reach, quintals, policy)
            gains = self.first_sight(standing, now)
            # A small market loses little only because it takes little, so losses are ranked by the quintal.
            ranked = np.argsort(-np.where(gains > 0, gains, gains / np.maximum(standing.load, 0.01)), kind="stable")
            likeliest = ranked[np.isfinite(gains[ranked])][:SHORTLIST]
            columns = standing.rows, standing.km, standing.credited, standing.commission, standing.load
            outlets += map(self._outlet, *(column[likeliest].tolist() for column in columns))
        return Comparison(outlets, 1 + len(reach.rows), now, terms, policy)

    def first_sight(self, standing: Standing, now: Baseline) -> np.ndarray:
        """Roughly the gain at each market on its first trading day, or -inf if it is ruled out or has none in time."""
        days = np.arange(now.last_day + 1)
        trades = self.futures.chance_open(standing.rows)[:, days] >= TRADING_DAY_CHANCE
        trades &= days >= hours.first_day(standing.km, self.hour)[:, None]
        price = self.futures.middle_prices(standing.rows)[np.arange(len(trades)), trades.argmax(axis=1)]
        lead = price * standing.credited * (1 - standing.commission) - now.worth
        gains = standing.load * lead - proceeds.freight(standing.km, standing.load, self.terms)
        return np.where(standing.usable & trades.any(axis=1), gains, -np.inf)

    def _outlet(self, row: int, km: float, credited: float, commission: float, load: float) -> Outlet:
        if row not in self._valuations:
            self._valuations[row] = Valuation(self.futures, row, self.terms)
        age, first_day = int(self.futures.quote_ages[row]), int(hours.first_day(km, self.hour))
        return Outlet(row, km, age, self._valuations[row], credited, commission, load, first_day)
