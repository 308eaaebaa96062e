"""The notes of many lots as one list."""

from collections.abc import Iterable
from dataclasses import replace

from kalbhav.advice.notes import Note


def merged(notes_of_crops: Iterable[tuple[str, list[Note]]]) -> list[Note]:
    """Each note once. One that does not hold for every crop, and names none, gets its `crops` among its values."""
    found: dict[str, tuple[Note, dict[str, None]]] = {}
    every_crop = set()
    for crop, notes in notes_of_crops:
        every_crop.add(crop)
        for note in notes:
            found.setdefault(repr(note), (note, {}))[1][crop] = None
    return [
        note
        if "commodity" in note.values or len(crops) == len(every_crop)
        else replace(note, values=note.values | {"crops": list(crops)})
        for note, crops in found.values()
    ]
