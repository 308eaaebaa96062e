"""The archive of one home folder. Writers take turns under a lock; reading a current cache takes none."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from kalbhav.archive import compaction
from kalbhav.archive.appending import append
from kalbhav.archive.batches import Batch, list_batches, scan
from kalbhav.archive.catalog import (
    MAKER,
    PRICE_SCHEMA,
    CachedPrices,
    Catalog,
    DamagedCache,
    Files,
    aliases_checksum,
    position,
)
from kalbhav.archive.cleaning import FATES
from kalbhav.archive.drafts import drafting
from kalbhav.archive.entries import FETCH, IMPORT, UNDO, Entry
from kalbhav.archive.holdings import Holdings, rows_by_source
from kalbhav.archive.identity import UNKNOWN
from kalbhav.archive.lazy_covariates import LazyCovariates
from kalbhav.archive.news import Added, first_seen_in
from kalbhav.archive.origin import default_origin, up_to_today
from kalbhav.archive.redirects import redirects
from kalbhav.archive.undoing import Undone, plan_undo
from kalbhav.archive.watching import ahead_warning, last_number, missing_warning, note_last_number
from kalbhav.history import History
from kalbhav.names.aliases import load_aliases
from kalbhav.names.classes import commodity_class
from kalbhav.places.remembered import with_coordinates
from kalbhav.quotes import QUOTE_SCHEMA, SIMULATED
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import discard

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Archive:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._files = Files(home.cache / "series")

    @property
    def is_empty(self) -> bool:
        return not _has_quotes(self._batches())

    @property
    def simulated(self) -> bool:
        return SIMULATED in rows_by_source(self._batches())

    def add(self, quotes: pl.DataFrame, live: bool = False) -> Added:
        """Store and clean the quotes as one batch.

        `live` says that they come from a service just now, so they count even if they undo a correction.
        """
        return self.add_each([[quotes]], live)

    def add_each(
        self,
        files: Iterable[Iterable[pl.DataFrame]],
        live: bool = False,
        *,
        paths: Sequence[Path] = (),
        options: Mapping[str, str] | None = None,
    ) -> Added:
        """The same for several files, each given in pieces. All are added or none, a later correcting an earlier.

        The log records their `paths`, and the `options` that they were read with.
        """
        with self.locked():
            before, entry = self._begin(FETCH if live else IMPORT)
            entry = replace(entry, files=[str(path.absolute()) for path in paths], options=dict(options or {}))
            counts = append(self.home.archive, before, files, entry)
            added = Added(counts.offered, corrected_by=sorted(counts.corrected_by - {entry.number}))
            batches = list_batches(self.home.archive)
            if len(batches) == len(before):
                return added
            batch, catalog = batches[-1], self._settle(batches)
            if catalog and batch.rows:
                markets, commodities = first_seen_in(batch, self._files.read(catalog.tables["identities"]))
                added = replace(
                    added,
                    unchanged=counts.offered - batch.rows,
                    batch=batch.last,
                    rows_by_source=batch.sources,
                    replaced=counts.replaced,
                    flagged=len(self._files.read(catalog.tables["flagged"], ["batch"]).filter(batch=batch.last)),
                    new_markets=markets,
                    new_commodities=commodities,
                )
            if compaction.is_due(batches):
                with suppress(OSError):  # it needs room of its own, and can wait for the next batch
                    compaction.compact(self.home.archive, batches)
            return added

    def log(self) -> list[Entry]:
        """Every import, fetch and undo, oldest first. `entries.withdrawals` tells which are withdrawn."""
        if not self._batches():
            return []
        with self.locked():
            return sorted((entry for batch in self._batches() for entry in batch.log()), key=attrgetter("number"))

    def undo(self, number: int | None = None) -> Undone:
        """Withdraw an entry of the log, by default the last import. That is one more entry, which can be undone."""
        with self.locked():
            batches, entry = self._begin(UNDO)
            undone = plan_undo(batches, replace(entry, undoes=number))
            with drafting(self.home.archive, entry.number, entry.number) as draft:
                draft.entries.append(undone.entry)
            self._settle(list_batches(self.home.archive))
            return undone

    def verify(self) -> None:
        """Check every batch against its checksums."""
        with self.locked():
            self._verified()

    def compact(self) -> tuple[int, int]:
        """Merge small batches, and return the number of folders before and after. `add` does it when it is due."""
        with self.locked():
            batches = self._verified()
            if _has_quotes(batches):
                self._refreshed(batches)
            compaction.compact(self.home.archive, batches)
            return len(batches), len(self._batches())

    def history(self, origin: date | None = None) -> History:
        catalog = self._catalog()
        origin = origin or default_origin(self._files.read(catalog.tables["days"]))
        labels = catalog.labels(self._files).before(min(origin, clock.tomorrow()))
        labels = replace(labels, markets=with_coordinates(labels.markets, self.home.coordinates, self.home.cache))
        years = {label: catalog.prices[key] for key, label in labels.commodities["commodity_key", "commodity"].rows()}
        covariates = LazyCovariates(self.home.covariates) if self.home.covariates.is_dir() else None
        prices = CachedPrices(self._files, years, clock.today())
        return History(origin, labels.table(), prices, covariates, self.simulated)

    def fingerprint(self) -> str:
        """It changes whenever a history might: with the quotes, the operator's tables or kalbhav's version."""
        home, batches = self.home, self._batches()
        files = [path for path in (home.coordinates, *sorted(home.covariates.rglob("*"))) if path.is_file()]
        tables = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        inputs = MAKER, batches and position(batches), aliases_checksum(home.aliases), tables
        return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]

    def default_origin(self) -> date:
        return default_origin(self._table("days"))

    def quotes(self) -> pl.LazyFrame:
        """The quotes in force, as published. Collect them within `locked()` if another process may be adding."""
        with self.locked():
            holdings = Holdings.of(batches := self._verified())
            files = [file for shelf in holdings.shelves(batches) for file in shelf.files]
            return holdings.in_force(scan(files)).select(QUOTE_SCHEMA.names())

    def series(self) -> pl.LazyFrame:
        """The columns of MandiBench's `series/all.parquet`, then `arrivals_tonnes`."""
        catalog = self._catalog()
        names = [name for _, years in sorted(catalog.prices.items()) for name in years.values()]
        for name in names:
            self._files.checked(name)
        paths = [self._files.folder / name for name in names]
        prices = pl.scan_parquet(paths, glob=False) if paths else PRICE_SCHEMA.to_frame().lazy()
        prices = prices.filter(pl.col("date") <= clock.today())
        labels = catalog.labels(self._files).before(clock.tomorrow()).table()
        classes = {name: commodity_class(name) for name in labels["commodity"].unique()}
        return prices.join(labels.lazy(), on="series_id", maintain_order="left").select(
            "series_id",
            pl.col("date").alias("ts"),
            "target",
            pl.col("state", "district", "market", "commodity", "variety").fill_null(UNKNOWN),
            cclass=pl.col("commodity").replace_strict(classes, default=None, return_dtype=pl.String),
            grade=pl.lit(UNKNOWN),
            district_lgd=pl.lit(None, pl.Int32),
            cov_min_price="cov_min_price",
            cov_max_price="cov_max_price",
            n_grades=pl.col("n_grades").cast(pl.Int64),
            arrivals_tonnes="arrivals_tonnes",
        )

    def flagged(self) -> pl.LazyFrame:
        """The quotes that cleaning set aside, with `reason`, `expected_price`, `series_id` and `batch`."""
        return self._table("flagged").lazy().drop("commodity_key").sort("series_id", *QUOTE_SCHEMA)

    def tally(self) -> pl.DataFrame:
        """For each commodity, its `quotes` in force and how many met each of `cleaning.FATES`."""
        rows = pl.col("rows").cast(pl.Int64)
        fates = [rows.filter(pl.col("fate") == fate).sum().alias(fate) for fate in FATES]
        tally = self._table("tally").group_by("commodity_key").agg(rows.sum().alias("quotes"), *fates)
        labels = self._catalog().labels(self._files).before(date.max).commodities
        return labels.join(tally, on="commodity_key").select("commodity", "quotes", *FATES).sort("commodity")

    def identities(self) -> pl.DataFrame:
        """Every published name with its keys, its `first` and `last` day and its `rows`."""
        return self._table("identities")

    def spellings(self) -> pl.DataFrame:
        """`kind`, `key` and `name`, for every name that a market or a commodity has had."""
        return pl.concat(
            self._table(table).select(kind=pl.lit(kind), key=f"{kind}_key", name=kind).unique(maintain_order=True)
            for kind, table in (("market", "markets"), ("commodity", "commodities"))
        )

    def redirects(self) -> pl.DataFrame:
        """`kind` (market, commodity or series), `old` and `new`: where the keys lead that a merge has retired."""
        return redirects(self.identities(), load_aliases(self.home.aliases))

    def summary(self) -> dict[str, Any]:
        """Ready for JSON. `rows` counts replaced rows too, but no withdrawn ones."""
        batches = self._batches()
        sources = rows_by_source(batches)
        summary: dict[str, Any] = {
            "batches": len(batches),
            "rows": sources.total(),
            "rows_by_source": dict(sources),
            "simulated": SIMULATED in sources,
            **dict.fromkeys(("series", "markets", "commodities", "flagged", "strays"), 0),
            **dict.fromkeys(("first_day", "last_day", "default_origin")),
        }
        if _has_quotes(batches):
            keys = self._table("series", ["series_id", "market_key", "commodity_key"])
            summary["series"], summary["markets"], summary["commodities"] = keys.select(pl.all().n_unique()).row(0)
            summary["flagged"] = len(self._table("flagged", ["batch"]))
        if summary["series"] and len(up_to_today(days := self._table("days"))):
            origin = default_origin(days)
            summary["strays"] = days.filter(pl.col("date") >= origin)["rows"].sum()
            summary["first_day"], summary["last_day"] = str(days["date"][0]), str(origin - timedelta(days=1))
            summary["default_origin"] = str(origin)
        return summary

    def warnings(self) -> list[str]:
        """What the operator should look into, although the archive can be used."""
        ahead = 0 if self.is_empty else self._table("tally").filter(pl.col("date") > clock.today())["rows"].sum()
        return [*filter(None, [missing_warning(self.home, self._batches()), ahead_warning(int(ahead))])]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from changing the archive. The system frees the lock of one that is killed."""
        from filelock import Timeout

        from kalbhav.runtime.progress import note

        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            note("Waiting for another kalbhav process to finish with the archive.")
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        self.home.root.mkdir(parents=True, exist_ok=True)
        return FileLock(self.home.root / "archive.lock", is_singleton=True)

    def _batches(self) -> list[Batch]:
        self.home.check_restored()
        with suppress(KalbhavError, FileNotFoundError):  # compaction may have deleted a folder just after it was listed
            return list_batches(self.home.archive)
        with self.locked():
            return list_batches(self.home.archive)

    def _verified(self) -> list[Batch]:
        self.home.check_restored()
        batches = list_batches(self.home.archive)
        for batch in batches:
            batch.verify()
        return batches

    def _begin(self, kind: str) -> tuple[list[Batch], Entry]:
        """The batches, made ready for one more, and that one's entry. The lock must be held."""
        load_aliases(self.home.aliases)  # a faulty table must stop it before it changes anything
        batches = self._verified()
        compaction.sweep(self.home.archive)
        return batches, Entry(last_number(self.home, batches) + 1, kind, clock.now().isoformat())

    def _settle(self, batches: Sequence[Batch]) -> Catalog | None:
        """Clean what the newest batch changed. If that fails the batch goes, so that nothing has changed."""
        try:
            catalog = self._refreshed(batches) if _has_quotes(batches) else None
        except Exception:
            discard(batches[-1].folder)
            raise
        note_last_number(self.home, batches[-1].last)
        return catalog

    def _catalog(self) -> Catalog:
        batches = self._batches()
        if not _has_quotes(batches):
            raise KalbhavError(
                f"There are no prices in {self.home.root} yet. Add some with `kalbhav import FILE` or `kalbhav fetch`."
            )
        catalog = Catalog.load(self._files)
        if catalog and self._is_current(catalog, batches):
            return catalog
        with self.locked():
            return self._refreshed(self._verified())

    def _is_current(self, catalog: Catalog, batches: Sequence[Batch]) -> bool:
        return catalog.position == position(batches) and catalog.aliases == aliases_checksum(self.home.aliases)

    def _refreshed(self, batches: Sequence[Batch]) -> Catalog:
        from kalbhav.archive.refreshing import refresh

        catalog = Catalog.load(self._files)
        if catalog and self._is_current(catalog, batches):
            return catalog
        with suppress(DamagedCache):
            return refresh(batches, self.home.aliases, self._files, catalog)
        return refresh(batches, self.home.aliases, self._files, None)

    def _table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return self._files.read(self._catalog().tables[name], columns)


def _has_quotes(batches: Sequence[Batch]) -> bool:
    return any(map(Holdings.of(batches).has_quotes, batches))
