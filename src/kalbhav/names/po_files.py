"""Gettext catalogs, read as `.po` text so that a correction needs no compile step."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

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
    entries = [entry for entry in catalog if entry.id and entry.string and not entry.fuzzy]
    for entry in entries:
        if placeholders(str(entry.id)) != placeholders(str(entry.string)):
            raise KalbhavError(
                f"{path}, line {entry.lineno}: the translation of {entry.id!r} must have the same {{placeholders}}, "
                "untranslated."
            )
    return {str(entry.id): str(entry.string) for entry in entries}
