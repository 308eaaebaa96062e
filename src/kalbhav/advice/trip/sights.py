"""The markets within reach of the members' crops, and what a quintal would gain at the likeliest of them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.advice import premium, proceeds
from kalbhav.advice.adviser import SHORTLIST, Adviser
from kalbhav.advice.codes import Verdict
from kalbhav.advice.comparison import Comparison
from kalbhav.advice.lot_list.rates import Rate
from kalbhav.advice.markets import MarketMap, Reach
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import Futures
from kalbhav.advice.standing import Standing
from kalbhav.advice.terms import Terms
from kalbhav.advice.trip.records import OtherMarket


@dataclass(frozen=True, eq=False)
class Chance:
    """To sell one crop at one market on one day."""

    row: int
    market: str  # its key
    crop: str  # its key
    km: float
    most_quintals: float
    rate: Rate  # before freight
    shut: np.ndarray  # (futures,)


class Crop(NamedTuple):
    """The members' lots of one series at home."""

    row: int
    quintals: float
    terms: Terms


class Sights(NamedTuple):
    chances: dict[int, list[Chance]]  # by the row at home: those that gain before freight, the best first
    markets: list[OtherMarket]


def look_around(futures: Futures, crops: list[Crop], radius_km: float, policy: Policy, hour: float) -> Sights:
    series = futures.outlook.series
    # A vehicle's fare is shared later, so each market is valued without it.
    advisers = [Adviser(futures, replace(crop.terms, freight=0.0), hour) for crop in crops]
    standings = [
        adviser.standings.of(
            row, MarketMap(series, series["commodity_key"][row]).within(row, radius_km), quintals, policy
        )
        for adviser, (row, quintals, _) in zip(advisers, crops, strict=True)
    ]
    leads = [
        adviser.first_sight(standing, adviser.compare(crop.row, 1.0, policy).now)
        for adviser, crop, standing in zip(advisers, crops, standings, strict=True)
    ]
    likeliest = _likeliest(series["market_key"], standings, leads, crops[0].terms)
    sights = Sights({}, [])
    for adviser, crop, standing, lead in zip(advisers, crops, standings, leads, strict=True):
        chosen = np.isfinite(lead) & series["market_key"].gather(standing.rows).is_in(likeliest).to_numpy()
        chances = _chances(adviser, crop.row, standing, chosen, policy)
        least_gain = policy.least_gain * chances[0].rate.worth if chances else 0
        sights.chances[crop.row] = [chance for chance in chances if chance.rate.likely_gain > least_gain]
        sights.markets.extend(_described(futures, crop, standing, np.isfinite(lead), chosen, chances))
    return sights


def _likeliest(keys: pl.Series, standings: list[Standing], leads: list[np.ndarray], terms: Terms) -> list[str]:
    """The markets at which all that could gain there, sent together, looks best."""
    gain: dict[str, float] = defaultdict(float)
    load: dict[str, float] = defaultdict(float)
    km = {}
    for standing, lead in zip(standings, leads, strict=True):
        for index in np.flatnonzero(np.isfinite(lead)):
            market = keys[int(standing.rows[index])]
            km[market] = standing.km[index]
            gain[market] += max(lead[index], 0)
            load[market] += standing.load[index] * (lead[index] > 0)

    def merit(market: str) -> tuple[bool, float]:
        fare = float(proceeds.freight(km[market], max(load[market], 1), terms))
        return gain[market] > 0, gain[market] - fare

    return sorted(km, key=merit, reverse=True)[:SHORTLIST]


def _chances(adviser: Adviser, row: int, standing: Standing, chosen: np.ndarray, policy: Policy) -> list[Chance]:
    if not chosen.any():
        return []
    futures, series = adviser.futures, adviser.futures.outlook.series
    first = adviser.compare(row, 1.0, policy, Reach(standing.rows[chosen], standing.km[chosen]))
    # The allowance for luck goes by all the markets that were looked at.
    comparison = Comparison(first.outlets, 1 + len(standing.rows), first.now, adviser.terms, policy)
    options = comparison.whole_lot()
    options = options.take(options.outlet > 0)
    most = dict(zip(standing.rows.tolist(), premium.most_quintals(standing.arrivals).tolist(), strict=True))
    outlets = [comparison.outlets[index] for index in options.outlet]
    chances = [
        Chance(
            outlet.row,
            series["market_key"][outlet.row],
            series["commodity_key"][row],
            outlet.km,
            most[outlet.row],
            rate,
            outlet.valuation.shut[rate.day],
        )
        for outlet, rate in zip(outlets, Rate.of(comparison, options), strict=True)
        if outlet.valuation.from_cases and futures.scenarios(row).from_cases
    ]
    return sorted(chances, key=lambda chance: -chance.rate.likely_gain)


def _described(
    futures: Futures, crop: Crop, standing: Standing, in_time: np.ndarray, chosen: np.ndarray, chances: list[Chance]
) -> list[OtherMarket]:
    series, price = futures.outlook.series, float(futures.middle_prices(np.array([crop.row]))[0, 0])
    gains = {chance.row: round(chance.rate.likely_gain) for chance in reversed(chances)}
    most, load = premium.most_quintals(standing.arrivals), np.maximum(standing.load, 0.01)
    freight = proceeds.freight(standing.km, load, crop.terms) / load
    markets = []
    for index, row in enumerate(standing.rows.tolist()):
        ruled_out = standing.ruled_out[index] or (None if in_time[index] else Verdict.NOT_TRADING)
        if chosen[index] and row not in gains:
            backed = futures.scenarios(row).from_cases and futures.scenarios(crop.row).from_cases
            ruled_out = Verdict.NOT_TRADING if backed else Verdict.NOT_BACKED_BY_CASES
        ratio = standing.premium[index]
        markets.append(
            OtherMarket(
                market=series["market"][row],
                commodity=series["commodity"][row],
                km=float(standing.km[index]),
                gain=gains.get(row),
                freight=round(freight[index]),
                usual_premium=None if np.isnan(ratio) else round(price * (ratio - 1)),
                most_quintals=round(float(most[index]), 2),
                ruled_out=ruled_out,
            )
        )
    return sorted(markets, key=lambda each: (each.gain is None, each.freight - (each.gain or 0)))
