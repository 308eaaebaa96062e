"""A backup is a folder with checksums. It holds no secret, and restores into SQLite or PostgreSQL alike."""

import os
import shutil
import tempfile
from pathlib import Path

from kalbhav.answers.language.catalogs import corrections_folder
from kalbhav.archive import Archive
from kalbhav.release.folder import case_table_of
from kalbhav.release.ledger import ledger_folder
from kalbhav.release.live import live_release_id
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import DRAFT_PREFIX, Format
from kalbhav.service.lock import sole_run
from kalbhav.service.settings_file import save_settings, settings_without_secrets
from kalbhav.state import schema
from kalbhav.state.database import Database

_FORMAT = Format("backup", 1, "Use another backup.")
# Present while a restore is unfinished, so that it may be run again.
_RESTORING = "restoring"


def _stores(home: Home) -> list[Path]:
    """All that cannot be made again, and the models, which spare a restored home its training."""
    operators_own = [home.inbox, home.covariates, home.aliases, home.coordinates, corrections_folder(home)]
    return [home.archive, home.models, ledger_folder(home), *operators_own, home.support_prices]


def back_up(home: Home, folder: Path) -> None:
    if folder.exists():
        raise KalbhavError(f"{folder} exists already. Name a new folder for each backup.")
    if any(folder.resolve().is_relative_to(store.resolve()) for store in [*_stores(home), home.releases]):
        raise KalbhavError(f"{folder} lies inside what is to be backed up. Choose a folder outside {home.root}.")
    archive = Archive(home)
    if archive.is_empty:
        raise KalbhavError(f"There are no quotes in {home.root} to back up. Check --home.")
    with sole_run(home), archive.locked(), _FORMAT.writing(folder, {"made_at": clock.now().isoformat()}) as draft:
        archive.verify()  # damage would otherwise be copied under fresh checksums, and pass for sound
        kept = _stores(home)
        if release_id := live_release_id(home):
            kept += filter(None, [home.releases / release_id, case_table_of(home, home.releases / release_id)])
        for path in kept:
            _copy(path, draft / path.relative_to(home.root))
        Home(draft).settings.write_text(settings_without_secrets(home), encoding="utf-8")
        _copy_tables(Database(home), Database(Home(draft), in_file=True))


def restore(home: Home, folder: Path) -> None:
    """Into a home that holds no quotes or runs. Its settings stay, if it has any: they may name a database server."""
    _FORMAT.read(folder)
    saved, marker = Home(folder), home.root / _RESTORING
    with sole_run(home), tempfile.TemporaryDirectory() as scratch:
        database = Database(home)
        if not marker.exists() and (not Archive(home).is_empty or database.newest(schema.releases)):
            raise KalbhavError(
                f"{home.root} or its database already holds quotes or releases. Restore into a new folder with "
                "--home, and into an empty database. Nothing was changed."
            )
        # An older backup's tables are migrated in a copy.
        _copy(saved.database, Home(Path(scratch)).database)
        tables = Database(Home(Path(scratch)), in_file=True)
        with tables.writing():
            marker.touch()
        for path in [*_stores(saved), saved.releases]:
            _copy(path, home.root / path.relative_to(folder))
        if not home.settings.exists():
            save_settings(home, saved.settings.read_text(encoding="utf-8"))
        _copy_tables(tables, database)
        marker.unlink()


def _copy(source: Path, target: Path) -> None:
    """With the times, by which the inbox is ordered, but not the permissions: a read-only copy cannot be flushed."""
    if source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        for inner in source.iterdir():
            if not inner.name.startswith(DRAFT_PREFIX) and inner.suffix != ".lock":
                _copy(inner, target / inner.name)
    elif source.exists():
        shutil.copyfile(source, target)
        os.utime(target, (source.stat().st_atime, source.stat().st_mtime))


def _copy_tables(source: Database, target: Database) -> None:
    contents = {table: source.read(table.select()) for table in schema.metadata.sorted_tables}
    with target.writing() as connection:
        for table, rows in contents.items():
            connection.execute(table.delete())
            if rows:
                connection.execute(table.insert(), rows)
