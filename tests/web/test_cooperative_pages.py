import io
import re
from base64 import b64decode
from dataclasses import replace

import polars as pl
import pytest
import xlsxwriter

from kalbhav.answers.language.catalogs import LANGUAGES
from kalbhav.answers.language.numbers import rupees
from kalbhav.web import guards
from tests.advice.districts import district
from tests.advice.invented import Market, drifting
from tests.web.sites import client_of, parsed, shown, village

ROOM = "/en/room/malur.html"
LOTS = "farmer,commodity,quintals\n=Asha,Onion,10\n<b>रवि</b>,प्याज़,5\n"
FORM = {"capacity": "12", "room_temperature": "0", "fee": "1", "lots": LOTS}


@pytest.fixture
def client(village_home):
    """With an allowance of requests of its own."""
    return client_of(village_home)


def typed_lots(page):
    return page.get_element_by_id("lots").text_content().removeprefix("\n")


def download_of(page):
    [link] = page.xpath("//a[@download]/@href")
    return pl.read_csv(b64decode(link.partition(",")[2]))


def workbook(*rows, start=0):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate(rows, start):
            sheet.write_row(line, 0, row)
    return file.getvalue()


def test_a_plan_says_what_was_read_and_left_out_and_gives_each_lots_figures(client):
    lots = "किसान,फसल,वज़न,मंडी\n#12,प्याज,1000 किलो,मालूर\n<b>रवि</b>,Onion,5 q,Nashik\nSita,Mango,2 q,\n"

    text = shown(parsed(client.post(ROOM, data=FORM | {"lots": lots})))

    assert "Store 10 quintals. The room has space for 12." in text
    assert "Line 4 (Sita) is left out. There is no forecast for Mango at Malur." in text
    assert "“1000 किलो” under “वज़न” was read as quintals: 10." in text
    assert re.search(r"#12 · Onion · Malur Store, and sell on .*? 10 quintals Likely gain over selling now \+₹", text)
    assert re.search(r"<b>रवि</b> · Onion · Nashik Sell now 5 quintals Likely gain if stored until .*? −₹", text)


def test_a_plan_is_for_its_own_market_when_the_state_has_a_namesake(serve):
    outlook = village()
    namesakes = replace(outlook, series=outlook.series.with_columns(pl.col("market").replace("Nashik", "Malur")))

    assert "Store 12 quintals." in shown(parsed(serve(namesakes).post(ROOM, data=FORM)))


def test_the_download_is_the_plan_on_screen_in_its_language(client):
    english, hindi = (parsed(client.post(f"/{code}/room/malur.html", data=FORM)) for code in ("en", "hi"))
    sheet, in_hindi = download_of(english), download_of(hindi)

    assert f"Likely gain over selling now +{rupees(sheet['lot_expected_gain'].sum())}" in shown(english)
    assert set(sheet["farmer"]) == {"'=Asha", "<b>रवि</b>"}
    assert in_hindi["क्विंटल"].to_list() == sheet["quintals"].to_list()
    assert re.findall("[A-Za-z]+", in_hindi.drop("किसान").write_csv().replace("°C", "")) == []
    assert pl.read_csv(client.post(ROOM, data=FORM | {"download": "csv"}).content).equals(sheet)


@pytest.mark.parametrize(
    "upload",
    [
        workbook(["Cold room"], [], ["Farmer", "Crop", "Kg"], ["Asha, Sr", "Onion", 1100]),
        "Farmer;Crop;Kg\nAsha, Sr;Onion;1100\n".encode("utf-8-sig"),
    ],
)
def test_an_upload_is_planned_and_becomes_the_typed_lots(client, upload):
    page = parsed(client.post(ROOM, data=FORM, files={"file": ("lots", upload)}))
    again = parsed(client.post(ROOM, data=FORM | {"lots": typed_lots(page)}))

    assert download_of(page).select("farmer", "quintals").rows() == [("Asha, Sr", 11)]
    assert download_of(again).equals(download_of(page))


@pytest.mark.parametrize(
    ("upload", "status", "message"),
    [
        (b"PK\x03\x04\xff\xfe", 400, "That file cannot be read"),
        (b"\xff\xfe\x00", 400, "That file cannot be read"),
        (workbook(["x"], start=900_000), 400, "That file cannot be read"),
        (workbook(["Farmer", "Crop", "Kg"], [], ["Asha", "Onion", "many"]), 400, "Line 3 “many” under “Kg”"),
        (b"x" * 2 * guards.LARGEST_BODY, 413, "A list may have up to 256 KB."),
    ],
    ids=["damaged", "not UTF-8", "sparse", "faulty", "large"],
)
def test_a_bad_or_large_upload_loses_nothing_that_was_typed(client, upload, status, message):
    page = parsed(client.post(ROOM, data=FORM, files={"file": ("lots.xlsx", upload)}), status)

    assert message in shown(page)
    assert (typed_lots(page), page.forms[0].fields["capacity"]) == (LOTS, "12")


def test_the_rate_limit_loses_nothing_that_was_typed(village_home, monkeypatch):
    monkeypatch.setattr(guards, "ROOM_PLANS_A_MINUTE", 1)
    client = client_of(village_home)

    _, refused = (client.post(ROOM, data=FORM) for _ in range(2))

    assert "retry-after" in refused.headers
    assert typed_lots(parsed(refused, 429)) == LOTS


@pytest.mark.parametrize(
    ("lots", "message"),
    [
        ("", "The lots cannot be read"),
        ("a,b\n1,2", "The lots cannot be read"),
        ("{", "The lots cannot be read"),
        (
            "\nfarmer,commodity,quintals\nAsha,Onion,-1",
            "Line 3 Give a number from 0.01 to 10,000. The column “quintals”",
        ),
        ("farmer,commodity,quintals\nAsha,Mango,1", "Line 2 There is no forecast for Mango at Malur."),
    ],
)
def test_bad_lots_get_their_cause_and_no_path_of_the_server(client, lots, message):
    page = parsed(client.post(ROOM, data=FORM | {"lots": lots}), 400)

    assert message in shown(page)
    assert "tmp" not in shown(page).lower()
    assert typed_lots(page) == lots


def test_a_column_that_stops_the_reading_can_be_left_out(client):
    form = FORM | {"lots": "farmer,crop,quintals,Date\nAsha,Onion,3,01/06/2024"}

    assert "The column “Date” seems to give" in shown(parsed(client.post(ROOM, data=form), 400))
    assert "Columns not used: Date." in shown(parsed(client.post(ROOM, data=form | {"ignore": "date"})))


def test_each_languages_example_plans_a_room_and_a_trip_with_no_english(serve, monkeypatch):
    monkeypatch.setattr(guards, "ROOM_PLANS_A_MINUTE", 100)
    client = serve(district(Market(cases=drifting(0.01)), Market("Far", 2900, km_north=40)))

    for code in set(LANGUAGES) - {"en"}:
        for kind in ("room", "trip"):
            path = f"/{code}/{kind}/home.html"
            example = "\n".join(parsed(client.get(path)).get_element_by_id("example").itertext())
            page = parsed(client.post(path, data=FORM | {"lots": example}))

            assert len(page.xpath("//div[@class='case']/details")) == 2, path
            assert set(re.findall("[A-Za-z]+", shown(page.xpath("//main")[0]))) <= {"C", "CSV"}, path


def test_a_trip_shows_its_distance_and_each_members_share(serve):
    client = serve(district(Market(), Market("Far", 2600, km_north=50)))

    text = shown(parsed(client.post("/en/trip/home.html", data={"lots": "name,crop,qtl\nA,Onion,3\nB,Onion,6"})))

    assert "send 9 quintals together to Far. That is 130 km there and back." in text
    assert "Vehicle mini truck Freight in all ₹1,365" in text
    assert "A Onion → Far 3 quintals Share of the freight ₹455" in text
