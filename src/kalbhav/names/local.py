"""Names of crops, states and markets in a reader's own script."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from kalbhav.names.place_names import real_names
from kalbhav.names.sounds import likeness, skeleton, spoken_words
from kalbhav.names.spelling import plain
from kalbhav.names.transliteration import Script, script_of, transliterate

# A run of words, such as "Uzhavar Sandhai", "K.R.Nagar" or "F&V", up to a bracket or another sign.
_PHRASE = re.compile("[A-Za-z]+(?:[ &.-]+[A-Za-z]+)*")
_GAP = re.compile("([ &.-]+)")
_LEAST_LIKENESS = 0.6


class Locality(NamedTuple):
    """Where a named place lies, which decides how its name is written."""

    state: str = ""
    native_names: tuple[str, ...] = ()  # its town's, as GeoNames has them in any scripts


class Names:
    """A name, or else each longest run of its words, is taken from the catalog or from its state's real names. Any
    other word is spelled as GeoNames spells the town, or else by rule."""

    def __init__(self, catalog: Mapping[str, str], script: Script | None, codes: Sequence[str] = ()) -> None:
        """`codes` are the languages whose real names this reader can read, the reader's own first."""
        self._catalog = {plain(name): local for name, local in catalog.items()}
        self._script, self._codes = script, codes
        self.local = lru_cache(maxsize=1 << 15)(self._local)

    def knows(self, name: str) -> bool:
        return plain(name) in self._catalog

    def given(self, name: str, state: str = "") -> str | None:
        """The name as it was written down for this language, with no guess."""
        if (listed := self._catalog.get(plain(name))) or not state:
            return listed
        real = real_names(state, name)
        return next((real[code] for code in self._codes if code in real), None)

    def _local(self, name: str, locality: Locality | tuple[()] = ()) -> str:
        state, spellings = locality or Locality()
        spaced = " ".join(re.sub(r"\s*\(\s*", " (", re.sub(r"\s+\)", ")", name)).split())
        if (whole := self.given(name, state)) or not (script := self._script):
            return whole or spaced
        native = [word for spelling in spellings if script_of(spelling) == script for word in spelling.split()]

        def phrase(found: re.Match[str]) -> str:
            pieces, text = _GAP.split(found[0]), ""
            while pieces:
                runs = ((end, self.given("".join(pieces[:end]), state)) for end in range(len(pieces), 0, -2))
                end, local = next((run for run in runs if run[1]), (1, None))
                text += local or _spelled_alike(pieces[0], native) or transliterate(pieces[0], script)
                text, pieces = text + "".join(pieces[end : end + 1]), pieces[end + 1 :]
            return text

        return _PHRASE.sub(phrase, spaced)


def _spelled_alike(word: str, spellings: list[str]) -> str | None:
    """The spelling that sounds most like the word. A renamed town also has names that sound nothing like it."""
    said = "".join(spoken_words(word))
    heard = {spelling: "".join(spoken_words(spelling)) for spelling in spellings}
    scores = {name: likeness(said, sound) for name, sound in heard.items() if skeleton(sound) == skeleton(said)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _LEAST_LIKENESS else None
