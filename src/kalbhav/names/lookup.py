"""From the names that a person types to the series that they mean."""

import difflib
from collections.abc import Iterable

import polars as pl

from kalbhav.names.spelling import PLAIN_BY_KIND
from kalbhav.runtime.errors import KalbhavError

_MOST_LISTED = 12


def find_series(
    series: pl.DataFrame,
    market: str | None = None,
    commodity: str | None = None,
    state: str | None = None,
    variety: str | None = None,
    spellings: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The rows of `series` for one market and one commodity, or for all where none is named.

    An exact name wins over a partial one, and a key counts as exact. `spellings` (kind, key, name) adds former names.
    """
    found = series
    if state is not None:
        found = _only_one(_named(found, "state", "state", state, spellings), "state", "state", state)
    if market is not None:
        found = _named(found, "market", "market_key", market, spellings, f" in {found['state'][0]}" if state else "")
    if commodity is not None:
        wanted = _named(series, "commodity", "commodity_key", commodity, spellings)["commodity_key"]
        traded = found.filter(pl.col("commodity_key").is_in(wanted.implode()))
        if traded.is_empty():
            place = found["market" if market is not None else "state"][0]
            raise KalbhavError(f"{place} has no prices of {commodity}. It has: {_listed(found['commodity'])}.")
        found = _only_one(traded, "commodity", "commodity_key", commodity)
    if market is not None:
        found = _only_one(found, "market", "market_key", market)
    if variety is not None:
        found = _only_one(_named(found, "variety", "variety", variety, None, " there"), "variety", "variety", variety)
    return found


def most_traded(series: pl.DataFrame) -> str:
    """The id of the variety traded most lately, among rows of an outlook's `series`."""
    return series.sort("recent_quotes", "last_day", "series_id", descending=[True, True, False])["series_id"][0]


def _named(
    series: pl.DataFrame, kind: str, key: str, typed: str, spellings: pl.DataFrame | None, where: str = ""
) -> pl.DataFrame:
    names = series.select(key=key, name=kind).drop_nulls().unique().sort("name", "key")
    current = names.rows()
    former = []
    if spellings is not None:
        former = spellings.filter(pl.col("kind") == kind).join(names, on="key", how="semi").select("key", "name").rows()
    wanted = PLAIN_BY_KIND[kind](typed)
    spelt = [(name_key, PLAIN_BY_KIND[kind](name)) for name_key, name in current + former]
    keys = {name_key for name_key, _ in current if name_key == typed}
    keys = keys or {name_key for name_key, name in spelt if name == wanted}
    keys = keys or {name_key for name_key, name in spelt if wanted and wanted in name}
    if not keys:
        labels = dict(current)
        by_plain = {name: labels[name_key] for name_key, name in spelt}
        close = [by_plain[name] for name in difflib.get_close_matches(wanted, by_plain, n=5, cutoff=0.7)]
        hint = f"Did you mean {' or '.join(dict.fromkeys(close))}?" if close else f"Known: {_listed(names['name'])}."
        raise KalbhavError(f"There is no {kind} {typed!r}{where}. {hint}")
    return series.filter(pl.col(key).is_in(list(keys)))


def _only_one(series: pl.DataFrame, kind: str, key: str, typed: str) -> pl.DataFrame:
    choices = series.unique(key).sort(kind, key)
    if len(choices) == 1:
        return series
    if kind != "market":
        raise KalbhavError(f"The {kind} {typed!r} could be {_listed(choices[kind])}. Give the whole name.")
    places = choices.select(
        pl.format("\n  {} [{}]", pl.concat_str("market", "district", "state", separator=", ", ignore_nulls=True), key)
    ).to_series()
    more = f"\n  and {len(places) - _MOST_LISTED} more" if len(places) > _MOST_LISTED else ""
    raise KalbhavError(
        f"{typed!r} matches {len(places)} markets. Give the whole name, --state, or the key in brackets:"
        + "".join(places[:_MOST_LISTED])
        + more
    )


def _listed(names: Iterable[str]) -> str:
    distinct = sorted(set(names))
    more = f" and {len(distinct) - _MOST_LISTED} more" if len(distinct) > _MOST_LISTED else ""
    return (", ".join(distinct[:_MOST_LISTED]) or "none") + more
