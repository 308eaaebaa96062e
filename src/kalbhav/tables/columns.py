"""Which wanted column a heading names."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from kalbhav.runtime import limits

Kind = Literal["text", "number", "date"]

_BREAKS = re.compile(r"[\s!-/:-@\[-`{-~\ufeff\u200b‘’“”–—]+")
_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")
_PER_UNIT = re.compile(r"(/|\bper\b|\bprati\b|प्रति)\s*(\d+\s*)?[^\s()\[\]]+(\s+(bags?|nuts?))?")
_ASIDE = re.compile(
    r"rs|inr|₹|rupees?|रु|रुपये|in|of|the|on|to|from|name|dd|mm|yy(yy)?|\d+(kgs?)?|kgs?|kilos?|q|qtls?|quintals?"
    r"|metric|mt|t|tonnes?|tons?|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)


@dataclass(frozen=True)
class Column:
    """A column to look for: under its name or, less and less preferred, its other spellings."""

    name: str
    spellings: Sequence[str] = ()
    kind: Kind = "text"
    required: bool = True
    blanks: bool = False  # whether a required column may have empty cells


def plain(heading: str) -> str:
    """A heading in lower case, with spaces between its words."""
    text = unicodedata.normalize("NFKC", heading).replace("_x0020_", " ").replace("_", " ")
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text).casefold()


def _words(text: str) -> list[str]:
    return [word for word in _BREAKS.split(text) if word]


def _keys(words: list[str]) -> tuple[str, str]:
    """Equal for `MinPrice`, `MINPRICE` and `Price, min`."""
    return "".join(words), " ".join(sorted(words))


def _readings(heading: str) -> list[list[str]]:
    """The heading's words: all of them, then without its unit and other asides, then without its brackets too."""
    text = plain(heading)
    readings = [_words(text)]
    for shorter in (text, _BRACKETED.sub(" ", text)):
        words = _words(_PER_UNIT.sub(" ", shorter))
        readings.append([word for word in words if not _ASIDE.fullmatch(word)] or words)
    # "Price per unit" is a price, though "Price unit" is not.
    return readings[1:] if re.search(r"/\s*unit", text) else readings


class Vocabulary:
    """The wanted columns, by every heading that names one."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = {column.name: column for column in columns}
        self._known: dict[str, tuple[str, int]] = {}
        for column in columns:
            for rank, spelling in enumerate([column.name, *column.spellings]):
                for key in _keys(_words(plain(spelling))):
                    if key not in self._known or rank < self._known[key][1]:
                        self._known[key] = (column.name, rank)
        self.meaning = lru_cache(maxsize=4096)(self._meaning)

    def _meaning(self, heading: str | None) -> tuple[str, tuple[int, int]] | None:
        """The column that the heading names, and how well: lower is better."""
        if heading and len(heading) <= limits.NAME_LENGTH:
            for looseness, words in enumerate(_readings(heading)):
                for key in _keys(words):
                    if key in self._known:
                        name, rank = self._known[key]
                        return name, (rank, looseness)
        return None

    def match(self, headings: Sequence[str | None]) -> dict[str, list[int]]:
        """For each column found, the positions of the headings that name it best. More than one is a tie."""
        found: dict[str, dict[tuple[int, int], list[int]]] = {}
        for position, heading in enumerate(headings):
            if meaning := self.meaning(heading):
                found.setdefault(meaning[0], {}).setdefault(meaning[1], []).append(position)
        return {name: by_fit[min(by_fit)] for name, by_fit in found.items()}

    def is_figure(self, name: str) -> bool:
        return self.columns[name].kind == "number"
