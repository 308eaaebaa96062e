"""The shape that every forecast has."""

from statistics import NormalDist

HORIZON = 30  # the days that a forecast covers
A_WEEK = 7  # the forecast day that "in a week" means; day 1 is the origin
QUANTILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
QUANTILE_COLUMNS = tuple(f"q{level}" for level in QUANTILES)
MEDIAN = QUANTILES.index(0.5)
NORMAL_QUANTILES = tuple(map(NormalDist().inv_cdf, QUANTILES))

# A series is forecast only if it has a quote this recently before the origin.
ACTIVE_DAYS = 30
