"""The series of several markets, commodities or states at once."""

from collections.abc import Sequence
from itertools import product

import polars as pl

from kalbhav.names.lookup import NotTraded, find_series
from kalbhav.runtime.progress import note

Typed = str | Sequence[str] | None


def find_all(
    series: pl.DataFrame,
    markets: Typed = None,
    commodities: Typed = None,
    states: Typed = None,
    variety: str | None = None,
    spellings: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """The rows of each named commodity at each named market, in the order in which the commodities were named.

    A market that lacks one of the commodities is noted. A name that leads to no series at all is an error.
    """
    named_markets, named_crops, named_states = _each(markets), _each(commodities), _each(states)
    state = named_states[0]
    if len(named_states) > 1:
        series = pl.concat(find_series(series, state=each, spellings=spellings) for each in named_states)
        state = None

    # Once a name has been understood, its key stands in for it, so that it means the same in every pair.
    market_keys: dict[str | None, str | None] = {}
    crop_keys: dict[str | None, str | None] = {}
    found, lacking = [], []
    for crop, market in product(named_crops, named_markets):
        try:
            keys = market_keys.get(market, market), crop_keys.get(crop, crop)
            rows = find_series(series, *keys, state, None, spellings)
        except NotTraded as error:
            lacking.append((market, crop, error))
            continue
        found.append(rows)
        market_keys[market] = market and rows["market_key"][0]
        crop_keys[crop] = crop and rows["commodity_key"][0]
    for market, crop, fault in lacking:
        if market not in market_keys or crop not in crop_keys:
            raise fault
    for market, crop, _ in lacking:
        note(f"{market} has no prices of {crop}.")
    return find_series(pl.concat(found).unique("series_id", keep="first", maintain_order=True), variety=variety)


def _each(typed: Typed) -> list[str | None]:
    """`[None]` where nothing is named."""
    return [typed] if isinstance(typed, str) else [*dict.fromkeys(typed or ())] or [None]
