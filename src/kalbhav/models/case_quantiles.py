"""The quantiles and chances of many series at once, as `Evidence` gives them for one."""

from typing import NamedTuple

import numpy as np

from kalbhav.evidence import Support
from kalbhav.horizon import HORIZON, QUANTILES


class Summary(NamedTuple):
    """NaN for a series with no cases."""

    quantiles: np.ndarray  # (series, 30, 9)
    chance_of_rise: np.ndarray  # (series, 30)


def summarise(support: Support) -> Summary:
    quantiles = np.full((len(support.leaves), HORIZON, len(QUANTILES)), np.nan)
    chances = np.full(quantiles.shape[:2], np.nan)
    for row in range(len(quantiles)):
        if evidence := support.evidence(row):
            quantiles[row], chances[row] = evidence.quantiles(), evidence.chance_above()
    return Summary(quantiles, chances)
