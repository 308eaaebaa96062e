"""The one way in which typed words are matched to names, whatever the script. Pages, API and commands all use it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from kalbhav.names.sounds import broad, skeleton, spoken_words, written
from kalbhav.names.typed import is_filler, words_of

Item = TypeVar("Item")

MOST_WORDS = 12
_LONGEST_NAME = 5  # in words; a longer one is matched word by word
_LONGEST_WORD = 40
_MOST_COMPARISONS = 200  # of each kind, for one typed phrase
_CONSONANTS = "klnprst"  # all that a skeleton has

# A name that is spelt as typed scores its weight. Any other scores this share of it at most.
_SOUNDS_THE_SAME, _INFLECTED, _STARTS_SO, _MISTYPED = 0.86, 0.8, 0.76, 0.76
_LEAST_SCORE = 0.59
_FILLER_BONUS = 0.01  # "Ramganj Mandi" is more that town than any Ramganj


class Fit(IntEnum):
    """How typed words answer to a name. Only the whole name leaves no doubt."""

    ALIKE = 0  # by sound
    START = 1  # "tom" for Tomato
    WORD = 2  # "niphad" for Lasalgaon(Niphad)
    LEAD = 3  # "lasalgaon" for Lasalgaon(Niphad)
    WHOLE = 4


_WEIGHTS = {Fit.WHOLE: 1.0, Fit.LEAD: 0.96, Fit.WORD: 0.91}


class Name(NamedTuple):
    text: str
    fit: Fit = Fit.WHOLE


class Match(NamedTuple):
    score: float  # about 1 at best
    fit: Fit


class _Sound(NamedTuple):
    outline: str
    spoken: str
    broad: str
    written: str


@lru_cache(maxsize=1 << 12)
def _sound(text: str) -> _Sound:
    spoken = "".join(spoken_words(text))
    return _Sound(skeleton(spoken), spoken, broad(spoken), text)


class NameIndex(Generic[Item]):
    def __init__(self, names: Iterable[tuple[Item, Name]]) -> None:
        self._items: dict[str, dict[Item, Fit]] = defaultdict(dict)
        for item, (text, fit) in names:
            words = words_of(text)
            apart = [(word, Fit.WORD) for word in words if len(word) > 2 and not is_filler(word)] if words[1:] else []
            for part, part_fit in ((text, fit), *apart):
                fits = self._items[written(part)]
                fits[item] = max(part_fit, fits.get(item, part_fit))
        self._items.pop("", None)
        self._sounds = sorted(map(_sound, self._items))
        self._by_outline: dict[str, list[_Sound]] = defaultdict(list)
        for sound in self._sounds:
            self._by_outline[sound.outline].append(sound)

    def find(self, text: str) -> dict[Item, Match]:
        """The items that all the words of the text name."""
        return covering(words_of(text)[:MOST_WORDS], self.phrase)

    def whole(self, text: str) -> list[Item]:
        """The items that the text names beyond doubt. Several are namesakes."""
        return wholly(self.find(text))

    def phrase(self, words: tuple[str, ...]) -> dict[Item, Match]:
        """The items with one name that is these words, run together or not."""
        typed, found = written("".join(words)), dict[Item, Match]()
        alike = self._alike(_sound(typed), loosely=len(words) == 1) if len(typed) <= _LONGEST_WORD else ()
        for name, share, doubt in ((typed, 1.0, Fit.WHOLE), *alike):
            for item, fit in self._items.get(name, {}).items():
                match = Match(share * _WEIGHTS[fit], min(fit, doubt))
                if match.score >= _LEAST_SCORE:
                    found[item] = max(match, found.get(item, match))
        return found

    def _alike(self, typed: _Sound, loosely: bool) -> Iterator[tuple[str, float, Fit]]:
        if len(typed.written) < 2 or not typed.spoken or typed.spoken.isdigit():
            return
        for name in self._by_outline.get(typed.outline, ())[:_MOST_COMPARISONS]:
            if loosely or name.broad == typed.broad or len(typed.outline) > 3:
                yield name.written, _SOUNDS_THE_SAME * _closeness(typed, name), Fit.ALIKE
        if not loosely:
            return
        for name in islice(self._starting(typed.outline), 10 * _MOST_COMPARISONS):
            covered = 0.85 + 0.15 * len(typed.spoken) / max(len(name.spoken), len(typed.spoken))
            if name.written.startswith(typed.written):
                yield name.written, _STARTS_SO * covered, Fit.START
            elif len(typed.outline) > 1 and name.spoken.startswith(typed.spoken):
                yield name.written, 0.95 * _STARTS_SO * covered, Fit.ALIKE
        if typed.written in self._items:
            return
        # "Tomatoes", and the case endings of "in Madurai" or "of onions".
        for stem in (typed.outline[:end] for end in range(max(1, len(typed.outline) - 2), len(typed.outline) + 1)):
            for name in self._by_outline.get(stem, ()):
                if 2 * len(name.written) >= max(8, len(typed.written)) and typed.written.startswith(name.written[:-1]):
                    yield name.written, _INFLECTED * (1 - 0.01 * abs(len(typed.written) - len(name.written))), Fit.ALIKE
        slips = (name for outline in _slips(typed.outline) for name in self._by_outline.get(outline, ()))
        for name in islice((name for name in slips if name.broad[:1] == typed.broad[:1]), _MOST_COMPARISONS):
            yield name.written, _MISTYPED * _closeness(typed, name), Fit.ALIKE

    def _starting(self, outline: str) -> Iterator[_Sound]:
        for position in range(bisect_left(self._sounds, (outline,)), len(self._sounds) if outline else 0):
            if not self._sounds[position].outline.startswith(outline):
                return
            yield self._sounds[position]


def covering(words: Sequence[str], phrase: Callable[[tuple[str, ...]], Mapping[Item, Match]]) -> dict[Item, Match]:
    """The items whose names take up all the words but the fillers, each with the best way of parting the words."""
    counts = [not is_filler(word) for word in words]
    counts = counts if any(counts) else [True] * len(words)  # a town may be called Mandi
    nothing = Match(0, Fit.WHOLE)
    upto: list[dict[Item, Match]] = [{}]
    for end in range(1, len(words) + 1):
        found = {} if counts[end - 1] else dict(upto[-1])
        for start in range(end):
            share, is_first = sum(counts[start:end]) / sum(counts), not any(counts[:start])
            if not share or not (is_first or upto[start]) or (start and end - start > _LONGEST_NAME):
                continue
            bonus = _FILLER_BONUS * counts[start:end].count(False)
            for item, match in phrase(tuple(words[start:end])).items():
                if before := nothing if is_first else upto[start].get(item):
                    both = Match(before.score + share * match.score + bonus, min(before.fit, match.fit))
                    found[item] = max(both, found.get(item, both))
        upto.append(found)
    return upto[-1]


def wholly(matches: Mapping[Item, Match]) -> list[Item]:
    """Of whole names, those that account for most of the fillers too."""
    best = max(matches.values(), default=Match(0, Fit.ALIKE))
    return [item for item, match in matches.items() if match.fit == Fit.WHOLE and match.score > best.score - 1e-9]


def _closeness(typed: _Sound, name: _Sound) -> float:
    """From 0 to 1. Mostly by the broad sound; the finer one tells Madurai from Mathura."""
    coarse = _ratio(typed.broad, name.broad)
    if coarse < _LEAST_SCORE:
        return 0
    # Only Latin letters write the short "a".
    unwritten = "" if typed.written.isascii() == name.written.isascii() else "a"
    return 0.6 * coarse + 0.4 * _ratio(typed.spoken.replace(unwritten, ""), name.spoken.replace(unwritten, ""))


def _ratio(word: str, other: str) -> float:
    return 1.0 if word == other else SequenceMatcher(None, word, other, autojunk=False).ratio()


def _slips(outline: str) -> list[str]:
    """The skeletons that are one slip of the finger away. Short ones are all too near each other."""
    cuts = [(outline[:at], outline[at:]) for at in range(1, len(outline) + 1)] if len(outline) > 2 else []
    slips = {head + tail[1:] for head, tail in cuts} | {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    slips |= {head + letter + tail[cut:] for head, tail in cuts for letter in _CONSONANTS for cut in (0, 1)}
    return sorted(slips - {outline}, key=lambda slip: (-len(slip), slip))
