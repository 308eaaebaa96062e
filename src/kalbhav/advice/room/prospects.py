"""What the room can do for one lot: its best day of sale, and whether that is good enough."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from math import ceil

import numpy as np

from kalbhav.advice.adviser import Adviser
from kalbhav.advice.cautions import remark_on_series
from kalbhav.advice.codes import Caution, Compared
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.lot_list.matching import age_on
from kalbhav.advice.lot_list.rates import Rate
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.advice.notes import AdviceError, Note, note
from kalbhav.advice.policy import Policy, chance_worse, tail_size
from kalbhav.advice.ranges import check_range
from kalbhav.advice.room.codes import RoomNote
from kalbhav.advice.room.lots import Room
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Remarks, Terms, settle_terms


@dataclass(frozen=True)
class Prospect:
    remarks: Remarks
    best: Rate | None = None  # None if the lot cannot be stored
    is_clear: bool = False
    bearable_loss: float = 0.0  # Rs a quintal
    chance_needed: float | None = None  # the accepted chance of doing worse at which it would be clear


class Prospects:
    """Lots of one series on the same terms differ only in size, so they are valued once."""

    def __init__(self, futures: Futures, room: Room, policy: Policy, hour: float) -> None:
        self._futures, self._room, self._policy, self._hour = futures, room, policy, hour
        self._settled, self._valued = cache(self._settle), cache(self._value)

    def of(self, line: LotLine, row: int, commodity: str, state: str) -> Prospect:
        try:
            check_range("quintals", line.quintals)
            age = age_on(self._futures.today, line)
            terms, remarks = self._settled(commodity, state, age, line.keeps_days, line.cash_by)
        except AdviceError as error:
            raise AdviceError(error.note, line.line) from None
        if not terms.last_day:
            return Prospect(Remarks(remarks.cautions))
        valued = self._valued(row, terms)
        return replace(valued, remarks=Remarks(valued.remarks.cautions + remarks.cautions, remarks.defaults))

    def _settle(
        self, commodity: str, state: str, age: float | None, keeps_days: float | None, cash_by: date | None
    ) -> tuple[Terms, Remarks]:
        names = ("fee", "room_temperature", "risk_percent", "commission_percent")
        shared, remarks = {name: getattr(self._room, name) for name in names}, Remarks()
        lot = Lot(1, Storage.COLD, age_days=age, keeps_days=keeps_days, cash_by=cash_by, market_km=0, **shared)
        return settle_terms(lot, commodity, self._futures.today, self._futures.days, remarks, state), remarks

    def _value(self, row: int, terms: Terms) -> Prospect:
        policy, remarks = self._policy, Remarks()
        remark_on_series(self._futures, row, remarks)
        comparison = Adviser(self._futures, terms, self._hour).compare(row, 1.0, policy)
        options = comparison.whole_lot()
        options = options.take(options.day > comparison.now.first_day)
        if not len(options.day) or not self._futures.scenarios(row).from_cases:
            return Prospect(_after([note(Compared.NO_LATER_DAY)], remarks))
        rates = Rate.of(comparison, options)
        likely, gains = np.array([rate.likely_gain for rate in rates]), np.array([rate.gains for rate in rates])
        chances = chance_worse(gains)
        enough = likely > policy.least_gain * comparison.now.worth
        clear = enough & (chances <= policy.most_chance_worse)
        reasons, needed = [] if clear.any() else [note(Caution.NO_CLEAR_GAIN)], None
        if clear.any():
            # A day is worth the gain on as much of the lot as the risk limit allows for it.
            tail = -np.sort(gains, axis=1)[:, : tail_size(gains.shape[1])].mean(axis=1)
            allowed = np.where(tail > comparison.bearable_loss, comparison.bearable_loss / np.maximum(tail, 1e-9), 1)
            merit = np.where(clear, likely * allowed, -np.inf)
        elif enough.any():
            merit, needed = np.where(enough, -chances, -np.inf), float(chances[enough].min())
            percent, accepted = ceil(round(100 * needed, 6)), round(100 * policy.most_chance_worse, 1)
            reasons.append(note(RoomNote.CHANCE_NOT_ACCEPTED, percent=percent, chance_percent=accepted))
        else:
            merit = likely
        best = rates[merit.argmax()]
        return Prospect(_after(reasons, remarks), best, bool(clear.any()), comparison.bearable_loss, needed)


def _after(reasons: list[Note], remarks: Remarks) -> Remarks:
    return Remarks(reasons + remarks.cautions)
