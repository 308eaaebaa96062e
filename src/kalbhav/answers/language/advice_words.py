"""The advice's coded notes as sentences. Its own English sentences are the messages that the catalogs translate."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from kalbhav.advice.notes import Note
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.language.numbers import amount
from kalbhav.names.local import Locality


def in_words(language: Language, note: Note, spellings: Mapping[str, Locality]) -> str:
    """`spellings` has those of each market's town, so that a market reads the same here as on its own page."""

    def spelt(name: str, value: Any) -> Any:
        if isinstance(value, date):
            return language.day(value, "EEEE, d MMMM")
        if isinstance(value, int | float):
            return amount(value, 0 if name == "km" else 3)
        if name in ("market", "own_market"):
            return language.places.local(value, spellings.get(value, ()))
        return language.crops.local(value or "") if name in ("commodity", "variety") else value

    return language.say(note.sentence, **{name: spelt(name, value) for name, value in note.values.items()})
