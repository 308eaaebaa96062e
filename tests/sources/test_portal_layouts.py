"""The portals' layouts, with invented values."""

import json

import pytest

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.files import read_file
from tests.sources.reading import read_text, rows, workbook


def test_data_gov_in_headings_are_matched_in_any_order(tmp_path):
    reading = read_text(
        tmp_path,
        """
        Arrival_Date,Commodity,Commodity_Code,Market,Max_x0020_Price,Min_x0020_Price,Modal_x0020_Price,State
        17/02/2025,Onion,23,"APMC Banki ",1900,1500,1700,Odisha
        """,
    )
    assert rows(reading, "market", "min_price", "max_price", "modal_price", "unit", "source") == [
        ("APMC Banki", 1500, 1900, 1700, "quintal", "file")
    ]


def test_blank_market_and_date_are_as_above_but_arrivals_are_stated_once(tmp_path):
    reading = read_text(
        tmp_path,
        """
        Market,Arrival Date,Arrivals (Tonnes),Variety,Minimum Price(Rs./Quintal),Modal Price(Rs./Quintal),
        Banki,14/02/2009,7,Red,610,640,
        ,,,White,710,740,
        ,16/02/2009,3, ,NR,NR,
        Puri,16/02/2009,9,Red,810,840,
        """,
        state="Odisha",
        commodity="Onion",
    )
    assert rows(reading, "market", "date", "variety", "modal_price", "arrivals_tonnes") == [
        ("Banki", "2009-02-14", "Red", 640, 7),
        ("Banki", "2009-02-14", "White", 740, None),
        ("Banki", "2009-02-16", None, None, 3),
        ("Puri", "2009-02-16", "Red", 840, 9),
    ]


@pytest.mark.parametrize("quote", ['"', ""])
def test_date_wise_csv_takes_names_from_its_title_and_section_lines(tmp_path, quote):
    reading = read_text(
        tmp_path,
        f"""
        {quote}Date Wise Prices on May, 2026 for Commodity : Paddy(Common), State/UT : West Bengal{quote}
        Arrival Date,Arrivals (Metric Tonnes),Variety,Modal Price (Rs./Quintal)
        Market Name : Kalna APMC
        18/05/2026,4.5,Fine,2210
        ,,Common,2110
        Market Name : Bazar (Old), Katwa
        18/05/2026,2,Fine,2250
        """,
    )
    assert rows(reading, "state", "commodity", "market", "date", "modal_price") == [
        ("West Bengal", "Paddy(Common)", "Kalna APMC", "2026-05-18", 2210),
        ("West Bengal", "Paddy(Common)", "Kalna APMC", "2026-05-18", 2110),
        ("West Bengal", "Paddy(Common)", "Bazar (Old), Katwa", "2026-05-18", 2250),
    ]
    assert not reading.bad_rows


def test_a_section_line_may_come_before_each_header(tmp_path):
    page = "Market Name : {}\nArrival Date,Modal Price\n18/05/2026,{}\n"
    reading = read_text(
        tmp_path, page.format("Banki", 900) + page.format("Puri", 950), state="Odisha", commodity="Okra"
    )
    assert rows(reading, "market", "modal_price") == [("Banki", 900), ("Puri", 950)]


def test_sectioned_report_gives_commodity_state_and_date_and_drops_totals(tmp_path):
    reading = read_text(
        tmp_path,
        """
        "Daily Report (Weighted Average) on: 04-Mar-2026"

        Market Center,Arrivals,Unit of Arrivals,Variety,Modal Price,Unit of Price,Grade
        Commodity Group Name : Vegetables
        Spinach
        State/UT Name : Odisha
        Banki APMC,300,Bundle,Local,8.0,Rs./Bundle,Average
        Total,300,Bundle,,8.0,Rs./Bundle,
        Grand Total,300,Bundle,,8.0,Rs./Bundle,
        Onion
        State/UT Name : Bihar
        Ara APMC,2.5,Metric Tonnes,Red,1410.0,Rs./Quintal,FAQ
        """,
    )
    assert rows(reading, "state", "commodity", "date", "modal_price", "unit", "arrivals_tonnes", "weighted") == [
        ("Odisha", "Spinach", "2026-03-04", 8, "bundle", None, False),
        ("Bihar", "Onion", "2026-03-04", 1410, "quintal", 2.5, False),
    ]


def test_all_type_report_is_marked_weighted_and_its_footer_is_no_bad_row(tmp_path):
    reading = read_text(
        tmp_path,
        """
        ,,All Type of Report (All Grades) for 01-Feb-2022 to 03-Mar-2022,,
        State,Market,Commodity Group,Commodity,Date,Modal Price 01-02-2022 to 03-03-2022,Price Unit
        Odisha,Banki,Vegetables,Onion,07-02-2022,"1,911.50",Rs./Quintal

        Note:
        Prices are means = sum(arrivals * price) / sum(arrivals)
        """,
    )
    assert rows(reading, "commodity", "modal_price", "weighted") == [("Onion", 1911.5, True)]
    assert not reading.bad_rows


def test_price_and_arrival_reports_read_from_a_workbook_with_a_title(tmp_path):
    names, place = ["State/UT", "Market", "Commodity"], ["Odisha", "Banki", "Onion"]
    path = workbook(
        tmp_path,
        {
            "Prices": [
                ["Daily Price Report-01-02-2026 to 20-02-2026"],
                [*names, "Modal Price", "Price Unit", "Price Date"],
                [*place, "1,300.00", "Rs./Quintal", "17-02-2026"],
            ],
            "Arrivals": [
                ["Daily Arrival Report-01-02-2026 to 20-02-2026"],
                [*names, "Arrival Quantity", "Arrival Unit", "Arrival Date"],
                [*place, 12.5, "Metric Tonnes", "17-02-2026"],
            ],
        },
    )
    assert rows(read_file(path), "date", "modal_price", "arrivals_tonnes") == [
        ("2026-02-17", 1300, None),
        ("2026-02-17", None, 12.5),
    ]


def test_old_portal_pages_named_xls_take_each_state_from_their_titles(tmp_path):
    page = """Min,Max,Modal Price from {},Cuttack[Onion] from 01-Jan-2019To31-Dec-2019 (Total-1)<div><table>
        <tr><th>Sl no.</th><th>Market Name</th><th>Modal Price (Rs./Quintal)</th><th>Price Date</th></tr>
        <tr><td> 1 </td><td rowspan="2"><span>F&amp;V&nbsp;Yard</span></td><td>{}</td><td>03 Dec 2019</td></tr>
        <tr><td> 2 </td><td>NR</td><td>04 Dec 2019</td></tr></table></div>"""
    reading = read_text(tmp_path, page.format("Odisha", 4100) + page.format("West Bengal", 4200), "report.xls")
    assert rows(reading, "state", "market", "commodity", "date", "modal_price") == [
        ("Odisha", "F&V Yard", "Onion", "2019-12-03", 4100),
        ("West Bengal", "F&V Yard", "Onion", "2019-12-03", 4200),
    ]
    assert not reading.bad_rows


def test_nested_json_inherits_names_and_dates_but_not_totals(tmp_path):
    varieties = [{"arrivals": 2, "variety": "A", "modalPrice": 700}, {"arrivals": 3, "variety": "B", "modalPrice": 800}]
    document = {
        "title": "Prices for Commodity : Potato, State/UT : Bihar",
        "source": "data.gov.in",
        "columns": [{"key": "arrivalDate", "title": "Arrival Date"}],
        "markets": [
            {"marketName": "Ara", "dates": [{"arrivalDate": "18/01/2026", "total_arrivals": 5, "data": varieties}]}
        ],
    }
    reading = read_text(tmp_path, json.dumps(document), "reply.json")
    assert rows(reading, "state", "market", "commodity", "date", "modal_price", "arrivals_tonnes", "source") == [
        ("Bihar", "Ara", "Potato", "2026-01-18", 700, 2, "file"),
        ("Bihar", "Ara", "Potato", "2026-01-18", 800, 3, "file"),
    ]


def test_json_lines_may_change_their_keys_and_lack_some(tmp_path):
    records = [
        {"market": "Ara", "date": "2026-01-18", "modal_price": 700},
        {"market": "Ara", "modal_price": 710},
        {"Mandi": "Ara", "Date": "2026-01-20", "Rate (Rs/kg)": 7.2},
    ]
    reading = read_text(tmp_path, "\n".join(map(json.dumps, records)), "a.jsonl", state="Bihar", commodity="Potato")
    assert rows(reading, "modal_price") == [(700,), (720,)]
    assert list(map(str, reading.bad_rows)) == ["record 2: no date"]


@pytest.mark.parametrize("count", [1, 2])
def test_xml_records_are_found_inside_an_envelope(tmp_path, count):
    record = """<Table d:id="1"><State>Bihar</State><Market>Ara</Market><Commodity>Maize</Commodity><Variety/>
        <Arrival_Date>21/03/2018</Arrival_Date><Modal_x0020_Price>1111</Modal_x0020_Price></Table>"""
    text = f'<?xml version="1.0"?><d:Body xmlns:d="urn:d"><element name="State"/><Set>{record * count}</Set></d:Body>'
    assert rows(read_text(tmp_path, text, "feed.xml")) == [("Ara", "Maize", "2018-03-21", 1111)] * count


@pytest.mark.parametrize(
    "text",
    [
        "Market,Commodity,Month,Price\nBanki,Onion,January,900",
        "Market,Commodity,Date,Price\nBanki,Onion,Jan-2024,900\nBanki,Onion,Feb-2024,950",
        "Market,Commodity,Date,Price\nBanki,Onion,2024-01,900",
        'Wholesale Prices Monthly Analysis\nDistrict,"Prices March, 2024","Prices February, 2024"\nPuri,900,950',
        'Market,"Prices March, 2024",Change (Over Previous Month)\nPuri,900,2',
        "Market,Commodity,Date,Price\n" + "".join(f"Banki,Onion,2024-0{month}-01,900\n" for month in range(1, 9)),
    ],
)
def test_a_monthly_summary_is_refused_with_the_reason(tmp_path, text):
    with pytest.raises(KalbhavError, match=r"monthly.*download a daily"):
        read_text(tmp_path, text, state="Odisha")


def test_a_summary_with_days_across_and_no_markets_is_refused(tmp_path):
    with pytest.raises(KalbhavError, match="no markets"):
        read_text(tmp_path, 'Commodity,"Price on 03 Feb, 2026","Price on 02 Feb, 2026"\nOnion,900,950')
