import subprocess
import sys
import traceback
from datetime import UTC, date, datetime
from pathlib import Path, PureWindowsPath

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from kalbhav import state
from kalbhav.release import live_release_id, status
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.state import schema
from kalbhav.state.database import Database, sqlite_address
from tests.service.postgres import PASSWORD

MOMENT = datetime(2024, 6, 1, 14, 30, tzinfo=UTC)
RELEASE = {"origin": date(2024, 6, 2), "newest_quote": date(2024, 6, 1), "published_at": MOMENT}
RELEASE |= {"id": "first", "model": "analog", "series": 3, "simulated": False}


def test_the_migrations_build_exactly_the_schema(home, each_database):
    with Database(home).writing() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_every_migration_is_listed_in_order():
    scripts = ScriptDirectory(Path(state.__file__).with_name("migrations"))
    assert tuple(script.revision for script in scripts.walk_revisions())[::-1] == schema.REVISIONS


def test_moments_come_back_in_indias_time(home, each_database):
    Database(home).append(schema.releases, **RELEASE)
    assert status(home)["release"]["published_at"] == "2024-06-01T20:00:00+05:30"
    assert home.database.exists() == (each_database == "sqlite")


def test_a_failed_first_transaction_leaves_no_half_made_tables(home, each_database):
    with pytest.raises(ZeroDivisionError), Database(home).writing():
        raise ZeroDivisionError
    with Database(home).reading() as connection:
        assert connection is None
    assert Database(home).append(schema.releases, **RELEASE) == 1


def test_a_database_from_a_newer_version_is_refused(home, each_database):
    with Database(home).writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    for use in (lambda: status(home), lambda: Database(home).append(schema.releases, **RELEASE)):
        with pytest.raises(KalbhavError, match="newer kalbhav"):
            use()


def test_the_live_release_is_readable_after_a_writer_dies_in_mid_transaction(home):
    Database(home).append(schema.releases, **RELEASE)
    program = (
        "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute('PRAGMA cache_size = 1');"
        "c.execute('UPDATE releases SET id = hex(zeroblob(500000))'); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", program, home.database], check=False)
    assert list(home.root.glob("*-journal"))
    assert live_release_id(home) == "first"


def test_a_damaged_file_is_named_with_the_way_out(home):
    home.root.mkdir()
    home.database.write_bytes(b"no database at all" * 100)
    with pytest.raises(KalbhavError, match=r"state\.sqlite is damaged.*Restore a backup"):
        status(home)


def test_a_folder_may_have_any_name(tmp_path):
    home = Home(tmp_path / "मंडी 100% #1")
    Database(home).append(schema.releases, **RELEASE)
    assert home.database.exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (PASSWORD, f"{PASSWORD}x", "password authentication failed"),
        ("/test", "/absent", "does not exist"),
        (PASSWORD, f"a@{PASSWORD}", "percent-encoded"),
        ("postgresql://", "", "Write it as postgresql://"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(home, new_postgres_database, monkeypatch, old, new, cause):
    monkeypatch.setenv("KALBHAV_DATABASE_URL", new_postgres_database().replace(old, new))
    with pytest.raises(KalbhavError, match=cause) as failure:
        status(home)
    assert PASSWORD not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize(
    ("path", "address"),
    [(r"\\server\share\a b\state.sqlite", "file:////server/share/a%20b/state.sqlite"), (r"C:\s", "file:///C:/s")],
)
def test_a_windows_path_gives_an_address_without_a_host(path, address):
    assert sqlite_address(PureWindowsPath(path)) == address
