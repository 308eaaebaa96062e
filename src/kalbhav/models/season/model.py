"""One crop's weekly forecasts at any week's end."""

from collections.abc import Collection

import numpy as np

from kalbhav.history import History, Panel
from kalbhav.models.season.record import Record
from kalbhav.models.season.terms import terms_at
from kalbhav.models.season.weekly import Weekly, track
from kalbhav.models.season.years import Years, past_years
from kalbhav.names.staples import Staple
from kalbhav.season_outlook import PastYears

_MOST_WEEKS = 15 * 52  # the paths' twelve years, and some to spare for gaps


def whole_weeks(history: History, commodity: str, most_weeks: int | None = _MOST_WEEKS) -> Panel:
    first_day = min(history.series.filter(commodity=commodity)["first_day"].to_list())
    weeks = -((first_day - history.origin).days // 7)
    return history.panel(commodity, 7 * min(weeks, most_weeks or weeks))


class CropSeason:
    def __init__(self, staple: Staple, weekly: Weekly, at: Collection[int], record: Record) -> None:
        """`at` has the weeks after which forecasts will be wanted."""
        self.staple, self.weekly, self._record = staple, weekly, record
        self.tracked = track(weekly.log_prices, set(at))

    def own_years(self, week: int) -> Years | None:
        return past_years(self.tracked.level[: week + 1], self.weekly.first_day, self.weekly.origin_after(week))

    def forecast(self, week: int, rows: np.ndarray) -> tuple[np.ndarray, PastYears] | None:
        """(rows, 26, 9) prices from the day after `week`, and their evidence. None with no past years to go by."""
        origin, own = self.weekly.origin_after(week), self.own_years(week)
        if not (years := own or self._record.years(self.staple, origin)):
            return None
        terms = terms_at(self.tracked, week, rows, years, bool(own))
        level = None if terms.above_usual is None else float(np.exp(terms.above_usual))
        quantiles = self._record.weights(self.staple, bool(own), origin).quantiles(terms)
        return quantiles, PastYears(years.labels, np.exp(years.paths), not own, level)
