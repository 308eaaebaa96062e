"""From the names that a person types to the series that they mean."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import NamedTuple

import polars as pl

from kalbhav.names import vocabulary
from kalbhav.names.languages import LANGUAGES, local_names
from kalbhav.names.local import Names
from kalbhav.names.matching import Fit, Match, Name, NameIndex, wholly
from kalbhav.names.spelling import PLAIN_BY_KIND
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note

_MOST_LISTED = 12
_MOST_SUGGESTED = 5
# Another script has no exact spelling of a Latin label, so there a name that sounds this close, and alone, will do.
_CLEAR_SOUND, _CLEAR_LEAD = 0.8, 0.03


class NotTraded(KalbhavError):
    """The place and the commodity are both known, but not together."""


class _Meant(NamedTuple):
    series: pl.DataFrame
    kind: str
    key: str
    typed: str
    is_sure: bool


def find_series(
    series: pl.DataFrame,
    market: str | None = None,
    commodity: str | None = None,
    state: str | None = None,
    variety: str | None = None,
    spellings: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The rows of `series` for one market and one commodity, or for all where none is named.

    A key or a whole name, in any language, wins. Anything less is taken only if it fits one name, and is then noted.
    `spellings` (kind, key, name) adds former names.
    """
    found = series
    if state is not None:
        found = _only_one(found, _named(found, "state", "state", state, spellings))
    if market is not None:
        places = _named(found, "market", "market_key", market, spellings, f" in {found['state'][0]}" if state else "")
        found = places.series
    if commodity is not None:
        crops = _named(series, "commodity", "commodity_key", commodity, spellings)
        traded = found.filter(pl.col("commodity_key").is_in(crops.series["commodity_key"].implode()))
        if traded.is_empty():
            place = found["market" if market is not None else "state"][0]
            raise NotTraded(f"{place} has no prices of {commodity}. It has: {_listed(found['commodity'])}.")
        found = _only_one(traded, crops)
    if market is not None:
        found = _only_one(found, places)
    if variety is not None:
        varieties = _named(found, "variety", "variety", variety, None, " there")
        found = _only_one(varieties.series, varieties)
    return found


def most_traded(series: pl.DataFrame) -> str:
    """The id of the variety traded most lately, among rows of an outlook's `series`."""
    return series.sort("recent_quotes", "last_day", "series_id", descending=[True, True, False])["series_id"][0]


def _named(
    series: pl.DataFrame, kind: str, key: str, typed: str, spellings: pl.DataFrame | None, where: str = ""
) -> _Meant:
    within = pl.col("state").fill_null("") if kind == "market" else pl.lit("")
    names = series.select(key=key, name=kind, within=within).drop_nulls().unique().sort("name", "key")
    labels = dict(names.select("key", "name").iter_rows())
    rows = names.rows()
    if spellings is not None:
        former = spellings.filter(pl.col("kind") == kind).join(names.drop("name"), on="key")
        rows += former.select(names.columns).sort("name", "key").rows()

    # A key or a label needs no index, which takes longer to build than a forecast does to read.
    plain = PLAIN_BY_KIND[kind]
    keys = [typed] if typed in labels else [name_key for name_key, name, _ in rows if plain(name) == plain(typed)]
    fit = Fit.WHOLE
    if not keys:
        matches = _index(kind, tuple(rows)).find(typed)
        keys, fit = _best(matches, kind, typed)
        if not keys:
            raise KalbhavError(f"There is no {kind} {typed!r}{where}. {_hint(typed, kind, matches, labels)}")
    is_sure = fit == Fit.WHOLE and len(set(keys)) == 1
    return _Meant(series.filter(pl.col(key).is_in(keys)), kind, key, typed, is_sure)


def _best(matches: Mapping[str, Match], kind: str, typed: str) -> tuple[list[str], Fit]:
    best = max(matches.values(), default=Match(0, Fit.ALIKE))
    if kind == "commodity" and best.fit < Fit.LEAD and vocabulary.is_everyday_crop(typed):
        return [], best.fit
    if not typed.isascii() and best.fit == Fit.ALIKE and best.score >= _CLEAR_SOUND:
        return [key for key, match in matches.items() if match.score > best.score - _CLEAR_LEAD], best.fit
    fit = max(Fit.START, best.fit)
    return wholly(matches) or [key for key, match in matches.items() if match.fit == fit], fit


def _hint(typed: str, kind: str, matches: Mapping[str, Match], labels: Mapping[str, str]) -> str:
    least = 0.9 * max((match.score for match in matches.values()), default=0)
    close = [labels[key] for key in sorted(matches, key=matches.__getitem__)[::-1] if matches[key].score >= least]
    by_plain = {PLAIN_BY_KIND[kind](label): label for label in labels.values()}
    close += [by_plain[name] for name in get_close_matches(PLAIN_BY_KIND[kind](typed), by_plain, cutoff=0.7)]
    suggested = list(dict.fromkeys(close))[:_MOST_SUGGESTED]
    return f"Did you mean {' or '.join(suggested)}?" if close else f"Known: {_listed(labels.values())}."


@lru_cache(maxsize=8)
def _index(kind: str, rows: tuple[tuple[str, str, str], ...]) -> NameIndex[str]:
    """Kept, for the next line of a list of lots."""

    def names(label: str, state: str) -> Iterable[Name]:
        if kind == "market":
            return vocabulary.market_names(state, label, _languages("places"))
        if kind == "state":
            return vocabulary.state_names(label, _languages("places"))
        if kind == "commodity":
            return vocabulary.crop_names(label, _languages("crops"))
        return [Name(language.local(label)) for language in _languages("crops")]

    return NameIndex((key, name) for key, label, state in dict.fromkeys(rows) for name in names(label, state))


@cache
def _languages(kind: str) -> list[Names]:
    return [local_names(code, kind) for code in LANGUAGES]


def _only_one(series: pl.DataFrame, meant: _Meant) -> pl.DataFrame:
    _, kind, key, typed, is_sure = meant
    series = series.filter(pl.col(key).is_in(meant.series[key].implode()))
    choices = series.unique(key).sort(kind, key)
    described = pl.concat_str("market", "district", "state", separator=", ", ignore_nulls=True)
    if len(choices) == 1:
        if not is_sure:
            note(f"Taking the {kind} {typed!r} for {choices.select(described if kind == 'market' else kind).item()}.")
        return series
    if kind != "market":
        raise KalbhavError(f"The {kind} {typed!r} could be {_listed(choices[kind])}. Give the whole name.")
    places = choices.select(pl.format("\n  {} [{}]", described, key)).to_series()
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
