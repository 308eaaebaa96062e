"""The season's outlook from a home folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.forecasting.season import joined, make_season
from kalbhav.outlook import Outlook
from kalbhav.release import Release, live_release
from kalbhav.runtime.errors import KalbhavError
from kalbhav.season_outlook import SeasonOutlook


def season_of(forecaster: Forecaster, series: Sequence[str], daily: Outlook | None = None) -> SeasonOutlook:
    """The live release's while that is current. Otherwise it is joined to `daily`, or to the forecaster's forecast."""
    if (release := current_whole_release(forecaster)) and (whole := release.season):
        rows = np.flatnonzero(whole.series["series_id"].is_in(list(series)))
        return replace(whole, series=whole.series[rows], quantiles=whole.quantiles[rows])
    alone = make_season(forecaster.history, series)
    if alone.series.is_empty():  # so that nothing is trained in vain
        return alone
    return joined(alone, daily or forecaster.outlook(alone.series["series_id"].to_list()))


def current_whole_release(forecaster: Forecaster) -> Release | None:
    with suppress(KalbhavError, OSError):  # a night may be pruning it
        if forecaster.current_release(any_model=True):
            return live_release(forecaster.home)
    return None
