import json
import pickle
import shutil
from datetime import date, timedelta
from statistics import NormalDist

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kalbhav.bench import QUANTILES, Benchmark
from kalbhav.bench.comparison import compare
from kalbhav.runtime.errors import KalbhavError
from tests.bench.folders import HELDOUT, ORIGINS, write_folder

SCORE_COLUMNS = ["model", "h", "slice", "wql", "mase", "cov_80", "dir_acc_7d", "n_windows", "win_rate"]


@pytest.mark.parametrize("suite", ["top-2019", "pulses-2015", "karnataka-2023"])
def test_a_real_suite_is_reproduced(kalbhav, real_data, suite):
    assert kalbhav("bench", "evaluate", real_data / "suites" / suite).out.endswith("\nREPRODUCED\n")


def test_without_its_forecasts_a_real_suite_has_the_same_windows(real_data, tmp_path):
    suite = real_data / "suites" / "karnataka-2023"
    for name in ("splits.json", "series/all.parquet"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(suite / name, tmp_path / name)
    assert_frame_equal(Benchmark(tmp_path).window_table, Benchmark(suite).window_table)


def test_the_cards_toy_forecaster_is_scored_as_pandas(published):
    bench = Benchmark(str(published))
    z = np.array([NormalDist().inv_cdf(q) for q in QUANTILES])
    scores = bench.score(bench.last[:, None, None] * (1 + 0.05 * np.sqrt(np.arange(1, 31)[:, None]) * z), "toy")
    assert isinstance(scores, pd.DataFrame)
    assert list(scores.columns) == SCORE_COLUMNS
    assert list(scores["h"]) == [7] * 5 + [14] * 5 + [30] * 5
    assert list(scores["slice"][:5]) == ["all", "heldout", "indist", "cclass=spice", "cclass=top"]
    assert (scores["dir_acc_7d"] == 0).all()
    assert (scores["win_rate"] > 0.8).all()


def test_each_row_of_the_arrays_is_that_windows_prices(bench, rows):
    assert list(bench.windows.columns) == ["series_id", "origin", "state", "cclass", "heldout"]
    assert (bench.windows["heldout"] == (bench.windows["state"] == HELDOUT)).all()
    for row in (0, 17, len(bench.windows) - 1):
        window = bench.windows.iloc[row]
        price_on = dict(rows.filter(series_id=window["series_id"]).select("ts", "target").iter_rows())
        prices = [price_on.get(window["origin"].date() + timedelta(day), np.nan) for day in range(-512, 30)]
        np.testing.assert_array_equal(np.r_[bench.context[row], bench.actual[row]], prices)
        assert bench.last[row] == [price for price in prices[:512] if not np.isnan(price)][-1]


def test_a_window_needs_a_price_in_the_30_days_before_and_in_the_30_from_its_origin(tmp_path):
    offsets = {"both": (-30, 29), "stale": (-31, 0), "silent": (-1, 30)}
    days = [(f"mandi|S|D|{name}|Onion|V", ORIGINS[0] + timedelta(day)) for name in offsets for day in offsets[name]]
    rows = pl.DataFrame(days, schema=["series_id", "ts"], orient="row").with_columns(target=100.0)
    windows = Benchmark(write_folder(tmp_path, rows)).window_table
    assert windows.filter(origin=ORIGINS[0])["series_id"].to_list() == ["mandi|S|D|both|Onion|V"]


def test_the_windows_are_those_that_every_model_forecast(published, bench):
    file = published / "forecasts" / "close" / f"{ORIGINS[0]}.parquet"
    pl.read_parquet(file.read_bytes()).slice(30).write_parquet(file)
    fewer = Benchmark(published)
    assert_frame_equal(fewer.window_table, bench.window_table.slice(1))
    assert "Left out 1 windows" in fewer.assumptions[0]


def test_a_changed_forecast_is_not_reproduced_and_its_cells_are_listed(kalbhav, published):
    assert "REPRODUCED" in kalbhav("bench", "evaluate", published).out
    file = published / "forecasts" / "close" / f"{ORIGINS[1]}.parquet"
    rows = pl.read_parquet(file.read_bytes())
    rows[rows["target"].is_not_null().arg_true()[-1], "q0.9"] += 500
    rows.write_parquet(file)
    assert "REPRODUCED" not in kalbhav("bench", "evaluate", published, expect=1).out
    result = kalbhav("bench", "evaluate", published, "--json", expect=1).json
    assert not result["reproduced"]
    assert ("close", 30, "all", "wql") in {tuple(cell.values())[:4] for cell in result["differences"]}
    assert {(cell["model"], cell["h"]) for cell in result["differences"]} == {("close", 30)}


def test_a_model_that_is_gone_from_the_forecasts_is_not_reproduced(kalbhav, published):
    shutil.rmtree(published / "forecasts" / "close")
    assert "cells differ" in kalbhav("bench", "evaluate", published, expect=1).err


def test_a_submission_gets_the_scores_of_the_same_published_forecasts(kalbhav, published, submission, tmp_path):
    submission.write_parquet(tmp_path / "mine.parquet")
    command = ["bench", "evaluate", published, "--submission", tmp_path / "mine.parquet", "--out", tmp_path / "s.csv"]
    kalbhav(*command, "--name", "close")
    stored = pl.read_json(published / "leaderboard.json").filter(model="close")
    assert stored.columns == SCORE_COLUMNS
    assert_frame_equal(pl.read_csv(tmp_path / "s.csv"), stored)

    kalbhav(*command, "--baseline", "close")
    assert pl.read_csv(tmp_path / "s.csv").select("model", "win_rate").unique().rows() == [("mine", 0)]
    assert "It has: chronos2, close" in kalbhav(*command, "--baseline", "other", expect=1).err


def test_the_windows_are_written_with_iso_origins(kalbhav, root, bench, tmp_path):
    kalbhav("bench", "evaluate", root, "--write-windows", tmp_path / "windows.csv")
    assert_frame_equal(pl.read_csv(tmp_path / "windows.csv", try_parse_dates=True), bench.window_table.drop("row"))


def test_a_folder_with_nothing_to_reproduce_and_one_that_is_no_benchmark_are_refused(kalbhav, root):
    assert "nothing to reproduce" in kalbhav("bench", "evaluate", root, expect=1).err
    assert "has no splits.json" in kalbhav("bench", "evaluate", root / "series", expect=1).err
    (root / "series" / "all.parquet").write_bytes(b"PAR1 cut short")
    assert "Download or build it again" in kalbhav("bench", "evaluate", root, expect=1).err


def test_a_series_with_two_prices_on_a_day_is_refused(tmp_path, rows):
    with pytest.raises(KalbhavError, match="repeats a series and day in 2 rows"):
        _ = Benchmark(write_folder(tmp_path, pl.concat([rows, rows.filter(ts=ORIGINS[0]).head(2)]))).windows


@pytest.mark.parametrize(
    "splits",
    [
        {"test_origins": [f"{day}T00:00:00" for day in ORIGINS], "held_out_states": ["ODISHA"], "seasonality": 7},
        {"time": {"Origins": list(map(str, ORIGINS))}, "states": {"train": ["Karnataka"], "heldout": [HELDOUT]}},
        {"origins": list(map(str, ORIGINS)), "horizons": ["30", 7, 14], "holdout_state_groups": {"east": [HELDOUT]}},
    ],
)
def test_other_key_names_are_read_and_the_assumption_is_stated(kalbhav, root, bench, splits, tmp_path):
    (root / "splits.json").write_text(json.dumps(splits), encoding="utf-8")
    assert_frame_equal(Benchmark(root).window_table, bench.window_table)
    assert Benchmark(root).splits.horizons == (7, 14, 30)
    assert "for heldout_states" in kalbhav("bench", "evaluate", root, "--write-windows", tmp_path / "w.csv").err


@pytest.mark.parametrize(
    "text",
    ["[1]", "{", '{"origins": []}', '{"origins": ["soon"]}', '{"origins": ["2024-03-01"], "horizons": [60]}'],
)
def test_unreadable_splits_are_named(root, text):
    (root / "splits.json").write_text(text, encoding="utf-8")
    with pytest.raises(KalbhavError, match=r"splits\.json"):
        Benchmark(root)


@pytest.mark.parametrize("day_type", [pl.Datetime("ns"), pl.Datetime("us", "UTC"), pl.String])
def test_other_column_types_and_row_order_give_the_same_scores(tmp_path, rows, bench, quantiles, day_type):
    other = rows.cast({"ts": day_type, "series_id": pl.Categorical, "state": pl.Categorical, "target": pl.Int32})
    same = Benchmark(write_folder(tmp_path, other.sample(fraction=1, shuffle=True, seed=0)))
    assert_frame_equal(same.score_table(quantiles, "m"), bench.score_table(quantiles, "m"))
    ids, origin = bench.series["series_id"].to_list(), date(2024, 4, 15)
    np.testing.assert_array_equal(same.history(origin).prices(ids, 90), bench.history(origin).prices(ids, 90))


def test_a_benchmark_pickles_as_its_path(bench):
    assert len(bench.context)
    assert len(pickle.dumps(bench)) < 1000
    assert_frame_equal(pickle.loads(pickle.dumps(bench)).window_table, bench.window_table)


def test_a_baseline_gives_the_same_intervals_as_a_model_a_submission_or_published(kalbhav, root, submission, tmp_path):
    submission.write_parquet(tmp_path / "mine.parquet")
    command = ["bench", "evaluate", root, "--submission", tmp_path / "mine.parquet", "--baseline"]
    run_now = kalbhav(*command, "last_value", "--json").json
    assert not (root / "forecasts").exists()
    kalbhav("bench", "run", root, "--model", "last_value", "--out", tmp_path / "run", "--publish")
    assert (
        run_now == kalbhav(*command, tmp_path / "run", "--json").json == kalbhav(*command, "last_value", "--json").json
    )

    reported = compare(Benchmark(root), {"mine": tmp_path / "mine.parquet"}).intervals
    assert (run_now["baseline"], run_now["intervals"]) == ("last_value", reported.to_dicts())
    assert all(row["skill_low"] < row["skill"] < row["skill_high"] for row in run_now["intervals"])
    printed = kalbhav(*command, "last_value")
    assert "Against last_value, with 95% intervals" in printed.out
    assert "only 3 origins" in printed.err
