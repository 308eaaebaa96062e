"""What members should know before they send a vehicle, or sell the rest at home."""

import numpy as np

from kalbhav.advice import hours, premium, vehicles
from kalbhav.advice.cautions import remark_on_quote
from kalbhav.advice.codes import Caution, Default
from kalbhav.advice.lot_list.remarks import merged
from kalbhav.advice.markets import ROAD_FACTOR
from kalbhav.advice.notes import note
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Remarks
from kalbhav.advice.trip.codes import TripNote
from kalbhav.advice.trip.loading import Loaded
from kalbhav.advice.trip.records import Trip


def remark_on_trips(futures: Futures, loadings: list[Loaded], trips: list[Trip], remarks: Remarks) -> None:
    rows = {each.chance.row for loaded in loadings for booking in loaded.bookings for each in booking.parcels}
    said = []
    for row in sorted(rows):
        series, own = futures.outlook.series.row(row, named=True), Remarks()
        remark_on_quote(futures, row, own)
        if np.isnan(premium.usual_arrivals(futures.outlook, np.array([row]))[0]):
            own.caution(Caution.SIZE_UNKNOWN, market=series["market"])
        said.append((series["commodity"], own.cautions))
    for market in dict.fromkeys(stop.market for trip in trips for stop in trip.stops):
        remarks.caution(Caution.CHECK_BEFORE_TRAVEL, market=market)
    remarks.cautions += merged(said)
    for vehicle in vehicles.vehicles():
        if any(vehicle.name in trip.vehicles for trip in trips):
            fare = {"quintals": vehicle.quintals, "rupees": vehicle.rupees_a_km, "least": vehicle.least_rupees}
            remarks.default(Default.FREIGHT, vehicle.source, **fare)
    remarks.default(Default.ROAD_DISTANCE, factor=ROAD_FACTOR)
    remarks.default(Default.MARKET_SHARE, percent=100 * premium.MARKET_SHARE)
    remarks.default(Default.MARKET_HOURS, hour=hours.LAST_SALE_HOUR - 12, km=hours.KM_AN_HOUR)
    remarks.defaults += [note(TripNote.FARE_SHARED), note(TripNote.STORING_NOT_COMPARED)]


def remark_on_rest(futures: Futures, rest: dict[int, float], remarks: Remarks) -> None:
    """`rest` has the quintals that stay at home, by their row of the outlook."""
    said = []
    for (row, quintals), usual in zip(
        rest.items(), premium.usual_arrivals(futures.outlook, np.array(list(rest), int)).tolist(), strict=True
    ):
        series, own = futures.outlook.series.row(row, named=True), Remarks()
        if quintals > premium.MARKET_SHARE * usual:
            own.caution(Caution.LARGE_FOR_MARKET, market=series["market"], quintals=round(usual, 1))
        said.append((series["commodity"], own.cautions))
    remarks.cautions += merged(said)
