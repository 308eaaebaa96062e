"""Up to ten years of a release's prices: each day's for the API, and the summaries that pages show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.history import History, Panel
from kalbhav.history.gaps import median_of
from kalbhav.outlook import Outlook

YEARS = 10
_AROUND_A_YEAR_AGO = 7  # days either side
_DAYS = "past_days.parquet"
_SCHEMA = pl.Schema(
    {"place": pl.Int32(), "day": pl.Date(), "price": pl.Float32(), "arrivals_tonnes": pl.Float32()},
)
_ARRAYS = ("places", "monthly", "year_ago")


@dataclass(frozen=True, eq=False)
class PastPrices:
    """Row i of every array is row i of the outlook's series. NaN is "no trade"."""

    folder: Path
    places: np.ndarray  # (series,) its rank in the file of days, which keeps a series' rows together
    monthly: np.ndarray  # (series, months) medians; the last month is that of the day before the origin
    year_ago: np.ndarray  # (series,) the median of the days around `a_year_before(origin)`

    def days(self, rows: Sequence[int], first_day: date, last_day: date) -> list[pl.DataFrame]:
        """For each row, its `day`, `price` and `arrivals_tonnes` between two days, inclusive."""
        places = self.places[list(rows)].tolist()
        wanted = pl.col("place").is_in(places) & pl.col("day").is_between(first_day, last_day)
        found = pl.scan_parquet(self.folder / _DAYS, glob=False).filter(wanted).collect()
        return [found.filter(place=place).drop("place") for place in places]


def a_year_before(origin: date) -> date:
    return origin - timedelta(days=366)


def month_starts(origin: date, months: int) -> list[date]:
    """The first days of the months that `PastPrices.monthly` has."""
    last = np.datetime64(origin - timedelta(days=1), "M")
    return np.arange(last - months + 1, last + 1).astype("datetime64[D]").tolist()


def write_past(folder: Path, outlook: Outlook, history: History) -> None:
    """One commodity at a time, so that memory does not grow with the archive."""
    from pyarrow.parquet import ParquetWriter

    origin, series = outlook.origin, outlook.series.with_row_index("row")
    oldest = min(history.series["first_day"].to_list(), default=origin)
    starts = [start for start in month_starts(origin, 12 * YEARS) if start >= oldest.replace(day=1)] or [oldest]
    edges = [(day - starts[0]).days for day in (*starts, origin)]
    middle = (a_year_before(origin) - starts[0]).days
    last_year = slice(max(middle - _AROUND_A_YEAR_AGO, 0), max(middle + _AROUND_A_YEAR_AGO + 1, 0))

    places = np.full(len(series), -1, np.int32)
    monthly = np.full((len(series), len(starts)), np.nan, np.float32)
    year_ago = np.full(len(series), np.nan, np.float32)
    encoding = {
        "use_dictionary": ["place", "price", "arrivals_tonnes"],
        "column_encoding": {"day": "DELTA_BINARY_PACKED"},
    }
    with ParquetWriter(folder / _DAYS, _SCHEMA.to_frame().to_arrow().schema, compression="zstd", **encoding) as writer:
        for commodity in sorted(set(series["commodity"]) & set(history.commodities)):
            wanted = series.filter(commodity=commodity)
            panel = history.where(pl.col("series_id").is_in(wanted["series_id"].implode())).panel(commodity, edges[-1])
            rows = np.array([outlook.row(series_id) for series_id in panel.series["series_id"]], np.int64)
            first_place = int(places.max()) + 1
            places[rows] = first_place + np.arange(len(rows))
            for month, (start, end) in enumerate(pairwise(edges)):
                monthly[rows, month] = median_of(panel.price[:, start:end])
            year_ago[rows] = median_of(panel.price[:, last_year])
            writer.write_table(_traded_days(panel, first_place).to_arrow(), row_group_size=1 << 16)
    for name, array in zip(_ARRAYS, (places, monthly, year_ago), strict=True):
        np.save(folder / f"past_{name}.npy", array, allow_pickle=False)


def read_past(folder: Path) -> PastPrices | None:
    """None for a release that was written without them."""
    if not (folder / _DAYS).exists():
        return None
    return PastPrices(folder, *(np.asarray(np.load(folder / f"past_{name}.npy", mmap_mode="r")) for name in _ARRAYS))


def _traded_days(panel: Panel, first_place: int) -> pl.DataFrame:
    row, day = np.nonzero(~np.isnan(panel.price))
    columns = row + first_place, np.datetime64(panel.first_day) + day, panel.price[row, day], panel.arrivals[row, day]
    return pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True))).cast(_SCHEMA).fill_nan(None)
