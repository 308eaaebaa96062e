"""Every name that a crop or a place goes by: as published, as once published, in each language, and in daily speech."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from kalbhav.names.aliases import shipped_aliases
from kalbhav.names.local import Locality, Names
from kalbhav.names.matching import Fit, Name
from kalbhav.names.place_names import other_names, real_names
from kalbhav.names.sounds import written
from kalbhav.names.spelling import plain_market
from kalbhav.names.typed import DATA, is_filler, words_of

_PARTS = re.compile(r"[()\[\]/,]")


def crop_names(label: str, languages: Collection[Names]) -> Iterator[Name]:
    aliases = shipped_aliases()
    root = aliases.commodity(label)
    published = [label, *aliases.joined("commodity", root)]
    for text in (*published, *_everyday_crops().get(root, ())):
        yield Name(text)
    for names in languages:
        # The catalog may have it under a spelling that this archive never saw.
        yield Name(next(filter(None, map(names.given, published)), None) or names.local(label))
    yield from _parts(label)


def is_everyday_crop(text: str) -> bool:
    """Whether these words already mean a crop, and so are no short form of another's name."""
    return written(text) in _everyday_words()


def market_names(state: str, label: str, languages: Collection[Names]) -> Iterator[Name]:
    aliases = shipped_aliases()
    state_root = aliases.state(state)
    former = aliases.joined("market", state_root, aliases.market(state_root, label))
    yield from _place_names(state, label, [plain_market(label), *former], languages)


def district_names(state: str, label: str, languages: Collection[Names]) -> Iterator[Name]:
    """Not by the aliases, which join a new district to the one that it was carved from."""
    return _place_names(state, label, [], languages)


def state_names(label: str, languages: Collection[Names]) -> Iterator[Name]:
    spellings = shipped_aliases().spellings("state", label)
    initials = "".join(word[0] for word in label.split() if word.istitle())
    shown = [label, initials] if len(initials) > 1 else [label]  # "UP", and so "यूपी"
    local = (names.local(text) for names in languages for text in shown)
    yield from map(Name, {*spellings, *other_names(label, label), *local})


def _place_names(state: str, label: str, same: Iterable[str], languages: Collection[Names]) -> Iterator[Name]:
    fits: dict[str, Fit] = {}
    for text, fit in (*_parts(label), Name(label), *map(Name, same)):
        given = filter(None, (names.given(text, state) for names in languages))
        for name in (text, *given, *real_names(state, text).values(), *other_names(state, text)):
            fits[name] = max(fit, fits.get(name, fit))
    if len(words_of(label)) > 1:
        # As the pages show it, so that "Uzhavar Sandhai" tells a yard from its town in any language.
        lead = next(_parts(label), Name(label)).text
        fits |= {names.local(label, Locality(state)): Fit.WHOLE for names in languages if names.given(lead, state)}
    return (Name(*name) for name in fits.items())


def _parts(label: str) -> Iterator[Name]:
    """What stands before and within the brackets, each without its fillers and then with them."""
    parts = [words for part in _PARTS.split(label) if (words := words_of(part))]
    for position, words in enumerate(parts):
        core = [word for word in words if not is_filler(word)]
        if core or not position:
            fit = Fit.WORD if position else Fit.LEAD
            yield from (Name(" ".join(each), fit) for each in (core or words, words))


@cache
def _everyday_crops() -> dict[str, list[str]]:
    """By the root of each name that means one crop alone, since an archive may use any of them as its label."""
    _comment, _header, *lines = (DATA / "everyday_crops.csv").read_text(encoding="utf-8").splitlines()
    groups = [[commodity, *also.split("|")] for commodity, also in csv.reader(lines)]
    meanings = Counter(name for group in groups for name in group)
    return {shipped_aliases().commodity(name): group for group in groups for name in group if meanings[name] == 1}


@cache
def _everyday_words() -> set[str]:
    return {written(name) for group in _everyday_crops().values() for name in group}
