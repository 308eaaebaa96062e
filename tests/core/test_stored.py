from pathlib import Path

import polars as pl
import pytest

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.stored import MANIFEST, Format, replacing
from kalbhav.tables.writing import check_table_path, write_table

THING = Format("thing", 1, "Make it again.")


@pytest.fixture
def folder(tmp_path):
    with THING.writing(tmp_path / "thing", {"size": 3}) as draft:
        (draft / "data").write_bytes(b"abc")
    return tmp_path / "thing"


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError), THING.writing(tmp_path / "thing", {}) as draft:
        (draft / "data").write_text(str(1 / 0))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("name", "content"), [("data", b"abd"), ("data", None), (MANIFEST, b"[1"), (MANIFEST, b"[]")])
def test_damage_is_named_with_the_remedy(folder, name, content):
    assert THING.read(folder) == {"size": 3}
    (folder / name).write_bytes(content) if content else (folder / name).unlink()
    with pytest.raises(KalbhavError, match=f"damaged: {name}.*Make it again"):
        THING.read(folder)


def test_a_newer_format_is_refused(folder):
    with pytest.raises(KalbhavError, match="newer kalbhav"):
        Format("thing", 0, "").read(folder)


def test_no_text_cell_of_a_csv_is_a_formula_and_numbers_stay_numbers(tmp_path):
    write_table(pl.DataFrame({"name": ["=1+1", " @x", "-2", "a=b"], "gain": [-1, 2, 3, 4]}), tmp_path / "t.csv")
    assert pl.read_csv(tmp_path / "t.csv").rows() == [("'=1+1", -1), ("' @x", 2), ("'-2", 3), ("a=b", 4)]


def test_a_path_that_cannot_be_written_is_refused_beforehand_and_checking_leaves_nothing(tmp_path):
    check_table_path(tmp_path / "new" / "t.csv")
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "file").touch()
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(KalbhavError, match=r"Cannot write .*t\.csv"):
        check_table_path(tmp_path / "file" / "t.csv")
    with pytest.raises(KalbhavError, match="is a folder"):
        check_table_path(tmp_path / "folder.csv")


def test_a_table_that_another_program_holds_open_is_named(tmp_path, monkeypatch):
    def refuse(draft, path):
        raise PermissionError(13, "Access is denied", str(draft))

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(KalbhavError, match=r"t\.csv: Access is denied. Close it"):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / "t.csv")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_polars_is_an_os_error(tmp_path):
    for writing in (replacing(tmp_path / "t.parquet"), THING.writing(tmp_path / "thing", {})):
        with pytest.raises(OSError, match="No space left"), writing, Path("/dev/full").open("wb") as full:
            pl.DataFrame({"a": range(100_000)}).write_parquet(full)


def test_a_damaged_folder_may_be_discarded_but_not_a_newer_one(folder):
    assert not Format("thing", 0, "").discard(folder)
    (folder / MANIFEST).write_bytes(b"{")
    assert THING.discard(folder)
    assert list(folder.parent.iterdir()) == []
