"""Prices held against what their crop usually costs. This only ever doubts a file; it changes no price."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl

from kalbhav.names.aliases import shipped_aliases
from kalbhav.quotes import QUINTAL, SIMULATED
from kalbhav.sources.known_names import crops_named
from kalbhav.sources.report import Report
from kalbhav.sources.written_units import NOTHING_SAYS
from kalbhav.tables.cells import quoted

TABLE = Path(__file__).parent / "data" / "usual_prices.csv"
# The table is in the rupees of this year. Other years' prices are taken to differ by this much a year.
BASE_YEAR, YEARLY_RISE = 2026, 1.05

_ANY_CROP = (150.0, None, 1_000_000.0)
_BELOW, _ABOVE = 1.6, 3  # times a range's end, for a price to be outside it
# One crop may crash or soar. When most of several are this many times off their middle, it is the unit.
_CROPS_THAT_AGREE, _ALL_LOW, _ALL_HIGH, _NEARLY_ALL = 3, 3, 5, 0.8
_UNITS = {"kg": 100, '"10 kg"': 10, '"20 kg"': 5, '"40 kg"': 2.5, "tonne": 0.1}


@dataclass(frozen=True)
class Doubt:
    text: str
    stops: bool  # it is about most of the file, and not a few of its crops


def level_of(day: pl.Expr) -> pl.Expr:
    return pl.lit(YEARLY_RISE).pow(day.dt.year() - BASE_YEAR)


@cache
def _table() -> dict[str, tuple[float, float, float]]:
    rows = pl.read_csv(TABLE, comment_prefix="#").select("commodity", "low", "middle", "high").iter_rows()
    return {shipped_aliases().commodity(name): (low, middle, high) for name, low, middle, high in rows}


def _usual(commodity: str) -> tuple[float, float | None, float]:
    """A name such as `Chilli` may mean several crops, and then has the range of them all."""
    if found := _table().get(shipped_aliases().commodity(commodity)):
        return found
    ranges = [_table()[root] for root in crops_named(commodity) if root in _table()]
    if len(ranges) < 2:
        return ranges[0] if ranges else _ANY_CROP
    return min(low for low, _, _ in ranges), None, max(high for _, _, high in ranges)


def judged(quotes: pl.DataFrame) -> pl.DataFrame:
    """The prices per quintal, each with the `low`, `middle` and `high` of what is usual, and who `knows` that."""
    rows = quotes.filter(pl.col("modal_price") > 0, pl.col("source") != SIMULATED, unit=QUINTAL)
    schema = {"commodity": pl.String, "low": pl.Float64, "middle": pl.Float64, "high": pl.Float64}
    usual = pl.DataFrame([(name, *_usual(name)) for name in rows["commodity"].unique()], schema, orient="row")
    level = level_of(pl.col("date"))
    return rows.join(usual, on="commodity", maintain_order="left").with_columns(
        low=pl.col("low") * level / _BELOW,
        middle=pl.col("middle") * level,
        high=pl.col("high") * level * _ABOVE,
        knows=pl.lit("the usual price is"),
    )


def doubt_about(rows: pl.DataFrame, report: Report) -> Doubt | None:
    price = pl.col("modal_price")
    rows = rows.with_columns(
        ratio=price / pl.col("middle"), is_low=price < pl.col("low"), is_high=price > pl.col("high")
    )
    crops = (
        rows.group_by("commodity", maintain_order=True)
        .agg(
            pl.col("modal_price", "middle", "ratio").median(),
            pl.col("is_low", "is_high").mean(),
            pl.col("knows").first(),
            rows=pl.len(),
        )
        .sort("rows", descending=True, maintain_order=True)
    )
    known = crops.drop_nulls("ratio")
    for side, far in (("is_low", pl.col("ratio") < 1 / _ALL_LOW), ("is_high", pl.col("ratio") > _ALL_HIGH)):
        if rows[side].sum() > len(rows) / 2:
            return Doubt(
                _about_the_file(crops.sort(pl.col(side) <= 0.5, maintain_order=True), side, report), stops=True
            )
        if len(known) >= _CROPS_THAT_AGREE and len(agreeing := known.filter(far)) >= _NEARLY_ALL * len(crops):
            return Doubt(_about_the_file(agreeing, side, report), stops=True)
    odd = crops.filter((pl.col("is_low") > 0.5) | (pl.col("is_high") > 0.5))
    if odd.is_empty():
        markets = rows.group_by("market", "commodity", maintain_order=True).agg(
            pl.col("modal_price", "middle").median(), pl.col("knows").first(), far=(pl.col("ratio") < 0.05).mean()
        )
        # In a national file, some market always quotes by the bunch.
        odd = markets.filter(pl.col("far") > 0.5) if len(markets) <= 20 else markets.clear()
        odd = odd.with_columns(commodity=pl.col("commodity") + " at " + pl.col("market"))
    if odd.is_empty():
        return None
    return Doubt(
        f"Some prices may be in another unit: {_examples(odd)}. They are read as they stand; a column 'Unit' can give "
        "each row its own.",
        stops=False,
    )


def _examples(crops: pl.DataFrame) -> str:
    return "; ".join(
        f"{quoted(crop['commodity'])} comes to Rs {crop['modal_price']:,.0f} a quintal"
        + (f", where {crop['knows']} about Rs {_roughly(crop['middle']):,.0f}" if crop["middle"] else "")
        for crop in crops.head(3).iter_rows(named=True)
    )


def _roughly(price: float) -> float:
    return float(f"{price:.2g}")


def _about_the_file(crops: pl.DataFrame, side: str, report: Report) -> str:
    ratio = crops["ratio"].median()
    factor = 1 / ratio if isinstance(ratio, float) else 100 if side == "is_low" else 0.1
    origins = list(report.origins.get("unit", {}))
    if any("--unit" in origin for origin in origins):
        way = "Correct --unit, or leave it out if they are per quintal."
    elif any(NOTHING_SAYS in origin for origin in origins):
        fits = [unit for unit in _UNITS if (_UNITS[unit] > 1) == (side == "is_low")]
        likeliest = min(fits, key=lambda unit: max(_UNITS[unit] / factor, factor / _UNITS[unit]))
        way = f"Say what they are for, such as --unit {likeliest}."
    else:
        stated = origins[0].removeprefix("per ").partition(",")[0] if origins else QUINTAL
        example = f"{stated}={'kg' if stated == QUINTAL and side == 'is_low' else QUINTAL}"
        way = f'If the file is wrong about that, say what its unit stands for, such as --unit "{example}".'
    return (
        f"Its prices seem to be in another unit: {_examples(crops)}. They were read {'; '.join(origins[:2])}. {way} "
        "If they are right, add --trust-prices."
    )
