"""The roads among the home market and a few others, and every round of up to three of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise, permutations

import numpy as np

from kalbhav.advice import hours

MOST_STOPS = 3
# An hour to unload and sell, as the km that it takes from the day.
_STOP_KM = hours.KM_AN_HOUR


@dataclass(frozen=True)
class Route:
    markets: tuple[str, ...]  # keys, in the order of the visits
    legs: tuple[float, ...]  # km to each, and then home
    first_day: int  # on which it can reach its last stop in time

    @property
    def paid_km(self) -> float:
        """A fare is for the km one way, and covers the way back."""
        return sum(self.legs) / 2


def routes(markets: list[str], km: np.ndarray, hour: float) -> Iterator[Route]:
    """For each set of markets, the shortest round and, if another is finished a day sooner, that too.

    `km` is (1 + markets, 1 + markets), with home first.
    """

    def through(order: tuple[int, ...]) -> Route:
        legs = tuple(float(km[leg]) for leg in pairwise((0, *order, 0)))
        first_day = hours.first_day(sum(legs[:-1]) + _STOP_KM * (len(order) - 1), hour)
        return Route(tuple(markets[stop - 1] for stop in order), legs, int(first_day))

    for count in range(1, MOST_STOPS + 1):
        for stops in combinations(range(1, len(km)), count):
            rounds = sorted(map(through, permutations(stops)), key=lambda route: (route.paid_km, -route.legs[-1]))
            yield from dict.fromkeys([rounds[0], min(rounds, key=lambda route: route.first_day)])
