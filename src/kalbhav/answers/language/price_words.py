"""The words that go with a price: what it is for, and which way it goes."""

from kalbhav.answers.facts import Direction
from kalbhav.answers.language.catalogs import N_, Language
from kalbhav.names.price_units import Unit

_UNITS: dict[Unit, str] = {"quintal": N_("per quintal"), "head": N_("per head"), "piece": N_("per piece")}
_DIRECTIONS: dict[Direction, str] = {"up": N_("Up"), "steady": N_("Steady"), "down": N_("Down")}


def per(language: Language, unit: Unit) -> str:
    return language.say(_UNITS[unit])


def direction_word(language: Language, direction: Direction) -> str:
    return language.say(_DIRECTIONS[direction])
