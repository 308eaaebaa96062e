"""Facts about one commodity's series that anyone can work out from the archive. No model has a part in them."""

from functools import cached_property

import numpy as np
import polars as pl

from kalbhav.history import Panel, last_quotes
from kalbhav.history.gaps import log_of, median_of

SEASON_YEARS = 6
SIGN_DAYS = 366 * SEASON_YEARS + 14

_FEWEST_MARKETS = 3
_FEWEST_QUOTES = 3
_TRIMMED = 0.1
_YEAR = 365


class Signs:
    """Each is an array of log ratios with a row for each series of the panel, and NaN where too little is known."""

    def __init__(self, panel: Panel) -> None:
        self._panel, self.series_ids = panel, panel.series["series_id"]
        self.states, self.nations = self._numbered("state", "retail"), self._numbered("retail")
        self._markets = self._numbered("market_key")
        self._last = np.log(last_quotes(panel.price)[0])

    def own_level(self) -> np.ndarray:
        """The last price against the median of the last 30 days."""
        return self._last - self._usual(30, 0)

    def long_run(self) -> np.ndarray:
        """The last price against the median of three years, for a series quoted in each of them."""
        years = np.array([self._usual(_YEAR * (back + 1), _YEAR * back) for back in range(3)])
        return np.where(np.isnan(years).any(axis=0), np.nan, self._last - self._usual(3 * _YEAR, 0))

    def gap(self) -> np.ndarray:
        """The last price against the median of the eight weeks before this one, less the same for the state's week."""
        usual = self._usual(63, 7)
        return self._last - usual - self._across(self.states, self._this_week - usual)

    def move(self, groups: np.ndarray, days: int) -> np.ndarray:
        """The group's last seven days against the seven that ended so many days earlier."""
        return self._across(groups, self._this_week - self._median(days + 7, days))

    def seasons(self) -> np.ndarray:
        """(series, years): in the state, from the two weeks around this date to the two around four weeks later."""
        agos = [round(365.25 * year) for year in range(1, SEASON_YEARS + 1)]
        moves = (self._median(ago - 21, ago - 35) - self._median(ago + 7, ago - 7) for ago in agos)
        return np.column_stack([self._across(self.states, move) for move in moves])

    def arrivals(self) -> np.ndarray:
        """The median of the last seven days against that of the twelve weeks before."""
        tonnes = log_of(self._panel.arrivals[:, -91:])
        return median_of(tonnes[:, -7:]) - median_of(tonnes[:, :-7])

    @cached_property
    def _this_week(self) -> np.ndarray:
        return self._median(7, 0)

    def _days(self, from_ago: int, to_ago: int) -> np.ndarray:
        days = self._panel.days
        return self._panel.price[:, max(days - from_ago, 0) : max(days - to_ago, 0)]

    def _median(self, from_ago: int, to_ago: int) -> np.ndarray:
        return np.log(median_of(self._days(from_ago, to_ago)))

    def _usual(self, from_ago: int, to_ago: int) -> np.ndarray:
        enough = np.count_nonzero(~np.isnan(self._days(from_ago, to_ago)), axis=1) >= _FEWEST_QUOTES
        return np.where(enough, self._median(from_ago, to_ago), np.nan)

    def _across(self, groups: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Each group's mean without its highest and lowest tenth. A median would be 0 wherever most prices stand."""
        means, known = np.full(groups.max() + 1, np.nan), ~np.isnan(values)
        for group in np.unique(groups[known]):
            members = known & (groups == group)
            if len(np.unique(self._markets[members])) >= _FEWEST_MARKETS:
                cut = int(np.ceil(_TRIMMED * members.sum()))
                means[group] = np.sort(values[members])[cut:-cut].mean()
        return means[groups]

    def _numbered(self, *columns: str) -> np.ndarray:
        return self._panel.series.select(pl.struct(*columns).rank("dense") - 1).to_series().to_numpy().astype(np.int64)
