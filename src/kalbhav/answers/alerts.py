"""Warnings for the watched crops: a sharp move that is likely or has just happened, and a price that was crossed.

`alerts` gives all that hold today. `unannounced` keeps those that start an episode.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

import numpy as np

from kalbhav.answers.catalog import Catalog, Listing, local_name
from kalbhav.answers.language.catalogs import N_, Language
from kalbhav.answers.language.numbers import grouped, rupees
from kalbhav.answers.language.price_words import per
from kalbhav.answers.regional import Move, Regional, breadth_words, place_name, regional
from kalbhav.names.classes import commodity_class

Way = Literal["up", "down"]

WITHIN_DAYS = 14
# An episode ends when its alert has not held for this long.
QUIET_DAYS = 14
_SHARP, _SHARP_IF_STEADY = 0.2, 0.08
_STEADY_CLASSES = ("cereal", "pulse", "oilseed", "sugar")

_MOVED: dict[Way, str] = {
    "up": N_("{crop}, {place}: the price rose {percent}% in two weeks, to {price} a quintal."),
    "down": N_("{crop}, {place}: the price fell {percent}% in two weeks, to {price} a quintal."),
}
_CROSSED: dict[Way, str] = {
    "up": N_("{crop}, {place}: {price} {unit} on {date}, above your price of {limit}."),
    "down": N_("{crop}, {place}: {price} {unit} on {date}, below your price of {limit}."),
}


class Limits(NamedTuple):
    """The prices, in the series' own unit, beyond which the operator wants a warning."""

    above: float | None = None
    below: float | None = None


@dataclass(frozen=True, slots=True)
class Moved:
    prices: Regional
    way: Way
    move: Move

    @property
    def key(self) -> str:
        return f"move {self.way} {self.prices.commodity_key} {self.prices.state}"

    def sentence(self, language: Language) -> str:
        said = language.say(
            _MOVED[self.way],
            crop=language.crops.local(self.prices.commodity),
            place=place_name(language, self.prices.state),
            percent=grouped(100 * abs(self.move.change)),
            price=rupees(self.prices.price),
        )
        return f"{said} {breadth_words(language, self.move)}"


@dataclass(frozen=True, slots=True)
class Crossed:
    listing: Listing
    way: Way
    limit: float

    @property
    def key(self) -> str:
        return f"limit {self.way} {self.limit:g} {self.listing.market.key} {self.listing.crop.key}"

    def sentence(self, language: Language) -> str:
        listing = self.listing
        return language.say(
            _CROSSED[self.way],
            crop=local_name(language, listing.crop),
            place=local_name(language, listing.market),
            price=rupees(listing.last_price),
            unit=per(language, listing.unit),
            date=language.day(listing.last_day),
            limit=rupees(self.limit),
        )


Alert = Moved | Crossed


def alerts(catalog: Catalog, listings: Iterable[Listing], limits: Mapping[str, Limits] | None = None) -> list[Alert]:
    """All that hold in this release, one for each key. `limits` are by series id."""
    found: list[Alert] = []
    for listing in listings:
        found += _crossed(listing, (limits or {}).get(listing.series_id, Limits()))
        if prices := regional(catalog.release.regional, listing.crop.key, listing.market.state.name):
            found += filter(None, [moved(prices)])
    return list({alert.key: alert for alert in found}.values())


def unannounced(
    holding: list[Alert], last_held: Mapping[str, date], origin: date
) -> tuple[list[Alert], dict[str, date]]:
    """The alerts that start an episode, and the record to give next time: the last origin at which each key held."""
    open_episodes = {key: day for key, day in last_held.items() if (origin - day).days <= QUIET_DAYS}
    new = [alert for alert in holding if alert.key not in open_episodes]
    return new, open_episodes | {alert.key: origin for alert in holding}


def sharp_ratio(commodity: str, way: Way) -> float:
    """The multiple of its price at which a crop has moved sharply. A fall that undoes a sharp rise is sharp."""
    ratio = 1 + (_SHARP_IF_STEADY if commodity_class(commodity) in _STEADY_CLASSES else _SHARP)
    return ratio if way == "up" else 1 / ratio


def moved(prices: Regional) -> Moved | None:
    if (move := prices.fortnight) is None or not move.is_broad:
        return None
    way: Way = "up" if move.change > 0 else "down"
    is_sharp = np.log1p(move.change) / np.log(sharp_ratio(prices.commodity, way)) >= 1
    return Moved(prices, way, move) if is_sharp else None


def _crossed(listing: Listing, limits: Limits) -> list[Crossed]:
    """An odd last quote waits for the next to bear it out, and an old one is no news."""
    if "odd_price" in listing.caveats or "old_price" in listing.caveats:
        return []
    above = [Crossed(listing, "up", limits.above)] if limits.above and listing.last_price > limits.above else []
    return above + (
        [Crossed(listing, "down", limits.below)] if limits.below and listing.last_price < limits.below else []
    )
