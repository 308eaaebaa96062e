"""A benchmark's `series/` folder, as arrays for scoring and as the rows behind a history."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.history import VALUE_COLUMNS, describe_series
from kalbhav.runtime.errors import KalbhavError

PRICES_FILE = "series/all.parquet"
ARRIVALS_FILE = "series/arrivals.parquet"
CATALOG_FILE = "series/catalog.parquet"
# The parts of `series_id` after its prefix, which stand in for a label column that is absent.
ID_PARTS = ("state", "district", "market", "commodity", "variety")


def as_date(name: str, dtype: pl.DataType) -> pl.Expr:
    """A column of dates, timestamps or ISO text as dates; null where it holds none."""
    if dtype.is_temporal():
        return pl.col(name).dt.date()
    return pl.col(name).cast(pl.String).str.head(10).str.to_date("%Y-%m-%d", strict=False)


@dataclass(frozen=True)
class RowSource:
    """A history's rows, by commodity, in two spans: histories of later origins share the early rows without a copy."""

    split: date
    early: dict[str, pl.DataFrame]  # before the split
    late: dict[str, pl.DataFrame]

    def read(self, commodity: str, first_day: date, last_day: date) -> pl.DataFrame:
        wanted = pl.col("ts").is_between(first_day, last_day)
        return pl.concat([self.early[commodity].filter(wanted), self.late[commodity].filter(wanted)])

    def before(self, origin: date) -> "RowSource":
        """A source that holds no row from the origin on."""
        known = pl.col("ts") < origin
        early = self.early if origin >= self.split else _filtered(self.early, known)
        return RowSource(self.split, early, _filtered(self.late, known))

    def without(self, series_ids: Collection[str]) -> "RowSource":
        kept = ~pl.col("series_id").is_in(list(series_ids))
        return RowSource(self.split, _filtered(self.early, kept), _filtered(self.late, kept)) if series_ids else self


def _filtered(parts: dict[str, pl.DataFrame], condition: pl.Expr) -> dict[str, pl.DataFrame]:
    return {commodity: part.filter(condition) for commodity, part in parts.items()}


class SeriesFiles:
    """Takes the ids and prices as they are, with no renaming or cleaning."""

    def __init__(self, root: Path) -> None:
        self._root = root
        try:
            self._rows = self._scan(PRICES_FILE, ("series_id", "ts", "target")).filter(pl.col("target").is_finite())
            self.labels = self._read_labels()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            cause = str(error).splitlines()[0]
            raise KalbhavError(f"Cannot read {root / PRICES_FILE}: {cause}. Download or build it again.") from error
        self._id = pl.col("series_id").cast(pl.Enum(self.labels["series_id"]), strict=False)

    def _scan(self, name: str, required: tuple[str, ...]) -> pl.LazyFrame:
        rows = pl.scan_parquet(self._root / name, glob=False)
        schema = rows.collect_schema()
        if missing := [column for column in required if column not in schema]:
            raise KalbhavError(f"{self._root / name} has no column {missing[0]!r}. It needs {', '.join(required)}.")
        return rows.with_columns(
            as_date("ts", schema["ts"]) if schema["ts"] != pl.Date else "ts",
            pl.col("series_id").cast(pl.String),
            *(pl.col(column).cast(pl.Float64) for column in VALUE_COLUMNS if column in schema),
        )

    def _read_labels(self) -> pl.DataFrame:
        """SERIES_SCHEMA and `cclass`, sorted by id."""
        given = [name for name in (*ID_PARTS, "cclass") if name in self._rows.collect_schema()]
        parts = pl.col("series_id").str.split("|").list
        firsts = (
            self._rows.group_by("series_id")
            .agg(pl.col(given).first(), pl.col("ts").min())
            .with_columns(
                pl.col(name).cast(pl.String) if name in given else parts.get(index, null_on_oob=True).alias(name)
                for index, name in enumerate((*ID_PARTS, "cclass"), start=1)
            )
            .with_columns(pl.col("state", "commodity").fill_null("NA"))
            .drop_nulls(["series_id", "ts"])
            .collect(engine="streaming")
        )
        return describe_series(firsts).join(firsts.select("series_id", "cclass"), on="series_id").sort("series_id")

    def grid(self, first_day: date, days: int) -> np.ndarray:
        """(series, days) prices, in the order of `labels`. NaN is "no trade"."""
        first = pl.lit(first_day)
        cells = (
            self._rows.filter(pl.col("ts") >= first)
            .select("target", row=self._id.to_physical(), day=(pl.col("ts") - first).dt.total_days())
            .filter(pl.col("day") < days, pl.col("row").is_not_null())
            .collect(engine="streaming")
        )
        prices = np.full((len(self.labels), days), np.nan)
        prices[cells["row"].to_numpy(), cells["day"].to_numpy()] = cells["target"].to_numpy()
        if repeated := len(cells) - np.count_nonzero(~np.isnan(prices)):
            raise KalbhavError(
                f"{self._root / PRICES_FILE} repeats a series and day in {repeated:,} rows. Keep one price for each."
            )
        return prices

    def source(self, split: date) -> RowSource:
        """Every row, at 14 to 22 bytes each."""
        early, late = {}, {}
        for commodity, rows in self._by_commodity():
            early[commodity], late[commodity] = rows.filter(pl.col("ts") < split), rows.filter(pl.col("ts") >= split)
        return RowSource(split, early, late)

    def _by_commodity(self) -> Iterator[tuple[str, pl.DataFrame]]:
        prices = self._partitioned(self._rows)
        arrivals = {}
        if (self._root / ARRIVALS_FILE).exists():
            tonnes = ("series_id", "ts", "arrivals_tonnes")
            arrivals = self._partitioned(self._scan(ARRIVALS_FILE, tonnes).select(tonnes))
        while prices:
            commodity, rows = prices.popitem()
            if commodity in arrivals:
                rows = rows.drop("arrivals_tonnes", strict=False).join(
                    arrivals.pop(commodity), on=["series_id", "ts"], how="left", maintain_order="left"
                )
            yield commodity, rows

    def _partitioned(self, rows: pl.LazyFrame) -> dict[str, pl.DataFrame]:
        values = [pl.col(name).cast(pl.Float32) for name in VALUE_COLUMNS if name in rows.collect_schema()]
        slim = rows.select(self._id, "ts", *values).drop_nulls("series_id").collect(engine="streaming")
        commodity = self.labels["commodity"].cast(pl.Enum(self.labels["commodity"].unique()))
        keyed = slim.with_columns(commodity=commodity.gather(slim["series_id"].to_physical()))
        return {key[0]: part for key, part in keyed.partition_by("commodity", as_dict=True, include_key=False).items()}
