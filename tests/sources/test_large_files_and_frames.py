import csv
import io
from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.files import QuoteFile, read_file, read_quotes
from kalbhav.sources.frames import quotes_from_frame
from kalbhav.sources.quote_columns import VOCABULARY
from kalbhav.sources.simulator import simulate
from kalbhav.tables.containers import columnar, delimited
from kalbhav.tables.writing import write_table
from tests.sources.reading import HEADER, PLACE, read_text, rows, written


@pytest.fixture(scope="module")
def quotes():
    simulated = simulate(markets=3, commodities=1, days=20)
    odd = simulated.head(3).with_columns(
        market=pl.Series(["=SUM(A1)", "-Yard, 'old'", '@"new"']),
        district=pl.lit(None, pl.String),
        unit=pl.Series(["bundle", "piece", "quintal"]),
        weighted=pl.Series([False, False, True]),
        source=pl.Series(["Survey", "data.gov.in", "agmarknet"]),
        modal_price=pl.Series([1.125, -1.0, None]),
        arrivals_tonnes=0.1 + 0.2,
    )
    return pl.concat([simulated, odd])


@pytest.mark.parametrize("name", ["quotes.csv", "quotes.parquet"])
def test_our_own_export_reads_back_unchanged(tmp_path, quotes, name):
    write_table(quotes, tmp_path / name)
    assert read_quotes(tmp_path / name).equals(quotes)


def test_simulated_quotes_stay_simulated_whatever_source_is_given(tmp_path, quotes):
    write_table(quotes, tmp_path / "quotes.csv")
    sources = read_quotes(tmp_path / "quotes.csv", source="survey")["source"].to_list()
    assert sources == ["simulated"] * (len(quotes) - 3) + ["survey"] * 3


def test_a_source_column_is_kept_but_cannot_claim_to_be_a_service(tmp_path):
    text = "Date,Rate,Source\n14/3/24,900,Survey\n15/3/24,900,Agmarknet site\n16/3/24,900,"
    assert rows(read_text(tmp_path, text, **PLACE), "source") == [("survey",), ("file",), ("file",)]


def test_the_benchmark_layout_reads_with_its_placeholders_as_unknown(tmp_path):
    row = {"series_id": "a|b", "ts": date(2024, 3, 5), "target": 900.0, "district": "NA", "grade": "NA"} | PLACE
    pl.DataFrame([row | {"cov_min_price": 800.0, "district_lgd": None, "simulated": True}]).write_parquet(
        tmp_path / "a"
    )
    assert rows(read_file(tmp_path / "a"), "date", "modal_price", "min_price", "district", "grade", "source") == [
        ("2024-03-05", 900, 800, None, None, "simulated")
    ]


def test_parquet_comes_in_bounded_pieces_with_its_rows_numbered_throughout(tmp_path, quotes, monkeypatch):
    monkeypatch.setattr(columnar, "PIECE_ROWS", 20)
    pl.concat([quotes, quotes.head(1).with_columns(modal_price=float("inf"))]).write_parquet(tmp_path / "a.parquet")
    file = QuoteFile(tmp_path / "a.parquet")
    pieces = list(file.pieces())
    assert max(map(len, pieces)) == 20
    assert pl.concat(pieces).equals(quotes)
    assert [bad.line for bad in file.bad_rows] == [len(quotes) + 1]


@pytest.mark.parametrize("size", [60, 80, 100])
def test_sections_blanks_and_line_numbers_carry_over_from_piece_to_piece(tmp_path, monkeypatch, size):
    page = 'Market: {}\nDate,Variety,Rate\n14/3/24,Red,900\n,"Big\nwhite",950\n15/3/24,Red,x\n,White,970\n'
    path = written(tmp_path, "Crop: Onion\nState: Odisha\n\n" + page.format("Banki") + page.format("Puri"))
    whole = read_file(path)
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", size)
    in_pieces = read_file(path)
    assert len(whole.quotes) == 6
    assert in_pieces.quotes.equals(whole.quotes)
    assert [bad.line for bad in in_pieces.bad_rows] == [9, 16]


def test_a_month_first_date_in_a_later_piece_still_refuses_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 60)
    with pytest.raises(KalbhavError, match="line 12"):
        read_text(tmp_path, f"{HEADER}\n" + "A,B,C,3/4/2024,900\n" * 10 + "A,B,C,3/24/2024,900")


@given(st.lists(st.lists(st.text('a1 ,;"\n', max_size=5), min_size=3, max_size=3), max_size=6))
def test_cells_are_those_that_the_csv_module_wrote(table):
    text = io.StringIO()
    table = [["Date", "Market", "Rate"], *table]
    csv.writer(text, lineterminator="\n").writerows(table)
    grids = delimited.read_delimited(io.StringIO(text.getvalue()), VOCABULARY)
    expected = [tuple(cell.replace("\n", " ").strip() or None for cell in row) for row in table]
    assert [row[:3] for grid in grids for row in grid.cells.rows()] == [row for row in expected if any(row)]


def test_pandas_and_polars_frames_give_the_same_quotes(quotes):
    for frame in (quotes, quotes.lazy(), quotes.to_pandas(), quotes.to_pandas().set_index("date")):
        assert quotes_from_frame(frame).equals(quotes)


def test_a_frame_may_have_everyday_names_mixed_cells_and_time_zones():
    frame = pd.DataFrame(
        {
            "Date": [datetime(2024, 3, 4, 18, 30, tzinfo=UTC), datetime(2024, 3, 6, tzinfo=UTC)],
            "Mandi": pd.Categorical(["Banki", "Puri"]),
            "Variety": [1121.0, float("nan")],
            "Price (Rs/kg)": [12.5, "₹13"],
            "Remarks": [{}, []],
        }
    )
    found = quotes_from_frame(frame, state="Odisha", commodity="Rice").select(
        "date", "market", "variety", "modal_price"
    )
    assert found.rows() == [(date(2024, 3, 5), "Banki", "1121", 1250), (date(2024, 3, 6), "Puri", None, 1300)]


def test_the_types_and_index_of_a_pandas_frame_change_nothing(tmp_path):
    days = pd.date_range("2024-03-04", periods=2)
    frame = pd.DataFrame({"date": days, "variety": ["1121", "Red"], "price": [1250.0, 1300.0]})
    place = {"state": "Odisha", "market": "Banki", "commodity": "Rice"}
    expected = quotes_from_frame(frame, **place)
    in_india = frame.assign(date=days.tz_localize("+05:30"))
    for other in (
        in_india,
        frame.set_index("date").rename_axis(None),
        frame.set_index(days + pd.Timedelta(days=9)),
        frame.assign(date=days.to_period("D")),
        frame.assign(variety=pd.Categorical([1121, "Red"])),
        frame.astype({"price": "Sparse[float]"}),
        frame.astype("category"),
        frame.convert_dtypes(dtype_backend="pyarrow"),
    ):
        assert quotes_from_frame(other, **place).equals(expected)
    in_india.to_parquet(tmp_path / "zoned.parquet")
    assert read_quotes(tmp_path / "zoned.parquet", **place).equals(expected)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ("prices.csv", "pandas or Polars"),
        (pl.DataFrame({"a": [1]}), "No table of prices"),
        (pl.DataFrame({"date": ["2024-03-05"], "price": [[1]]}), "holds List"),
        (pl.DataFrame({"date": ["2024-03-05"], "price": [1]}), "does not name the state"),
    ],
)
def test_a_frame_without_quotes_is_refused(frame, message):
    with pytest.raises(KalbhavError, match=message):
        quotes_from_frame(frame)
