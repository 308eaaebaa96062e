"""Units of price and of arrivals, wherever they are written."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kalbhav.quotes import QUINTAL
from kalbhav.tables.columns import plain

PRICE_UNITS = "kg, quintal, tonne, a weight such as '20 kg', bundle, piece or dozen"

_KILOGRAMS = {
    r"kgs?|kilos?|kilogram(?:me)?s?|किलो|किलोग्राम|किग्रा": 1.0,
    r"q|qtl?s?|qntls?|qui|quintals?|kwintal|क्विंटल|कुंतल": 100.0,
    r"t|mts?|tonnes?|tons?|टन": 1000.0,
    r"g|gms?|grams?": 0.001,
}
_COUNTED = {
    r"bundles?|bunch(?:es)?|judi|gaddi|जुडी|गड्डी": ("bundle", 1),
    r"dozens?|doz|दर्जन": ("piece", 12),
    r"units?|pieces?|pcs?|nos?|numbers?|nuts?|each|nag|नग": ("piece", 1),
}
_NOT_A_LETTER = r"[^a-z\u0900-\u097f]"
_UNIT_IN_HEADING = re.compile(r"(?:/|\bper\b|\bprati\b|प्रति)\s*[^\s\d/)=-]|(?:/|\bper\b)\s*\d+\s*[a-z]|\bper ?\d+\W*$")
_FOREIGN_MONEY = re.compile(r"[$€£]|\b(usd|eur|gbp|dollars?|paise|paisa)\b")
_SCALED = re.compile(r"\b(thousands?|lakhs?|lacs?|millions?|crores?)\b|(?<![\d,.])(?<!\d )000(?!\d)|हज़?ार|लाख")
# An amount of which the last number alone would mislead: 1/2 kg, 10-12 kg, 20 x 2 kg, .5 kg, 2,5 kg, half a kg.
_UNCLEAR_AMOUNT = re.compile(
    r"(?:(?:\d ?(?:[-/⁄x×*]|to) ?[\d.]+|(?:^|[\s/(])\.\d+|\d,\d\d?)[\s-]*"
    r"|(?:\b(?:half|quarter|two|five|ten|twenty|forty|fifty|hundred)|आधा|पाव)[\s-]+(?:an? )?)"
    rf"(?:{'|'.join([*_KILOGRAMS, *_COUNTED])})(?:$|{_NOT_A_LETTER})"
)
# Their weight differs from place to place.
_VAGUE = re.compile(r"\b(bags?|bori|crates?|box(es)?|sacks?|maunds?|mann?|baskets?|trucks?|lbs?|candy)\b")


@dataclass(frozen=True)
class PriceUnit:
    """A price as written, times `factor`, is the price per `name`."""

    name: str
    factor: float


def _amount(pattern: str, text: str) -> float | None:
    """How many of a unit the text names: 20 in `Rs/20 kg`, 1 in `Rs/kg`."""
    found = re.search(rf"(?:(\d[\d,]*(?:\.\d+)?)[\s-]*|^|{_NOT_A_LETTER})(?:{pattern})(?:$|{_NOT_A_LETTER})", text)
    if not found:
        return None
    return float(found[1].replace(",", "")) if found[1] else 1.0


def _is_unclear(text: str) -> bool:
    return bool(_SCALED.search(text) or _UNCLEAR_AMOUNT.search(text))


def _kilograms(text: str) -> float | None:
    return next((amount * weight for unit, weight in _KILOGRAMS.items() if (amount := _amount(unit, text))), None)


@lru_cache(maxsize=1024)
def price_unit(written: str) -> PriceUnit | None:
    """None for a unit that cannot be converted, such as a crate, and for another currency."""
    text = plain(written[:100])
    if _FOREIGN_MONEY.search(text) or _is_unclear(text):
        return None
    if kilograms := _kilograms(text):
        return PriceUnit(QUINTAL, 100 / kilograms)
    for unit, (name, count) in _COUNTED.items():
        if amount := _amount(unit, text):
            return PriceUnit(name, 1 / (amount * count))
    return None


@lru_cache(maxsize=1024)
def tonnes_in(written: str) -> float | None:
    """None for arrivals that are counted rather than weighed, or whose weight is unclear."""
    text = plain(written[:100])
    kilograms = None if _is_unclear(text) else _kilograms(text)
    return kilograms / 1000 if kilograms else None


def names_a_unit(heading: str) -> bool:
    """Whether a heading says what its figures are in, be that a known unit or not."""
    text = plain(heading)
    return bool(price_unit(heading)) or any(
        pattern.search(text) for pattern in (_UNIT_IN_HEADING, _FOREIGN_MONEY, _VAGUE, _SCALED, _UNCLEAR_AMOUNT)
    )
