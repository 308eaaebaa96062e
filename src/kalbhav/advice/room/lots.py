"""The room and its lots as the user gives them, and the plan as a table to hand back."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from kalbhav.advice.codes import Fault
from kalbhav.advice.lot import check_ranges
from kalbhav.advice.notes import AdviceError, note
from kalbhav.advice.room.records import RoomPlan
from kalbhav.names.lookup import find_series
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.user_table import Column, read_table

MAX_LOTS = 500

_AMOUNT = ("quantity", "qty", "weight")
_QUINTALS_IN = {"quintals": 1, "kg": 0.01, "tonnes": 10}


def _amount_in(name: str, *units: str, bare: tuple[str, ...] = ()) -> Column:
    spellings = [f"{word} {link} {unit}" for word in ("", *_AMOUNT) for link in ("", "in") for unit in (name, *units)]
    return Column(name, [*spellings, *bare], "number", required=False)


_COLUMNS = (
    Column("farmer", ("name", "farmer name", "grower", "member", "owner")),
    Column("commodity", ("crop", "produce", "commodity name")),
    _amount_in("quintals", "quintal", "qtl", "q", bare=("quantity", "qty")),
    _amount_in("kg", "kgs"),
    _amount_in("tonnes", "tonne", "tons", "mt", "t"),
    # Listed so that "Quantity (crates)" is not taken for quintals.
    _amount_in("crates", "bags", "boxes", "sacks"),
    Column("market", ("mandi", "market name"), required=False),
    Column("state", required=False),
    Column("variety", required=False),
    Column("age_days", ("age", "days old"), "number", required=False),
    Column("keeps_days", ("storage life", "shelf life"), "number", required=False),
    Column("cash_by", ("cash needed by", "sell by", "deadline"), "date", required=False),
)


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

    def __post_init__(self) -> None:
        check_ranges(self)


@dataclass(frozen=True)
class LotLine:
    line: int
    farmer: str
    commodity: str
    quintals: float
    market: str | None = None
    state: str | None = None
    variety: str | None = None
    age_days: float | None = None
    keeps_days: float | None = None
    cash_by: date | None = None


def read_lots(path: Path) -> list[LotLine]:
    quintals = pl.coalesce(pl.col(unit) * factor for unit, factor in _QUINTALS_IN.items()).round(4)
    table = read_table(path, _COLUMNS).with_columns(quintals=quintals).drop("kg", "tonnes", "crates")
    for line in table.filter(pl.col("quintals").is_null())["line"]:
        raise AdviceError(note(Fault.NO_WEIGHT), line)
    return [LotLine(**row) for row in table.iter_rows(named=True)]


def find_lots(
    series: pl.DataFrame, lines: list[LotLine], room: Room, spellings: pl.DataFrame | None = None
) -> list[pl.DataFrame]:
    """For each lot, the rows of `series` that its names mean: one for each variety."""
    if not lines:
        raise AdviceError(note(Fault.NO_LOTS))
    if len(lines) > MAX_LOTS:
        raise AdviceError(note(Fault.TOO_MANY_LOTS, count=len(lines), limit=MAX_LOTS))
    found: dict[tuple, pl.DataFrame] = {}
    wanted = []
    for line in lines:
        market = line.market or room.market
        if market is None:
            raise AdviceError(note(Fault.NO_MARKET), line.line)
        names = (market, line.commodity, line.state or room.state, line.variety)
        if names not in found:
            try:
                found[names] = find_series(series, *names, spellings)
            except KalbhavError as error:
                fault = note(Fault.NO_FORECAST, commodity=line.commodity, market=market)
                raise AdviceError(fault, line.line, str(error)) from None
        wanted.append(found[names])
    return wanted


def room_table(plan: RoomPlan) -> pl.DataFrame:
    """One row for each sale: today's, then the stored produce in the order of selling."""
    farmers = {share.farmer: share for share in plan.farmers}
    rows = [
        {
            "day": day,
            "farmer": lot.farmer,
            "commodity": lot.commodity,
            "variety": lot.variety,
            "market": lot.market,
            "step": step,
            "quintals": quintals,
            "lot_line": lot.line,
            "lot_quintals": lot.quintals,
            **{f"lot_{name}": value for name, value in vars(lot.outcome).items()},
            "farmer_bad_case_alone": farmers[lot.farmer].alone.bad_case,
            "farmer_bad_case_pooled": farmers[lot.farmer].pooled.bad_case,
            "farmer_pool_percent": farmers[lot.farmer].pool_basis_points / 100,
            "notes": " ".join(caution.text for caution in lot.cautions),
            "simulated": plan.simulated,
        }
        for lot in plan.lots
        for step, day, quintals in [
            ("sell now", plan.today, lot.sell_now),
            *(("store, then sell", sale.day, sale.quintals) for sale in lot.sales),
        ]
        if quintals
    ]
    table = pl.DataFrame(
        rows, schema_overrides={"variety": pl.String, "quintals": pl.Float64}, infer_schema_length=None
    )
    return table.sort("day", maintain_order=True)
