"""Names of crops, states and markets in a reader's own script."""

import re
from collections.abc import Mapping
from functools import lru_cache

from kalbhav.names.sounds import likeness, skeleton, spoken_words
from kalbhav.names.spelling import plain
from kalbhav.names.transliteration import Script, script_of, transliterate

# A run of words, such as "Uzhavar Sandhai" or "F&V", up to a bracket or another sign.
_PHRASE = re.compile("[A-Za-z]+(?:[ &-]+[A-Za-z]+)*")
_WORD = re.compile("[A-Za-z]+")
_LEAST_LIKENESS = 0.6


class Names:
    """A name is taken from the catalog where that has it. Otherwise each of its phrases or words is, or else is
    spelled as GeoNames spells the town, or else by rule."""

    def __init__(self, catalog: Mapping[str, str], script: Script | None) -> None:
        self._catalog = {plain(name): local for name, local in catalog.items()}
        self._script = script
        self.local = lru_cache(maxsize=1 << 15)(self._local)

    def knows(self, name: str) -> bool:
        return plain(name) in self._catalog

    def _local(self, name: str, spellings: tuple[str, ...] = ()) -> str:
        """`spellings` are the town's names in any scripts."""
        spaced = " ".join(re.sub(r"\s*\(\s*", " (", re.sub(r"\s+\)", ")", name)).split())
        if not (script := self._script) or self.knows(name):
            return self._catalog.get(plain(name), spaced)
        native = [word for spelling in spellings if script_of(spelling) == script for word in spelling.split()]

        def word(found: re.Match[str]) -> str:
            known = self._catalog.get(found[0].lower())
            return known or _spelled_alike(found[0], native) or transliterate(found[0], script)

        return _PHRASE.sub(lambda phrase: self._catalog.get(plain(phrase[0])) or _WORD.sub(word, phrase[0]), spaced)


def _spelled_alike(word: str, spellings: list[str]) -> str | None:
    """The spelling that sounds most like the word. A renamed town also has names that sound nothing like it."""
    said = "".join(spoken_words(word))
    heard = {spelling: "".join(spoken_words(spelling)) for spelling in spellings}
    scores = {name: likeness(said, sound) for name, sound in heard.items() if skeleton(sound) == skeleton(said)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _LEAST_LIKENESS else None
