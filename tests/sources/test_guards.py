"""A file is read rightly, or stopped with advice that leads to the right result."""

import shlex
from datetime import date

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.archive.price_check import checked_pieces
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.sources.files import QuoteFile, read_file
from kalbhav.sources.heading_words import LANGUAGES
from kalbhav.sources.options import named_columns
from tests.sources import layouts
from tests.sources.layouts import HERE, TWO_CROPS, TWO_DAYS, TWO_MARKETS
from tests.sources.reading import PLACE, faults, read_text, rows, workbook, written


def imported(path, flags):
    """The rows that `import` would store in an empty home."""
    words = shlex.split(flags)
    pairs = [(flag[2:].replace("-", "_"), value) for flag, value in zip(words[::2], words[1::2], strict=True)]
    options = {name: value for name, value in pairs if name not in ("column", "ignore")}
    options["columns"] = named_columns([value for name, value in pairs if name == "column"])
    file = QuoteFile(path, **options, ignore=[value for name, value in pairs if name == "ignore"])
    file.quotes = pl.concat(checked_pieces(file, Archive(Home(path.parent / "home"))))
    assert faults(file) == []
    return sorted(rows(file))


def follow_advice(path, flags, named, advice):
    with pytest.raises(KalbhavError) as refusal:
        imported(path, flags)
    assert named in str(refusal.value)
    assert (advice or "") in str(refusal.value)
    return advice and imported(path, f"{flags} {advice}")


@pytest.mark.parametrize("name", layouts.ONE_SERIES)
def test_one_series_is_read_with_no_question(tmp_path, name):
    assert imported(written(tmp_path, layouts.ONE_SERIES[name]), HERE) == TWO_DAYS


@pytest.mark.parametrize("name", layouts.MARKETS)
def test_two_markets_are_told_apart(tmp_path, name):
    assert imported(written(tmp_path, layouts.MARKETS[name]), "--state Odisha --commodity Onion") == TWO_MARKETS


@pytest.mark.parametrize("name", layouts.CROPS)
def test_two_crops_are_told_apart(tmp_path, name):
    assert imported(written(tmp_path, layouts.CROPS[name]), "--state Odisha --market Banki") == TWO_CROPS


@pytest.mark.parametrize("name", layouts.STOPPED)
def test_a_doubt_stops_the_import_and_its_advice_gives_the_right_prices(tmp_path, name):
    text, named, advice = layouts.STOPPED[name]
    assert follow_advice(written(tmp_path, text), HERE, named, advice) == (advice and TWO_DAYS)


@pytest.mark.parametrize("name", layouts.BLENDED)
def test_rows_that_something_tells_apart_are_not_blended(tmp_path, name):
    text, named, advice = layouts.BLENDED[name]
    assert follow_advice(written(tmp_path, text), HERE, named, advice) == TWO_MARKETS


def test_sheets_and_lines_can_be_named_as_markets(tmp_path):
    prices = {"Banki": 1400, "Puri": 1450}
    book = workbook(tmp_path, {market: [["Date", "Rate"], ["17/3/25", rate]] for market, rate in prices.items()})
    for flags in (HERE, "--state Odisha --commodity Onion"):
        assert follow_advice(book, flags, "sheet", "--column sheets=market") == TWO_MARKETS
    lines = written(tmp_path, "Date,Rate\nBanki\n17/3/25,1400\nPuri\n17/3/25,1450")
    assert follow_advice(lines, HERE.replace("Banki", "Ours"), "'Puri'", "--column lines=market") == TWO_MARKETS


def test_a_table_in_an_unknown_language_needs_only_its_columns_named(tmp_path):
    path = written(tmp_path, "تاریخ,منڈی,قیمت\n17/03/2025,Banki,1400\n17/03/2025,Puri,1450")
    flags = "--state Odisha --commodity Onion"
    with pytest.raises(KalbhavError, match=r"'قیمت'.*--column .price=HEADING"):
        imported(path, flags)
    assert follow_advice(path, f"{flags} --column price=قیمت", "'Banki'", '--column "market=منڈی"') == TWO_MARKETS
    with pytest.raises(KalbhavError, match="no heading 'Mandi'"):
        imported(path, f"{flags} --column price=قیمت --column market=Mandi")


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.market.split(",")[0])
def test_each_language_has_a_whole_header(tmp_path, language):
    words = {part: listed.split(",")[0] for part, listed in language._asdict().items()}
    prices = [f"{words.pop(which)} {words['price']}" for which in ("lowest", "highest", "usual")]
    del words["price"]
    text = f"{','.join([*words.values(), *prices])}\nOdisha,Cuttack,Banki,Onion,Red,FAQ,17/03/2025,500,kg,9,17,14"
    assert read_text(tmp_path, text).quotes.rows() == [
        (
            "Odisha",
            "Cuttack",
            "Banki",
            "Onion",
            "Red",
            "FAQ",
            date(2025, 3, 17),
            900,
            1700,
            1400,
            0.5,
            "quintal",
            False,
            "file",
        )
    ]


def test_a_state_is_one_in_any_script_and_as_a_code(tmp_path):
    text = "State,Date,Rate\n" + "".join(f"{state},17/3/25,900\n" for state in ("ಕರ್ನಾಟಕ", "कर्नाटक", "KA", "Karnataka"))
    assert set(rows(read_text(tmp_path, text, **PLACE), "state")) == {("Karnataka",)}


def test_a_market_with_an_unknown_code_does_not_take_the_given_state(tmp_path):
    reading = read_text(
        tmp_path, "Market,Date,Rate\nAra (BR),17/3/25,900\nTal (XY),17/3/25,900\nPuri,17/3/25,900", **PLACE
    )
    assert rows(reading, "state", "market") == [("Bihar", "Ara"), ("Odisha", "Puri")]
    assert "'Tal (XY)'" in reading.bad_rows[0].reason


def test_a_line_that_starts_an_unreadable_day_ends_the_day_before(tmp_path):
    reading = read_text(tmp_path, "Crop,Rate\n17/03/2025\nOnion,1400\nTuesday\nOnion,1450", **PLACE)
    assert (rows(reading), faults(reading)) == (TWO_DAYS[:1], [(5, "cannot read the date 'Tuesday'")])


def test_a_title_that_contradicts_the_date_option_stops_until_it_is_ignored(tmp_path):
    text, options = "Sheet of 19/03/2025\nCrop,Rate\nOnion,1400", PLACE | {"date": date(2025, 3, 17)}
    with pytest.raises(KalbhavError, match='--ignore "19/03/2025"'):
        read_text(tmp_path, text, **options)
    assert rows(read_text(tmp_path, text, ignore=["19/03/2025"], **options)) == TWO_DAYS[:1]


def test_containers_and_arrivals_can_be_given_their_weights(tmp_path):
    text = "Date,Rate,Rate unit,Arrivals (bags)\n17/3/25,350,crate,100\n18/3/25,14.5,kg,40"
    assert '--unit "crate=25 kg"' in read_text(tmp_path, text, **PLACE).bad_rows[0].reason
    reading = read_text(tmp_path, text, unit="crate=25 kg", arrival_unit="50 kg", **PLACE)
    assert rows(reading, "modal_price", "arrivals_tonnes") == [(1400, 5), (1450, 2)]


def test_a_wide_workbook_and_a_wide_parquet_file_read_as_text_does(tmp_path):
    days = [date(2025, 3, 17), date(2025, 3, 18)]
    assert rows(read_file(workbook(tmp_path, {"March": [["Crop", *days], ["Onion", 1400, 1450]]}), **PLACE)) == TWO_DAYS
    pl.DataFrame({"date": days[:1], "Onion": [1400.0], "Potato": [1100.0]}).write_parquet(tmp_path / "a.parquet")
    assert rows(read_file(tmp_path / "a.parquet", state="Odisha", market="Banki")) == TWO_CROPS
