"""Comparing names by sound, across scripts and spellings."""

import re
from difflib import SequenceMatcher

from kalbhav.names.transliteration import romanise

_DIGRAPHS = (("ee", "i"), ("oo", "u"), ("ck", "k"), ("zh", "l"), ("x", "ks"), ("garh", "gad"), ("gaon", "gav"))
# Tamil writes k and g, t and d, p and b alike, and Odia b and v; "ch" and "s" trade places from state to state.
_ALIKE = str.maketrans("gqdbfvwcjzm", "kktppppsssn", "aeiouyh")


def spoken_words(text: str) -> list[str]:
    """The words of a name in any script, in plain Roman letters."""
    roman = re.sub("c(?![hc])", "k", romanise(text))
    for spelling, sound in _DIGRAPHS:
        roman = roman.replace(spelling, sound)
    return re.findall("[a-z0-9]+", roman)


def skeleton(word: str) -> str:
    """What every spelling of a spoken word shares: its consonants, with the easily confused ones merged."""
    return re.sub(r"(\D)\1+", r"\1", re.sub("n(?=[pw]$)", "", word.translate(_ALIKE)))


def likeness(word: str, other: str) -> float:
    """From 0 to 1. Short "a" is left out, since Indian scripts do not write it."""
    return SequenceMatcher(None, word.replace("a", ""), other.replace("a", ""), autojunk=False).ratio()
