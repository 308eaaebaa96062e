"""All the features of a set of moments, by family."""

from collections.abc import Collection

from kalbhav.models.analog.feature_set import FeatureSet
from kalbhav.models.analog.moments import Moments
from kalbhav.models.analog.neighbour_features import add_neighbours
from kalbhav.models.analog.outside_features import add_covariates, add_festivals, add_weekdays
from kalbhav.models.analog.own_features import add_arrivals, add_prices, add_range
from kalbhav.models.analog.peer_features import SEASON_YEARS, add_peers

_SIMPLE_FAMILIES = {
    "neighbours": add_neighbours,
    "range": add_range,
    "arrivals": add_arrivals,
    "weekdays": add_weekdays,
    "festivals": add_festivals,
    "covariates": add_covariates,
}
# A series' own prices are always used. Seasons are those of the peers' level, so they go with the peers.
FAMILIES = ("peers", "seasons", *_SIMPLE_FAMILIES)
# How far back any feature looks.
CONTEXT_DAYS = 366 * SEASON_YEARS + 120


def compute_features(moments: Moments, families: Collection[str]) -> FeatureSet:
    features = FeatureSet()
    add_prices(features, moments)
    if "peers" in families:
        add_peers(features, moments, seasons="seasons" in families)
    for family, add in _SIMPLE_FAMILIES.items():
        if family in families:
            add(features, moments)
    return features
