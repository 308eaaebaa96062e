"""The room and its lots as the user gives them, and the plan as a table to hand back."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import polars as pl

from kalbhav.advice.lot_list.matching import match_lots
from kalbhav.advice.lot_list.reading import MAX_LOTS, read_lots
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.advice.notes import Note
from kalbhav.advice.ranges import check_ranges
from kalbhav.advice.results import NO_CHANGE
from kalbhav.advice.room.records import RoomPlan

__all__ = ["MAX_LOTS", "LotLine", "Room", "find_lots", "read_lots", "room_table"]

SELL_NOW, STORE, LEFT_OUT = "sell now", "store, then sell", "left out"
_SCHEMA = {
    "day": pl.Date,
    **dict.fromkeys(("farmer", "commodity", "variety", "market", "step"), pl.String),
    "quintals": pl.Float64,
    "lot_line": pl.Int64,
    "lot_quintals": pl.Float64,
    "lot_expected_gain": pl.Int64,
    "lot_bad_case": pl.Int64,
    "lot_chance_worse": pl.Float64,
    "farmer_bad_case_alone": pl.Int64,
    "farmer_bad_case_pooled": pl.Int64,
    "farmer_pool_percent": pl.Float64,
    "notes": pl.String,
    "simulated": pl.Boolean,
}


@dataclass(frozen=True)
class Room:
    capacity: float  # quintals
    room_temperature: float  # °C
    fee: float | None = None  # Rs a quintal a day
    market: str | None = None  # for the lots that name none
    state: str | None = None
    pooled: bool = False  # the farmers share gains and losses, so the risk limit holds for the room and not for each
    risk_percent: float | None = None  # of the lots' value, that the worst tenth of cases may lose on average
    fair_share_percent: float | None = None  # of an equal share of the space, that each farmer is sure of
    commission_percent: float | None = None
    chance_worse_percent: float | None = None  # that members accept, of a stored lot doing worse than selling now

    def __post_init__(self) -> None:
        check_ranges(self)


def find_lots(
    series: pl.DataFrame, lines: list[LotLine], room: Room, spellings: pl.DataFrame | None = None
) -> list[pl.DataFrame]:
    """For each lot that is found, the rows of `series` that its names mean: one for each variety."""
    return [series[rows] for _, rows in match_lots(series, lines, room.market, room.state, spellings).lots]


def room_table(plan: RoomPlan, in_words: Callable[[Note], str] = attrgetter("text")) -> pl.DataFrame:
    """One row for each sale: today's, then the stored produce in the order of selling, then the lots left out.

    A lot's gain and risk stand only in the row of its stored part, so that the gains add up to the room's.
    """
    farmers = {share.farmer: share for share in plan.farmers}
    rows: list[dict[str, Any]] = [
        {
            "day": day,
            **{name: getattr(lot, name) for name in ("farmer", "commodity", "variety", "market")},
            "step": step,
            "quintals": quintals,
            "lot_line": lot.line,
            "lot_quintals": lot.quintals,
            **{f"lot_{name}": value for name, value in vars(outcome).items()},
            "farmer_bad_case_alone": farmers[lot.farmer].alone.bad_case,
            "farmer_bad_case_pooled": farmers[lot.farmer].pooled.bad_case,
            "farmer_pool_percent": farmers[lot.farmer].pool_basis_points / 100,
            "notes": " ".join(map(in_words, lot.cautions)),
        }
        for lot in plan.lots
        for step, day, quintals, outcome in [
            (SELL_NOW, plan.today, lot.sell_now, NO_CHANGE),
            *((STORE, sale.day, sale.quintals, lot.outcome) for sale in lot.sales),
        ]
        if quintals
    ]
    rows += [
        vars(lot)
        | {"step": LEFT_OUT, "lot_line": lot.line, "lot_quintals": lot.quintals, "notes": in_words(lot.reason)}
        for lot in plan.left_out
    ]
    table = pl.DataFrame([[row.get(name) for name in _SCHEMA] for row in rows], _SCHEMA, orient="row")
    return table.with_columns(simulated=plan.simulated).sort("day", nulls_last=True, maintain_order=True)
