"""The cache of cleaned series: immutable Parquet files, and one catalog that says which are in force."""

import json
import os
import time
import uuid
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from io import BytesIO
from pathlib import Path

import polars as pl

from kalbhav import __version__
from kalbhav.archive.batches import Batch, gaps
from kalbhav.archive.cleaning import RULES
from kalbhav.archive.labels import Labels
from kalbhav.history import VALUE_COLUMNS
from kalbhav.names.aliases import SHIPPED
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.stored import replacing

# Any other maker's cache, newer or older, is not read but made anew.
MAKER = f"kalbhav {__version__}, rules {RULES}, format 1"
PRICE_SCHEMA = pl.Schema(
    {"series_id": pl.String(), "date": pl.Date(), **dict.fromkeys(VALUE_COLUMNS, pl.Float64()), "n_grades": pl.UInt32()}
)

_CATALOG = "catalog.json"
_GRACE_SECONDS = 12 * 3600  # for which a history that was opened before an update can still be read


class DamagedCache(KalbhavError):
    pass


@dataclass(frozen=True)
class Files:
    """A folder of tables, each named after its checksum."""

    folder: Path

    def write(self, table: pl.DataFrame) -> str:
        content = BytesIO()
        table.write_parquet(content, compression="zstd", compression_level=1, statistics=False)
        name = f"{uuid.uuid4().hex[:16]}-{zlib.crc32(content.getbuffer()):08x}.parquet"
        with replacing(self.folder / name) as draft:
            draft.write_bytes(content.getbuffer())
        return name

    def read(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return pl.read_parquet(self.checked(name), columns=columns)

    def checked(self, name: str) -> bytes:
        with suppress(FileNotFoundError):
            content = (self.folder / name).read_bytes()
            if name.endswith(f"-{zlib.crc32(content):08x}.parquet"):
                return content
        (self.folder / _CATALOG).unlink(missing_ok=True)
        raise DamagedCache(
            f"The cache of cleaned series in {self.folder} is damaged: {name} is missing or fails its checksum. "
            "No quote is lost. Run the command again, and the cache is made anew."
        )


@dataclass(frozen=True)
class Catalog:
    maker: str
    position: list  # how far into the archive the series reach
    aliases: int  # a checksum of the alias tables
    tables: dict[str, str]  # the file of each table other than prices
    prices: dict[str, dict[str, str]]  # the file of each commodity key and year

    @classmethod
    def load(cls, files: Files) -> "Catalog | None":
        try:
            checksum, _, text = (files.folder / _CATALOG).read_bytes().partition(b"\n")
            catalog = cls(**json.loads(text)) if int(checksum) == zlib.crc32(text) else None
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return catalog if catalog and catalog.maker == MAKER else None

    def save(self, files: Files, previous: "Catalog | None") -> None:
        """Put this catalog in force, and delete the files that have been out of use for long enough."""
        in_use = {_CATALOG, *self.file_names()}
        for name in set(previous.file_names() if previous else ()) - in_use:
            with suppress(FileNotFoundError):
                os.utime(files.folder / name)
        text = json.dumps(asdict(self)).encode()
        with replacing(files.folder / _CATALOG) as draft:
            draft.write_bytes(b"%d\n%b" % (zlib.crc32(text), text))
        for path in files.folder.iterdir():
            if path.name not in in_use:
                with suppress(OSError):
                    if path.stat().st_mtime < time.time() - _GRACE_SECONDS:
                        path.unlink()

    def file_names(self) -> list[str]:
        return [*self.tables.values(), *(name for years in self.prices.values() for name in years.values())]

    def labels(self, files: Files) -> Labels:
        return Labels(*(files.read(self.tables[name]) for name in ("markets", "commodities", "series")))


def position(batches: Sequence[Batch]) -> list:
    """Compaction leaves it as it is; adding, removing or restoring a batch does not."""
    return [batches[-1].last, batches[-1].token, sum(batch.rows for batch in batches), *sorted(gaps(batches))]


def aliases_checksum(own_aliases: Path) -> int:
    return zlib.crc32(SHIPPED.read_bytes() + (own_aliases.read_bytes() if own_aliases.exists() else b""))


@dataclass(frozen=True)
class CachedPrices:
    """A history's source. It holds only names of files, so it pickles."""

    files: Files
    years: dict[str, dict[str, str]]  # by the commodity's label
    today: date = date.max  # nothing dated later counts

    def read(self, commodity: str, first_day: date, last_day: date) -> pl.DataFrame:
        columns = ["series_id", "date", *VALUE_COLUMNS]
        years, last_day = self.years.get(commodity, {}), min(last_day, self.today)
        names = [name for year, name in years.items() if first_day.year <= int(year) <= last_day.year]
        parts = [PRICE_SCHEMA.to_frame().select(columns), *(self.files.read(name, columns) for name in names)]
        return pl.concat(parts).filter(pl.col("date").is_between(first_day, last_day)).rename({"date": "ts"})
