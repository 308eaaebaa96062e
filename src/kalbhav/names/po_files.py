"""Gettext catalogs, read as `.po` text so that a correction needs no compile step."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from babel.messages.catalog import Message
from babel.messages.pofile import PoFileError, read_po

from kalbhav.runtime.errors import KalbhavError


def placeholders(message: str) -> set[str]:
    """Each `{name}`, and any stray brace."""
    return set(re.findall(r"\{\w+\}|[{}]", message))


def read_catalogs(paths: Iterable[Path]) -> dict[str, str]:
    """The entries of those catalogs that exist, a later one's in place of an earlier one's."""
    catalogs = (_entries(path, path.read_bytes()) for path in paths if path.exists())
    return {source: translation for catalog in catalogs for source, translation in catalog.items()}


@cache
def _entries(path: Path, content: bytes) -> Mapping[str, str]:
    try:
        catalog = read_po(content.decode("utf-8-sig").splitlines(), abort_invalid=True)
    except (PoFileError, UnicodeError) as error:
        raise KalbhavError(f"{path} cannot be read: {error}. Mend it, and save it as UTF-8.") from error
    entries = {}
    for entry in catalog:
        for source, translation in forms(entry):
            if not (source and translation) or entry.fuzzy:
                continue
            if placeholders(source) != placeholders(translation):
                raise KalbhavError(
                    f"{path}, line {entry.lineno}: the translation of {source!r} must have the same {{placeholders}}, "
                    "untranslated."
                )
            entries[source] = translation
    return entries


def forms(entry: Message) -> list[tuple[str, str]]:
    """Each English form with its translation. All our languages have the same two, for one and for many."""
    if entry.pluralizable:
        return list(zip(entry.id, entry.string or (), strict=False))
    return [(str(entry.id), str(entry.string or ""))]
