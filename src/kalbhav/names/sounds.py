"""Comparing names by sound, across scripts and spellings."""

import re
from difflib import SequenceMatcher

from kalbhav.names.spelling import plain
from kalbhav.names.transliteration import BLOCKS, CHILLUS, romanise

_DIGRAPHS = {"ee": "i", "oo": "u", "au": "o", "ou": "o", "ck": "k", "zh": "l", "x": "ks", "garh": "gad", "gaon": "gav"}
# Tamil writes k and g, t and d, p and b alike, and Odia and Bengali b and v; "ch" and "s" trade places.
_ALIKE = str.maketrans("gqdbfvwcjzm", "kktppppsssn", "aeiouyh")
_BROAD = str.maketrans("gqdbfvwcjzmey", "kktppppsssnii", "ah")
_DOUBLED = re.compile(r"(\D)\1+")
_FINAL_NASAL = re.compile("n(?=p$)")

# Places within a script's block of Unicode.
_MOON, _DOT, _NUKTA, _VIRAMA, _NASALS = 0x01, 0x02, 0x3C, 0x4D, (0x19, 0x1E, 0x23, 0x28, 0x2E)
_MARKS = {start + mark: to and start + to for start in BLOCKS.values() for mark, to in ((_MOON, _DOT), (_NUKTA, None))}
# What keyboards type in two ways, and Gurmukhi's mark for a doubled letter.
_TWO_WAYS = str.maketrans({chillu: full for full, chillu in CHILLUS.items()} | {"ൗ": "ൌ", "ৎ": "ত্", "ੰ": "ਂ", "ੱ": ""})
_NASAL_CLUSTER = re.compile("|".join(chr(at + n) + chr(at + _VIRAMA) for at in BLOCKS.values() for n in _NASALS))


def spoken_words(text: str) -> list[str]:
    """The words of a name in any script, in plain Roman letters."""
    roman = re.sub("c(?![hc])", "k", romanise(text))
    roman = re.sub(r"ore\b", "or", roman)
    for spelling, sound in _DIGRAPHS.items():
        roman = roman.replace(spelling, sound)
    return re.findall("[a-z0-9]+", roman)


def skeleton(word: str) -> str:
    """What every spelling of a spoken word shares: its consonants, with the easily confused ones merged."""
    return _DOUBLED.sub(r"\1", _FINAL_NASAL.sub("", word.translate(_ALIKE)))


def likeness(word: str, other: str) -> float:
    """From 0 to 1. Short "a" is left out, since Indian scripts do not write it."""
    return SequenceMatcher(None, word.replace("a", ""), other.replace("a", ""), autojunk=False).ratio()


def broad(word: str) -> str:
    """A spoken word without what scripts and spellers disagree on: "a", breath, voicing and doubled letters."""
    return _DOUBLED.sub(r"\1", _FINAL_NASAL.sub("", word.translate(_BROAD)))


def written(text: str) -> str:
    """The letters of a name as its own script has them, less the marks that typists leave out or choose between."""
    return _NASAL_CLUSTER.sub(_as_dot, plain(text).translate(_MARKS).translate(_TWO_WAYS))


def _as_dot(nasal: re.Match[str]) -> str:
    return chr(ord(nasal[0][0]) & ~0x7F | _DOT)
