"""Slow, obvious versions, to judge the fast ones by."""

from collections import Counter
from itertools import pairwise


def mid_quantile(weighted_outcomes, level):
    weight_of = Counter()
    for outcome, weight in weighted_outcomes:
        weight_of[outcome] += weight
    total, below, points = sum(weight_of.values()), 0, []
    for outcome in sorted(weight_of):
        points.append(((below + weight_of[outcome] / 2) / total, outcome))
        below += weight_of[outcome]
    for (low_level, low), (high_level, high) in pairwise(points):
        if low_level <= level <= high_level:
            return low + (high - low) * (level - low_level) / (high_level - low_level)
    return points[0][1] if level < points[0][0] else points[-1][1]
