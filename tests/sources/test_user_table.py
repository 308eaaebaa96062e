from datetime import date

import pytest

from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.user_table import Column, read_table, read_user_table
from tests.sources.reading import workbook, written

LOTS = [
    Column("owner", ["farmer"]),
    Column("quintals", ["qty"], "number"),
    Column("stored", ["stored on"], "date", required=False),
]
ALIASES = [Column("old", ["from"]), Column("new", ["to"])]


def test_a_table_is_found_among_titles_comments_totals_and_footers(tmp_path):
    text = (
        "Lots\n\nStored_On;QTY (q);Farmer Name\n# in the shed\n14/3/24;1.250,5; Asha \n\n;3;Ravi\nTotal;1253,5\n\nBye"
    )
    assert read_table(written(tmp_path, text), LOTS).rows() == [
        (5, "Asha", 1250.5, date(2024, 3, 14)),
        (7, "Ravi", 3, None),
    ]


def test_workbooks_and_json_give_the_same_table(tmp_path):
    from_json = read_table(written(tmp_path, '[{"owner": "Asha", "qty": 4}]', "lots.json"), LOTS)
    from_sheet = read_table(workbook(tmp_path, {"Lots": [["owner", "qty"], ["Asha", 4]]}), LOTS)
    assert from_json.drop("line").rows() == from_sheet.drop("line").rows() == [("Asha", 4, None)]


def test_a_table_of_text_may_repeat_its_header_and_hold_any_name(tmp_path):
    text = "From,To\nMean,Nil Yard\nFROM,TO\nTotal Agro,New"
    assert read_table(written(tmp_path, text), ALIASES).rows() == [(2, "Mean", "Nil Yard"), (4, "Total Agro", "New")]


def test_a_header_alone_is_an_empty_table(tmp_path):
    table = read_table(written(tmp_path, "owner,qty,stored\n"), LOTS)
    assert (table.columns, len(table)) == (["line", "owner", "quintals", "stored"], 0)


def test_unlisted_columns_can_be_kept(tmp_path):
    table = read_table(written(tmp_path, "owner,qty,Rain (mm)\nAsha,4,1.5"), LOTS, others="number")
    assert table["Rain (mm)"].to_list() == [1.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("farmer,bags\nAsha,4", "no column for quintals. Its headings are 'farmer', 'bags'"),
        ("owner,qty\nAsha,many", "line 2, the quintals 'many' is not a plain number"),
        ("owner,qty\nAsha,4 kg", "line 2, the quintals '4 kg'"),
        ("owner,qty\nAsha\nRavi,4", "line 2, the quintals is missing"),
        ("owner,qty\nAsha,1,250", "line 2, there are more cells"),
        ("owner,qty,Notes\nAsha,1,250", "line 2, a number seems cut in two"),
        ("owner,qty,qty\nAsha,1,2", "Both 'qty' and 'qty'"),
        ("owner,qty,stored\nAsha,4,3/14/2024", "month-first.*YYYY-MM-DD"),
        ("owner,qty,stored\nAsha,4,soon", "line 2, the stored 'soon' is not a date"),
    ],
)
def test_a_faulty_table_names_the_line_the_value_and_the_way_out(tmp_path, text, message):
    with pytest.raises(KalbhavError, match=message):
        read_table(written(tmp_path, text), LOTS)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(KalbhavError, match=r"Cannot read .*lots\.csv"):
        read_table(tmp_path / "lots.csv", LOTS)


def test_a_column_can_be_named_in_any_script_and_another_ignored(tmp_path):
    path = written(tmp_path, "ରୈତ / Farmer,ଓଜନ,Qty\nAsha,4,9")
    assert read_table(path, LOTS, named={"quintals": "ଓଜନ"}).row(0)[1:3] == ("Asha", 4)
    assert read_table(path, LOTS, others="number", ignore=["ଓଜନ"]).columns == ["line", "owner", "quintals", "stored"]
    with pytest.raises(KalbhavError, match="no heading 'Wt'"):
        read_table(path, LOTS, named={"quintals": "Wt"})
    with pytest.raises(KalbhavError, match="Choose from owner, quintals, stored"):
        read_table(path, LOTS, named={"mass": "Qty"})


def test_what_was_left_unused_is_handed_back_row_by_row(tmp_path):
    text = "In the shed\nowner,Qty (q),Unit,Phone,Spare\nAsha,4,kg,98,\nFarmer,Qty\nRavi,3"
    table = read_user_table(written(tmp_path, text), LOTS, ignore=["phone"])
    assert table.unused.to_dict(as_series=False) == {"Unit": ["kg", None]}
    assert table.headings.rows() == [("owner", "Qty (q)", None), ("Farmer", "Qty", None)]
    assert table.titles == ["In the shed"]
