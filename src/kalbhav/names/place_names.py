"""What districts and markets are really called, in each language and in everyday speech. A name holds in its state."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from kalbhav.names.spelling import plain, plain_state
from kalbhav.names.typed import DATA


def real_names(state: str, name: str) -> Mapping[str, str]:
    """By the code of the language."""
    return _real_names().get((_state(state), plain(name)), {})


def other_names(state: str, name: str) -> list[str]:
    """Everyday and former names, in any script."""
    return _other_names().get((_state(state), plain(name)), [])


def speaks(state: str, code: str) -> bool:
    """Whether the state's markets are named in this language."""
    return (_state(state), code) in _state_languages()


def names_at_home(code: str) -> Iterator[tuple[str, str, str]]:
    """The state, published name and real name of each district and market in this language's own states."""
    for row in _rows("district_names.csv"):
        if speaks(row["state"], code) and row[code]:
            yield row["state"], row["district"], row[code]
    for row in _rows("market_names.csv"):
        if row["language"] == code:
            yield row["state"], row["market"], row["name"]


_state = cache(plain_state)


@cache
def _real_names() -> dict[tuple[str, str], dict[str, str]]:
    names: dict[tuple[str, str], dict[str, str]] = {}
    by_local: dict[tuple[str, str, str], dict[str, str]] = {}
    for row in _rows("district_names.csv"):
        state, district = _state(row.pop("state")), plain(row.pop("district"))
        names[state, district] = {code: name for code, name in row.items() if name}
        by_local |= {(state, code, name): names[state, district] for code, name in row.items()}
    for row in _rows("market_names.csv"):
        state, code, name = _state(row["state"]), row["language"], row["name"]
        # Nasik's market and Nashik district are one name in Marathi, and so in every language.
        shared = names.get((state, plain(row["market"]))) or by_local.get((state, code, name), {})
        names[state, plain(row["market"])] = shared | {code: name}
    return names


@cache
def _other_names() -> dict[tuple[str, str], list[str]]:
    names = defaultdict(list)
    for row in _rows("other_names.csv"):
        names[_state(row["state"]), plain(row["name"])].append(row["also"])
    return dict(names)


@cache
def _state_languages() -> set[tuple[str, str]]:
    return {(_state(row["state"]), row["language"]) for row in _rows("market_names.csv")}


def _rows(name: str) -> Iterator[dict[str, str]]:
    _comment, *lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return csv.DictReader(lines)
