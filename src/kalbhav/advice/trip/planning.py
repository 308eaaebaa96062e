"""From a table of lots to the plan for a shared vehicle."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import polars as pl

from kalbhav.advice import hours
from kalbhav.advice.cautions import remark_on_outlook, remark_on_series
from kalbhav.advice.codes import Caution, Default
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.lot_list.matching import LeftOut, leading_rows, match_lots, owners, refusal
from kalbhav.advice.lot_list.rates import outcome_of
from kalbhav.advice.lot_list.reading import LotList
from kalbhav.advice.lot_list.remarks import merged
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.advice.markets import DEFAULT_RADIUS_KM, road_km
from kalbhav.advice.notes import note
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import SCENARIOS, Futures
from kalbhav.advice.terms import Remarks, settle_terms
from kalbhav.advice.trip.cautions import remark_on_rest, remark_on_trips
from kalbhav.advice.trip.codes import TripNote
from kalbhav.advice.trip.loading import Booking, Cargo, Loader
from kalbhav.advice.trip.receipts import futures_gains, rider_of, trip_of
from kalbhav.advice.trip.records import HomeLot, Journey, Rider, TripPlan
from kalbhav.advice.trip.routes import routes
from kalbhav.advice.trip.sights import Crop, Sights, look_around
from kalbhav.names.lookup import find_series
from kalbhav.outlook import Outlook
from kalbhav.places import distances_km


def plan_trip(
    outlook: Outlook,
    lines: list[LotLine] | LotList,
    journey: Journey,
    today: date | None = None,
    policy: Policy | None = None,
    spellings: pl.DataFrame | None = None,
    now: datetime | None = None,
) -> TripPlan:
    """`spellings` are former names, as `lookup.find_series` takes them. Without `now`, it is morning."""
    futures, remarks, policy, series = Futures(outlook, today), Remarks(), policy or Policy(), outlook.series
    if journey.chance_worse_percent is not None:
        policy = replace(policy, most_chance_worse=journey.chance_worse_percent / 100)
    remark_on_outlook(futures, policy, remarks)
    listed = lines if isinstance(lines, LotList) else LotList(lines, [])
    lines, rows, left_out = _lots_at_home(series, listed.lines, journey, spellings)
    home, hour = series.row(rows[0], named=True), hours.hour_on(futures.today, now)

    crops = _crops(futures, lines, rows, journey, remarks)
    radius = remarks.given_or(journey.radius_km, Default.RADIUS, "km", DEFAULT_RADIUS_KM)
    if home["latitude"] is None or home["rough_point"]:
        remarks.caution(Caution.NO_LOCATION, market=home["market"])
    sights = look_around(futures, crops, radius, policy, hour)

    names, farmer = owners(lines)
    members: list[list[Cargo]] = [[] for _ in names]
    for index, (line, row, owner) in enumerate(zip(lines, rows, farmer, strict=True)):
        in_time = (each for each in sights.chances[row] if futures.day(each.rate.day) <= (line.cash_by or date.max))
        members[owner].append(Cargo(index, line.quintals, tuple(in_time)))
    loader = Loader(members, crops[0].terms, policy)
    loadings = loader.plan(list(routes(*_roads(series, rows[0], sights), hour)))

    def rider(booking: Booking, share: int) -> Rider:
        return rider_of(series, lines, names[booking.member], booking, share, loader.gains_alone[booking.member])

    trips = [trip_of(futures, each, list(map(rider, each.bookings, each.shares)), journey) for each in loadings]
    gains = np.zeros(SCENARIOS)
    sent = defaultdict[int, float](float)
    for booking, share in (pair for each in loadings for pair in zip(each.bookings, each.shares, strict=True)):
        gains += futures_gains(booking, share)
        for parcel in booking.parcels:
            sent[parcel.lot] += parcel.quintals
    at_home, rest = [], defaultdict[int, float](float)
    for index, (line, row, owner) in enumerate(zip(lines, rows, farmer, strict=True)):
        rest[row] += (left := round(line.quintals - sent[index], 4))
        at_home += [HomeLot(line.line, names[owner], series["commodity"][row], left)] if left else []
    remark_on_trips(futures, loadings, trips, remarks)
    remark_on_rest(futures, rest, remarks)
    return TripPlan(
        origin=outlook.origin,
        today=futures.today,
        model=outlook.model,
        simulated=outlook.simulated,
        market=home["market"],
        state=home["state"],
        outcome=outcome_of(sum(each.gain for each in loadings), gains),
        trips=trips,
        at_home=at_home,
        markets=sights.markets,
        cautions=remarks.cautions,
        defaults=remarks.defaults,
        left_out=left_out,
        read=listed.read,
    )


def _lots_at_home(
    series: pl.DataFrame, lines: list[LotLine], journey: Journey, spellings: pl.DataFrame | None
) -> tuple[list[LotLine], list[int], list[LeftOut]]:
    home = find_series(series, journey.market, state=journey.state, spellings=spellings).row(0, named=True)
    matched = match_lots(series, lines, home["market_key"], home["state"], spellings)
    found, left_out = [], matched.left_out
    for (line, _), row in zip(matched.lots, leading_rows(series, matched), strict=True):
        if series["market_key"][row] == home["market_key"]:
            found.append((line, row))
        else:
            left_out.append(LeftOut.of(line, note(TripNote.STARTS_ELSEWHERE, market=series["market"][row])))
    left_out.sort(key=lambda lot: lot.line)
    if not found:
        raise refusal(left_out)
    return [line for line, _ in found], [row for _, row in found], left_out


def _crops(futures: Futures, lines: list[LotLine], rows: list[int], journey: Journey, remarks: Remarks) -> list[Crop]:
    shared = ("freight", "commission_percent", "risk_percent", "fetches_premium")
    lot = Lot(1, Storage.NONE, market_km=0, **{name: getattr(journey, name) for name in shared})
    crops, said = [], []
    for row in dict.fromkeys(rows):
        series, own = futures.outlook.series.row(row, named=True), Remarks()
        remark_on_series(futures, row, own)
        terms = settle_terms(lot, series["commodity"], futures.today, futures.days, own, series["state"])
        quintals = sum(line.quintals for line, its_row in zip(lines, rows, strict=True) if its_row == row)
        # The lots are not stored, but may wait a night for the vehicle.
        crops.append(Crop(row, quintals, replace(terms, last_day=1, daily_loss=terms.waiting_loss)))
        said.append((series["commodity"], own))
    remarks.cautions += merged((crop, own.cautions) for crop, own in said)
    remarks.defaults += merged((crop, own.defaults) for crop, own in said)
    return crops


def _roads(series: pl.DataFrame, home: int, sights: Sights) -> tuple[list[str], np.ndarray]:
    rows = {chance.market: chance.row for chances in sights.chances.values() for chance in chances}
    points = series[[home, *rows.values()]]
    return list(rows), road_km(distances_km(points["latitude"].to_numpy(), points["longitude"].to_numpy()), 0.0)
