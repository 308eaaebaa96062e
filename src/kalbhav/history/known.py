"""The history and its panels, read a commodity at a time from any source of rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Protocol

import numpy as np
import polars as pl

from kalbhav.names.spelling import is_retail, plain
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS

# One row a series. Keys are permanent; names are today's labels.
SERIES_SCHEMA = pl.Schema(
    {
        "series_id": pl.String(),
        "market_key": pl.String(),
        "commodity_key": pl.String(),
        "state": pl.String(),
        "district": pl.String(),
        "market": pl.String(),
        "commodity": pl.String(),
        "variety": pl.String(),
        "retail": pl.Boolean(),  # a farmer-to-consumer market, whose prices are not wholesale
        "official": pl.Boolean(),  # false for a market known only from quotes gathered outside Agmarknet
        "latitude": pl.Float64(),
        "longitude": pl.Float64(),
        "rough_point": pl.Boolean(),  # the point only stands in for the market's own, so it gives no distance
        "first_day": pl.Date(),
    }
)
# With `series_id` and `ts`, the columns of a row of prices. Only `target`, the modal price, is never null.
VALUE_COLUMNS = ("target", "cov_min_price", "cov_max_price", "arrivals_tonnes")

_EPOCH = date(1970, 1, 1)


class PriceSource(Protocol):
    """Where a history's rows come from. It must pickle, to reach a cluster's workers."""

    def read(self, commodity: str, first_day: date, last_day: date) -> pl.DataFrame:
        """A commodity's rows between two days, inclusive: one for each series and trading day, in any order."""


class Covariates(Protocol):
    @property
    def names(self) -> Sequence[str]: ...

    def known(self, name: str, series: pl.DataFrame, first_day: date, days: int) -> np.ndarray:
        """(series, days): the newest value that had been published by each day. NaN is "not known"."""


@dataclass(frozen=True, eq=False)
class Panel:
    """One commodity as dense (series, days) float32 arrays that end on the day before the origin. NaN is "no trade"."""

    series: pl.DataFrame
    first_day: date
    days: int
    _rows: pl.DataFrame = field(repr=False)
    _cells: np.ndarray = field(repr=False)  # each row's flat position in the arrays

    @cached_property
    def price(self) -> np.ndarray:
        return self._dense("target")

    @cached_property
    def low(self) -> np.ndarray:
        return self._dense("cov_min_price")

    @cached_property
    def high(self) -> np.ndarray:
        return self._dense("cov_max_price")

    @cached_property
    def arrivals(self) -> np.ndarray:
        """Tonnes for the whole market and commodity, so the same for each of its varieties."""
        return self._dense("arrivals_tonnes")

    def positions(self, series_ids: Sequence[str]) -> np.ndarray:
        """Each series' row, or -1 for one that has no price in the panel."""
        row_of = {series_id: row for row, series_id in enumerate(self.series["series_id"].to_list())}
        return np.array([row_of.get(series_id, -1) for series_id in series_ids], dtype=np.int64)

    def _dense(self, column: str) -> np.ndarray:
        values = np.full(len(self.series) * self.days, np.nan, dtype=np.float32)
        if column in self._rows and self._rows[column].null_count() < len(self._rows):
            values[self._cells] = self._rows[column].to_numpy()
        return values.reshape(len(self.series), self.days)


@dataclass(frozen=True, eq=False)
class History:
    """Lazy and per commodity: nothing is read until a panel is asked for."""

    origin: date
    series: pl.DataFrame  # SERIES_SCHEMA, sorted by id; only those with a price before the origin
    _source: PriceSource = field(repr=False)
    _covariates: Covariates | None = field(default=None, repr=False)
    simulated: bool = False
    heldout_states: tuple[str, ...] = ()  # a model fitted on this history must not have learnt from them elsewhere

    def __post_init__(self) -> None:
        known = self.series.select(SERIES_SCHEMA.names()).filter(pl.col("first_day") < self.origin)
        object.__setattr__(self, "series", known.sort("series_id"))

    @classmethod
    def from_frame(
        cls,
        rows: pl.DataFrame,
        origin: date | None = None,
        covariates: Covariates | None = None,
        simulated: bool = False,
    ) -> "History":
        """From clean rows in the layout of MandiBench's `series/all.parquet`; by default up to their last day."""
        origin = origin or rows.select(pl.col("ts").max()).item() + timedelta(days=1)
        return cls(origin, describe_series(rows), FrameSource(rows), covariates, simulated)

    @property
    def commodities(self) -> list[str]:
        return self.series["commodity"].unique().sort().to_list()

    @property
    def covariate_names(self) -> list[str]:
        return list(self._covariates.names) if self._covariates else []

    def before(self, origin: date) -> "History":
        """What was known at an earlier origin."""
        if origin > self.origin:
            raise KalbhavError(f"A history that ends before {self.origin} cannot be extended to {origin}.")
        return replace(self, origin=origin)

    def where(self, condition: pl.Expr) -> "History":
        """Only the series whose labels meet a condition. The others are gone as peers too."""
        return replace(self, series=self.series.filter(condition))

    def without_states(self, states: Collection[str]) -> "History":
        kept = self.where(~pl.col("state").is_in(list(states)))
        return replace(kept, heldout_states=(*self.heldout_states, *states))

    def with_covariates(self, covariates: Covariates | None) -> "History":
        return replace(self, _covariates=covariates)

    def labels(self, series_ids: Sequence[str]) -> pl.DataFrame:
        """The rows of `series` for these ids, in their order."""
        wanted = pl.DataFrame({"series_id": list(series_ids)}, schema={"series_id": pl.String})
        labels = wanted.join(self.series, on="series_id", how="left", maintain_order="left")
        unknown = labels.filter(pl.col("first_day").is_null())["series_id"]
        if len(unknown):
            raise KalbhavError(f"{len(unknown)} series have no price before {self.origin}, such as {unknown[0]!r}.")
        return labels

    def by_commodity(self, series_ids: Sequence[str]) -> dict[str, np.ndarray]:
        """For each commodity, the positions of its series in `series_ids`."""
        groups = self.labels(series_ids).with_row_index().group_by("commodity").agg("index").sort("commodity")
        return {commodity: np.array(positions, dtype=np.int64) for commodity, positions in groups.iter_rows()}

    def panel(self, commodity: str, days: int | None = None) -> Panel:
        """The last `days` days, or all of them, for the commodity's series that have a price in that time."""
        series = self.series.filter(pl.col("commodity") == commodity)
        if days is None:
            days = (self.origin - min(series["first_day"].to_list(), default=self.origin)).days
        first_day = self.origin - timedelta(days=days)
        rows = self._source.read(commodity, first_day, self.origin - timedelta(days=1))

        # Rows mostly come in runs of one series, so look each run up once.
        runs = rows["series_id"].rle().struct.unnest()
        run_rows = runs["value"].cast(pl.String).cast(pl.Enum(series["series_id"]), strict=False).to_physical()
        row = np.repeat(run_rows.cast(pl.Int64).fill_null(-1).to_numpy(), runs["len"].to_numpy())
        day = rows["ts"].to_physical().to_numpy() - (first_day - _EPOCH).days
        wanted = (row >= 0) & (day >= 0) & (day < days)
        if not wanted.all():
            rows, row, day = rows.filter(wanted), row[wanted], day[wanted]
        present = np.bincount(row, minlength=len(series)) > 0
        cells = ((np.cumsum(present) - 1) * days)[row] + day
        return Panel(series.filter(present), first_day, days, rows, cells)

    def panels(self, series_ids: Sequence[str], days: int) -> Iterator[tuple[Panel, np.ndarray, np.ndarray]]:
        """Each commodity's panel, with where its wanted series stand in `series_ids` and in the panel's rows."""
        for commodity, positions in self.by_commodity(series_ids).items():
            panel = self.panel(commodity, days)
            rows = panel.positions([series_ids[position] for position in positions])
            yield panel, positions[rows >= 0], rows[rows >= 0]

    def prices(self, series_ids: Sequence[str], days: int) -> np.ndarray:
        """(series, days): the modal prices of the days just before the origin."""
        prices = np.full((len(series_ids), days), np.nan, dtype=np.float32)
        for panel, positions, rows in self.panels(series_ids, days):
            prices[positions] = panel.price[rows]
        return prices

    def rows(self) -> pl.DataFrame:
        """Every price before the origin, by series and day: `series_id`, `ts` and VALUE_COLUMNS."""
        schema = pl.Schema({"series_id": pl.String(), "ts": pl.Date()} | dict.fromkeys(VALUE_COLUMNS, pl.Float32()))
        parts = [schema.to_frame()]
        for (commodity,), series in self.series.group_by("commodity"):
            rows = self._source.read(commodity, min(series["first_day"].to_list()), self.origin - timedelta(days=1))
            rows = rows.select(pl.col(name).cast(dtype) for name, dtype in schema.items() if name in rows)
            parts.append(rows.join(series, on="series_id", how="semi"))
        return pl.concat(parts, how="diagonal").sort("series_id", "ts")

    def covariate(self, name: str, series_ids: Sequence[str], days: int) -> np.ndarray:
        """(series, days): the newest value that had been published by each of the days just before the origin."""
        if self._covariates is None or name not in self._covariates.names:
            raise KalbhavError(f"There is no covariate {name!r}. Known: {', '.join(self.covariate_names) or 'none'}.")
        return self._covariates.known(name, self.labels(series_ids), self.origin - timedelta(days=days), days)

    def active(self, series_ids: Sequence[str] | None = None) -> list[str]:
        """Those of the series, by default of all, that have a quote recent enough to be forecast."""
        ids = self.series["series_id"].to_list() if series_ids is None else series_ids
        return [ids[row] for row in np.flatnonzero(~np.isnan(self.prices(ids, ACTIVE_DAYS)).all(axis=1)).tolist()]


class FrameSource:
    """Rows held in memory."""

    def __init__(self, rows: pl.DataFrame) -> None:
        values = [pl.col(name).cast(pl.Float32) for name in VALUE_COLUMNS if name in rows]
        slim = rows.select(pl.col("series_id").cast(pl.Categorical), "commodity", "ts", *values)
        parts = slim.partition_by("commodity", as_dict=True, include_key=False)
        self._parts = {commodity: part for (commodity,), part in parts.items()}

    def read(self, commodity: str, first_day: date, last_day: date) -> pl.DataFrame:
        return self._parts[commodity].filter(pl.col("ts").is_between(first_day, last_day))


def describe_series(rows: pl.DataFrame) -> pl.DataFrame:
    """One row of SERIES_SCHEMA for each series in `rows`, with a plain default for each label that they lack."""
    given = [name for name in SERIES_SCHEMA if name in rows and name not in ("series_id", "first_day")]
    series = rows.group_by("series_id").agg(pl.col(given).first(), first_day=pl.col("ts").min())
    defaults = {
        "market_key": pl.concat_str("state", "district", "market", separator="|", ignore_nulls=True),
        "commodity_key": pl.col("commodity"),
        "retail": pl.col("market").map_elements(lambda name: is_retail(plain(str(name))), pl.Boolean),
        "official": pl.lit(True),
    }
    return series.select(
        (pl.col(name) if name in series else defaults.get(name, pl.lit(None))).cast(dtype).alias(name)
        for name, dtype in SERIES_SCHEMA.items()
    )
