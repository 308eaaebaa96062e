"""Warnings for the watched crops: a sharp move that is likely or has just happened, and a price that was crossed.

`alerts` gives all that hold today. `unannounced` keeps those that start an episode.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from kalbhav.answers.catalog import Catalog, Listing, local_name
from kalbhav.answers.language.catalogs import N_, Language
from kalbhav.answers.language.numbers import grouped, rupees
from kalbhav.answers.language.price_words import per
from kalbhav.answers.reasons import reason_sentence, reasons_of
from kalbhav.answers.regional import Move, Regional, breadth_words, place_name, regional
from kalbhav.evidence.reasons import Reason
from kalbhav.names.classes import commodity_class
from kalbhav.runtime.horizon import QUANTILES

Way = Literal["up", "down"]

WITHIN_DAYS = 14
# An episode ends when its alert has not held for this long.
QUIET_DAYS = 14
_SHARP, _SHARP_IF_STEADY = 0.2, 0.08
_STEADY_CLASSES = ("cereal", "pulse", "oilseed", "sugar")
# A price may reach a level and turn back, so that is likelier than to stand beyond it on the last day.
# Chosen on the years from June 2018 of top-2019 and June 2022 of karnataka-2023.
_ON_ANY_DAY = 1.3
_LEAST_CHANCE, _MOST_CHANCE = 0.35, 0.9  # the least is four tenths, when rounded
_WAYS: tuple[Way, ...] = ("up", "down")
_STATE_WIDE_REASONS = ("state_week", "state_month", "nation_week", "nation_month", "season")

_LIKELY: dict[Way, str] = {
    "up": N_(
        "{crop}, {place}: {count} chances in 10 of a rise of {percent}% or more within two weeks, "
        "from {price} a quintal."
    ),
    "down": N_(
        "{crop}, {place}: {count} chances in 10 of a fall of {percent}% or more within two weeks, "
        "from {price} a quintal."
    ),
}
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
class _AcrossState:
    prices: Regional
    way: Way
    stage: ClassVar[str]

    @property
    def key(self) -> str:
        return self._key(self.stage)

    @property
    def keys(self) -> tuple[str, str]:
        """Of this move as likely and as come. Telling either tells both, since they are one episode."""
        return self._key(Likely.stage), self._key(Moved.stage)

    def _key(self, stage: str) -> str:
        return f"{stage} {self.way} {self.prices.commodity_key} {self.prices.state}"


@dataclass(frozen=True, slots=True)
class Likely(_AcrossState):
    stage = "likely"
    tenths: int
    reason: Reason | None

    def sentence(self, language: Language) -> str:
        prices = self.prices
        said = language.say(
            _LIKELY[self.way],
            crop=language.crops.local(prices.commodity),
            place=place_name(language, prices.state),
            count=self.tenths,
            percent=grouped(100 * abs(sharp_ratio(prices.commodity, self.way) - 1)),
            price=rupees(prices.price),
        )
        if self.reason and prices.state:
            return f"{said} {reason_sentence(language, self.reason, prices.state)}"
        return said + " " + language.say("This rests on the forecasts of {count} markets.", count=prices.markets)


@dataclass(frozen=True, slots=True)
class Moved(_AcrossState):
    stage = "moved"
    move: Move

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

    @property
    def keys(self) -> tuple[str]:
        return (self.key,)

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


Alert = Likely | Moved | Crossed


def alerts(catalog: Catalog, watched: Iterable[tuple[Listing, Limits]]) -> list[Alert]:
    """All that hold in this release, one for each key."""
    found: dict[str, Alert] = {}
    for listing, limits in watched:
        holding: list[Alert] = [*_crossed(listing, limits)]
        if prices := regional(catalog.release.regional, listing.crop.key, listing.market.state.name):
            holding += across_state(prices, reasons_of(catalog.outlook, listing.row))
        for alert in holding:
            found.setdefault(alert.key, alert)
    return list(found.values())


def across_state(prices: Regional, reasons: Sequence[Reason] = ()) -> list[Likely | Moved]:
    """A move that has come is told before, and in place of, the chance that it goes on."""
    come = moved(prices)
    ahead = [alert for alert in likely(prices, reasons) if not (come and come.way == alert.way)]
    return [come, *ahead] if come else [*ahead]


def unannounced(
    holding: list[Alert], last_held: Mapping[str, date], origin: date
) -> tuple[list[Alert], dict[str, date]]:
    """The alerts that start an episode, and the record to give next time: the last origin at which each key held."""
    open_episodes = {key: day for key, day in last_held.items() if 0 <= (origin - day).days <= QUIET_DAYS}
    new = [alert for alert in holding if alert.key not in open_episodes]
    # A warning speaks for its own two weeks, however long it lingers. A move that comes after those is news.
    lingering = [alert for alert in holding if isinstance(alert, Likely) and alert.key in open_episodes]
    held = [key for alert in holding for key in ([alert.key] if alert in lingering else alert.keys)]
    return new, open_episodes | dict.fromkeys(held, origin)


def sharp_ratio(commodity: str, way: Way) -> float:
    """The multiple of its price at which a crop has moved sharply. A fall that undoes a sharp rise is sharp."""
    ratio = 1 + (_SHARP_IF_STEADY if commodity_class(commodity) in _STEADY_CLASSES else _SHARP)
    return ratio if way == "up" else 1 / ratio


def likely(prices: Regional, reasons: Sequence[Reason] = ()) -> list[Likely]:
    """The likelier way, if it is likely enough. `reasons` are those of the forecast of one of the state's markets."""
    below = {
        way: float(
            np.interp(prices.price * sharp_ratio(prices.commodity, way), prices.quantiles[WITHIN_DAYS - 1], QUANTILES)
        )
        for way in _WAYS
    }
    chances: dict[Way, float] = {"up": 1 - below["up"], "down": below["down"]}
    way = max(_WAYS, key=chances.__getitem__)
    chance = min(_ON_ANY_DAY * chances[way], _MOST_CHANCE)
    backing = (one for one in reasons if one.code in _STATE_WIDE_REASONS and (one.effect > 0) == (way == "up"))
    return [Likely(prices, way, round(10 * chance), next(backing, None))] if chance >= _LEAST_CHANCE else []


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
