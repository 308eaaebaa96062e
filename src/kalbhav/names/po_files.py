"""Gettext catalogs, read as `.po` text so that a correction needs no compile step."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import PoFileError, read_po, write_po

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.stored import explaining_unwritable, replacing


def placeholders(message: str) -> set[str]:
    """Each `{name}`, and any stray brace."""
    return set(re.findall(r"\{\w+\}|[{}]", message))


def read_catalogs(paths: Iterable[Path]) -> dict[str, str]:
    """The entries of those catalogs that exist, a later one's in place of an earlier one's."""
    catalogs = (_entries(path, path.read_bytes()) for path in paths if path.exists())
    return {source: translation for catalog in catalogs for source, translation in catalog.items()}


def open_catalog(path: Path) -> Catalog:
    return _parsed(path, path.read_bytes())


def write_catalog(path: Path, catalog: Catalog) -> None:
    with explaining_unwritable(path), replacing(path) as draft, draft.open("wb") as file:
        write_po(file, catalog, width=0, ignore_obsolete=True, omit_header=catalog.locale is None)


def revise_catalog(path: Path, translations: Mapping[str, str], adding: bool = True) -> None:
    """Give these English forms new translations, and leave the rest of the file's entries as they are."""
    catalog = open_catalog(path) if path.exists() else Catalog()
    left = dict(translations)
    for entry in catalog:
        if any(source in left for source, _ in forms(entry)):
            revised = tuple(left.pop(source, text) for source, text in forms(entry))
            entry.string = revised if entry.pluralizable else revised[0]
            entry.flags.discard("fuzzy")
    for source, text in left.items() if adding else ():
        catalog.add(source, text)
    write_catalog(path, catalog)


def _parsed(path: Path, content: bytes) -> Catalog:
    try:
        return read_po(content.decode("utf-8-sig").splitlines(), abort_invalid=True)
    except (PoFileError, UnicodeError) as error:
        raise KalbhavError(f"{path} cannot be read: {error}. Mend it, and save it as UTF-8.") from error


@cache
def _entries(path: Path, content: bytes) -> Mapping[str, str]:
    entries = {}
    for entry in _parsed(path, content):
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
