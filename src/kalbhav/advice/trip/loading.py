"""Who rides, with what, and along which route.

First each member in turn takes the best trip that they could make alone, and holds its part of that market's limit. A
shared vehicle then takes a member only on better terms, and only with what the others' own trips leave of each limit.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from kalbhav.advice import proceeds
from kalbhav.advice.policy import Policy
from kalbhav.advice.room.rounding import weighable
from kalbhav.advice.terms import Terms
from kalbhav.advice.trip.fares import most_payable, share_fare
from kalbhav.advice.trip.routes import Route
from kalbhav.advice.trip.sights import Chance
from kalbhav.advice.vehicles import vehicles

MOST_SHARED_TRIPS = 4
_SMALLER_VEHICLES = 2
# Quintals sent so far, by market and crop.
Sent = defaultdict[tuple[str, str], float]


class Cargo(NamedTuple):
    lot: int
    quintals: float
    chances: tuple[Chance, ...]  # the best first


# Members, each with their lots and those lots' chances on one route and day.
Queue = list[tuple[int, list[tuple[Cargo, list[Chance]]]]]


class Parcel(NamedTuple):
    lot: int
    quintals: float
    chance: Chance


@dataclass(frozen=True)
class Booking:
    """All that one member puts on one vehicle."""

    member: int
    parcels: tuple[Parcel, ...]

    @cached_property
    def quintals(self) -> float:
        return sum(parcel.quintals for parcel in self.parcels)

    @cached_property
    def gain(self) -> int:
        """Before freight."""
        return sum(parcel.chance.rate.gain(parcel.quintals) for parcel in self.parcels)

    @cached_property
    def gains(self) -> np.ndarray:
        return np.sum([parcel.quintals * parcel.chance.rate.gains for parcel in self.parcels], axis=0)

    @cached_property
    def shut(self) -> np.ndarray:
        return np.any([parcel.chance.shut for parcel in self.parcels], axis=0)

    @cached_property
    def chance_shut(self) -> float:
        return float(self.shut.mean())

    def second_trip(self, share: int) -> int:
        """What a share of the fare is likely to cost again, at a market that turns out to be shut."""
        return round(share * self.chance_shut)

    def gain_after(self, share: int) -> int:
        return self.gain - share - self.second_trip(share)


class Loaded(NamedTuple):
    route: Route
    day: int
    bookings: list[Booking]
    shares: list[int]  # of the fare

    @property
    def gain(self) -> int:
        return sum(map(Booking.gain_after, self.bookings, self.shares))


class Loader:
    def __init__(self, members: list[list[Cargo]], terms: Terms, policy: Policy) -> None:
        self._members, self._terms, self._policy = members, terms, policy
        self._days = sorted({chance.rate.day for lots in members for lot in lots for chance in lot.chances})
        self._booking, self._limit, self._fare = cache(Booking), cache(self._most_payable), cache(self._fare_for)
        self._sizes = [vehicle.quintals for vehicle in vehicles()] if terms.freight is None else []
        self._alone: dict[int, Loaded] = {}
        self.gains_alone = [0] * len(members)

    def plan(self, routes: list[Route]) -> list[Loaded]:
        """First the shared trips, each of which gains more than its members would alone."""
        sent = Sent(float)
        direct = [route for route in routes if len(route.markets) == 1]
        for member in range(len(self._members)):
            if own := self._best(self._loadings(direct, [member], sent)):
                self._alone[member], self.gains_alone[member] = own, own.gain
                _count(sent, own.bookings[0].parcels, 1)
        waiting = list(range(len(self._members)))
        shared: list[Loaded] = []
        while len(shared) < MOST_SHARED_TRIPS and (loaded := self._best(self._loadings(routes, waiting, sent))):
            shared.append(loaded)
            for booking in loaded.bookings:
                waiting.remove(booking.member)
                _count(sent, self._held(booking.member), -1)
                _count(sent, booking.parcels, 1)
        return [*shared, *(self._alone[member] for member in waiting if member in self._alone)]

    def _held(self, member: int) -> tuple[Parcel, ...]:
        return self._alone[member].bookings[0].parcels if member in self._alone else ()

    def _best(self, loadings: Iterable[Loaded]) -> Loaded | None:
        def added(loaded: Loaded) -> int:
            return loaded.gain - sum(self.gains_alone[booking.member] for booking in loaded.bookings)

        worthwhile = (loaded for loaded in loadings if loaded.gain > self._policy.least_trip_gain and added(loaded) > 0)
        return max(worthwhile, key=added, default=None)

    def _loadings(self, routes: list[Route], members: Sequence[int], sent: Sent) -> Iterator[Loaded]:
        """With all who would come, and with just enough to fill each of the next smaller vehicles."""
        for day, route in product(self._days, routes):
            queue = self._queue(route, day, members) if route.first_day <= day else []
            lots = [(lot.quintals, chances[0].rate.likely_gain) for _, lots in queue for lot, chances in lots]
            if not lots or sum(quintals * gain for quintals, gain in lots) < self._fare(route.paid_km, 0.01):
                continue
            loaded, wanted = self._board(route, day, queue, sent.copy(), inf)
            smaller = [size for size in self._sizes if size < wanted][-_SMALLER_VEHICLES:]
            yield from filter(
                None, [loaded, *(self._board(route, day, queue, sent.copy(), size)[0] for size in smaller)]
            )

    def _queue(self, route: Route, day: int, members: Sequence[int]) -> Queue:
        """Those who have something for the route, by their gain on a quintal."""
        on_route: dict[tuple[Chance, ...], list[Chance]] = {}
        queue = []
        for member in members:
            for _, _, chances in self._members[member]:
                if chances not in on_route:
                    on_route[chances] = [one for one in chances if one.rate.day == day and one.market in route.markets]
            if lots := [(lot, on_route[lot.chances]) for lot in self._members[member] if on_route[lot.chances]]:
                queue.append((member, sorted(lots, key=lambda entry: -entry[1][0].rate.likely_gain)))
        return sorted(queue, key=lambda entry: -entry[1][0][1][0].rate.likely_gain)

    def _board(self, route: Route, day: int, queue: Queue, sent: Sent, space: float) -> tuple[Loaded | None, float]:
        """Members board in turn, and the best point at which to stop is kept. Also gives the quintals of them all."""
        bookings, limits, unvisited = [], [], set(route.markets)
        quintals = gain = payable = shut_load = best_gain = 0.0
        best, no_room_for = None, set()
        for member, lots in queue:
            if quintals >= space:
                break
            held, kinds = self._held(member), tuple(lot.chances for lot, _ in lots)
            if not held and kinds in no_room_for:
                continue
            _count(sent, held, -1)
            booking = self._booking(member, _parcels(lots, sent, space - quintals))
            if not booking.parcels:
                no_room_for.add(kinds)
            if not booking.parcels or (limit := self._limit(booking, self.gains_alone[member])) <= 0:
                _count(sent, booking.parcels, -1)
                _count(sent, held, 1)
                continue
            bookings.append(booking)
            limits.append(limit)
            unvisited -= {parcel.chance.market for parcel in booking.parcels}
            quintals, payable = round(quintals + booking.quintals, 4), payable + limit
            gain += booking.gain - self.gains_alone[member]
            shut_load += booking.quintals * booking.chance_shut
            fare = self._fare(route.paid_km, quintals)
            if not unvisited and fare <= payable and (net := gain - fare * (1 + shut_load / quintals)) > best_gain:
                best, best_gain = (len(bookings), fare), net
        if best is None:
            return None, quintals
        count, fare = best
        weights = [sum(parcel.quintals * parcel.chance.km for parcel in each.parcels) for each in bookings[:count]]
        return Loaded(route, day, bookings[:count], share_fare(fare, weights, limits[:count])), quintals

    def _most_payable(self, booking: Booking, gain_alone: int) -> int:
        value = sum(parcel.quintals * parcel.chance.rate.worth for parcel in booking.parcels)
        spare = booking.gain - max(gain_alone, ceil(self._policy.least_gain * value))
        bearable = self._terms.risk * value
        return most_payable(spare, booking.gains, booking.shut, bearable, self._policy.most_chance_worse)

    def _fare_for(self, km: float, quintals: float) -> int:
        return round(float(proceeds.freight(km, quintals, self._terms)))


def _parcels(lots: list[tuple[Cargo, list[Chance]]], sent: Sent, space: float) -> tuple[Parcel, ...]:
    """Each lot goes to the best stops that still have room for it, and is counted there."""
    parcels = []
    for lot, chances in lots:
        left = lot.quintals
        for chance in chances:
            room = min(chance.most_quintals - sent[chance.market, chance.crop], space)
            if room > 0 and (part := weighable(room + 1e-9, left)):
                parcels.append(Parcel(lot.lot, part, chance))
                sent[chance.market, chance.crop] += part
                space -= part
                if not (left := round(left - part, 4)):
                    break
    return tuple(parcels)


def _count(sent: Sent, parcels: Iterable[Parcel], sign: int) -> None:
    for parcel in parcels:
        sent[parcel.chance.market, parcel.chance.crop] += sign * parcel.quintals
