import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kalbhav.archive import Archive, catalog, compaction
from kalbhav.quotes import SIMULATED
from kalbhav.runtime.errors import KalbhavError
from tests.archive.made_up import assert_same_archive, daily, eventful_quotes, files_in


def modals(archive):
    return archive.quotes().sort("date", "modal_price").collect()["modal_price"].to_list()


def test_quotes_come_back_as_published(archive):
    quotes = pl.concat([eventful_quotes(), daily([0, None], market=" Malur "), daily([5]), daily([5])])
    archive.add(quotes)
    assert_frame_equal(archive.quotes().collect(), quotes, check_row_order=False)


def test_a_repeated_import_adds_nothing(archive, home):
    quotes = pl.concat([daily([900, 910]), daily([900]), daily([950])])
    archive.add(quotes)
    before = files_in(home.root)
    again = archive.add(quotes.reverse())
    assert (again.batch, again.rows, again.unchanged) == (None, 0, 4)
    assert files_in(home.root) == before


def test_conflicts_within_a_batch_stay_and_a_later_batch_replaces_them(archive):
    archive.add(pl.concat([daily([900, 910]), daily([950])]))
    assert modals(archive) == [900, 950, 910]
    added = archive.add(daily([950, 910, 920]))
    assert (added.rows, added.replaced, added.unchanged) == (2, 2, 1)
    assert modals(archive) == archive.series().collect()["target"].to_list() == [950, 910, 920]


@pytest.mark.parametrize("compacted", [False, True])
def test_an_old_file_undoes_nothing_but_a_service_may_go_back(archive, compacted):
    old, new = daily([900]), daily([950])
    archive.add(old)
    archive.add(new)
    if compacted:
        assert archive.compact() == (2, 1)
    archive.add(old)
    archive.add_each([[new], [old]])
    assert modals(archive) == [950]
    archive.add(old, live=True)
    assert modals(archive) == [900]


def test_a_later_file_corrects_an_earlier_but_the_pieces_of_one_file_do_not(archive):
    archive.add_each([[daily([900, 910])], [daily([920]), daily([930])]])
    assert modals(archive) == [920, 930, 910]


def test_a_file_of_arrivals_does_not_replace_the_prices(archive):
    archive.add(daily([900]))
    archive.add(daily([None], arrivals_tonnes=7))
    assert archive.series().collect().select("target", "arrivals_tonnes").rows() == [(900, 7)]


def test_added_reports_sources_flags_and_new_names(archive):
    archive.add(daily([900, 0]))
    renamed, gathered = (
        daily([0], start=2, market="Malur APMC"),
        daily([800], market="Tekal", commodity="Okra", source="survey"),
    )
    added = archive.add(pl.concat([renamed, gathered]))
    assert (added.batch, added.rows_by_source, added.flagged) == (2, {"file": 1, "survey": 1}, 1)
    assert (added.new_markets, added.new_commodities) == (["Tekal, Kolar, Karnataka"], ["Okra"])


@pytest.mark.parametrize(("first", "second"), [(SIMULATED, "file"), ("survey", SIMULATED)])
def test_simulated_and_real_quotes_never_mix(archive, first, second):
    archive.add(daily([900], source=first))
    with pytest.raises(KalbhavError, match="cannot be mixed"):
        archive.add(daily([900], source=second))
    assert archive.history().simulated == (first == SIMULATED)


def test_a_quote_without_a_market_is_refused(archive):
    with pytest.raises(KalbhavError, match="no market"):
        archive.add(daily([900], market=None))


def test_many_nights_are_compacted_without_being_asked(archive, other):
    for night in range(17):
        archive.add(daily([900 + night], start=night))
    other.add(daily(range(900, 917)))
    assert archive.summary()["batches"] == 2
    assert_same_archive(archive, other)


def test_batches_that_a_killed_compaction_left_are_not_counted_twice(archive, home, monkeypatch):
    archive.add(daily([900]))
    archive.add(daily([910], start=1))
    with monkeypatch.context() as patch:
        patch.setattr(compaction, "sweep", lambda _: None)
        archive.compact()
    (home.archive / "00000001-00000001" / "manifest.json").unlink()
    assert modals(archive) == [900, 910]
    archive.add(daily([920], start=2))
    assert sorted(path.name for path in home.archive.iterdir()) == ["00000001-00000002", "00000003-00000003"]


_KILLED_IMPORT = """
import os, sys
from pathlib import Path
import polars as pl
from kalbhav.archive import Archive
from kalbhav.runtime.home import Home

setattr(Path, sys.argv[3], lambda *_: os._exit(9))
Archive(Home(Path(sys.argv[1]))).add(pl.read_parquet(sys.argv[2]))
"""


@pytest.mark.parametrize(("killed_at", "prices"), [("rename", [900]), ("replace", [900, 910])])
def test_an_import_killed_while_storing_or_cleaning_needs_no_repair(archive, home, tmp_path, killed_at, prices):
    archive.add(daily([900]))
    daily([910], start=1).write_parquet(tmp_path / "new.parquet")
    run = subprocess.run([sys.executable, "-c", _KILLED_IMPORT, home.root, tmp_path / "new.parquet", killed_at])
    assert run.returncode == 9
    assert archive.series().collect()["target"].to_list() == prices
    archive.add(daily([910], start=1))
    assert modals(archive) == [900, 910]
    assert not list(home.archive.glob(".*"))


def _full_disk(*_):
    raise OSError(28, "No space left on device")


def test_an_import_that_fills_the_disk_while_cleaning_adds_nothing(archive, monkeypatch):
    archive.add(daily([900]))
    with monkeypatch.context() as disk, pytest.raises(OSError, match="No space"):
        disk.setattr(catalog.Files, "write", _full_disk)
        archive.add(daily([910], start=1))
    assert modals(archive) == [900]
    assert archive.add(daily([910], start=1)).rows == 1
    assert archive.series().collect()["target"].to_list() == [900, 910]


def test_a_command_says_that_the_disk_is_full(kalbhav, monkeypatch, tmp_path):
    daily([900]).write_parquet(tmp_path / "prices.parquet")
    monkeypatch.setattr(catalog.Files, "write", _full_disk)
    assert "The disk is full. Free some room" in kalbhav("import", tmp_path / "prices.parquet", expect=1).err


def test_an_import_succeeds_when_only_its_compaction_finds_no_room(archive, monkeypatch):
    monkeypatch.setattr(compaction, "is_due", lambda _: True)
    monkeypatch.setattr(compaction, "compact", _full_disk)
    assert archive.add(daily([900])).rows == 1


def test_imports_at_the_same_time_take_turns(archive, home):
    def add_and_read(number):
        Archive(home).add(daily([900 + number], start=number))
        Archive(home).compact()
        return Archive(home).history().panel("Tomato").price[0, -1]

    with ThreadPoolExecutor(4) as pool:
        assert min(pool.map(add_and_read, range(4))) >= 900
    assert archive.series().collect()["target"].to_list() == [900, 901, 902, 903]


def _flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("quotes-000001.parquet", _flip_a_byte),
        ("quotes-000001.parquet", lambda path: path.write_bytes(b"")),
        ("names.parquet", lambda path: path.unlink()),
        ("manifest.json", lambda path: path.write_bytes(b"{")),
    ],
)
def test_a_damaged_batch_is_named_and_its_remedy_works(archive, home, tmp_path, file, damage):
    archive.add(daily([900]))
    archive.add(daily([910], start=1))
    folder = home.archive / "00000001-00000001"
    damage(folder / file)
    for action in (archive.quotes, archive.compact, lambda: archive.add(daily([920], start=2))):
        with pytest.raises(KalbhavError, match=r"00000001-00000001 is damaged.*move it out of the archive"):
            action()
    shutil.move(folder, tmp_path)
    assert archive.series().collect()["target"].to_list() == [910]


def test_a_newer_archive_is_refused_untouched(archive, home):
    archive.add(daily([900]))
    manifest = next(home.archive.glob("*/manifest.json"))
    manifest.write_text(json.dumps({"format": 3}), encoding="utf-8")
    before = files_in(home.root)
    for action in (archive.history, archive.compact, archive.summary, lambda: archive.add(daily([910], start=1))):
        with pytest.raises(KalbhavError, match="newer kalbhav"):
            action()
    assert files_in(home.root) == before


_CRAMPED_IMPORT = """
import resource, signal, sys
from kalbhav.cli.main import main

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[3]),) * 2)
main(["--home", sys.argv[1], "import", sys.argv[2]])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
@pytest.mark.parametrize("room", ["100", "5000"], ids=["none", "little"])
def test_an_import_whose_writes_the_system_refuses_ends_in_one_line(archive, home, tmp_path, room):
    daily(range(900, 1300)).write_parquet(tmp_path / "new.parquet")
    command = [sys.executable, "-B", "-c", _CRAMPED_IMPORT, home.root, tmp_path / "new.parquet", room]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, "Traceback" in run.stderr) == (1, False), run.stderr
    assert archive.is_empty
