from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.files import read_file
from kalbhav.tables.dates import DateParser
from kalbhav.tables.numbers import NumberParser
from tests.sources.reading import PLACE, faults, read_text, rows, workbook


def numbers(*cells, semicolons=False):
    found = NumberParser().parse({"x": pl.Series(cells)}, semicolons=semicolons)["x"]
    return ["?" if unreadable else value for value, unreadable in zip(found.values, found.unreadable, strict=True)]


def days(*cells):
    return DateParser().parse(pl.Series(cells), str)[0].to_list()


def test_numbers_are_read_with_grouping_and_currency_signs():
    cells = ["1,250", "1,25,000.50", "₹1,250", "Rs. 1250/-", "1250 Rs", "INR 1 250", "-5", "−5", ".5", "1.2e3", "१२"]
    assert numbers(*cells) == [1250, 125000.5, 1250, 1250, 1250, 1250, -5, -5, 0.5, 1200, 12]


def test_marks_for_no_value_are_empty_and_anything_else_is_unreadable():
    assert numbers("NR", "-", "n/a", "N.A.", "nan", " ") == [None] * 6
    assert numbers("12-15", "1.2.3", "$5", "inf", "1e999", "abc", "12%", "5/3/24", "(5)", "1 2") == ["?"] * 10


def test_the_decimal_mark_is_learnt_from_cells_with_one_reading():
    assert numbers("12,5", "1.250", "1,250", semicolons=True) == [12.5, 1250, 1.25]
    assert numbers("12.5", "1.250", "1,250", semicolons=True) == [12.5, 1.25, 1250]


def test_one_slip_does_not_turn_thousands_commas_into_decimal_ones():
    assert numbers("1,250", "12,50") == [1250, "?"]


@given(st.lists(st.integers(0, 10**11), min_size=1, max_size=20), st.sampled_from([",.", ".,", " ,"]))
def test_any_amount_survives_being_written_with_either_mark(paise, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in paise]
    assert numbers(*cells) == [amount / 100 for amount in paise]


def test_the_usual_spellings_give_the_same_day():
    spellings = [
        *("05/03/2024", "5-3-24", "5.3.2024", "2024-03-05", "2024/3/5", "20240305", "05032024", "'05/03/2024"),
        *("05-Mar-24", "5 March 2024", "5th Mar, 2024", "Mar 5, 2024", "05MAR2024", "Tuesday, 5 March 2024"),
        *("45356", "45356.75", "1709596800000", "1709596800", "Tue 05/03/2024", "05/03/2024 5:30 PM"),
        *("2024-03-05T23:59:59.000", "2024-03-04T18:30:00Z", "2024-03-05 00:00:00+05:30"),
    ]
    assert days(*spellings) == [date(2024, 3, 5)] * len(spellings)


def test_what_is_not_a_whole_date_is_not_guessed():
    assert days("5/3", "March 2024", "2024", "30/02/2024", "5/3/202", "today", "1/2/3/4") == [None] * 7


@given(
    st.lists(st.dates(date(1980, 1, 1), date(2060, 1, 1)), min_size=1, max_size=20),
    st.sampled_from(["%d/%m/%Y", "%d-%m-%y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%d", "%Y%m%d", "%d.%m.%Y %H:%M"]),
)
def test_any_date_survives_being_written(dates, spelling):
    assert days(*(day.strftime(spelling) for day in dates)) == dates


def sheet(*dates):
    return "Date,Rate\n" + "".join(f"{day},900\n" for day in dates)


def test_month_first_dates_are_refused_until_the_order_is_given(tmp_path):
    text = sheet("3/5/2024", "3/14/2024")
    with pytest.raises(KalbhavError, match=r"'3/14/2024' \(line 3\) is month-first.*--date-order month-first"):
        read_text(tmp_path, text, **PLACE)
    assert rows(read_text(tmp_path, text, date_order="month-first", **PLACE), "date") == [
        ("2024-03-05",),
        ("2024-03-14",),
    ]


def test_mixed_orders_are_refused_and_with_an_order_the_misfits_are_bad_rows(tmp_path):
    text = sheet("13/3/2024", "3/14/2024")
    with pytest.raises(KalbhavError, match=r"mix two orders.*line 2.*line 3"):
        read_text(tmp_path, text, **PLACE)
    assert faults(read_text(tmp_path, text, date_order="day-first", **PLACE)) == [
        (3, "cannot read the date '3/14/2024'")
    ]


def test_dates_that_never_show_their_order_are_day_first_and_say_so(tmp_path):
    reading = read_text(tmp_path, sheet("3/5/2024"), **PLACE)
    assert rows(reading, "date") == [("2024-05-03",)]
    assert "read day first" in reading.notes[0]


def test_date_cells_that_a_spreadsheet_swapped_are_noticed_and_can_be_swapped_back(tmp_path):
    typed = [date(2024, 3, 10) + timedelta(days) for days in range(5)]
    cells = [date(2024, day.day, day.month) if day.day <= 12 else f"{day:%d/%m/%Y}" for day in typed]
    path = workbook(tmp_path, {"Rates": [["Date", "Rate"], *([cell, 900] for cell in cells)]})
    with pytest.raises(KalbhavError, match="--date-order swapped"):
        read_file(path, **PLACE)
    assert read_file(path, date_order="swapped", **PLACE).quotes["date"].to_list() == typed


def read_prices(tmp_path, headings, *rows):
    return read_text(tmp_path, "\n".join([headings, *rows]), state="Odisha", market="Banki", commodity="Onion")


@pytest.mark.parametrize(
    "unit", ["1/2 kg", "½ kg", "half a kg", ".5 kg", "2,5 kg", "10-12 kg", "20 x 2 kg", "half dozen", "thousand nuts"]
)
def test_an_amount_that_is_not_one_plain_number_is_never_guessed(tmp_path, unit):
    reading = read_prices(tmp_path, "Date,Rate,Unit", f'14/03/2024,12,"{unit}"', "15/03/2024,12,0.5 kg")
    assert (reading.quotes["modal_price"].to_list(), reading.bad_count) == ([2400], 1)
    with pytest.raises(KalbhavError, match="no known unit"):
        read_prices(tmp_path, f'Date,"Rate (Rs per {unit})"', "14/03/2024,12")


@pytest.mark.parametrize("scale", ["'000", "thousand", "lakh"])
def test_figures_in_thousands_are_not_taken_as_they_stand(tmp_path, scale):
    quotes = read_prices(tmp_path, f"Date,Rate (Rs/1000 kg),Arrivals ({scale} tonnes)", "14/03/2024,9000,5").quotes
    assert quotes.select("modal_price", "arrivals_tonnes").rows() == [(900, None)]
    with pytest.raises(KalbhavError, match="no known unit"):
        read_prices(tmp_path, f"Date,Rate (Rs {scale}/tonne)", "14/03/2024,12")


def test_a_heading_may_say_that_the_year_comes_first(tmp_path):
    quotes = read_prices(tmp_path, "Date (yy-mm-dd),Rate", "24-03-14,1200", "2024-03-15,1200").quotes
    assert quotes["date"].to_list() == [date(2024, 3, 14), date(2024, 3, 15)]


def test_month_ends_alone_are_a_monthly_summary(tmp_path):
    ends = [f"{date(2024, month, 1) - timedelta(days=1)},1200" for month in range(1, 7)]
    with pytest.raises(KalbhavError, match="the last of a month"):
        read_prices(tmp_path, "Date,Rate", *ends)
