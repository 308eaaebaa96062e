"""The stored ranges of published forecasts and the prices that came: a file for each month of origins."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import replacing

TRACKED_DAYS = (1, 7, 14, 28)
FIGURES = ("low", "median", "high", "price")

_VERSION_KEY, _VERSION = "kalbhav_format", 1
# Files are sorted by series, so one series' rows lie in one or two groups of this many.
_GROUP_ROWS = 16_384

# One row for each series and origin, in Rs per quintal. A price is null until its day brings one.
LEDGER_SCHEMA = pl.Schema(
    {"series_id": pl.String(), "origin": pl.Date(), "last_price": pl.Float32()}
    | {f"{figure}_{days}": pl.Float32() for days in TRACKED_DAYS for figure in FIGURES}
)


def ledger_folder(home: Home) -> Path:
    return home.root / "track-record"


def month_path(home: Home, origin: date) -> Path:
    return ledger_folder(home) / f"{origin:%Y-%m}.parquet"


def month_paths(home: Home) -> list[Path]:
    """Oldest first."""
    return sorted(ledger_folder(home).glob("????-??.parquet"))


def read_month(path: Path, series_id: str | None = None) -> pl.DataFrame:
    if not path.exists():
        return LEDGER_SCHEMA.to_frame()
    with _naming_damage(path):
        version = int(pl.read_parquet_metadata(path)[_VERSION_KEY])
    if version > _VERSION:
        raise KalbhavError(f"The track record in {path} is from a newer kalbhav. Upgrade kalbhav. Nothing was changed.")
    with _naming_damage(path):
        rows = pl.scan_parquet(path, glob=False).select(LEDGER_SCHEMA.names())
        return (rows if series_id is None else rows.filter(series_id=series_id)).collect()


def write_month(path: Path, rows: pl.DataFrame) -> None:
    with replacing(path) as draft:
        rows.sort("series_id", "origin").write_parquet(
            draft, row_group_size=_GROUP_ROWS, metadata={_VERSION_KEY: str(_VERSION)}
        )


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, KeyError, ValueError) as error:
        raise KalbhavError(
            f"The track record in {path} is damaged. Restore a backup, or delete that file: only the month's "
            "forecasts market by market are lost, and the overall scores stay."
        ) from error
