"""Keeping the releases and their case tables within a disk budget."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import select

from kalbhav.errors import KalbhavError
from kalbhav.home import Home
from kalbhav.release.disk import bytes_in
from kalbhav.release.folder import RELEASE, case_table_of, case_tables, release_folders
from kalbhav.state import schema
from kalbhav.state.database import Database
from kalbhav.stored import discard, sweep_drafts

# The live one, and the one before it, which a server may be just about to open.
ALWAYS_KEPT = 2


def prune(home: Home, budget_bytes: int) -> int:
    """Delete the oldest releases, those that never went live, and case tables that none needs. Returns how many."""
    for parent in (home.releases, case_tables(home)):
        sweep_drafts(parent)
    stored = {folder.name: folder for folder in release_folders(home)}
    published = Database(home).read(select(schema.releases.c.id).order_by(schema.releases.c.number.desc()))

    kept: set[Path] = set()
    used = 0
    for position, folder in enumerate(stored[row["id"]] for row in published if row["id"] in stored):
        needed = {folder, *_tables_of(home, folder)} - kept
        used += sum(map(bytes_in, needed))
        if position >= ALWAYS_KEPT and used > budget_bytes:
            break
        kept |= needed

    pruned = sum(RELEASE.discard(folder) for folder in stored.values() if folder not in kept)
    in_use = {table for folder in release_folders(home) for table in _tables_of(home, folder)}
    for table in set(case_tables(home).glob("*")) - in_use:
        discard(table)
    return pruned


def _tables_of(home: Home, folder: Path) -> list[Path]:
    with suppress(KalbhavError):
        table = case_table_of(home, folder)
        return [table] if table else []
    # There is no telling which table an unreadable release needs.
    return list(case_tables(home).glob("*"))
