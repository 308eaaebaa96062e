"""Keeping the releases and their case tables within a disk budget."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import select

from kalbhav.release.disk import bytes_in
from kalbhav.release.folder import RELEASE, case_table_of, case_tables, release_folders, unpublished_mark
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import discard, sweep_drafts
from kalbhav.state import schema
from kalbhav.state.database import Database

# The live one, and the one before it, which a server may be just about to open.
ALWAYS_KEPT = 2


def prune(home: Home, budget_bytes: int) -> int:
    """Delete the oldest releases, those that never went live, and case tables that none needs. Returns how many.

    A release that is `unaccounted` for stays.
    """
    for parent in (home.releases, case_tables(home)):
        sweep_drafts(parent)
    strangers = unaccounted(home)
    stored = {folder.name: folder for folder in release_folders(home) if folder.name not in strangers}
    published = [release_id for release_id in _published(home) if release_id in stored]

    kept: set[Path] = set()
    used = 0
    for position, folder in enumerate(stored[release_id] for release_id in published):
        needed = {folder, *_tables_of(home, folder)} - kept
        used += sum(map(bytes_in, needed))
        if position >= ALWAYS_KEPT and used > budget_bytes:
            break
        kept |= needed

    pruned = sum(RELEASE.discard(folder) for folder in stored.values() if folder not in kept)
    waiting = {unpublished_mark(home, folder.name) for folder in release_folders(home) if folder.name not in published}
    for mark in set(home.releases.glob(unpublished_mark(home, "*").name)) - waiting:
        mark.unlink()
    in_use = {table for folder in release_folders(home) for table in _tables_of(home, folder)}
    for table in set(case_tables(home).glob("*")) - in_use:
        discard(table)
    return pruned


def unaccounted(home: Home) -> list[str]:
    """Releases that once went live, and that the database in use does not list: it may be the wrong database."""
    published = set(_published(home))
    stored = (folder.name for folder in release_folders(home))
    return [name for name in stored if name not in published and not unpublished_mark(home, name).exists()]


def _published(home: Home) -> list[str]:
    """The newest first."""
    return [
        row["id"] for row in Database(home).read(select(schema.releases.c.id).order_by(schema.releases.c.number.desc()))
    ]


def _tables_of(home: Home, folder: Path) -> list[Path]:
    with suppress(KalbhavError):
        table = case_table_of(home, folder)
        return [table] if table else []
    # There is no telling which table an unreadable release needs.
    return list(case_tables(home).glob("*"))
