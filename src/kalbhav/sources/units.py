"""Units of price and of arrivals, wherever they are written."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kalbhav.quotes import QUINTAL
from kalbhav.tables import words
from kalbhav.tables.columns import plain, words_of
from kalbhav.tables.words import CONTAINER, INDIC, LETTER, PER, RUPEES, any_of, whole

PRICE_UNITS = "kg, quintal, tonne, a weight such as '20 kg', bundle, piece or dozen"

_KILOGRAMS = {words.KILOGRAM: 1.0, words.QUINTAL: 100.0, words.TONNE: 1000.0, words.GRAM: 0.001}
_COUNTED = {
    words.BUNDLE: ("bundle", 1),
    words.DOZEN: ("piece", 12),
    words.HUNDRED_PIECES: ("piece", 100),
    words.PIECE: ("piece", 1),
}
_ANY_UNIT = f"(?:{'|'.join([*_KILOGRAMS, *_COUNTED])})"
_UNIT_IN_HEADING = re.compile(rf"(?:/|(?<!{LETTER}){PER}(?![a-z]))\s*(?:[^\s\d/)=-]|\d+\s*{LETTER}|\d{{2,4}}\W*$)")
FOREIGN_MONEY = re.compile(r"[$€£৳]|\b(usd|eur|gbp|npr|nrs|bdt|pkr|lkr|aed|taka|euros?|dollars?|paise|paisa)\b|पैसे")
_SCALED = re.compile(r"\b(thousands?|lakhs?|lacs?|millions?|crores?)\b|(?<![\d,.])(?<!\d )000(?!\d)|हजार|लाख")
_NUMBER_WORD = any_of(
    "half quarter two five ten twenty forty fifty hundred "
    "आधा पाव अर्धा दस दहा बीस वीस चालीस पचास सौ शंभर વીસ દસ ಹತ್ತು பத்து"
)
# An amount of which the last number alone would mislead: 1/2 kg, 10-12 kg, 20 x 2 kg, .5 kg, 2,5 kg, half a kg.
_UNCLEAR_AMOUNT = re.compile(
    r"(?:(?:\d ?(?:[-/⁄x×*]|to) ?[\d.]+|(?:^|[\s/(])\.\d+|\d,\d\d?)[\s-]*"
    rf"|(?<!{LETTER}){_NUMBER_WORD}[\s-]+(?:an? )?){_ANY_UNIT}(?!{LETTER})"
)
_CONTAINER = whole(CONTAINER)
_DOTTED = re.compile(rf"(?<!{LETTER})([kmqt]|कि|કિ|ಕೆ|কে|కి)\. ?(?=(?:gs?|t|l)\b|ग्रा|ગ્રા|ಜಿ|জি|గ్రా)")
_HUNDRED_OF = re.compile(rf"{words.HUNDRED_PIECES}\s+(?={words.BUNDLE})")
_UNIT_WORD = re.compile(rf"\d*(?:{_ANY_UNIT}|{CONTAINER})")
_FILLER = re.compile(rf"{RUPEES}|{PER}|\d+|in|of|for|a|one|metric")
# In a sentence, "gram" is a pulse and "no" a number, unless an amount or a "per" comes first.
_MENTION = re.compile(
    rf"(?<!{LETTER})(?![qt]\b)(?:{words.KILOGRAM}|{words.QUINTAL}|{words.TONNE}|{words.DOZEN})(?!{LETTER})"
    rf"|(?:(?:{RUPEES}\.?|rates?|prices?|bhav) ?/|(?<!{LETTER})(?:{PER}|for|in))\s*[\d.,]*\s*"
    rf"(?:(?!no\b){_ANY_UNIT}|{CONTAINER})(?!{LETTER})"
)
_INDIC = re.compile(f"[{INDIC}]")


@dataclass(frozen=True)
class PriceUnit:
    """A price as written, times `factor`, is the price per `name`."""

    name: str
    factor: float


PER_QUINTAL = PriceUnit(QUINTAL, 1)


def _text(written: str) -> str:
    return _HUNDRED_OF.sub("100 ", _DOTTED.sub(r"\1", plain(written[:200])))


def _amount(pattern: str, text: str) -> float | None:
    """How many of a unit the text names: 20 in `Rs/20 kg`, 1 in `Rs/kg`."""
    found = re.search(rf"(?:(\d[\d,]*(?:\.\d+)?)[\s-]*|(?<!{LETTER})){pattern}(?!{LETTER})", text)
    if not found:
        return None
    return float(found[1].replace(",", "")) if found[1] else 1.0


def _weights(text: str) -> set[float]:
    """In kilograms. `Quintal (100 kg)` names one weight, and `kg or quintal` two."""
    found = {unit: amount * weight for unit, weight in _KILOGRAMS.items() if (amount := _amount(unit, text))}
    # One gram is the pulse, or a stray letter.
    return {weight for weight in found.values() if weight != _KILOGRAMS[words.GRAM]}


def _is_unclear(text: str) -> bool:
    return bool(_SCALED.search(text) or _UNCLEAR_AMOUNT.search(text)) or len(_weights(text)) > 1


@lru_cache(maxsize=1024)
def price_unit(written: str) -> PriceUnit | None:
    """None for a unit that cannot be converted, such as a crate, and for another currency."""
    text = _text(written)
    if FOREIGN_MONEY.search(text) or _is_unclear(text):
        return None
    if weights := _weights(text):
        return PriceUnit(QUINTAL, 100 / weights.pop())
    for unit, (name, count) in _COUNTED.items():
        if amount := _amount(unit, text):
            return PriceUnit(name, 1 / (amount * count))
    return None


@lru_cache(maxsize=1024)
def tonnes_in(written: str) -> float | None:
    """None for arrivals that are counted rather than weighed, or whose weight is unclear."""
    text = _text(written)
    weights = set() if _is_unclear(text) else _weights(text)
    return weights.pop() / 1000 if weights else None


def is_foreign(written: str) -> bool:
    return bool(FOREIGN_MONEY.search(plain(written)))


def names_a_unit(heading: str) -> bool:
    """Whether a heading says what its figures are in, be that a known unit or not."""
    text = _text(heading)
    patterns = (_UNIT_IN_HEADING, FOREIGN_MONEY, _CONTAINER, _SCALED, _UNCLEAR_AMOUNT)
    return bool(price_unit(heading) or _weights(text)) or any(pattern.search(text) for pattern in patterns)


def mentions_a_unit(sentence: str) -> bool:
    return bool(_MENTION.search(_text(sentence)))


def is_a_unit(cell: str) -> bool:
    """Whether the text is a unit and nothing else, as `Rs/20 kg` and `crate` are."""
    found = [word for word in words_of(_text(cell)) if not _FILLER.fullmatch(word)]
    is_lone_word = plain(cell).strip(". ") in ("g", "t", "no", "gram", "grams", "man", "nut", "nuts")
    return bool(found) and not is_lone_word and all(map(_UNIT_WORD.fullmatch, found))


def may_be_a_unit(aside: str) -> bool:
    """Of the words in a price's brackets: an amount, or words of a language that we cannot read."""
    unknown = [word for word in words_of(aside) if not re.fullmatch(f"{RUPEES}|में|मध्ये", word)]
    return any(_INDIC.search(word) or re.fullmatch(r"(?!(19|20)\d\d$)\d+\D*", word) for word in unknown)


def given_units(option: str | None) -> dict[str, str]:
    """`kg, crate=25 kg` as {"": "kg", "crate": "25 kg"}."""
    parts = (part.rpartition("=") for part in re.split(r",(?!\d)", option)) if option else ()
    return {plain(word).strip(): unit.strip() for word, _, unit in parts}
