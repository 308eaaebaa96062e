"""A loaded vehicle as its record, with each member's receipt."""

import numpy as np
import polars as pl

from kalbhav.advice import vehicles
from kalbhav.advice.codes import Item
from kalbhav.advice.lot_list.rates import outcome_of
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.advice.results import Line
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.trip.loading import Booking, Loaded
from kalbhav.advice.trip.records import Journey, Load, Rider, Stop, Trip


def futures_gains(booking: Booking, share: int) -> np.ndarray:
    return booking.gains - share * (1 + booking.shut)


def rider_of(
    series: pl.DataFrame, lines: list[LotLine], farmer: str, booking: Booking, share: int, alone: int
) -> Rider:
    rupees = dict.fromkeys(Item, 0) | {Item.FREIGHT: -share, Item.SHUT_MARKET: -booking.second_trip(share)}
    loads = []
    for lot, quintals, chance in booking.parcels:
        labels = {name: series[name][chance.row] for name in ("commodity", "series_id", "market")}
        loads.append(Load(lines[lot].line, **labels, quintals=quintals, price=chance.rate.price))
        for item in chance.rate.receipt(quintals):
            rupees[item.code] += item.rupees
    return Rider(
        farmer=farmer,
        loads=loads,
        freight=share,
        receipt=[Line(code, amount) for code, amount in rupees.items() if amount],
        likely_net=sum(rupees.values()),
        net_at_home=sum(parcel.chance.rate.net_now(parcel.quintals) for parcel in booking.parcels),
        outcome=outcome_of(booking.gain_after(share), futures_gains(booking, share)),
        gain_alone=alone,
    )


def trip_of(futures: Futures, loaded: Loaded, riders: list[Rider], journey: Journey) -> Trip:
    route, parcels = loaded.route, [parcel for booking in loaded.bookings for parcel in booking.parcels]
    stops = []
    for market, km in zip(route.markets, route.legs, strict=False):
        there = [parcel for parcel in parcels if parcel.chance.market == market]
        name = futures.outlook.series["market"][there[0].chance.row]
        stops.append(Stop(name, km, round(sum(parcel.quintals for parcel in there), 4)))
    quintals = round(sum(stop.quintals for stop in stops), 4)
    hired = vehicles.hire(route.paid_km, quintals).vehicles if journey.freight is None else ()
    names = [vehicle.name for vehicle in hired]
    return Trip(futures.day(loaded.day), stops, sum(route.legs), quintals, names, sum(loaded.shares), riders)
