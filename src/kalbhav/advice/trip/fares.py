"""Sharing a fare to the rupee, so that each member keeps a clear gain and is no worse off than alone."""

from math import floor

import numpy as np

from kalbhav.advice.policy import bad_case
from kalbhav.advice.room.pooling import apportion


def most_payable(
    spare_gain: float, gains: np.ndarray, shut: np.ndarray, bearable_loss: float, most_chance_worse: float
) -> int:
    """The largest share of a fare that leaves the likely gain its due, and both risks within their limits.

    `gains` and `shut` are (futures,), before freight. In a future where a market is shut, the share is paid twice.
    """
    times = 1 + shut
    limits = [spare_gain / times.mean(), float(bad_case((gains + bearable_loss) / times))]
    if (may_lose := floor(most_chance_worse * len(gains) + 1e-9)) < len(gains):
        limits.append(np.partition(gains / times, may_lose)[may_lose])
    return floor(min(limits))


def share_fare(fare: int, weights: list[float], limits: list[int]) -> list[int]:
    """In proportion to the weights. What would take one over their limit falls on the others."""
    shares, sharing = list(limits), list(range(len(weights)))
    while sharing:
        parts = apportion(fare, [weights[index] for index in sharing])
        over = [index for index, part in zip(sharing, parts, strict=True) if part > limits[index]]
        if not over:
            for index, part in zip(sharing, parts, strict=True):
                shares[index] = part
            break
        fare -= sum(limits[index] for index in over)
        sharing = [index for index in sharing if index not in over]
    return shares
