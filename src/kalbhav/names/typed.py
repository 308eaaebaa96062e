"""Text as the words that could name something."""

import re
from functools import cache
from pathlib import Path

from kalbhav.names.sounds import written

DATA = Path(__file__).with_name("data")

# Letters with their vowel signs and joiners, which \w lacks. "F&V" is one word.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0970-\u0dff\u200c\u200d]|(?<=\b\w)&(?=\w\b)|(?<=\w)['’](?=s\b))+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def is_filler(word: str) -> bool:
    """Such as "mandi", "price" or "today", in any language."""
    return written(word) in _fillers()


@cache
def _fillers() -> frozenset[str]:
    _comment, *lines = (DATA / "filler_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(written(word) for line in lines for word in line.split())
