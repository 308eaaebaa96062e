"""State and national prices from a home folder."""

from collections.abc import Collection

import polars as pl

from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.forecasting.home_season import current_whole_release
from kalbhav.regional import RegionalPrices


def regional_of(forecaster: Forecaster, commodity_keys: Collection[str]) -> RegionalPrices:
    """The live release's while that is current. Otherwise those of the given crops are worked out."""
    if (release := current_whole_release(forecaster)) and release.regional:
        return release.regional
    # Only now, since loading Numba takes longer than reading a release.
    from kalbhav.forecasting.regional import make_regional

    history = forecaster.history.where(pl.col("commodity_key").is_in(list(commodity_keys)))
    outlook = release.outlook if release else forecaster.outlook(history.series["series_id"].to_list())
    return make_regional(history, outlook.series["series_id"].to_list(), outlook.quantiles)
