import json
import re
from datetime import date
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from joblib import parallel_config

from kalbhav.bench import Benchmark
from kalbhav.bench.run import run_model
from kalbhav.runtime.horizon import QUANTILE_COLUMNS
from tests.bench.folders import HELDOUT, ORIGINS

SAVING, FORGETFUL = "tests.bench.spies:Saving", "tests.bench.spies:Forgetful"


@pytest.fixture
def spies():
    module = import_module("tests.bench.spies")
    module.calls.clear()
    module.stop_at.clear()
    return module


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(kalbhav, root, out):
    return lambda model, *more, expect=0: kalbhav(
        "bench", "run", root, "--model", model, "--out", out, *more, expect=expect
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_writes_a_file_an_origin_and_its_record_and_leaves_the_benchmark_alone(run, spies, root, out, bench):
    before = contents(root)
    printed = run(SAVING, "--set", "price=500", "--name", "cheap", "--json").json
    assert contents(root) == before
    assert sorted(path.name for path in out.glob("*.parquet")) == [f"{origin}.parquet" for origin in ORIGINS]
    assert pl.read_parquet(out / f"{ORIGINS[0]}.parquet").columns == [
        "series_id",
        "origin",
        "h",
        "ts",
        *QUANTILE_COLUMNS,
    ]
    assert (bench.read(out)[1] == 507).all()

    record = json.loads((out / "run.json").read_bytes())
    assert record.items() <= printed.items()
    expected = {"name": "cheap", "settings": {"price": 500}, "training_cutoff": "2024-02-29"}
    assert (expected | {"windows": 36, "fallback_windows": 3}).items() <= record.items()
    assert record["windows_per_second"] == pytest.approx(36 / record["prediction_seconds"])
    assert record["training_seconds"] > 0


def test_a_model_is_handed_no_later_row_and_trains_on_no_held_out_one(run, spies, rows):
    run(SAVING)
    assert [(call, history.origin) for call, history in spies.calls] == [
        ("fit", ORIGINS[0]),
        *(("predict", origin) for origin in ORIGINS),
    ]
    for call, history in spies.calls:
        allowed = rows.filter(pl.col("ts") < history.origin, (pl.col("state") != HELDOUT) | (call == "predict"))
        assert sorted(spies.rows_within(history).select("series_id", "ts").rows()) == sorted(allowed[:, :2].rows())
        assert set(history.series["state"]) == set(allowed["state"])
        assert history.series["latitude"].is_not_null().any()


def test_a_history_before_the_first_origin_holds_no_later_row(bench, spies):
    assert spies.rows_within(bench.history("2024-01-10"))["ts"].max() == date(2024, 1, 9)


def test_arrivals_reach_the_history(root, rows):
    rows.select("series_id", "ts", arrivals_tonnes=pl.col("target") / 10).reverse().write_parquet(
        root / "series" / "arrivals.parquet"
    )
    panel = Benchmark(root).history(ORIGINS[1]).panel("Tomato", 60)
    np.testing.assert_allclose(panel.arrivals, panel.price / 10)


@pytest.mark.parametrize(("model", "fits"), [(SAVING, 1), (FORGETFUL, 2)])
def test_an_interrupted_run_resumes_and_trains_again_only_if_nothing_was_saved(run, spies, bench, out, model, fits):
    spies.stop_at.add(ORIGINS[2])
    run(model, expect=130)
    spies.stop_at.clear()
    assert "2 of 3 origins are done" in run(model).err
    assert [history.origin for call, history in spies.calls if call == "predict"] == list(ORIGINS)
    assert sum(call == "fit" for call, _ in spies.calls) == fits
    np.testing.assert_array_equal(bench.read(out)[-1], bench.read(out)[1])


def test_a_run_does_not_resume_with_another_model_settings_or_data(run, spies, root, rows, out):
    run(SAVING)
    before = contents(out)
    assert "another model" in run("last_value", expect=1).err
    assert "other settings" in run(SAVING, "--set", "price=1", expect=1).err
    rows.slice(1).write_parquet(root / "series" / "all.parquet")
    assert "other data" in run(SAVING, expect=1).err
    assert contents(out) == before
    assert run("last_value", "--restart", "--json").json["fallback_windows"] == 0


def test_a_damaged_origin_is_forecast_again(run, spies, out):
    run(SAVING)
    file = out / f"{ORIGINS[1]}.parquet"
    whole = file.read_bytes()
    file.write_bytes(whole[:-20])
    assert "2 of 3 origins are done" in run(SAVING).err
    assert file.read_bytes() == whole


def test_a_damaged_or_newer_run_is_named(run, spies, out):
    run(SAVING)
    (out / f"{ORIGINS[0]}.parquet").unlink()
    (out / "model" / "price.csv").write_text("1", encoding="utf-8")
    assert "fails its checksum. Add --restart" in run(SAVING, expect=1).err
    for text, message in (("{", "is damaged"), ('{"format": 99}', "newer kalbhav")):
        (out / "run.json").write_text(text, encoding="utf-8")
        assert message in run(SAVING, expect=1).err


def test_a_folder_of_other_files_or_of_the_benchmark_is_not_written_to(kalbhav, run, root, out, submission):
    out.mkdir()
    submission.write_parquet(out / f"{ORIGINS[0]}.parquet")
    assert "not from a run" in run("last_value", "--restart", expect=1).err
    inside = ["--out", root / "forecasts" / "mine"]
    assert "part of the benchmark" in kalbhav("bench", "run", root, "--model", "last_value", *inside, expect=1).err


def test_without_out_a_run_goes_to_the_home_folder(kalbhav, root, home):
    kalbhav("bench", "run", root, "--model", "last_value")
    assert (home.root / "runs" / "suite" / "last_value" / f"{ORIGINS[0]}.parquet").exists()


def test_origins_forecast_in_other_processes_equal_those_forecast_here(bench, tmp_path):
    run_model(bench, "seasonal_naive", tmp_path / "here")
    with parallel_config("loky"):
        run_model(bench, "seasonal_naive", tmp_path / "there", parallel=True)
    np.testing.assert_array_equal(bench.read(tmp_path / "here"), bench.read(tmp_path / "there"))


def test_publishing_adds_the_cards_columns_and_leaderboards_that_are_reproduced(kalbhav, run, spies, root, bench):
    run(SAVING, "--publish")
    run("last_value", "--publish", "--restart")
    run("last_value", "--publish", "--restart", "--set", "spread=0.01", "--baseline", "tests.bench.spies_Saving")
    assert sorted(path.name for path in (root / "forecasts").iterdir()) == ["last_value", "tests.bench.spies_Saving"]
    rows = pl.read_parquet(root / "forecasts" / "last_value")
    assert rows.columns == ["series_id", "origin", "h", "ts", *QUANTILE_COLUMNS, "mean", "target"]
    np.testing.assert_array_equal(rows["target"], bench.actual.ravel())
    assert rows["target"].null_count() == np.isnan(bench.actual).sum()
    assert pl.read_json(root / "leaderboard.json").filter(model="last_value")["win_rate"].min() > 0.5
    assert "win_rate" not in pl.read_parquet(root / "leaderboard.parquet")
    assert "REPRODUCED" in kalbhav("bench", "evaluate", root).out


@pytest.mark.parametrize("name", ["close", "new"])
def test_a_publication_that_fails_leaves_the_benchmark_as_it_was(run, published, name):
    before = contents(published)
    run("last_value", "--name", name, "--publish", "--baseline", "absent", expect=1)
    assert contents(published) == before


def test_the_model_in_the_docs_runs(run, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "benchmark.md").read_text(encoding="utf-8")
    source = re.search(r"```python\n(# my_model.py\n.*?)```", page, re.DOTALL)[1]
    assert len(source.splitlines()) <= 20
    (tmp_path / "my_model.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    result = run("my_model:PastMoves", "--set", "days=300", "--json").json
    assert result["fallback_windows"] == 0
    assert 0.6 < result["scores"][0]["cov_80"] < 0.95


def test_training_is_told_which_states_are_held_out(bench):
    assert bench.training_history().heldout_states == tuple(bench.splits.heldout_states) != ()
