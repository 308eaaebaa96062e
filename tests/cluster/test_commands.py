"""Each command gives on a cluster, which loses a worker on the way, exactly what it gives on one machine."""

import json
import shutil

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kalbhav.archive import Archive
from kalbhav.bench import Benchmark
from kalbhav.release import live_release
from kalbhav.runtime.home import Home
from kalbhav.sources.simulator import simulate
from tests.study.small import SETTINGS


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("stocked"))
    Archive(home).add(simulate(markets=10, commodities=2, days=420))
    return home


@pytest.fixture(autouse=True)
def prices(stocked, home):
    shutil.copytree(stocked.root, home.root)


def finished_jobs(folder):
    assert (folder / "killed").exists()
    return {path.stem for path in folder.glob("*.*")}


def test_a_benchmark_run_is_the_same(kalbhav, processes, witness, tmp_path):
    root = tmp_path / "suite"
    kalbhav("bench", "build", root, "--months", 3, "--history-months", 1)
    run = ["bench", "run", root, "--model", "analog", "--set", "networks=2", "--set", "cases=2000", "--json", "--out"]
    here = kalbhav(*run, tmp_path / "here").json
    seen = witness(fatal="_OriginJob")
    there = kalbhav("--cluster", processes.address, *run, tmp_path / "there").json

    assert finished_jobs(seen) == {"draw_commodity", "_OriginJob"}
    assert there["windows"] == here["windows"] > there["fallback_windows"] == 0
    np.testing.assert_array_equal(*(Benchmark(root).read(tmp_path / name) for name in ("here", "there")))


def test_a_night_is_the_same(kalbhav, processes, witness, home, monkeypatch):
    monkeypatch.setenv("KALBHAV_MODEL_SETTINGS", '{"networks": 2, "cases": 2000}')
    night = ["daily", "--no-fetch", "--origin", "2024-07-01"]
    kalbhav(*night)
    here = live_release(home)
    shutil.rmtree(home.models)
    seen = witness(fatal="_look")
    monkeypatch.setenv("KALBHAV_CLUSTER", processes.address)
    kalbhav(*night)
    there = live_release(home)

    assert finished_jobs(seen) == {"draw_commodity", "_look"}
    assert there.id != here.id
    assert set(there.outlook.series["method"]) == {"model"}
    assert_frame_equal(there.outlook.table(), here.outlook.table(), check_exact=True)
    np.testing.assert_array_equal(there.outlook.support.leaves, here.outlook.support.leaves)


def test_a_study_is_the_same(kalbhav, processes, witness, tmp_path, monkeypatch):
    monkeypatch.setattr("kalbhav.study.report.write_study_report", lambda results, out: None)  # slow, and local
    settings = SETTINGS | {"step_days": [7], "commodities": ["Tomato"]}
    options = [f"--set={name}={json.dumps(value)}" for name, value in settings.items()]

    def study(name, *cluster):
        table = tmp_path / f"{name}.parquet"
        printed = kalbhav(*cluster, "study", *options, "--work", tmp_path / name, "--predictions", table, "--json")
        return printed.json, pl.read_parquet(table)

    summary, predictions = study("here")
    seen = witness(fatal="run_trial")
    summary_there, predictions_there = study("there", "--cluster", processes.address)

    assert finished_jobs(seen) == {"run_trial", "answer", "run_hidden_trial"}
    assert len(predictions) > 100
    assert_frame_equal(predictions_there, predictions, check_exact=True)
    assert summary_there == summary
