"""Sharing the room's gain or loss. Shares follow expected gains, so pooling moves risk and not expected income."""

from fractions import Fraction

import numpy as np

from kalbhav.advice.results import NO_CHANGE, Outcome

BASIS_POINTS = 10_000


def apportion(total: int, weights: list[int] | list[float]) -> list[int]:
    """Whole parts in proportion to the weights that add up to `total` exactly, by the largest remainders."""
    whole = sum(map(Fraction, weights))
    if not whole:
        return [0] * len(weights)
    exact = [total * Fraction(weight) / whole for weight in weights]
    parts = [part.numerator // part.denominator for part in exact]
    for index in sorted(range(len(parts)), key=lambda index: parts[index] - exact[index])[: total - sum(parts)]:
        parts[index] += 1
    return parts


def pool(gains: np.ndarray) -> tuple[list[int], list[Outcome]]:
    """From (farmers, futures) gains alone: each one's share in basis points, and their outcome in the pool."""
    shares = apportion(BASIS_POINTS, gains.mean(axis=1).tolist())
    room = Outcome.of(gains.sum(axis=0))
    parts = zip(shares, apportion(room.expected_gain, shares), apportion(room.bad_case, shares), strict=True)
    return shares, [Outcome(gain, bad, room.chance_worse) if share else NO_CHANGE for share, gain, bad in parts]
