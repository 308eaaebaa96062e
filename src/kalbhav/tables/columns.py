"""Which wanted column a heading names."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.cells import quoted
from kalbhav.tables.words import INDIC, KILOGRAM, PER, QUINTAL, RUPEES, TONNE, folded

Kind = Literal["text", "number", "date"]

_BREAKS = re.compile(r"[\s!-/:-@\[-`{-~\ufeff\u200b‘’“”–—]+")
_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")
_PER_UNIT = re.compile(rf"(/|(?<![^\s(]){PER}(?![a-z]))\s*(\d+\s*)?[^\s()\[\]]+(\s+(bags?|nuts?))?")
_ASIDE = re.compile(
    rf"{RUPEES}|{PER}|\d*(?:{KILOGRAM}|{QUINTAL}|{TONNE})|in|of|the|on|to|from|name|s|dd|mm|yy(yy)?|\d+|metric"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|"
    + folded("में|का|की|के|नाम|नाव|ಹೆಸರು|ନାମ|பெயர்|പേര്|નામ|ਨਾਮ|ਨਾਂ|ਦਾ|పేరు|নাম")
)
_SCRIPTS = (re.compile(f"[{INDIC}]+"), re.compile("[A-Za-z]+"))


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
    text = folded(heading).replace("_x0020_", " ").replace("_", " ")
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text).casefold()


def _words(text: str) -> list[str]:
    return [word for word in _BREAKS.split(text) if word]


def words_of(heading: str) -> list[str]:
    return _words(plain(heading))


def as_typed(heading: str) -> str:
    """Equal for a heading and for what a user would type to name it."""
    return "".join(words_of(heading)) or heading.strip()


def told_apart(headings: Sequence[str | None]) -> list[str | None]:
    """The second `Rate` of a header is `Rate #2`."""
    seen = Counter[str | None]()
    names = []
    for heading in headings:
        seen[heading] += 1
        names.append(f"{heading} #{seen[heading]}" if heading and seen[heading] > 1 else heading)
    return names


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
    """The wanted columns, by every heading that names one. The user's word comes first: `named` gives a column its
    heading, and the `ignored` headings name nothing."""

    def __init__(
        self, columns: Sequence[Column], named: Mapping[str, str] | None = None, ignored: Collection[str] = ()
    ) -> None:
        self.columns = {column.name: column for column in columns}
        self._known: dict[str, tuple[str, int]] = {}
        for column in columns:
            for rank, spelling in enumerate([column.name, *column.spellings]):
                for key in _keys(words_of(spelling)):
                    if key not in self._known or rank < self._known[key][1]:
                        self._known[key] = (column.name, rank)
        self.named = {self._role(role): heading for role, heading in (named or {}).items()}
        self._roles = {as_typed(heading): name for name, heading in self.named.items()}
        self._ignored = set(map(as_typed, ignored))
        if len(self._roles) < len(named or {}) or self._ignored & self._roles.keys():
            raise KalbhavError("Give each column one heading, and each heading one use.")
        self.meaning = lru_cache(maxsize=4096)(self._meaning)

    def ignores(self, heading: str) -> bool:
        return bool(self._ignored) and as_typed(heading) in self._ignored

    def _role(self, role: str) -> str:
        if meaning := self._usual_meaning(role):
            return meaning[0]
        raise KalbhavError(f"{quoted(role)} is no column's role. Choose from {', '.join(self.columns)}.")

    def _meaning(self, heading: str | None) -> tuple[str, tuple[int, int]] | None:
        """The column that the heading names, and how well: lower is better."""
        if not heading or len(heading) > limits.NAME_LENGTH or self.ignores(heading):
            return None
        if self._roles and (name := self._roles.get(as_typed(heading))):
            return name, (-1, 0)
        return self._in_two_languages(heading) or self._usual_meaning(heading)

    def _usual_meaning(self, heading: str) -> tuple[str, tuple[int, int]] | None:
        for looseness, words in enumerate(_readings(heading)):
            for key in _keys(words):
                if key in self._known:
                    name, rank = self._known[key]
                    return name, (rank, looseness)
        return None

    def _in_two_languages(self, heading: str) -> tuple[str, tuple[int, int]] | None:
        """Such as `मंडी / Market`. A figure goes by its English, since an unknown word may qualify it."""
        if not all(script.search(heading) for script in _SCRIPTS):
            return None
        english, indian = (self._usual_meaning(script.sub(" ", heading).strip(" /|-")) for script in _SCRIPTS)
        if english and indian and english[0] != indian[0]:
            return None
        return english or (indian if indian and not self.is_figure(indian[0]) else None)

    def match(self, headings: Sequence[str | None]) -> dict[str, list[int]]:
        """For each column found, the positions of the headings that name it best. More than one is a tie."""
        found: dict[str, dict[tuple[int, int], list[int]]] = {}
        for position, (heading, name) in enumerate(zip(headings, told_apart(headings), strict=True)):
            meaning = self.meaning(heading)
            if name and name != heading and (as_typed(name) in self._roles or self.ignores(name)):
                meaning = self.meaning(name)
            elif name != heading and meaning and meaning[0] in self.named:  # the user named the first
                meaning = None
            if meaning:
                found.setdefault(meaning[0], {}).setdefault(meaning[1], []).append(position)
        return {name: by_fit[min(by_fit)] for name, by_fit in found.items()}

    def is_figure(self, name: str) -> bool:
        return self.columns[name].kind == "number"
