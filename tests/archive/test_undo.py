import json
import shutil
import tempfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from kalbhav.archive import Archive
from kalbhav.archive.batches import list_batches, scan
from kalbhav.archive.drafts import drafting
from kalbhav.archive.entries import withdrawals
from kalbhav.quotes import SIMULATED
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from tests.archive.made_up import assert_same_archive, daily, files_in

RELEASED = Path(__file__).parents[1] / "promises" / "home-1" / "home"
LABELS = ("--state", "Karnataka", "--market", "Malur")


def prices(archive):
    return archive.series().collect()["target"].to_list()


@pytest.fixture
def week(tmp_path):
    path = tmp_path / "week.csv"
    path.write_text("Date,Modal Price\n2024-01-13,26\n2024-01-14,27\n", encoding="utf-8")
    return path


def test_a_wrong_unit_is_listed_pointed_out_withdrawn_and_brought_back(kalbhav, archive, home, week):
    beans = ("import", week, *LABELS, "--commodity", "Invented Beans")
    kalbhav(*beans, "--unit", "kg")
    kalbhav(*beans, "--unit", "kg")
    archive.add(archive.quotes().collect().with_columns(pl.col("modal_price") * 100))
    assert "`kalbhav undo N`" in kalbhav(*beans, "--unit", "kg", expect=1).err
    assert "run `kalbhav undo 2`" in kalbhav(*beans, "--unit", "kg", "--trust-prices").out
    first, _ = kalbhav("imports", "--json").json["imports"]
    assert (first["files"], first["options"]["--unit"], first["rows"]) == ([str(week)], "kg", 2)

    before, fingerprint = files_in(home.archive), archive.fingerprint()
    assert "To take this back: kalbhav undo 3" in kalbhav("undo").out
    assert prices(archive) == [2600, 2700]
    assert archive.fingerprint() != fingerprint
    assert before.items() <= files_in(home.archive).items()
    listed = kalbhav("imports").out
    assert all(part in listed for part in ("week.csv", "--commodity 'Invented Beans'", "[withdrawn by 3]"))
    assert "kalbhav undo 3" in kalbhav("undo", 2, expect=1).err
    assert "Brought back 2" in kalbhav("undo", 3).out
    assert prices(archive) == [260_000, 270_000]


def test_a_wrong_commodity_leaves_no_trace_even_after_compaction(archive, other):
    for each in (archive, other):
        each.add(daily([900, 910]))
    archive.add(daily([900, 910], commodity="Onion", market="Tekal"))
    archive.compact()
    archive.undo()
    assert_same_archive(archive, other)
    assert_frame_equal(archive.identities(), other.identities())
    assert archive.summary() | {"batches": 1} == other.summary()


def test_rows_that_a_later_import_repeated_stay(kalbhav, archive):
    archive.add(daily([900, 910, 9200]))
    assert archive.add(daily([900, 910])).rows == 0
    assert "Later imports also gave 2 of its rows" in kalbhav("undo").out
    assert prices(archive) == [900, 910]
    archive.undo()
    assert archive.is_empty
    assert "Archive: empty" in kalbhav("status").out


@pytest.mark.parametrize("number", [[], [0], [1], [7]])
def test_an_undo_of_nothing_is_refused(kalbhav, home, number):
    assert "kalbhav imports" in kalbhav("undo", *number, expect=1).err
    assert not home.archive.exists()


def test_no_undo_mixes_simulated_and_real_quotes(archive):
    archive.add(daily([900], source=SIMULATED))
    archive.undo()
    archive.add(daily([910]))
    assert not archive.simulated
    with pytest.raises(KalbhavError, match="cannot be mixed"):
        archive.undo(2)


@pytest.mark.parametrize("compacted", [False, True])
def test_the_imports_of_a_format_1_archive_are_listed_and_undone(archive, other, home, compacted):
    shutil.copytree(RELEASED / "archive", home.archive)
    whole = archive.series().collect()
    other.add(pl.read_parquet(home.archive / "00000001-00000001" / "quotes-000001.parquet").drop("batch", "part"))
    if compacted:
        archive.compact()
    assert [entry.number for entry in archive.log()] == [1, 2]
    archive.undo(2)
    assert_same_archive(archive, other)
    archive.undo(3)
    assert_frame_equal(archive.series().collect(), whole)


def as_format_1(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    del manifest["details"]["entries"]
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 1}), encoding="utf-8")


@pytest.mark.parametrize("lost", [1, 2, 3])
def test_a_deleted_batch_is_missed_and_counts_again_when_it_is_put_back(kalbhav, archive, home, tmp_path, lost):
    for number in range(3):
        archive.add(daily([900 + number], start=number))
    folder = home.archive / f"{lost:08}-{lost:08}"
    shutil.move(folder, tmp_path / "aside")
    archive.add(daily([950, 951, 952, 953]))
    archive.compact()
    assert f"as number {lost}." in kalbhav("status").out
    shutil.move(tmp_path / "aside", folder)
    archive.add(daily([954], start=4))
    assert not archive.warnings()
    assert prices(archive) == [950, 951, 952, 953, 954]
    archive.undo(4)
    assert prices(archive) == [900, 901, 902, 954]


def test_a_batch_that_is_gone_for_good_can_be_given_up(archive, home):
    archive.add(daily([900]))
    archive.add(daily([900, 910]))
    shutil.rmtree(home.archive / "00000001-00000001")
    assert prices(archive) == [900, 910]
    archive.undo(1)
    assert not archive.warnings()


def test_a_gap_that_format_1_compacted_over_is_missed_and_its_folder_is_not_swept(archive, other, home):
    for number in range(3):
        for each in (archive, other):
            each.add(daily([900 + number], start=number))
    batches = list_batches(home.archive)
    with drafting(home.archive, 1, 3) as draft:
        draft.write(scan(batches[0].files + batches[2].files).collect())
        draft.entries += batches[0].entries
    for batch in batches:
        shutil.rmtree(batch.folder)
    as_format_1(home.archive / "00000001-00000003")
    assert "as number 2." in archive.warnings()[0]
    shutil.copytree(other.home.archive / "00000002-00000002", home.archive / "00000002-00000002")
    archive.add(daily([903], start=3))
    archive.compact()
    archive.undo(1)
    assert prices(archive) == [901, 902, 903]


def test_an_operators_alias_overrules_a_shipped_one(archive, home):
    archive.add(pl.concat([daily([900], commodity="Soybean"), daily([950], commodity="Soyabean")]))
    assert archive.summary()["commodities"] == 1
    home.aliases.write_text("kind,name,same_as\ncommodity,soybean,Soybean\n", encoding="utf-8")
    assert archive.summary()["commodities"] == 2
    with home.aliases.open("a", encoding="utf-8") as aliases:
        aliases.write("commodity,Soybean,Invented Beans\n")
    assert set(archive.identities()["commodity_key"]) == {"inventedbeans", "soyabean"}


# Few keys and values, so that imports overlap, repeat and correct each other. Days lie in several months and years.
_QUOTE = st.tuples(
    st.sampled_from([("Malur", "Tomato"), ("Malur", "Tomato"), ("Malur APMC", "Tomato"), ("Tekal", "Onion")]),
    st.sampled_from([0, 0, 1, 200]),
    st.sampled_from([900, 950, 90_000]),
)
_IMPORT = st.lists(st.lists(_QUOTE, min_size=1, max_size=4), min_size=1, max_size=2)
_STEP = st.one_of(_IMPORT, _IMPORT, st.just("compact"), st.integers(0, 9), st.integers(0, 9))
_ONE, _TWO, _MORE = ((("Malur", "Tomato"), day, price) for day, price in ((0, 900), (0, 950), (1, 900)))


def as_parts(files):
    return [
        [pl.concat(daily([price], day, market=market, commodity=crop) for (market, crop), day, price in file)]
        for file in files
    ]


@settings(max_examples=8)
@given(_IMPORT, st.lists(_STEP, min_size=3, max_size=8))
@example([[_ONE]], [[[_TWO]], [[_ONE, _MORE]], "compact", 0])
@example([[_ONE]], [[[_TWO]], 0, [[_ONE]], 2])
def test_any_imports_compactions_and_undos_leave_the_series_of_the_imports_that_remain(first, steps):
    with tempfile.TemporaryDirectory() as folder:
        archive, fresh = (Archive(Home(Path(folder) / name)) for name in ("used", "fresh"))
        imports, undos = {}, {}
        for step in [first, *steps]:
            number = len(imports) + len(undos) + 1
            if step == "compact":
                archive.compact()
            elif isinstance(step, int):
                standing = [other for other in range(1, number) if stands(other, undos)]
                undos[number] = standing[step % len(standing)]
                archive.undo(undos[number])
            else:
                archive.add_each(as_parts(step))
                if len(archive.log()) == number:
                    imports[number] = step
                else:
                    assert [*map(sorted, step)] in [[*map(sorted, imports[n])] for n in imports if stands(n, undos)]
        remaining = [files for number, files in imports.items() if stands(number, undos)]
        assert len(remaining) == len(imports.keys() - withdrawals(archive.log()))
        assert archive.is_empty == (not remaining)
        for files in remaining:
            fresh.add_each(as_parts(files))
        assert_frame_equal(archive.quotes().collect(), fresh.quotes().collect(), check_row_order=False)
        assert archive.summary() | {"batches": 0} == fresh.summary() | {"batches": 0}
        if remaining:
            assert_frame_equal(archive.series().collect(), fresh.series().collect())
            assert_frame_equal(archive.tally(), fresh.tally())


def stands(number, undos):
    return not any(undone == number and stands(undo, undos) for undo, undone in undos.items())
