"""How far each other market's quotes can be believed for a lot, and how much may be sent there."""

from typing import NamedTuple

import numpy as np

from kalbhav.advice import premium
from kalbhav.advice.codes import Verdict
from kalbhav.advice.figures import charges
from kalbhav.advice.markets import Reach, variety_key
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Terms

_LEAST_LOAD_QUINTALS = 1


class Standing(NamedTuple):
    """Each is (markets,)."""

    rows: np.ndarray
    km: np.ndarray
    premium: np.ndarray  # its usual price over the own market's, or NaN
    credited: np.ndarray  # the share of its price that the lot fetches
    commission: np.ndarray
    arrivals: np.ndarray  # quintals on a usual day, or NaN
    load: np.ndarray  # the most of this lot that may go there
    ruled_out: np.ndarray  # a Verdict, or None

    @property
    def usable(self) -> np.ndarray:
        return ~self.ruled_out.astype(bool)


class Standings:
    """What is known of each series by itself is worked out once, so share this among lots."""

    def __init__(self, futures: Futures, terms: Terms) -> None:
        self._futures, self._terms = futures, terms
        self._known: dict[int, tuple] = {}

    def of(self, row: int, reach: Reach, quintals: float, policy: Policy) -> Standing:
        terms, rows = self._terms, reach.rows
        self.learn(np.append(row, rows))
        arrivals, commission, frozen, silent, variety = (
            np.array(column)[1:] for column in zip(*(self._known[each] for each in (row, *rows.tolist())), strict=True)
        )
        usual = premium.usual_premium(self._futures.outlook, row, rows)
        most = np.full(len(rows), np.inf) if policy.as_reported else premium.most_quintals(arrivals)
        load = np.where(quintals <= most, quintals, np.floor(most))
        believed = terms.fetches_premium or policy.as_reported
        faults = {
            Verdict.UNLIKE_VARIETY: (variety != self._known[row][-1]) & (not believed),
            Verdict.NOT_TRADING: silent,
            Verdict.TOO_LITTLE_HISTORY: np.isnan(usual) & (not believed),
            Verdict.PRICE_FROZEN: frozen & (not policy.as_reported),
            Verdict.MARKET_TOO_SMALL: load < min(quintals, _LEAST_LOAD_QUINTALS),
            Verdict.UNLIKE_GRADE: (usual > 1 + policy.widest_gap) & (not believed),
        }
        first_fault = np.array([*faults.values(), np.ones(len(rows), bool)]).argmax(axis=0)
        ruled_out = np.array([*faults, None], object)[first_fault]
        credited = np.ones(len(rows)) if believed else premium.credited_share(usual)
        return Standing(rows, reach.km, usual, credited, commission, arrivals, load, ruled_out)

    def learn(self, rows: np.ndarray) -> None:
        """Many series at once cost little more than one."""
        new = np.array([row for row in rows.tolist() if row not in self._known], np.int64)
        if not len(new):
            return
        outlook = self._futures.outlook
        labels = outlook.series.select("commodity", "state", "variety")[new].rows()
        facts = zip(
            premium.usual_arrivals(outlook, new).tolist(),
            [self._commission(commodity, state) for commodity, state, _ in labels],
            premium.is_frozen(outlook, new).tolist(),
            self._futures.is_silent(new).tolist(),
            [variety_key(variety, commodity) for commodity, _, variety in labels],
            strict=True,
        )
        self._known.update(zip(new.tolist(), facts, strict=True))

    def _commission(self, commodity: str, state: str) -> float:
        """A lower default across a border is too unsure to earn a trip, but a higher one counts against it."""
        terms = self._terms
        there = terms.cost_scale * charges(commodity, state).commission_percent / 100
        return max(terms.commission, there * terms.commission_by_state)
