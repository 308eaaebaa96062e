"""Names that may be one market or commodity. They are listed for the operator, and never merged here."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from difflib import SequenceMatcher
from itertools import combinations

import polars as pl

from kalbhav.names.aliases import Alias
from kalbhav.names.spelling import state_label
from kalbhav.runtime.errors import KalbhavError

_TWIN_DAYS = timedelta(days=14)  # for which a rename may be published under both names
_ALIKE = 0.75
_SHORTEST_PART = 5  # letters of a name, for it to be found within another

# First the row of aliases.csv that would join the two, then the evidence.
PAIR_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(Alias._fields, pl.String()),
        "district": pl.String(),
        "since": pl.Date(),
        "older_district": pl.String(),
        "older_until": pl.Date(),
        "likeness": pl.Float64(),  # of the names, from 0 to 1
        "shared": pl.Float64(),  # the part of the smaller one's commodities, or markets, that the other has too
    }
)


@dataclass(frozen=True)
class _Known:
    name: str
    plain: str
    state: str | None
    district: str | None
    district_root: str | None
    first: date
    last: date
    sources: frozenset[str]
    trade: frozenset[str]


def likely_pairs(identities: pl.DataFrame, state: str | None = None) -> pl.DataFrame:
    """Alike names of which one stops as the other starts, or that come from different sources; the likeliest first."""
    if state:
        known_states = ", ".join(identities["state_label"].unique().sort())
        identities = identities.filter(state_label=state_label(state))
        if identities.is_empty():
            raise KalbhavError(f"The archive has no quotes from {state!r}. Its states are: {known_states}.")
    nowhere = dict.fromkeys(("state_label", "district_label", "district_root"))
    rows = [] if state else list(_pairs("commodity", _known(identities.with_columns(**nowhere), "commodity")))
    for in_state in identities.partition_by("state_root"):
        rows += _pairs("market", _known(in_state, "market"))
    return pl.DataFrame(rows, PAIR_SCHEMA, orient="row").sort(-pl.col("likeness") - pl.col("shared") / 2, pl.all())


def _known(identities: pl.DataFrame, kind: str) -> list[_Known]:
    """In the order of their first days, each under its newest name."""
    trade = "commodity_key" if kind == "market" else "market_key"
    newest = (
        pl.col(f"{kind}_label", f"{kind}_root", "state_label", "district_label", "district_root").drop_nulls().last()
    )
    known = (
        identities.sort("first", f"{kind}_label")
        .group_by(f"{kind}_key")
        .agg(newest, pl.col("first").min(), pl.col("last").max(), pl.col("source", trade).unique())
        .sort("first", f"{kind}_key")
    )
    return [_Known(*row[1:8], frozenset(row[8]), frozenset(row[9])) for row in known.iter_rows()]  # type: ignore[call-arg]


def _pairs(kind: str, known: list[_Known]) -> Iterator[tuple]:
    for older, newer in combinations(known, 2):
        hands_over = older.last <= newer.first + _TWIN_DAYS and older.last < newer.last
        apart = older.district_root and newer.district_root and older.district_root != newer.district_root
        if (older.sources & newer.sources and not hands_over) or (apart and older.plain != newer.plain):
            continue
        alias = Alias(kind, newer.state, None, newer.name, older.name)
        shared = len(older.trade & newer.trade) / min(len(older.trade), len(newer.trade))
        if shared and (likeness := _likeness(older.plain, newer.plain)) >= _ALIKE:
            yield *alias, newer.district, newer.first, older.district, older.last, round(likeness, 2), round(shared, 2)


def _likeness(one: str, other: str) -> float:
    shorter, longer = sorted((one, other), key=len)
    is_part = len(shorter) >= _SHORTEST_PART and shorter in longer
    matcher = SequenceMatcher(None, one, other)
    return max(matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0, _ALIKE if is_part else 0)
