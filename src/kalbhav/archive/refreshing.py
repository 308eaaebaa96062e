"""Brings the cache up to date, recomputing each commodity only from the earliest day on which it changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from kalbhav.archive.batches import Batch, scan_stored, spans_of
from kalbhav.archive.catalog import MAKER, PRICE_SCHEMA, Catalog, Files, aliases_checksum, position
from kalbhav.archive.cleaning import clean
from kalbhav.archive.entries import UNDO
from kalbhav.archive.flags import LOOKBACK_DAYS
from kalbhav.archive.grouping import packed
from kalbhav.archive.holdings import Holdings
from kalbhav.archive.identity import NAME, identify
from kalbhav.archive.labels import Labels
from kalbhav.archive.origin import quotes_by_day
from kalbhav.names.aliases import load_aliases
from kalbhav.runtime.parallel import map_jobs

_BEGINNING = date(2, 1, 1)  # before any quote, with room to look back
# All that cleaning takes from a name's identity.
_IDENTITY = ["commodity_key", "market_key", "series_id", "state_root", "retail", "price_rank", "arrivals_rank"]
# The tables whose rows are replaced by commodity and date. In `starts`, the date is a series' first.
_DATED_TABLES = ("flagged", "tally", "starts")


@dataclass(frozen=True)
class _Job:
    """Some commodities to clean from one day on."""

    since: date
    identities: pl.DataFrame
    spans: pl.DataFrame
    holdings: Holdings
    prices: dict[str, dict[str, str]]  # their files so far
    files: Files


def refresh(batches: Sequence[Batch], own_aliases: Path, files: Files, previous: Catalog | None) -> Catalog:
    """The batches must have been verified, and the archive's lock must be held."""
    checksum = aliases_checksum(own_aliases)
    holdings = Holdings.of(batches)
    identities = identify(holdings.names(batches), load_aliases(own_aliases))
    reached = [
        count for count in range(len(batches), 0, -1) if previous and position(batches[:count]) == previous.position
    ]
    base = previous if reached else None
    before = files.read(base.tables["identities"]) if base else identities.clear()
    changes = _changes(identities, before, _touched(batches[reached[0] :] if reached else [], holdings, identities))

    prices = {key: base.prices.get(key, {}) if base else {} for key in identities["commodity_key"].unique().sort()}
    dated = {name: [_unchanged(files.read(base.tables[name]), changes)] if base else [] for name in _DATED_TABLES}
    jobs = _jobs(changes, identities, spans_of(holdings.shelves(batches)), holdings, prices, files)
    for new_prices, new_rows in map_jobs(_recompute, jobs, "Cleaning", shared=True):
        prices.update(new_prices)
        for name, rows in zip(_DATED_TABLES, new_rows, strict=True):
            dated[name].append(rows)

    tables = {name: pl.concat(parts) for name, parts in dated.items()}
    tables["starts"] = tables["starts"].group_by("commodity_key", "series_id").agg(pl.col("date").min())
    labels = Labels.of(identities, tables["starts"].select("series_id", first_day="date"))
    tables |= {"identities": identities, "days": quotes_by_day(tables["tally"]), **vars(labels)}
    catalog = Catalog(
        MAKER, position(batches), checksum, {name: files.write(table) for name, table in tables.items()}, prices
    )
    catalog.save(files, previous)
    return catalog


def _touched(new: Sequence[Batch], holdings: Holdings, identities: pl.DataFrame) -> pl.DataFrame:
    """Each `commodity` whose quotes these batches may have changed, and from which `first` day."""
    undos = (entry for batch in new for entry in batch.entries if entry.kind == UNDO)
    days = (date.fromisoformat(undo.first_day) if undo.first_day else _BEGINNING for undo in undos)
    undone = (identities.select(pl.col("commodity").unique(), first=day) for day in days)
    return pl.concat([spans_of(holdings.shelves(new)).select("commodity", "first"), *undone])


def _changes(identities: pl.DataFrame, before: pl.DataFrame, new_spans: pl.DataFrame) -> pl.DataFrame:
    """For each commodity that has new quotes or a name whose identity changed, the day `since` which to recompute."""
    keys = identities.select("commodity", "commodity_key").unique()
    touched = [new_spans.join(keys, on="commodity")]
    for one, other in ((identities, before), (before, identities)):
        touched.append(one.join(other, on=[*NAME, *_IDENTITY], how="anti", nulls_equal=True))
    earliest = pl.concat(part.select("commodity_key", "first") for part in touched).group_by("commodity_key").min()
    # Commodities that start on the same day are cleaned together, so round the days down.
    is_known = pl.col("commodity_key").is_in(before["commodity_key"].unique().implode())
    since = pl.when(is_known).then(pl.col("first").dt.month_start()).otherwise(_BEGINNING)
    return earliest.select("commodity_key", since=since)


def _unchanged(table: pl.DataFrame, changes: pl.DataFrame) -> pl.DataFrame:
    joined = table.join(changes, on="commodity_key", how="left", maintain_order="left")
    return joined.filter(pl.col("date") < pl.col("since").fill_null(date.max)).drop("since")


def _jobs(
    changes: pl.DataFrame,
    identities: pl.DataFrame,
    spans: pl.DataFrame,
    holdings: Holdings,
    prices: dict[str, dict[str, str]],
    files: Files,
) -> list[_Job]:
    days_read = (pl.col("last") - pl.col("since")).dt.total_days() + LOOKBACK_DAYS
    share_read = (days_read / ((pl.col("last") - pl.col("first")).dt.total_days() + 1)).clip(0, 1)
    sizes = identities.join(changes, on="commodity_key").group_by("since", "commodity_key")
    sized = sizes.agg(rows=(pl.col("rows") * share_read).sum()).sort("since", "commodity_key")
    jobs = []
    for (since,), commodities in sized.group_by("since", maintain_order=True):
        weighed: list[tuple[str, float]] = commodities.select("commodity_key", "rows").rows()
        for keys in packed(weighed):
            names = identities.filter(pl.col("commodity_key").is_in(keys))
            their_spans = spans.join(names, on="commodity", how="semi")
            jobs.append(_Job(since, names, their_spans, holdings, {key: prices[key] for key in keys}, files))
    return jobs


def _recompute(job: _Job) -> tuple[dict[str, dict[str, str]], list[pl.DataFrame]]:
    """The commodities' files of prices, and their new rows for each of the dated tables."""
    spellings = job.spans["commodity"].unique().to_list()
    stored = scan_stored(job.spans, spellings, job.since - timedelta(days=LOOKBACK_DAYS))
    cleaned = clean(job.holdings.in_force(stored), job.identities)
    prices, flagged, tally = (
        table.filter(pl.col("date") >= job.since) for table in (cleaned.prices, cleaned.flagged, cleaned.tally)
    )
    by_year = prices.with_columns(year=pl.col("date").dt.year()).partition_by("commodity_key", "year", as_dict=True)
    parts = {(key, str(year)): rows.select(PRICE_SCHEMA.names()) for (key, year), rows in by_year.items()}

    written: dict[str, dict[str, str]] = {}
    for key, years in job.prices.items():
        written[key] = {year: name for year, name in years.items() if int(year) < job.since.year}
        if (year := str(job.since.year)) in years:
            earlier = job.files.read(years[year]).filter(pl.col("date") < job.since)
            parts[key, year] = earlier.merge_sorted(parts.get((key, year), earlier.clear()), "series_id")
    for (key, year), rows in sorted(parts.items()):
        written[key][year] = job.files.write(rows)
    starts = prices.filter(pl.col("series_id").ne_missing(pl.col("series_id").shift())).select(
        "commodity_key", "series_id", "date"
    )
    return written, [flagged, tally, starts]
