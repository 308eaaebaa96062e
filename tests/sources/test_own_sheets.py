"""Sheets as people type them."""

from datetime import date, datetime

import pytest

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.files import read_file, read_quotes
from tests.sources.reading import HEADER, PLACE, faults, read_text, rows, workbook, written

SAME_TWO_QUOTES = {
    "everyday names": "Date,Mandi,Crop,Rate\n14/03/2024,Banki,Onion,1250\n15/03/2024,Puri,Onion,1300",
    "capitals and tabs": "BHAV\tFASAL\tMANDI NAME\tTARIKH\r\n1250\tOnion\tBanki\t14-3-24\r\n"
    "1300\tOnion\tPuri\t15-3-24\r\n",
    "hindi": "दिनांक,मंडी,फसल,भाव (रु/किलो)\n१४/०३/२०२४,Banki,Onion,१२.५०\n15 मार्च 2024,Puri,Onion,13",
    "per kg in the header": "Date,Market,Item,Price (Rs/kg)\n14 Mar 2024,Banki,Onion,12.5\n15 Mar 2024,Puri,Onion,₹13",
    "unit in a column": "Date,Market,Item,Rate,Unit\n14.03.2024,Banki,Onion,12.5,Kg\n15.03.2024,Puri,Onion,1300,Qtl",
    "unit in the cell": "Date,Market,Item,Rate\n14/3/24,Banki,Onion,Rs.12.50/kg\n"
    '15/3/24,Puri,Onion,"₹ 1,300/- per quintal"',
    "per 20 kg": "Date,Market,Item,Rate per 20 kg\n14/3/24,Banki,Onion,250\n15/3/24,Puri,Onion,260/-",
    "unit in the title": "Our rates (Rs per kg)\n\nDate,Market,Item,Rate\n14/3/24,Banki,Onion,12.5\n"
    "15/3/24,Puri,Onion,13",
    "row of units": "Date,Market,Item,Rate\ndd/mm/yy,,,Rs/kg\n14/3/24,Banki,Onion,12.5\n15/3/24,Puri,Onion,13",
    "two-row header": "Date,Market,Item,Price (Rs/kg),,\n,,,Min,Max,Modal\n14/3/24,Banki,Onion,1,20,12.5\n"
    "15/3/24,Puri,Onion,1,20,13",
    "decimal commas": "sep=;\nDate;Market;Item;Rate\n14/3/24;Banki;Onion;1.250,00\n15/3/24;Puri;Onion;1.300",
    "spaces and quotes": 'Date, Market, Item, Rate\n14/3/24, "Banki", Onion , "1,250"\n\n,,,\n'
    "15/3/24, Puri, Onion, 1300\n",
    "a table from a chat": "| Date | Market | Item | Rate |\n|---|---|---|---|\n| 14/3/24 | Banki | Onion | 1250 |\n"
    "| 15/3/24 | Puri | Onion | 1300 |",
    "pasted pages": "Rates\nDate,Market,Item,Rate\n14/3/24,Banki,Onion,1250\nPage 1 of 2\nRates\n"
    "\ufeffDate,Market,Item,Rate\n"
    "15/3/24,Puri,Onion,1300\nPage 2 of 2",
    "pages that differ": "Date,Market,Item,Rate\n14/3/24,Banki,Onion,1250\nSl,Crop,Rs/kg,Mandi,Date\n"
    "1,Onion,13,Puri,15/3/24",
    "ditto marks": "Date,Market,Item,Rate\n14/3/24,Banki,Onion,1250\n15/3/24,Puri,-do-,1300",
    "a day to a section": "Crop:,Onion\nMarket,Rate\nDate: 14/03/2024\nBanki,1250\n15 March 2024\nPuri,1300",
    "a market to a section": "Date,Item,Rate\nBanki\n14/3/24,Onion,1250\n\nPuri\n15/3/24,Onion,1300",
    "sections with remarks": "Date,Item,Rate,Note\nMandi: Banki,,,checked\n14/3/24,Onion,1250\nMandi:,Puri\n"
    "15/3/24,Onion,1300",
    "a market above its rows": "Market,Date,Item,Rate\nBanki,,,\n,14/3/24,Onion,1250\nPuri,,,\n,15/3/24,Onion,1300",
    "total and average": "No,Date,Market,Item,Rate\n1,14/3/24,Banki,Onion,1250\n2,15/3/24,Puri,Onion,1300\n"
    "Total,,,,2550\n,,,Average,1275",
    "dates in parts": "Year,Month,Day,Market,Item,Rate\n2024,3,14,Banki,Onion,1250\n2024,Mar,15,Puri,Onion,1300",
    "stray quotes": 'Date,Market,Item,Rate,Remark\n14/3/24,Banki,Onion,1250,"wet\n15/3/24,Puri,Onion,1300,2" bulbs',
    "stated month-first": "Date (mm/dd/yyyy),Market,Item,Rate\n3/14/2024,Banki,Onion,1250\n3/15/2024,Puri,Onion,1300",
}


@pytest.mark.parametrize("name", SAME_TWO_QUOTES)
def test_a_sheet_reads_the_same_however_it_is_typed(tmp_path, name):
    reading = read_text(tmp_path, SAME_TWO_QUOTES[name], state="Odisha")
    assert rows(reading) == [("Banki", "Onion", "2024-03-14", 1250), ("Puri", "Onion", "2024-03-15", 1300)]
    assert faults(reading) == []


def test_bad_rows_are_left_out_with_their_lines_and_reasons(tmp_path):
    reading = read_text(
        tmp_path,
        f"""
        Title

        {HEADER}
        Odisha,"Banki
        yard",Onion,13/03/2024,900
        Odisha,Banki,Onion,31/02/2024,900
        Odisha,Banki,Onion,14/03/2024,950-90
        Odisha,Banki,Onion,15/03/2024,1,250
        Odisha,Banki,Onion,16/03/2204,900
        Odisha,,Onion,17/03/2024,900
        oops
        Odisha,Banki,Onion,18/03/2024,900/crate
        Odisha,Banki,Onion,19/03/2024,NR
        Odisha,Banki,Onion,20/03/2024,-5
        Odisha,Ban
        """,
    )
    assert rows(reading, "market", "modal_price") == [("Banki yard", 900), ("Banki", -5)]
    causes = ["'31/02/2024'", "'950-90'", "more cells", "2204", "no market", "'oops'", "'/crate'", "not a row"]
    assert [line for line, _ in faults(reading)] == [6, 7, 8, 9, 10, 11, 12, 15]
    assert all(cause in reason for cause, (_, reason) in zip(causes, faults(reading), strict=True))
    assert reading.bad_count == 8
    assert "Rows with neither a price nor arrivals: 1." in reading.notes


@pytest.mark.parametrize("spare", ["Remarks", "note", "District", "Source"])
@pytest.mark.parametrize("typed", ["1,250", "1,250,", "Rs. 12,050.50"])
def test_a_price_whose_comma_spills_into_a_column_of_words_is_a_bad_row(tmp_path, spare, typed):
    reading = read_text(tmp_path, f"Date,Rate,{spare}\n13/3/24,900,\n14/3/24,{typed}", **PLACE)
    assert rows(reading, "modal_price") == [(900,)]
    assert faults(reading) == [(3, "a number seems cut in two by its comma; write it without one")]


@pytest.mark.parametrize(
    "text",
    [
        "Date,Rate,Bags\n14/3/24,12,250",
        "Date,Rate,Variety\n14/3/24,12,147",
        "Date;Rate;Note\n14/3/24;12;250",
        "Date,Rate,Note\n14/3/24,12,250 bags",
    ],
)
def test_a_low_price_beside_another_number_is_kept(tmp_path, text):
    assert rows(read_text(tmp_path, text, **PLACE), "modal_price") == [(12,)]


def test_a_name_between_pages_that_was_not_used_is_shown(tmp_path):
    reading = read_text(tmp_path, "Red\nDate,Rate\n14/3/24,900\n\nWhite\nDate,Rate\n15/3/24,800", **PLACE)
    assert faults(reading) == [(5, "not a row of the table: 'White'")]


def test_a_single_lost_date_is_not_taken_from_the_row_above(tmp_path):
    reading = read_text(tmp_path, "Date,Rate\n14/3/24,900\n,950\n16/3/24,990", **PLACE)
    assert faults(reading) == [(3, "no date")]


def test_an_unknown_district_is_not_taken_from_the_row_above(tmp_path):
    text = "District,Market,Date,Rate\nCuttack,Banki,14/3/24,900\n,,15/3/24,910\n,Puri,14/3/24,950"
    assert rows(read_text(tmp_path, text, **PLACE), "district") == [("Cuttack",), ("Cuttack",), (None,)]


def test_from_python_bad_rows_give_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="line 3: cannot read the price 'x'"):
        assert len(read_quotes(written(tmp_path, "Date,Rate\n14/3/24,900\n15/3/24,x"), **PLACE)) == 1


def test_bundles_and_pieces_keep_their_unit(tmp_path):
    text = "Date,Min,Rate\n14/3/24,5,8 per bunch\n15/3/24,48,60/dozen\n16/3/24,1,9000 per 1000 nuts\n17/3/24,20,21/kg"
    assert rows(read_text(tmp_path, text, **PLACE), "min_price", "modal_price", "unit") == [
        (5, 8, "bundle"),
        (4, 5, "piece"),
        (0.001, 9, "piece"),
        (2000, 2100, "quintal"),
    ]


@pytest.mark.parametrize(
    ("text", "tonnes"),
    [
        ("Date,Rate,Arrivals (Qtl)\n14/3/24,900,250", 25),
        ("Date,Rate,Qty (kg)\n14/3/24,900,250", 0.25),
        ("Date,Rate,Arrivals\n14/3/24,900,250 q", 25),
        ("Date,Rate,Arrivals,Unit\n14/3/24,900,250,Quintal", 25),
        ("Date,Rate,Arrivals,Unit\n14/3/24,900,250,Rs./Quintal", 250),
        ("Date,Rate,Arrivals,Unit\n14/3/24,900,250,Tonnes", 250),
        ("Day,Rate (Rs/qtl),Arrivals,Unit\n14/3/24,900,250,kg", 0.25),
        ("Date,Rate,Arrivals (bags)\n14/3/24,900,250", None),
        ("Date,Rate,Arrivals (50 kg bags)\n14/3/24,900,250", 12.5),
    ],
)
def test_arrivals_become_tonnes_or_are_left_out(tmp_path, text, tonnes):
    assert rows(read_text(tmp_path, text, **PLACE), "modal_price", "arrivals_tonnes") == [(900, tonnes)]


def test_low_prices_without_a_unit_point_to_the_option_that_converts_them(tmp_path):
    text = "Date,Rate\n14/3/24,12.1"
    with pytest.warns(UserWarning, match='unit="kg"'):
        read_quotes(written(tmp_path, text), **PLACE)
    assert rows(read_text(tmp_path, text, unit="kg", **PLACE), "modal_price") == [(1210,)]


def test_an_option_never_overrides_what_the_file_says(tmp_path):
    reading = read_text(tmp_path, f"{HEADER}\nBihar,Ara,Maize,14/3/24,900", state="Odisha", date=date(2020, 1, 1))
    assert rows(reading, "state", "date") == [("Bihar", "2024-03-14")]
    assert "--state was not used" in reading.notes[0]


def test_a_sheet_of_one_day_takes_the_date_option_but_not_the_day_it_was_printed(tmp_path):
    text = "Printed on 20/03/2024\nMarket,Rate\nBanki,900"
    with pytest.raises(KalbhavError, match="--date YYYY-MM-DD"):
        read_text(tmp_path, text, **PLACE)
    assert rows(read_text(tmp_path, text, date=date(2024, 3, 14), **PLACE), "date") == [("2024-03-14",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Rate\n14/3/24,900", "Add --state NAME --market NAME --commodity NAME"),
        ("State,Market,Crop,Date,Rate (Rs/crate)\nA,B,C,14/3/24,900", r"'Rate \(Rs/crate\)' has no known unit"),
        ("State,Market,Crop,Date,Price ($/kg)\nA,B,C,14/3/24,9", "no known unit"),
        ("State,Market,Crop,Date,Rate (am),Rate (pm)\nA,B,C,14/3/24,900,800", r"Both 'Rate \(am\)' and"),
        ("State,Market,Crop,Date,Max\nA,B,C,14/3/24,900", "no modal price"),
        ("State;Market;Crop;Date;Rate\nA;B;C;14/3/24;1.250", "could mean 1250 or 1.25"),
        ("State;Market;Crop;Date;Rate;Arrivals\nA;B;C;14/3/24;900;2.400", "could mean 2400 or 2.4"),
        ("State,Market,Crop,Date,Rate\nA,B,C,14/3/24,1.250", "could mean 1250 or 1.25"),
        (f"{HEADER}\nA,,C,14/3/24,900", "line 2: no market.*add --market"),
        ("Bihar,Ara,Maize,14/3/24,900", "needs a header row"),
        (HEADER, "no row with a price"),
        (f"{HEADER}\nA,B,C,soon,900", "line 2: cannot read the date 'soon'"),
        (b"", "empty"),
        (f"{HEADER}\nA,Bé,C,14/3/24,900".encode("cp1252"), "not UTF-8.*Save it as"),
        (f"{HEADER}\nA,B,C,14/3/24,900".encode("utf-16"), "not UTF-8.*Save it as"),
        (b"%PDF-1.7", "PDF"),
    ],
)
def test_a_file_that_cannot_be_read_safely_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(KalbhavError, match=f"prices.csv.*{message}"):
        read_text(tmp_path, text)


def test_every_visible_sheet_of_prices_is_read(tmp_path):
    header = [None, "Date", "Market", "Crop", "Rate"]
    sheets = {
        "Read me": [["Ask the clerk"]],
        "March": [[], ["Rates"], header, [None, date(2024, 3, 14), "Banki", "Onion", 1250.5], [None, "x", "A", "B", 1]],
        "April": [
            header,
            [None, datetime(2024, 4, 2, 17, 30), "Puri", "Okra", "1,300"],
            [None, 45385, "Puri", "Okra", 9],
        ],
        "05-05-2024": [["Market", "Crop", "Rate"], ["Puri", "Okra", 1400]],
        "Summary": [["Crop", "Average price"], ["Onion", 1250]],
        "Old": [header, [None, date(2020, 3, 14), "Banki", "Onion", 1]],
        "Blank": [],
    }
    reading = read_file(workbook(tmp_path, sheets, hidden=["Old"]), state="Odisha")
    assert rows(reading) == [
        ("Banki", "Onion", "2024-03-14", 1250.5),
        ("Puri", "Okra", "2024-04-02", 1300),
        ("Puri", "Okra", "2024-04-03", 9),
        ("Puri", "Okra", "2024-05-05", 1400),
    ]
    assert list(map(str, reading.bad_rows)) == ["sheet 'March', row 5: cannot read the date 'x'"]
    assert "'Summary'" in reading.notes[0]
    assert "'Read me'" in reading.notes[-1]


def test_sheets_named_after_crops_are_read_together_or_one_at_a_time(tmp_path):
    path = workbook(
        tmp_path, {crop: [["Date", "Rate"], ["14/3/24", rate]] for crop, rate in [("Onion", 900), ("Okra", 800)]}
    )
    for options in (PLACE, PLACE | {"commodity": None}):
        assert rows(read_file(path, **options), "commodity", "modal_price") == [("Onion", 900), ("Okra", 800)]
    assert rows(read_file(path, sheet="onion", **PLACE), "modal_price") == [(900,)]
    with pytest.raises(KalbhavError, match="Choose from 'Onion', 'Okra'"):
        read_file(path, sheet="Yam", **PLACE)
