"""Holds a file's prices against the archive's for the same weeks, or else against what is usual for the crop."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from kalbhav.archive import Archive
from kalbhav.names.aliases import Aliases, load_aliases
from kalbhav.names.spelling import respell
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.files import QuoteFile
from kalbhav.sources.usual_prices import doubt_about, judged

_ARCHIVE_HAS = "the archive has"
_UNDO = " If it is the archive that is wrong, find the import with `kalbhav imports`, and run `kalbhav undo N` first."
_CROPS = 30  # the file's largest
_NEAR, _FAR = timedelta(days=21), timedelta(days=400)
_FEWEST_MARKETS = 5
# How many times below and above the archive's range a price may be. Spikes are steeper than crashes.
_OWN, _PEERS, _LONG_AGO = (3.5, 7), (2.5, 4), (7, 8)


def checked_pieces(file: QuoteFile, archive: Archive) -> Iterator[pl.DataFrame]:
    """The file's pieces, and then a refusal if most of its prices seem to be in another unit."""
    yield from file.pieces()
    if reason := reason_to_stop(file, archive):
        raise KalbhavError(f"Stopped at {file.path}. {reason}")


def reason_to_stop(file: QuoteFile, archive: Archive) -> str | None:
    """For a file that has been read. A doubt about only a few of its crops becomes one of its notes."""
    if file.options.get("trust_prices") or (rows := judged(file.sample)).is_empty():
        return None
    if not archive.is_empty and not archive.simulated:
        rows = _by_the_archive(rows, archive)
    doubt = doubt_about(rows, file)
    if doubt and not doubt.stops:
        file.note(doubt.text)
    if not (doubt and doubt.stops):
        return None
    return doubt.text + (_UNDO if _ARCHIVE_HAS in doubt.text else "")


def _by_the_archive(rows: pl.DataFrame, archive: Archive) -> pl.DataFrame:
    aliases = load_aliases(archive.home.aliases)
    rows = _with_roots(rows, aliases).sort("date")
    markets = _weekly_ranges(rows, archive, aliases)
    crops = markets.group_by("crop", "date").agg(
        least=pl.col("least").quantile(0.05),
        level=pl.col("level").median(),
        most=pl.col("most").quantile(0.95),
        markets=pl.len(),
    )
    many = crops.filter(pl.col("markets") >= _FEWEST_MARKETS)
    price, usual = pl.col("modal_price"), (pl.col("usual_low"), pl.col("usual_high"))
    rows = rows.with_columns(usual_low="low", usual_high="high", is_listed=pl.col("middle").is_not_null())
    # From the least telling to the most.
    for known, by, within, (below, above), applies in (
        (crops, ["crop"], _FAR, _LONG_AGO, ~pl.col("is_listed")),
        (many, ["crop"], _NEAR, _PEERS, pl.lit(True)),
        (markets, ["crop", "state_root", "market_root"], _NEAR, _OWN, pl.lit(True)),
    ):
        known = known.select(*by, "date", "least", "level", "most").sort("date")
        rows = rows.join_asof(known, on="date", by=by, strategy="nearest", tolerance=within, check_sortedness=False)
        # An archive that was itself given the wrong unit must not keep the right prices out.
        is_suspect = pl.col("is_listed") & ~pl.col("level").is_between(*usual) & price.is_between(*usual)
        use = pl.when(pl.col("level").is_not_null() & applies & ~is_suspect)
        rows = rows.with_columns(
            low=use.then(pl.col("least") / below).otherwise("low"),
            middle=use.then("level").otherwise("middle"),
            high=use.then(pl.col("most") * above).otherwise("high"),
            knows=use.then(pl.lit(_ARCHIVE_HAS)).otherwise("knows"),
        ).drop("least", "level", "most")
    return rows


def _weekly_ranges(rows: pl.DataFrame, archive: Archive, aliases: Aliases) -> pl.DataFrame:
    """Of each market, for the file's crops and days. A week's `date` is its middle."""
    largest = rows.group_by("crop").agg(pl.len(), pl.col("middle").count()).top_k(_CROPS, by=["len", "crop"])
    known = archive.identities().filter(pl.col("commodity_root").is_in(largest["crop"].implode()))
    margin = _NEAR if (largest["middle"] > 0).all() else _FAR
    target = pl.col("target")
    weeks = (
        archive.series()
        .filter(pl.col("ts").is_between(rows["date"][0] - margin, rows["date"][-1] + margin))
        .filter(pl.col("series_id").is_in(known["series_id"].drop_nulls().unique().implode()))
        .group_by("state", "market", "commodity", date=pl.col("ts").dt.truncate("1w") + timedelta(days=3))
        .agg(least=target.min(), level=target.mean(), most=target.max())
        .collect(engine="streaming")
    )
    return _with_roots(weeks, aliases)


def _with_roots(rows: pl.DataFrame, aliases: Aliases) -> pl.DataFrame:
    rows = respell(respell(rows, ["commodity"], aliases.commodity, "crop"), ["state"], aliases.state, "state_root")
    return respell(rows, ["state_root", "market"], aliases.market, "market_root")
