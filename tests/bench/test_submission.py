import re

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest

from kalbhav.bench import forecast_files
from kalbhav.bench import submission as checker
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import QUANTILE_COLUMNS
from kalbhav.tables.writing import write_table

both_formats = pytest.mark.parametrize("name", ["s.parquet", "s.csv"])


def read(bench, rows, path):
    write_table(rows, path)
    return bench.read(path)


def test_a_folder_of_both_formats_in_any_order_is_read(bench, submission, quantiles, tmp_path):
    rows = submission.sample(fraction=1, shuffle=True, seed=0).select(reversed(submission.columns))
    rows.head(400).write_csv(tmp_path / "a [1].CSV")
    rows.slice(400).write_parquet(tmp_path / "b.parquet")
    rows.write_parquet(tmp_path / ".draft-1.parquet")
    (tmp_path / "notes.txt").write_text("not a table", encoding="utf-8")
    np.testing.assert_array_equal(bench.read(tmp_path), quantiles)


@both_formats
@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.cast({"origin": pl.String, "h": pl.Float32}),
        lambda rows: rows.cast({"origin": pl.Datetime("ns"), "series_id": pl.Categorical, "h": pl.Int8}),
        lambda rows: rows.rename({name: name[1:] for name in QUANTILE_COLUMNS}),
        lambda rows: rows.rename(str.upper).with_columns(note=pl.lit("x")),
    ],
)
def test_other_types_and_headings_give_the_same_forecasts(bench, submission, quantiles, tmp_path, name, change):
    np.testing.assert_array_equal(read(bench, change(submission), tmp_path / name), quantiles)


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: "My forecasts\n\n" + rows.write_csv(),
        lambda rows: "\ufeff" + rows.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n"),
        lambda rows: rows.write_csv(date_format="%d %b %Y") + "\n\n",
        lambda rows: rows.write_csv().replace(",", " , "),
    ],
)
def test_a_csv_as_a_spreadsheet_saves_it_gives_the_same_forecasts(bench, submission, quantiles, tmp_path, save):
    (tmp_path / "s.csv").write_bytes(save(submission).encode())
    np.testing.assert_array_equal(bench.read(tmp_path / "s.csv"), quantiles)


@both_formats
def test_missing_repeated_and_non_finite_rows_are_counted_with_examples(bench, submission, tmp_path, name):
    rows = submission.clone()
    rows[40, "q0.5"], rows[41, "q0.1"], rows[42, "q0.9"] = np.nan, np.inf, None
    with pytest.raises(KalbhavError) as refusal:
        read(bench, pl.concat([rows.slice(5), rows.tail(1)]), tmp_path / name)
    first, second, *_, last = (
        f"{series}, origin {day}" for series, day in bench.window_table.select("series_id", "origin").rows()
    )
    assert f"5 rows are missing, such as\n  {first}, h 1\n" in str(refusal.value)
    assert f"1 row is repeated, such as\n  {last}, h 30\n" in str(refusal.value)
    assert f"3 rows are non-finite or empty, such as\n  {second}, h 11\n" in str(refusal.value)


@both_formats
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (pl.col("h") - 1, "h cannot be read in 36 of 1,080 rows"),
        (pl.col("h") + 0.5, "whole number from 1 to 30"),
        (pl.lit("soon").alias("origin"), "YYYY-MM-DD"),
        (pl.col("series_id").str.to_lowercase(), "1,080 rows are for no window"),
    ],
)
def test_wrong_keys_are_explained(bench, submission, tmp_path, name, change, message):
    with pytest.raises(KalbhavError, match=message):
        read(bench, submission.with_columns(change), tmp_path / name)


@both_formats
def test_a_missing_column_is_named(bench, submission, tmp_path, name):
    with pytest.raises(KalbhavError, match=r"no column (for )?q0\.3"):
        read(bench, submission.drop("q0.3"), tmp_path / name)


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_text_in_any_parquet_encoding_is_read_up_to_its_limit(bench, submission, quantiles, tmp_path, encoding):
    def read_encoded(rows):
        options = {"use_dictionary": False, "column_encoding": {"series_id": encoding}}
        pq.write_table(rows.to_arrow(), tmp_path / "s.parquet", **options)
        return bench.read(tmp_path / "s.parquet")

    np.testing.assert_array_equal(read_encoded(submission), quantiles)
    with pytest.raises(KalbhavError, match="more than 1,000 bytes"):
        read_encoded(submission.with_columns(series_id=pl.lit("x" * 1001)))


def test_rows_for_other_windows_are_left_out_with_a_warning(bench, submission, quantiles, tmp_path, capsys):
    rows = pl.concat([submission, submission.head(2).with_columns(series_id=pl.lit("other"))])
    np.testing.assert_array_equal(read(bench, rows, tmp_path / "s.parquet"), quantiles)
    assert "2 rows are for no window of the benchmark, such as 'other'" in capsys.readouterr().err


def test_crossing_quantiles_are_kept_as_given_with_a_warning(bench, submission, quantiles, tmp_path, capsys):
    crossed = read(bench, submission.rename({"q0.1": "q0.9", "q0.9": "q0.1"}), tmp_path / "s.parquet")
    np.testing.assert_array_equal(crossed[:, :, 0], quantiles[:, :, -1])
    assert "crossing quantiles in 1,080 of 1,080 rows" in capsys.readouterr().err
    assert (bench.score(crossed, "m")["cov_80"] == 0).all()


def test_an_array_of_the_wrong_shape_or_with_nan_is_refused(bench, quantiles):
    with pytest.raises(KalbhavError, match=re.escape("It must be (36, 30, 9)")):
        bench.score(quantiles.transpose(0, 2, 1), "m")
    with pytest.raises(KalbhavError, match="36 rows are non-finite"):
        bench.score(np.where(np.arange(30)[:, None] == 3, np.nan, quantiles), "m")


@both_formats
@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 1000), ("MAX_BYTES", 5000), ("MAX_TEXT_BYTES", 20)])
def test_a_file_past_a_limit_is_refused(bench, submission, tmp_path, monkeypatch, name, limit, value):
    monkeypatch.setattr(forecast_files, limit, value)
    with pytest.raises(KalbhavError, match=f"more than {value:,} .*the limit"):
        read(bench, submission, tmp_path / name)


@pytest.mark.parametrize(("limit", "message"), [("MAX_FILES", "limit of 1"), ("MAX_ROWS", "rows too many")])
def test_a_folder_past_a_limit_is_refused(bench, submission, tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(checker, limit, 1)
    for name in ("a.parquet", "b.parquet"):
        submission.write_parquet(tmp_path / name)
    with pytest.raises(KalbhavError, match=message):
        bench.read(tmp_path)
