"""From a table of lots to the room's plan."""

from dataclasses import dataclass, replace
from datetime import date
from typing import cast

import numpy as np
import polars as pl

from kalbhav.advice.adviser import Adviser
from kalbhav.advice.cautions import remark_on_outlook, remark_on_series
from kalbhav.advice.codes import Caution, Default
from kalbhav.advice.figures import cost
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.notes import AdviceError, Note, note
from kalbhav.advice.policy import Policy
from kalbhav.advice.results import Outcome
from kalbhav.advice.room.lots import LotLine, Room, find_lots
from kalbhav.advice.room.pooling import pool
from kalbhav.advice.room.program import Program, solve, tail_loss
from kalbhav.advice.room.records import FarmerShare, RoomPlan, Sale, StoredLot
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.terms import Remarks, settle_terms
from kalbhav.names.lookup import most_traded
from kalbhav.outlook import Outlook

_KG = 100  # in a quintal; a plan deals in whole kilograms


@dataclass(frozen=True)
class _Prospect:
    """A lot, and the days on which selling it from the room gains clearly."""

    line: LotLine
    row: int
    days: np.ndarray
    gains: np.ndarray  # (days, futures) Rs a quintal
    bearable_loss: float
    can_be_stored: bool
    remarks: Remarks


def plan_room(
    outlook: Outlook,
    lines: list[LotLine],
    room: Room,
    today: date | None = None,
    policy: Policy | None = None,
    spellings: pl.DataFrame | None = None,
) -> RoomPlan:
    """`spellings` are the former names of markets and commodities, as `lookup.find_series` takes them."""
    futures, remarks, policy = Futures(outlook, today, together_by="commodity_key"), Remarks(), policy or Policy()
    remark_on_outlook(futures, policy, remarks)
    room = replace(room, fee=remarks.given_or(room.fee, Default.DAILY_FEE, "rupees", *cost("cold_room_fee")))
    if room.fair_share_percent is None:
        remarks.default(Default.EQUAL_SPACE)
    rows = [cast(int, outlook.row(most_traded(found))) for found in find_lots(outlook.series, lines, room, spellings)]
    prospects = [_prospect(futures, line, row, room, policy) for line, row in zip(lines, rows, strict=True)]
    for default in (
        default for prospect in prospects if prospect.can_be_stored for default in prospect.remarks.defaults
    ):
        if default not in remarks.defaults:
            remarks.defaults.append(default)

    names, farmer = _farmers(lines)
    program = Program(
        gains=np.concatenate([prospect.gains for prospect in prospects]),
        lot=np.repeat(np.arange(len(lines)), [len(prospect.days) for prospect in prospects]),
        quintals=np.array([line.quintals for line in lines]),
        farmer=farmer,
        bearable_loss=np.bincount(farmer, [prospect.bearable_loss for prospect in prospects]),
        capacity=room.capacity,
        fair_share=1.0 if room.fair_share_percent is None else room.fair_share_percent / 100,
        pooled=room.pooled,
    )
    solution = solve(program)
    is_full = bool(solution.sum() > room.capacity - 1 / _KG)
    amounts = np.floor(solution * _KG + 1e-4) / _KG
    lot_amounts = [amounts[program.lot == index] for index in range(len(lines))]
    lot_gains = np.array([amount @ prospect.gains for amount, prospect in zip(lot_amounts, prospects, strict=True)])
    lots = [
        _stored_lot(futures, prospect, names[owner], amount, is_full)
        for prospect, owner, amount in zip(prospects, farmer, lot_amounts, strict=True)
    ]
    return RoomPlan(
        origin=outlook.origin,
        today=futures.today,
        model=outlook.model,
        simulated=outlook.simulated,
        capacity=room.capacity,
        stored=round(float(amounts.sum()), 2),
        pooled=room.pooled,
        outcome=Outcome.of(lot_gains.sum(axis=0)),
        tail_loss=round(tail_loss(lot_gains.sum(axis=0))),
        lots=_in_selling_order(lots),
        farmers=_shares(names, farmer, lots, lot_gains),
        cautions=remarks.cautions,
        defaults=remarks.defaults,
    )


def _prospect(futures: Futures, line: LotLine, row: int, room: Room, policy: Policy) -> _Prospect:
    remarks = Remarks()
    remark_on_series(futures, row, remarks)
    shared = {name: getattr(room, name) for name in ("fee", "room_temperature", "risk_percent", "commission_percent")}
    try:
        lot = Lot(
            line.quintals,
            Storage.COLD,
            age_days=line.age_days,
            keeps_days=line.keeps_days,
            cash_by=line.cash_by,
            market_km=0,
            **shared,
        )
        terms = settle_terms(lot, futures.outlook.series["commodity"][row], futures.today, futures.days, remarks)
    except AdviceError as error:
        raise AdviceError(error.note, line.line) from None
    comparison = Adviser(futures, terms).compare(row, lot.quintals, policy)
    options, gains = comparison.clear(comparison.whole_lot())
    return _Prospect(
        line, row, options.day, gains / lot.quintals, comparison.bearable_loss, terms.last_day > 0, remarks
    )


def _farmers(lines: list[LotLine]) -> tuple[list[str], np.ndarray]:
    """The farmers as first spelt, and each lot's owner among them."""
    keys = [" ".join(line.farmer.casefold().split()) for line in lines]
    distinct = list(dict.fromkeys(keys))
    return [lines[keys.index(key)].farmer for key in distinct], np.array([distinct.index(key) for key in keys])


def _stored_lot(futures: Futures, prospect: _Prospect, farmer: str, amounts: np.ndarray, is_full: bool) -> StoredLot:
    series = futures.outlook.series.row(prospect.row, named=True)
    stored = round(float(amounts.sum()), 2)
    sell_now = round(prospect.line.quintals - stored, 4)
    reasons: list[Note] = []
    if prospect.can_be_stored and sell_now >= 1 / _KG:
        limit = Caution.ROOM_FULL if is_full else Caution.RISK_LIMITED
        reasons.append(note(limit if len(prospect.days) else Caution.NO_CLEAR_GAIN))
    return StoredLot(
        line=prospect.line.line,
        farmer=farmer,
        **{name: series[name] for name in ("series_id", "market", "commodity", "variety")},
        quintals=prospect.line.quintals,
        stored=stored,
        sell_now=sell_now,
        sales=[Sale(futures.day(day), part) for day, part in zip(prospect.days, amounts.tolist(), strict=True) if part],
        sell_order=None,
        outcome=Outcome.of(amounts @ prospect.gains),
        cautions=reasons + prospect.remarks.cautions,
    )


def _in_selling_order(lots: list[StoredLot]) -> list[StoredLot]:
    days = sorted({lot.sales[0].day for lot in lots if lot.sales})
    ranked = [replace(lot, sell_order=days.index(lot.sales[0].day) + 1) if lot.sales else lot for lot in lots]
    return sorted(ranked, key=lambda lot: lot.sell_order or len(days) + 1)


def _shares(names: list[str], farmer: np.ndarray, lots: list[StoredLot], lot_gains: np.ndarray) -> list[FarmerShare]:
    gains = np.array([lot_gains[farmer == owner].sum(axis=0) for owner in range(len(names))])
    quintals = np.bincount(farmer, [lot.quintals for lot in lots]).round(4).tolist()
    stored = np.bincount(farmer, [lot.stored for lot in lots]).round(2).tolist()
    points, pooled = pool(gains)
    return list(map(FarmerShare, names, quintals, stored, map(Outcome.of, gains), pooled, points))
