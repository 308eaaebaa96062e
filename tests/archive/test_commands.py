import json

import polars as pl
import pytest

from kalbhav.quotes import QUOTE_SCHEMA, SIMULATED
from tests.archive.made_up import assert_same_archive, daily, eventful_quotes, files_in

SHEET = """Market,Date,Modal Price
Malur,13/01/2024,900
Malur,14/01/2024,cheap
Malur,15/01/2024,0
=Tekal,15/01/2024,950
"""
LABELS = ("--state", "Karnataka", "--commodity", "Tomato")


@pytest.fixture
def sheet(tmp_path):
    path = tmp_path / "sheet.csv"
    path.write_text(SHEET, encoding="utf-8")
    return path


def test_import_reports_rows_bad_lines_flags_and_the_origin(kalbhav, sheet):
    out = kalbhav("import", sheet, *LABELS).out
    for part in ("Added 3 rows", "1 bad row", "line 3", "Flagged 1 price", "Forecasts start on 2024-01-16"):
        assert part in out
    assert "Added 0 rows. The archive already had 3 rows." in kalbhav("import", sheet, *LABELS).out


def test_a_failed_import_of_several_files_changes_nothing(kalbhav, archive, home, sheet, tmp_path):
    archive.add(daily([900]))
    before = files_in(home.root)
    (tmp_path / "notes.csv").write_text("nothing,here\n1,2\n", encoding="utf-8")
    assert "notes.csv" in kalbhav("import", sheet, tmp_path / "notes.csv", *LABELS, expect=1).err
    assert files_in(home.root) == before


def test_exports_have_their_columns_and_no_formulas(kalbhav, sheet, tmp_path):
    kalbhav("import", sheet, *LABELS)
    tables = {}
    for what in ("quotes", "series", "flagged"):
        kalbhav("export", what, tmp_path / "out.csv")
        tables[what] = pl.read_csv(tmp_path / "out.csv")
    assert tables["quotes"].columns == QUOTE_SCHEMA.names()
    assert tables["flagged"].select("modal_price", "reason").rows() == [(0, "non_positive")]
    assert tables["series"].select("series_id", "market", "cclass", "grade").row(0) == (
        "mandi|Karnataka|NA|=Tekal|Tomato|NA",
        "'=Tekal",
        "top",
        "NA",
    )


def test_exported_quotes_import_to_the_same_archive(kalbhav, archive, other, tmp_path):
    other.add(
        pl.concat([eventful_quotes(), daily([1200], weighted=True, variety=None), daily([1100], source="survey")])
    )
    other.quotes().sink_csv(tmp_path / "all.csv")
    kalbhav("import", tmp_path / "all.csv")
    assert_same_archive(archive, other)


def test_simulated_exports_say_so(kalbhav, archive, tmp_path):
    archive.add(daily([900], source=SIMULATED))
    assert "SIMULATED" in kalbhav("export", "series", tmp_path / "out.parquet").out
    assert pl.read_parquet(tmp_path / "out.parquet")["simulated"].all()


def test_the_rows_that_names_suggests_work_as_aliases(kalbhav, archive, home, tmp_path):
    archive.add(pl.concat([daily([900], market="Tekal, Old"), daily([900], start=1, market="Tekkal, Old")]))
    assert 'market,Karnataka,,"Tekkal, Old","Tekal, Old"' in kalbhav("names", "--state", "karnataka").out
    assert "Karnataka" in kalbhav("names", "--state", "Goa", expect=1).err
    assert "only likely" in kalbhav("names", "--out", home.aliases, expect=1).err
    kalbhav("names", "--out", tmp_path / "pairs.csv")
    (tmp_path / "pairs.csv").rename(home.aliases)
    assert kalbhav("names", "--json").json == {"pairs": []}
    assert len(archive.history().series) == 1


def test_compact_says_what_it_merged(kalbhav, archive):
    assert "nothing to merge" in kalbhav("compact").out
    archive.add(daily([900]))
    archive.add(daily([950]))
    assert "Merged 2 batches into 1" in kalbhav("compact").out


def test_every_real_export_comes_back_through_export_quotes(kalbhav, real_data, tmp_path):
    files = json.loads((real_data / "exports" / "expected.json").read_bytes())["files"]
    for name, expected in files.items():
        options = [part for option, value in expected["options"].items() for part in (f"--{option}", value)]
        own_home = ("--home", tmp_path / name)
        kalbhav(*own_home, "import", real_data / "exports" / name, *options, expect=int(expected["refused"]))
        if not expected["refused"]:
            kalbhav(*own_home, "export", "quotes", tmp_path / "out.parquet")
            modals = pl.read_parquet(tmp_path / "out.parquet")["modal_price"]
            assert (modals.count(), modals.sum()) == pytest.approx((expected["price_rows"], expected["modal_sum"] or 0))
