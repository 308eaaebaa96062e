"""What each strategy would have done with a lot, and what that really brought in."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from kalbhav.advice import proceeds
from kalbhav.advice.adviser import Adviser
from kalbhav.advice.markets import NOWHERE, Reach
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import ADVICE_DAYS, Sales
from kalbhav.advice.standing import Standing

ADVICE, ALWAYS_HOLD, CHASE, HINDSIGHT = STRATEGIES = ("advice", "always hold", "chase", "hindsight")


class Result(NamedTuple):
    """Gains are rupees against selling now. A lot that is simply sold now has not `acted`."""

    acted: bool = False
    gain: float = 0.0
    km: float = 0.0
    days_held: int = 0
    days_late: int = 0  # from the planned day to the next real quote
    quintals: float = 0.0
    promised_gain: float | None = None
    promised_bad_case: float | None = None
    promised_chance_worse: float | None = None
    # The advice of one who believes every quote, paid at those quotes.
    as_reported_acted: bool | None = None
    as_reported_gain: float | None = None


class _Place(NamedTuple):
    """One market, or as arrays several."""

    row: Any
    km: Any
    credited: Any
    commission: Any


class Judge:
    """For one crop under one set of terms. `recent` marks the series that were quoted in the week before."""

    def __init__(self, adviser: Adviser, sales: Sales, recent: np.ndarray, quintals: float, policy: Policy) -> None:
        self.adviser, self._terms, self._sales = adviser, adviser.terms, sales
        self._recent, self._quintals, self._policy = recent, quintals, policy
        self._last_day = min(self._terms.last_day, ADVICE_DAYS - 1)
        self._last_price = adviser.futures.outlook.series["last_price"].to_numpy()

    def value(self, row: int) -> float:
        """Of selling now, at the next real quote. Nothing is charged for the wait, which would flatter the advice."""
        return self._quintals * (float(self._sales.price[0, row]) * (1 - self._terms.commission) - self._terms.handling)

    def results(self, row: int, like: Reach, every: Reach) -> Iterator[tuple[bool, str, Result]]:
        """Whether travel was allowed, the strategy and its result. `like` are the markets of the lot's variety."""
        home = _Place(row, 0.0, 1.0, self._terms.commission)
        standing = self.adviser.standings.of(row, like, self._quintals, self._policy)
        stays = self._advised(row, NOWHERE, self._policy)
        goes = self._advised(row, like, self._policy) if standing.usable.any() else stays
        believes = self._advised(row, every, replace(self._policy, as_reported=True)) if len(every.rows) else stays
        for travel, strict, loose in ((False, stays, stays), (True, goes, believes)):
            yield travel, ADVICE, strict._replace(as_reported_acted=loose.acted, as_reported_gain=loose.gain)
            yield travel, HINDSIGHT, self._best_in_hindsight(home, standing, standing.usable & travel)
        yield False, ALWAYS_HOLD, self._sale(row, home, self._last_day, self._quintals) if self._last_day else Result()
        yield True, CHASE, self._chased(row, standing)

    def _advised(self, row: int, reach: Reach, policy: Policy) -> Result:
        comparison = self.adviser.compare(row, self._quintals, policy, reach)
        if (choice := comparison.choose()) is None:
            return Result()
        outlet = comparison.outlets[choice.outlet]
        place = _Place(outlet.row, outlet.km, outlet.credited, outlet.commission)
        return self._sale(row, place, choice.day, choice.quintals, comparison.now.first_day)._replace(
            promised_gain=choice.likely_gain,
            promised_bad_case=choice.bad_case,
            promised_chance_worse=choice.chance_worse,
        )

    def _chased(self, row: int, standing: Standing) -> Result:
        """Go today to the best price of the past week, if it beats the own market's after freight.

        The chaser believes that price, but is paid like everyone else, and within the market's size.
        """
        lead = (self._last_price[standing.rows] - self._last_price[row]) * (1 - standing.commission) * standing.load
        lead -= proceeds.freight(standing.km, standing.load, self._terms)
        lead *= self._recent[standing.rows] & ~np.isnan(standing.premium)
        if lead.max(initial=0) <= 0:
            return Result()
        best = int(lead.argmax())
        return self._sale(row, _place(standing, best), 0, float(standing.load[best]))

    def _best_in_hindsight(self, home: _Place, standing: Standing, usable: np.ndarray) -> Result:
        places = [home, *(_place(standing, index) for index in np.flatnonzero(usable).tolist())]
        columns, loads = (
            _Place(*map(np.array, zip(*places, strict=True))),
            np.append(self._quintals, standing.load[usable]),
        )
        days = np.arange(self._last_day + 1)[:, None]
        # Hindsight sells only on days with a quote.
        gains = np.where(self._sales.delay[days, columns.row] == 0, self._gains(home.row, columns, days, loads), 0)
        day, best = divmod(int(gains.argmax()), len(places))
        return self._sale(home.row, places[best], day, float(loads[best])) if gains[day, best] > 0 else Result()

    def _sale(self, row: int, place: _Place, day: int, quintals: float, first_day: int = 0) -> Result:
        gain = float(self._gains(row, place, day, quintals, first_day))
        return Result(True, gain, place.km, day, int(self._sales.delay[day, place.row]), quintals)

    def _gains(
        self, row: int, place: _Place, day: int | np.ndarray, quintals: float | np.ndarray, first_day: int = 0
    ) -> np.ndarray:
        terms, price, delay = self._terms, self._sales.price[day, place.row], self._sales.delay[day, place.row]
        kept = proceeds.share_kept(day, first_day, terms) * proceeds.after_delay(delay, terms)
        net = sum(proceeds.sale_lines(quintals, price, place.credited, kept, place.commission, terms).values())
        freight = proceeds.freight(place.km, quintals, terms) * (1 + (delay > 0))
        fee = proceeds.storage_fee(day, first_day, terms)
        return net - freight - quintals * (fee + self.value(row) / self._quintals)


def _place(standing: Standing, index: int) -> _Place:
    return _Place(
        *(column[index].item() for column in (standing.rows, standing.km, standing.credited, standing.commission))
    )
