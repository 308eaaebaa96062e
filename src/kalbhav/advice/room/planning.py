"""From a table of lots to the room's plan."""

from collections import defaultdict
from dataclasses import replace
from datetime import date, datetime
from math import ceil

import numpy as np
import polars as pl

from kalbhav.advice import hours, premium
from kalbhav.advice.cautions import remark_on_outlook
from kalbhav.advice.codes import Caution, Default
from kalbhav.advice.figures import cost
from kalbhav.advice.lot_list.matching import leading_rows, match_lots, owners
from kalbhav.advice.lot_list.rates import outcome_of
from kalbhav.advice.lot_list.reading import LotList
from kalbhav.advice.lot_list.remarks import merged
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.advice.notes import Note, note
from kalbhav.advice.policy import Policy
from kalbhav.advice.results import NO_CHANGE, Outcome
from kalbhav.advice.room.codes import RoomNote
from kalbhav.advice.room.lots import Room
from kalbhav.advice.room.pooling import pool
from kalbhav.advice.room.program import Program, solve, tail_loss
from kalbhav.advice.room.prospects import Prospect, Prospects
from kalbhav.advice.room.records import FarmerShare, RoomPlan, Sale, StoredLot
from kalbhav.advice.room.rounding import SMALLEST_SALE, in_bags
from kalbhav.advice.scenarios import SCENARIOS, Futures
from kalbhav.advice.terms import Remarks
from kalbhav.outlook import Outlook


def plan_room(
    outlook: Outlook,
    lines: list[LotLine] | LotList,
    room: Room,
    today: date | None = None,
    policy: Policy | None = None,
    spellings: pl.DataFrame | None = None,
    now: datetime | None = None,
) -> RoomPlan:
    """`spellings` are former names, as `lookup.find_series` takes them. Without `now`, it is morning."""
    futures, remarks, policy = Futures(outlook, today, together_by="commodity_key"), Remarks(), policy or Policy()
    if room.chance_worse_percent is not None:
        policy = replace(policy, most_chance_worse=room.chance_worse_percent / 100)
    remark_on_outlook(futures, policy, remarks)
    room = replace(room, fee=remarks.given_or(room.fee, Default.DAILY_FEE, "rupees", *cost("cold_room_fee")))
    if room.fair_share_percent is None:
        remarks.default(Default.EQUAL_SPACE)

    listed = lines if isinstance(lines, LotList) else LotList(lines, [])
    matched = match_lots(outlook.series, listed.lines, room.market, room.state, spellings)
    lines, rows = [line for line, _ in matched.lots], leading_rows(outlook.series, matched)
    series = outlook.series[rows]
    crops, valuer = series["commodity"], Prospects(futures, room, policy, hours.hour_on(futures.today, now))
    prospects = list(map(valuer.of, lines, rows, crops, series["state"]))
    remarks.defaults += merged(
        (crop, each.remarks.defaults) for crop, each in zip(crops, prospects, strict=True) if each.remarks.defaults
    )

    names, farmer = owners(lines)
    stored = _quintals_stored(lines, prospects, np.array(farmer), room)
    free = room.capacity - stored.sum()
    labels = series.select("series_id", "market", "commodity", "variety").iter_rows(named=True)
    lots = [
        _stored_lot(futures, replace(line, farmer=names[owner]), label, prospect, quintals, free)
        for line, owner, label, prospect, quintals in zip(
            lines, farmer, labels, prospects, stored.round(4).tolist(), strict=True
        )
    ]
    gains = stored[:, None] * [prospect.best.gains if prospect.best else np.zeros(SCENARIOS) for prospect in prospects]
    outcome = outcome_of(sum(lot.outcome.expected_gain for lot in lots), gains.sum(axis=0))
    return RoomPlan(
        origin=outlook.origin,
        today=futures.today,
        model=outlook.model,
        simulated=outlook.simulated,
        capacity=room.capacity,
        stored=round(float(stored.sum()), 4),
        pooled=room.pooled,
        outcome=outcome,
        tail_loss=round(tail_loss(gains.sum(axis=0))),
        lots=_in_selling_order(lots),
        farmers=_shares(names, farmer, lots, gains, outcome),
        cautions=[*remarks.cautions, *_if_bolder(prospects, free), *_large_sales(outlook, rows, lots)],
        defaults=remarks.defaults,
        left_out=matched.left_out,
        read=listed.read,
    )


def _quintals_stored(lines: list[LotLine], prospects: list[Prospect], farmer: np.ndarray, room: Room) -> np.ndarray:
    quintals, stored = np.array([line.quintals for line in lines]), np.zeros(len(lines))
    clear = {index: each.best for index, each in enumerate(prospects) if each.best and each.is_clear}
    if clear:
        program = Program(
            gains=np.array([rate.gains for rate in clear.values()]),
            lot=np.array(list(clear)),
            quintals=quintals,
            farmer=farmer,
            bearable_loss=np.bincount(farmer, quintals * [prospect.bearable_loss for prospect in prospects]),
            capacity=room.capacity,
            fair_share=1.0 if room.fair_share_percent is None else room.fair_share_percent / 100,
            pooled=room.pooled,
            likely_gains=np.array([rate.likely_gain for rate in clear.values()]),
        )
        stored[program.lot] = in_bags(program, solve(program))
    return stored


def _stored_lot(
    futures: Futures, line: LotLine, labels: dict, prospect: Prospect, stored: float, free: float
) -> StoredLot:
    best, sell_now = prospect.best, round(line.quintals - stored, 4)
    limits = []
    if prospect.is_clear and sell_now:
        next_part = SMALLEST_SALE if sell_now >= 2 * SMALLEST_SALE else sell_now
        limits.append(note(Caution.ROOM_FULL if free < next_part - 1e-6 else Caution.RISK_LIMITED))
    lot = StoredLot(
        line=line.line,
        farmer=line.farmer,
        **labels,
        quintals=line.quintals,
        stored=stored,
        sell_now=sell_now,
        sales=[],
        sell_order=None,
        outcome=NO_CHANGE,
        cautions=limits + prospect.remarks.cautions,
    )
    if best is None:
        return lot
    day = futures.day(best.day)
    lot = replace(lot, best_day=day, if_stored=outcome_of(best.gain(line.quintals), line.quintals * best.gains))
    if not stored:
        return lot
    receipt = best.receipt(stored)
    sale = Sale(day, stored, best.price, receipt, sum(item.rupees for item in receipt), best.net_now(stored))
    return replace(lot, sales=[sale], outcome=outcome_of(best.gain(stored), stored * best.gains))


def _if_bolder(prospects: list[Prospect], free: float) -> list[Note]:
    needed = [prospect.chance_needed for prospect in prospects if prospect.chance_needed]
    if not needed or free < SMALLEST_SALE:
        return []
    return [note(RoomNote.BOLDER_STORES_MORE, percent=5 * ceil(round(20 * min(needed), 6)))]


def _large_sales(outlook: Outlook, rows: list[int], lots: list[StoredLot]) -> list[Note]:
    """Lots that leave the room together may be too much for their market, though each alone is not."""
    usual = premium.usual_arrivals(outlook, np.array(rows)).tolist()
    sold = defaultdict[tuple, float](float)
    for lot, arrivals in zip(lots, usual, strict=True):
        if lot.sales and arrivals > 0:
            sold[lot.best_day, lot.commodity, lot.market, arrivals] += lot.stored
    return [
        note(
            RoomNote.LARGE_DAYS_SALES,
            day=day,
            quintals=round(total, 2),
            commodity=crop,
            market=market,
            usual=round(each, 1),
        )
        for (day, crop, market, each), total in sorted(sold.items())
        if total > premium.MARKET_SHARE * each
    ]


def _in_selling_order(lots: list[StoredLot]) -> list[StoredLot]:
    days = sorted({lot.sales[0].day for lot in lots if lot.sales})
    ranked = [replace(lot, sell_order=days.index(lot.sales[0].day) + 1) if lot.sales else lot for lot in lots]
    return sorted(ranked, key=lambda lot: lot.sell_order or len(days) + 1)


def _shares(
    names: list[str], farmer: list[int], lots: list[StoredLot], lot_gains: np.ndarray, room: Outcome
) -> list[FarmerShare]:
    futures = np.zeros((len(names), SCENARIOS))
    np.add.at(futures, farmer, lot_gains)
    gains = np.bincount(farmer, [lot.outcome.expected_gain for lot in lots]).astype(int).tolist()
    quintals = np.bincount(farmer, [lot.quintals for lot in lots]).round(4).tolist()
    stored = np.bincount(farmer, [lot.stored for lot in lots]).round(4).tolist()
    points, pooled = pool(gains, room)
    return list(map(FarmerShare, names, quintals, stored, map(outcome_of, gains, futures), pooled, points))
