"""What the calendar and the covariates say."""

from functools import cache

import numpy as np

from kalbhav.models.analog.feature_set import FeatureSet, Trait
from kalbhav.models.analog.kernels import window_means
from kalbhav.models.analog.moments import Moments, lookup, shrunk_mean

_FESTIVALS = ("Diwali", "Holi", "Dussehra", "Eid al-Fitr")
# The years for which `holidays` knows the lunar festivals.
_FESTIVAL_YEARS = range(2001, 2036)
_FESTIVAL_REACH_DAYS = 10


def add_weekdays(features: FeatureSet, moments: Moments) -> None:
    """Whether the last quote's weekday is a dear one at this market, and one on which it usually trades."""
    same_weekday = moments.quote_days[:, :1] - 7 * np.arange(1, 13)
    steps = np.clip(lookup(moments.steps, moments.rows[:, None], same_weekday), -0.3, 0.3)
    features.add_move("weekday step", shrunk_mean(steps, axis=1, zeros=3))
    features.add("weekday trades", (~np.isnan(steps)).mean(axis=1))


def add_festivals(features: FeatureSet, moments: Moments) -> None:
    for name, dates in _festival_dates().items():
        for ahead in (0, 20):
            gaps = (dates - (moments.dates + ahead)[:, None]).astype(np.float32)
            nearness = np.exp(-np.abs(gaps).min(axis=1) / _FESTIVAL_REACH_DAYS)
            features.add(f"{name} in {ahead}", nearness, Trait.SHARED)


@cache
def _festival_dates() -> dict[str, np.ndarray]:
    import holidays

    calendar = holidays.country_holidays(
        "IN", years=_FESTIVAL_YEARS, categories=("public", "optional"), language="en_US"
    )
    return {name: np.array(calendar.get_named(name), dtype="datetime64[D]") for name in _FESTIVALS}


def add_covariates(features: FeatureSet, moments: Moments) -> None:
    """Each covariate's change over a month and over a year, as published by then."""
    ids = moments.panel.series["series_id"].to_list()
    traits = Trait.OPTIONAL | Trait.SHARED | Trait.SIGNED
    for name in moments.history.covariate_names:
        values = moments.history.covariate(name, ids, moments.log_prices.shape[1])
        fortnights = window_means(np.ascontiguousarray(values, np.float32), 14)
        for days in (30, 365):
            features.add(
                f"covariate {name} {days}", moments.ago(fortnights, 1) - moments.ago(fortnights, days + 1), traits
            )
