"""All the features of a set of moments, by family."""

from collections.abc import Callable, Collection
from functools import partial

from kalbhav.models.analog.moments import Features, Moments
from kalbhav.models.analog.own_features import price_features, range_features
from kalbhav.models.analog.peer_features import index_features, neighbour_features

FAMILIES: dict[str, Callable[[Moments], Features]] = {
    "prices": price_features,
    "range": range_features,
    "state": partial(index_features, name="state", keys=("state", "retail")),
    "nation": partial(index_features, name="nation", keys=("retail",)),
    "neighbours": neighbour_features,
}


def compute_features(moments: Moments, families: Collection[str]) -> Features:
    return {name: values for family in families for name, values in FAMILIES[family](moments).items()}
