"""From each lot's names to its forecast. A lot that has none is left out, and stops no other."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import NamedTuple

import polars as pl

from kalbhav.advice.codes import Fault
from kalbhav.advice.lot_list.codes import ListFault
from kalbhav.advice.lot_list.reading import check_count
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.advice.notes import AdviceError, Note, note
from kalbhav.advice.quantity import check_weighed
from kalbhav.names.lookup import find_series
from kalbhav.names.spelling import PLAIN_BY_KIND
from kalbhav.runtime.errors import KalbhavError

# More names than this that mean nothing are a wrong column and not slips, and each takes a slow search.
_MOST_UNKNOWN_NAMES = 40


@dataclass(frozen=True)
class LeftOut:
    line: int
    farmer: str
    commodity: str
    quintals: float
    reason: Note
    hint: str = ""  # more help, in English only

    @classmethod
    def of(cls, line: LotLine, reason: Note, hint: str = "") -> "LeftOut":
        return cls(line.line, line.farmer, line.commodity, line.quintals, reason, hint)


class Matched(NamedTuple):
    lots: list[tuple[LotLine, list[int]]]  # each with its rows of the series, one for each variety
    left_out: list[LeftOut]


def match_lots(
    series: pl.DataFrame, lines: list[LotLine], market: str | None, state: str | None, spellings: pl.DataFrame | None
) -> Matched:
    """`market` and `state` are for the lots that name none. It is an error if no lot is found."""
    check_count(len(lines))
    finder, matched = _Finder(series, spellings), Matched([], [])
    crops, prices = series["commodity"], series.get_column("last_price", default=None)
    for line in lines:
        if (typed_market := line.market or market) is None:
            raise AdviceError(note(Fault.NO_MARKET), line.line)
        found = finder.rows(typed_market, line.commodity, line.state or state, line.variety)
        if isinstance(found, list):
            try:
                check_weighed(crops[found[0]], 0.0 if prices is None else prices[found[0]])
                matched.lots.append((line, found))
            except AdviceError as error:
                matched.left_out.append(LeftOut.of(line, error.note))
            continue
        reason = note(Fault.NO_FORECAST, commodity=line.commodity, market=finder.label(typed_market))
        matched.left_out.append(LeftOut.of(line, reason, str(found)))
        if len({lot.hint for lot in matched.left_out}) > _MOST_UNKNOWN_NAMES:
            raise refusal(matched.left_out)
    if not matched.lots:
        raise refusal(matched.left_out)
    return matched


def refusal(left_out: list[LeftOut]) -> AdviceError:
    return AdviceError(left_out[0].reason, left_out[0].line, left_out[0].hint)


def leading_rows(series: pl.DataFrame, matched: Matched) -> list[int]:
    """For each lot, the row of the variety traded most lately, as `lookup.most_traded` chooses it."""
    order = pl.arg_sort_by("recent_quotes", "last_day", "series_id", descending=[True, True, False])
    rank = series.select(order.arg_sort()).to_series().to_numpy()
    return [min(rows, key=rank.__getitem__) for _, rows in matched.lots]


def owners(lines: list[LotLine]) -> tuple[list[str], list[int]]:
    """The farmers as first spelt, and each lot's owner among them."""
    names: dict[str, tuple[int, str]] = {}
    found = [names.setdefault(" ".join(line.farmer.casefold().split()), (len(names), line.farmer)) for line in lines]
    return [name for _, name in names.values()], [owner for owner, _ in found]


def age_on(today: date, line: LotLine) -> float | None:
    if line.harvested is None:
        return line.age_days
    if line.harvested > today:
        raise AdviceError(note(ListFault.HARVEST_AHEAD, day=line.harvested), line.line)
    return max((today - line.harvested).days, line.age_days or 0)


class _Finder:
    """`find_series` for many lots. That sifts all series each time, so names that are plainly right go round it."""

    def __init__(self, series: pl.DataFrame, spellings: pl.DataFrame | None) -> None:
        self._series, self._spellings = series.with_row_index("row"), spellings
        self._labels = dict(series.select("market_key", "market").unique().iter_rows())
        self._plain = cache(PLAIN_BY_KIND["market"])
        self.rows, self._by_market, self._state = cache(self._rows), cache(self._index), cache(self._state_named)

    def label(self, market: str) -> str:
        return self._labels.get(market, market)

    def _rows(self, market: str, commodity: str, state: str | None, variety: str | None) -> list[int] | KalbhavError:
        try:
            index, wanted_state = self._by_market(commodity), state and self._state(state)
            namesakes = index.get(market) or index.get(self._plain(market), [])
            named = [(key, row) for key, its_state, row in namesakes if wanted_state in (None, its_state)]
            if variety is None and len({key for key, _ in named}) == 1:
                return [row for _, row in named]
            among = self._series[[row for _, row in named]] if named else self._series
            return find_series(among, market, commodity, state, variety, self._spellings)["row"].to_list()
        except KalbhavError as error:
            return error

    def _index(self, commodity: str) -> dict[str, list[tuple[str, str, int]]]:
        """The crop's series by their market's key and plain name. Empty for a name that only a market can settle."""
        try:
            found = find_series(self._series, commodity=commodity, spellings=self._spellings)
        except KalbhavError:
            return {}
        index = defaultdict(list)
        for key, name, state, row in found.select("market_key", "market", "state", "row").iter_rows():
            for spelling in {key, self._plain(name)}:
                index[spelling].append((key, state, row))
        return index

    def _state_named(self, state: str) -> str:
        return find_series(self._series, state=state, spellings=self._spellings)["state"][0]
