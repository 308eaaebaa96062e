"""A backup is a folder with checksums. It holds no secret, and restores into SQLite or PostgreSQL alike."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from kalbhav.answers.language.catalogs import corrections_folder
from kalbhav.archive import Archive
from kalbhav.archive.batches import batch_folders
from kalbhav.release.folder import case_table_of
from kalbhav.release.ledger import ledger_folder, month_paths, read_month
from kalbhav.release.live import live_release_id
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import DRAFT_PREFIX, MANIFEST, Format, replacing, verify_folder
from kalbhav.service.lock import sole_run
from kalbhav.service.settings_file import save_settings, settings_without_secrets
from kalbhav.state import schema
from kalbhav.state.database import Database

_FORMAT = Format("backup", 1, "Use another backup.")
_WITHOUT_IT = "Delete that folder, run `kalbhav daily --no-fetch` to make it anew, and back up again."


def _stores(home: Home) -> list[Path]:
    """All that cannot be made again, and the models, which spare a restored home its training."""
    return [home.archive, home.last_batch, home.models, ledger_folder(home), home.outbox, *_operators_own(home)]


def _operators_own(home: Home) -> list[Path]:
    """What the operator edits. A restore never overwrites these."""
    tables = [home.covariates, home.aliases, home.coordinates, home.support_prices]
    return [home.inbox, *tables, home.watchlist, corrections_folder(home)]


def back_up(home: Home, folder: Path) -> None:
    if folder.exists():
        raise KalbhavError(f"{folder} exists already. Name a new folder for each backup.")
    if any(folder.resolve().is_relative_to(store.resolve()) for store in [*_stores(home), home.releases]):
        raise KalbhavError(f"{folder} lies inside what is to be backed up. Choose a folder outside {home.root}.")
    archive = Archive(home)
    if archive.is_empty:
        raise KalbhavError(f"There are no quotes in {home.root} to back up. Check --home.")
    details = {"made_at": clock.now().isoformat()}
    with sole_run(home), archive.locked(), _FORMAT.writing(folder, details, writer=str(home.root)) as draft:
        live: list[Path] = []
        if release_id := live_release_id(home):
            live += filter(None, [home.releases / release_id, case_table_of(home, home.releases / release_id)])
        # Damage would otherwise be copied under fresh checksums, and pass for sound.
        archive.verify()
        for stored in [*_with_checksums(home.models), *live]:
            verify_folder(stored, _WITHOUT_IT)
        for month in month_paths(home):
            read_month(month)
        for path in _files(*_stores(home), *live):
            _copy(path, draft / path.relative_to(home.root))
        Home(draft).settings.write_text(settings_without_secrets(home), encoding="utf-8")
        _copy_tables(Database(home), Database(Home(draft), in_file=True))


def restore(home: Home, folder: Path) -> list[Path]:
    """Into a home that holds no quotes or runs, or only part of this backup's.

    The operator's files that are there already stay, and so do the settings, which may name a database server. Those
    that differ from the backup's are returned.
    """
    _FORMAT.read(folder)
    saved = Home(folder)
    with sole_run(home), tempfile.TemporaryDirectory() as scratch:
        # An older backup's tables are migrated in a copy.
        _copy(saved.database, Home(Path(scratch)).database)
        database, tables = Database(home), Database(Home(Path(scratch)), in_file=True)
        with tables.writing():
            pass
        if _has_its_own(home, database, saved, tables):
            raise KalbhavError(
                f"{home.root} or its database already holds quotes or releases. Restore into a new folder with "
                "--home, and into an empty database. Nothing was changed."
            )
        home.restore_mark.touch()
        kept = []
        for path in _files(*_stores(saved), saved.releases):
            target = home.root / path.relative_to(folder)
            if not (target.exists() and any(map(target.is_relative_to, _operators_own(home)))):
                with replacing(target) as draft:
                    _copy(path, draft)
            elif not filecmp.cmp(path, target, shallow=False):
                kept.append(target)
        if not home.settings.exists():
            save_settings(home, saved.settings.read_text(encoding="utf-8"))
        _copy_tables(tables, database)
        home.restore_mark.unlink()
    return kept


def _has_its_own(home: Home, database: Database, saved: Home, tables: Database) -> bool:
    """Whether the home holds quotes or a release that an unfinished restore of this backup did not bring."""
    batches, release = [folder for folder, *_ in batch_folders(home.archive)], database.newest(schema.releases)
    if not home.restore_mark.exists():
        return bool(batches or release)

    def is_from_the_backup(batch: Path) -> bool:
        ours, theirs = batch / MANIFEST, saved.archive / batch.name / MANIFEST
        return theirs.exists() and (not ours.exists() or filecmp.cmp(ours, theirs, shallow=False))

    return release not in (None, tables.newest(schema.releases)) or not all(map(is_from_the_backup, batches))


def _within(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if not path.name.startswith(DRAFT_PREFIX) and path.suffix != ".lock"]


def _with_checksums(folder: Path) -> Iterator[Path]:
    """The outermost folders that have a manifest, which covers all within them."""
    for inner in filter(Path.is_dir, _within(folder)):
        yield from [inner] if (inner / MANIFEST).exists() else _with_checksums(inner)


def _files(*paths: Path) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from _files(*_within(path))
        elif path.exists():
            yield path


def _copy(source: Path, target: Path) -> None:
    """With the times, by which the inbox is ordered, but not the permissions: a read-only copy cannot be flushed."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    os.utime(target, (source.stat().st_atime, source.stat().st_mtime))


def _copy_tables(source: Database, target: Database) -> None:
    contents = {table: source.read(table.select()) for table in schema.metadata.sorted_tables}
    with target.writing() as connection:
        for table, rows in contents.items():
            connection.execute(table.delete())
            if rows:
                connection.execute(table.insert(), rows)
