import json
from dataclasses import replace
from datetime import date

import pytest
import xlsxwriter

from kalbhav.advice import AdviceError, read_lot_list, read_lots
from kalbhav.advice.lot_list.codes import SENTENCES, ListFault, Reading
from kalbhav.advice.lot_list.matching import match_lots
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.answers.language.catalogs import LANGUAGES, Language
from kalbhav.runtime.errors import KalbhavError
from tests.advice.invented import Market, codes, outlook_of, values_of


@pytest.fixture
def read(tmp_path):
    def read_text(text, named=None, ignore=()):
        (tmp_path / "lots.csv").write_text(text, "utf-8")
        return read_lot_list(tmp_path / "lots.csv", named, ignore)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "farmer,commodity,quintals\nआशा,Tomato,2.5\n",
        "\ufeffCold room, July\n\nFarmer Name;CROP;Qty (qtl)\nआशा;Tomato;2,5\n\n",
        "Name\tCrop\tQuantity\nआशा\tTomato\t2.5\n",
        "farmer,crop,Quantity (kg)\nआशा,Tomato,250\n",
        "farmer,crop,Net weight in kgs\nआशा,Tomato,250\nTotal,,250\n",
        "Sep 2024\nfarmer,crop,Weight (kg)\nआशा,Tomato,250\n",
        "farmer,crop,Weight (kg)\n,,kg\nआशा,Tomato,250\n",
        "farmer,crop,tonnes\nआशा,Tomato,0.25\n",
        "farmer,crop,quintals,kg\nआशा,Tomato,,250\n",
        "farmer,crop,quintals,kg\nआशा,Tomato,2.5,250\n",
        "farmer,crop,quantity,unit\nआशा,Tomato,250,Kgs.\n",
        "farmer,crop,quintals,UOM\nआशा,Tomato,250,किलो\n",
        "farmer,crop,quintals\nआशा,Tomato,250 kg\n",
        "farmer,crop,weight\nआशा,Tomato,२५० किलो\n",
        "farmer,crop,weight\nआशा,Tomato,2 quintals 50 kg\n",
        "farmer,crop,qty\nआशा,Tomato,10 crates of 25 kg\n",
        "farmer,crop,Crates (25kg)\nआशा,Tomato,10\n",
        "farmer,crop,Quantity (50 kg bags)\nआशा,Tomato,5\n",
        "farmer,crop,Crates,Kg per crate\nआशा,Tomato,20,12.5\n",
        "farmer,crop,Bags,Bag weight (kg)\nआशा,Tomato,5,50\n",
        "farmer,crop,Crates,Weight (kg)\nआशा,Tomato,12,250\n",
        "farmer,crop,Quantity\n,,kg\nआशा,Tomato,250\n",
        "# brought in July\nS.No,Farmer,Village,Phone,Crop,Quintals,Rate (Rs/kg),Grade\n"
        "1,आशा,Kothur,9000000001,Tomato,2.5,18,T\n",
        "किसान का नाम,फ़सल,वज़न (किलो में)\nआशा,Tomato,250\n",
        "शेतकऱ्याचे नाव,पीक,प्रमाण,एकक\nआशा,Tomato,2.5,क्विंटल\n",
        "ರೈತರ ಹೆಸರು,ಬೆಳೆ,ತೂಕ (ಕೆಜಿ)\nआशा,Tomato,250\n",
        "ଚାଷୀ,ଫସଲ,ପରିମାଣ (କୁଇଣ୍ଟାଲ)\nआशा,Tomato,2.5\n",
        "விவசாயி பெயர்,பயிர்,எடை (கிலோ)\nआशा,Tomato,250\n",
        "రైతు పేరు,పంట,బరువు (కిలోలు),ధర\nआशा,Tomato,౨౫౦,9\n",
        "കർഷകന്റെ പേര്,വിള,തൂക്കം (കിലോ),വില\nआशा,Tomato,250,9\n",
        "ખેડૂતનું નામ,પાક,વજન (કિલો),ભાવ\nआशा,Tomato,૨૫૦,9\n",
        "ਕਿਸਾਨ ਦਾ ਨਾਂ,ਫਸਲ,ਵਜ਼ਨ (ਕਿਲੋ),ਭਾਅ\nआशा,Tomato,250,9\n",
        "চাষির নাম,ফসল,ওজন (কেজি),দাম\nआशा,Tomato,২৫০,9\n",
    ],
)
def test_lots_read_the_same_however_they_were_written(read, text):
    [lot] = read(text).lines
    assert replace(lot, line=0) == LotLine(0, "आशा", "Tomato", 2.5)


@pytest.mark.parametrize(
    ("heading", "cell", "field", "value"),
    [
        ("Age", "3", "age_days", 3),
        ("Age (weeks)", "2", "age_days", 14),
        ("Age in weeks", "2", "age_days", 14),
        ("Age (hours)", "48", "age_days", 2),
        ("Age", "1 week", "age_days", 7),
        ("उम्र (दिन)", "4", "age_days", 4),
        ("Shelf life (months)", "2", "keeps_days", 60),
        ("Date of harvest", "28/06/2024", "harvested", date(2024, 6, 28)),
        ("कटाई की तारीख", "2024-06-28", "harvested", date(2024, 6, 28)),
        ("Sell by", "15 Jul 2024", "cash_by", date(2024, 7, 15)),
        ("मंडी", "इंदौर", "market", "इंदौर"),
    ],
)
def test_ages_dates_and_places_are_read_with_their_units(read, heading, cell, field, value):
    [lot] = read(f"farmer,crop,quintals,{heading}\nAsha,Tomato,5,{cell}\n").lines
    assert getattr(lot, field) == value


@pytest.mark.parametrize(
    ("headings", "cells", "code", "named"),
    [
        ("Qty (crate)", "40", ListFault.NO_PACK_WEIGHT, "Qty (crate)"),
        ("Quantity,Unit", "40,बोरी", ListFault.NO_PACK_WEIGHT, "Quantity"),
        ("Weight", "3 maunds", ListFault.NO_PACK_WEIGHT, "Weight"),
        ("Qty (baskets)", "40", ListFault.NO_UNIT, "Qty (baskets)"),
        ("Weight", "40", ListFault.NO_UNIT, "Weight"),
        ("Quantity", "150", ListFault.NO_UNIT, "150"),
        ("Quantity,Unit", "40,", ListFault.NO_UNIT, "Quantity"),
        ("Quantity", "40\nBala,Onion,90 kg", ListFault.NO_UNIT, "40"),
        ("Quantity", "40\n\nNote: all in kg", ListFault.NO_UNIT, "40"),
        ("Quantity,Unit", "40,lbs", ListFault.NOT_A_WEIGHT, "lbs"),
        ("Quintals", "some", ListFault.NOT_A_WEIGHT, "Quintals"),
        ("kg,Remarks", "1,250", ListFault.NOT_A_WEIGHT, "kg"),
        ("Quintals", "150,kg", ListFault.STRAY_CELL, "kg"),
        ("Quintals,Remarks", "150,in kg", ListFault.UNUSED_COLUMN, "Remarks"),
        ("Quantity,Packing", "40,crates", ListFault.UNUSED_COLUMN, "Packing"),
        ("Quintals,Spoilt (kg)", "4,20", ListFault.UNUSED_COLUMN, "Spoilt (kg)"),
        ("Quintals,Brought", "4,28/06/2024", ListFault.UNUSED_COLUMN, "Brought"),
        ("Quintals,Sold at which mandi", "4,Malur", ListFault.UNUSED_COLUMN, "Sold at which mandi"),
        ("Quintals,Age (yrs)", "4,45", ListFault.UNUSED_COLUMN, "Age (yrs)"),
        ("Quintals,kg", "2,50", ListFault.RIVAL_COLUMNS, "Quintals"),
        ("Crates,Weight (kg)", "40,20", ListFault.RIVAL_COLUMNS, "Crates"),
        ("Quantity,Unit", "5 kg,quintal", ListFault.RIVAL_COLUMNS, "Unit"),
        ("Quintals", "", ListFault.EMPTY_CELL, "Quintals"),
        ("Quintals", "-4", ListFault.CELL_OUT_OF_RANGE, "Quintals"),
        ("Quintals,Age", "4,-1", ListFault.CELL_OUT_OF_RANGE, "Age"),
        ("Quintals,Age", "4,fresh", ListFault.NOT_DAYS, "Age"),
        ("Quintals,Harvest date", "4,last week", ListFault.NOT_A_DATE, "Harvest date"),
        ("Village", "Kothur", ListFault.NO_HEADER, "Village"),
    ],
)
def test_what_is_not_understood_stops_the_reading_and_is_named(read, headings, cells, code, named):
    with pytest.raises(AdviceError) as caught:
        read(f"Farmer,Crop,{headings}\nAsha,Tomato,{cells}\n")
    assert caught.value.note.code is code
    assert named in str(caught.value)


def test_a_title_that_names_a_unit_leaves_a_plain_quantity_in_doubt(read):
    with pytest.raises(AdviceError, match=r"Line 3: .* could be kg or quintals"):
        read("Stock in kilos\nFarmer,Crop,Quantity\nAsha,Tomato,40\n")


def test_options_settle_any_column(read):
    text = "চাষী,ফসল,ওজন,আনার দিন,Brought\nAsha,Tomato,250,2024-06-28,2024-06-29\n"
    named = {"farmer": "চাষী", "crop": "ফসল", "kg": "ওজন", "harvested": "আনার দিন"}
    assert read(text, named, ["brought"]).lines == [LotLine(2, "Asha", "Tomato", 2.5, harvested=date(2024, 6, 28))]
    with pytest.raises(KalbhavError, match="no heading 'Wajan'"):
        read(text, named | {"kg": "Wajan"})


def test_a_farmer_may_be_called_by_a_number(read):
    lots = read("farmer,crop,quintals\n#12,Onion,4\n# the rest come later\n7,Onion,5\n").lines
    assert [(lot.line, lot.farmer) for lot in lots] == [(2, "#12"), (4, "7")]


def test_the_reading_says_what_it_took(read):
    listed = read("farmer,crop,village,Qty,Unit\nAsha,Onion,Kothur,150,kg\nBala,Onion,Kothur,3,q\n")
    assert values_of(listed.read, Reading.LOTS_READ) == {"count": 2, "quintals": 4.5}
    assert values_of(listed.read, Reading.WEIGHT_READ) == {"cell": "150", "heading": "Qty", "quintals": 1.5}
    assert values_of(listed.read, Reading.COLUMNS_NOT_USED) == {"headings": "village"}
    assert Reading.TAKEN_AS_QUINTALS in codes(read("farmer,crop,Qty\nAsha,Onion,3\n").read)


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_examples_in_a_refusal_can_be_read_in_each_language(read, code):
    def example(fault):
        return Language(code).say(SENTENCES[fault], cell="", heading="").rpartition(": ")[2]

    rows = (f"Asha,Onion,{example(fault)}" for fault in (ListFault.NOT_A_WEIGHT, ListFault.NO_PACK_WEIGHT))
    assert [lot.quintals for lot in read("\n".join([example(ListFault.NO_HEADER), *rows])).lines] == [1.5, 1.6]


def test_a_workbook_is_read_with_its_dates(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "lots.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["Member", "Crop", "Kg", "Harvest date"])
        sheet.write_row(2, 1, [12, "Onion", 250, date(2024, 6, 2)])
    assert read_lots(tmp_path / "lots.xlsx") == [LotLine(3, "12", "Onion", 2.5, harvested=date(2024, 6, 2))]


def test_names_are_found_in_any_script_and_an_unknown_one_stops_no_other():
    series = outlook_of(Market("Indore"), Market("Indore", variety="Red"), Market("Dewas", commodity="Tomato")).series
    names = [("प्याज", "इंदौर"), ("Tomato", "Dewas"), ("Mango", None), ("onion", None), ("Tomato", None)]
    lines = [LotLine(line, "Asha", crop, 1, market) for line, (crop, market) in enumerate(names)]
    matched = match_lots(series, [*lines, LotLine(5, "Asha", "Onion", 1, variety="red")], "Indore", None, None)
    assert [(lot.line, rows) for lot, rows in matched.lots] == [(0, [0, 1]), (1, [2]), (3, [0, 1]), (5, [1])]
    assert [lot.line for lot in matched.left_out] == [2, 4]


def test_a_crop_that_is_priced_by_number_is_left_out():
    series = outlook_of(Market(), Market(commodity="Coconut")).series
    matched = match_lots(series, [LotLine(2, "Asha", "Coconut", 1), LotLine(3, "Bala", "Onion", 1)], "Home", None, None)
    assert [(lot.line, lot.reason.code) for lot in matched.left_out] == [(2, "priced_by_count")]


def test_real_lists_that_were_misread_are_read_or_refused(real_data):
    folder = real_data / "misread"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    for name in ("lots_unit_1.csv", "lots_hindi.csv"):
        assert [lot.quintals for lot in read_lots(folder / name)] == expected[name]["right"]["quintals"]
    assert read_lots(folder / "lots_age_1.csv")[0].harvested == date(2025, 3, 5)
    assert read_lots(folder / "lots_age_2.csv")[0].age_days == 14
    with pytest.raises(AdviceError, match="The lot has no weight"):
        read_lots(folder / "lots_unit_2.csv")
