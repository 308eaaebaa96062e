import os
import shutil
import stat

import pytest

from kalbhav.archive import Archive
from kalbhav.release import live_release, series_record, status
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.settings import load_settings
from kalbhav.service import backup
from kalbhav.service.backup import restore
from kalbhav.service.night import run_night
from tests.service.outlooks import snapshot
from tests.service.postgres import PASSWORD
from tests.service.served import same_rows, season

SECRET = "invented-s3cr3t"
SETTINGS = f'language = "or"\nrun_at = 21:30:00\ndata_gov_key = "{SECRET}"\nmodel_settings = {{}}\n'


@pytest.fixture
def backed_up(stocked, kalbhav, tmp_path):
    def make(settings=SETTINGS):
        stocked.settings.write_text(settings, encoding="utf-8")
        kalbhav("daily", "--no-fetch", "--origin", "2024-06-01")
        kalbhav("backup", tmp_path / "backup")
        return tmp_path / "backup"

    return make


@pytest.mark.parametrize("on_server", ["neither", "the old home", "the new home"])
def test_a_restored_home_has_the_same_quotes_release_and_record_and_runs_on(
    stocked, backed_up, tmp_path, request, on_server
):
    new = Home(tmp_path / "new")
    server = on_server != "neither" and f'database_url = "{request.getfixturevalue("new_postgres_database")()}"\n'
    folder = backed_up(SETTINGS + (server if on_server == "the old home" else ""))
    if on_server == "the new home":
        new.root.mkdir()
        new.settings.write_text(SETTINGS + server, encoding="utf-8")
    restore(new, folder)

    assert not any(secret in repr(snapshot(folder)) for secret in (SECRET, PASSWORD))
    assert new.database.exists() == (on_server != "the new home")
    assert status(new) == status(stocked)
    assert status(new)["track_record"]
    assert same_rows(Archive(new).quotes(), season())
    outlook = live_release(new).outlook
    assert outlook.evidence(0)
    assert series_record(new, outlook.series["series_id"][0]) == series_record(stocked, outlook.series["series_id"][0])
    assert (load_settings(new).language, load_settings(new).run_at.minute) == ("or", 30)
    assert run_night(new, load_settings(new), fetch=False).outcome == "published"


def test_nothing_is_overwritten_and_a_damaged_backup_is_refused(stocked, backed_up, kalbhav, tmp_path):
    folder = backed_up()
    before = snapshot(stocked.root)
    assert "exists already" in kalbhav("backup", folder, expect=1).err
    assert "lies inside" in kalbhav("backup", stocked.inbox / "backup", expect=1).err
    assert "already holds quotes" in kalbhav("restore", folder, expect=1).err
    assert snapshot(stocked.root) == before

    next((folder / "archive").rglob("*.parquet")).write_bytes(b"")
    with pytest.raises(KalbhavError, match="fails its checksum"):
        restore(Home(tmp_path / "new"), folder)
    assert not (tmp_path / "new").exists()


def test_the_operators_own_files_come_back_even_if_read_only_and_the_settings_stay_private(
    stocked, backed_up, tmp_path
):
    correction = stocked.root / "locale" / "hi" / "places.po"
    correction.parent.mkdir(parents=True)
    correction.write_text('msgid "Sitapur"\nmsgstr "सीतापुर"\n', encoding="utf-8")
    os.utime(correction, (1e9, 1e9))
    correction.chmod(stat.S_IREAD)
    folder, new = backed_up(), Home(tmp_path / "new")
    restore(new, folder)

    restored = new.root / "locale" / "hi" / "places.po"
    assert (restored.read_bytes(), restored.stat().st_mtime) == (correction.read_bytes(), 1e9)
    assert all(path.stat().st_mode & stat.S_IWRITE for path in folder.rglob("*"))
    assert os.name == "nt" or new.settings.stat().st_mode & 0o077 == 0


def test_a_damaged_archive_is_not_backed_up_as_if_it_were_sound(stocked, kalbhav, tmp_path):
    quotes = next(stocked.archive.rglob("quotes-*.parquet"))
    quotes.write_bytes(bytes(quotes.stat().st_size))
    assert "fails its checksum" in kalbhav("backup", tmp_path / "backup", expect=1).err
    assert not (tmp_path / "backup").exists()


def test_an_interrupted_restore_can_be_run_again(stocked, backed_up, tmp_path, monkeypatch):
    folder, new = backed_up(), Home(tmp_path / "new")
    with monkeypatch.context() as first_try, pytest.raises(ZeroDivisionError):
        first_try.setattr(backup, "_copy_tables", lambda *_: 1 / 0)
        restore(new, folder)
    restore(new, folder)
    assert status(new) == status(stocked)


@pytest.fixture
def half_restored(backed_up, stocked, tmp_path, monkeypatch):
    stocked.aliases.write_text("kind,state,commodity,name,same_as\n", encoding="utf-8")
    folder, new = backed_up(), Home(tmp_path / "new")
    with monkeypatch.context() as first_try, pytest.raises(ZeroDivisionError):
        first_try.setattr(backup, "_copy_tables", lambda *_: 1 / 0)
        restore(new, folder)
    return folder, new


def test_a_half_restored_home_is_refused_and_finishing_it_keeps_newer_aliases(half_restored, kalbhav, tmp_path):
    folder, new = half_restored
    for command in (["status"], ["daily", "--no-fetch"], ["forecast"], ["backup", tmp_path / "again"]):
        assert "has not finished" in kalbhav("--home", new.root, *command, expect=1).err
    newer = "kind,state,commodity,name,same_as\ncommodity,,,Tamatar,Tomato\n"
    new.aliases.write_text(newer, encoding="utf-8")
    assert f"Kept your {new.aliases}" in kalbhav("--home", new.root, "restore", folder).out
    assert new.aliases.read_text(encoding="utf-8") == newer
    kalbhav("--home", new.root, "status")


def test_a_stale_mark_lets_no_restore_overwrite_a_home_that_has_been_used_since(half_restored):
    folder, new = half_restored
    new.restore_mark.unlink()
    Archive(new).add(season(markets=7))
    new.restore_mark.touch()
    with pytest.raises(KalbhavError, match="already holds quotes"):
        restore(new, folder)


@pytest.mark.parametrize(
    "file", ["models/*/fitted/toy.json", "releases/cases/*/outcome.npy", "releases/2*/leaves.npy", "track-record/*"]
)
def test_a_truncated_file_is_not_backed_up_under_a_fresh_checksum(stocked, kalbhav, tmp_path, file):
    kalbhav("daily", "--no-fetch")
    path = next(stocked.root.glob(file))
    path.write_bytes(path.read_bytes()[:-9])
    assert "is damaged" in kalbhav("backup", tmp_path / "out" / "backup", expect=1).err
    assert not list((tmp_path / "out").iterdir())


def test_the_next_backup_clears_the_draft_of_a_killed_one(stocked, kalbhav, tmp_path, monkeypatch):
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
        killed.setattr(backup, "_copy_tables", lambda *_: 1 / 0)
        killed.setattr(shutil, "rmtree", lambda *_, **__: None)
        backup.back_up(stocked, tmp_path / "out" / "first")
    assert len(list((tmp_path / "out").iterdir())) == 1
    kalbhav("backup", tmp_path / "out" / "second")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["second"]
