"""Sharing the room's gain or loss. Shares follow expected gains, so pooling moves risk and not expected income."""

from math import lcm

from kalbhav.advice.results import NO_CHANGE, Outcome

BASIS_POINTS = 10_000


def apportion(total: int, weights: list[int] | list[float]) -> list[int]:
    """Whole parts in proportion to the weights that add up to `total` exactly, by the largest remainders."""
    ratios = [weight.as_integer_ratio() for weight in weights]
    scale = lcm(*(denominator for _, denominator in ratios))
    exact = [numerator * scale // denominator for numerator, denominator in ratios]
    if not (whole := sum(exact)):
        return [0] * len(weights)
    parts, remainders = map(list, zip(*(divmod(total * weight, whole) for weight in exact), strict=True))
    for index in sorted(range(len(parts)), key=lambda index: -remainders[index])[: total - sum(parts)]:
        parts[index] += 1
    return parts


def pool(gains: list[int], room: Outcome) -> tuple[list[int], list[Outcome]]:
    """From the farmers' gains alone: each one's share in basis points, and their outcome in the pool."""
    shares = apportion(BASIS_POINTS, gains)
    parts = zip(gains, apportion(room.bad_case, gains), strict=True)
    return shares, [Outcome(gain, bad, room.chance_worse) if gain else NO_CHANGE for gain, bad in parts]
