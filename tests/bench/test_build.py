import json
import os
import re
import subprocess
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbhav.archive import Archive
from kalbhav.bench import Benchmark
from kalbhav.bench.build import Recipe, build_benchmark
from kalbhav.bench.catalog import Inclusion, make_catalog
from kalbhav.bench.run import run_model
from kalbhav.runtime.home import Home
from kalbhav.sources.simulator import simulate

CARD_COLUMNS = """series_id ts target state district market commodity variety cclass grade district_lgd cov_min_price
    cov_max_price n_grades"""


@pytest.fixture(scope="module")
def quotes():
    """Tomato in four markets for three years and a quarter, then copies that must be left out for a reason each."""
    tomato = simulate(markets=4, commodities=1, days=1200).filter(
        pl.col("modal_price").is_between("min_price", "max_price")
    )
    copies = [tomato.head(n).with_columns(commodity=pl.lit(name)) for name, n in (("Cotton", 9), ("Moon rock", 5))]
    return pl.concat([tomato, *copies, tomato.tail(7).with_columns(variety=pl.lit("New"))])


@pytest.fixture(scope="module")
def home(tmp_path_factory, quotes):
    home = Home(tmp_path_factory.mktemp("home"))
    Archive(home).add(quotes)
    return home


@pytest.fixture(scope="module")
def built(home, tmp_path_factory):
    root = tmp_path_factory.mktemp("built") / "suite"
    build_benchmark(Archive(home), root, Recipe(months=2))
    return root


def test_by_default_the_11_latest_monthly_origins_are_built_as_the_card_describes(kalbhav, home, tmp_path):
    result = kalbhav("bench", "build", tmp_path / "out")
    bench = Benchmark(tmp_path / "out")
    assert (bench.splits.origins[0], bench.splits.origins[-1]) == (date(2023, 8, 1), date(2024, 6, 1))
    assert bench.assumptions == []
    assert len(json.loads((bench.root / "tasks.json").read_bytes())["tasks"]) == 33
    assert set(bench.window_table.filter("heldout")["state"]) == {"Odisha"}
    assert "SIMULATED" in result.err

    rows = pl.read_parquet(bench.root / "series" / "all.parquet")
    assert rows.columns == CARD_COLUMNS.split()
    cleaned = Archive(home).series().filter(commodity="Tomato", variety="Local").sort("series_id", "ts").collect()
    same = ["series_id", "ts", "target", "market", "cclass", "cov_min_price", "n_grades"]
    assert rows.select(same).rows() == cleaned.select(same).rows()
    arrivals = pl.read_parquet(bench.root / "series" / "arrivals.parquet")
    assert arrivals.rows() == cleaned.select("series_id", "ts", "arrivals_tonnes").drop_nulls().rows()


def test_the_data_card_accounts_for_every_quote(built, quotes):
    card = (built / "README.md").read_text(encoding="utf-8")
    steps = {step: numbers for step, *numbers in re.findall(r"^\| (.+) \| ([\d,]*) \| ([\d,]+) \|$", card, re.M)}
    assert steps["Quotes in the archive"] == ["", f"{len(quotes):,}"]
    assert steps["Commodities that are not food"][0] == "9"
    assert steps["Commodities of no known class (Moon rock)"][0] == "5"
    written = len(pl.read_parquet(built / "series" / "all.parquet"))
    assert steps["Series that fail the inclusion rule"] == ["7", f"{written:,}"]
    assert "SIMULATED" in card


def test_origins_and_held_out_states_can_be_chosen_and_a_published_suite_is_reproduced(kalbhav, tmp_path):
    out = tmp_path / "out"
    kalbhav("bench", "build", out, "--origin", "15/02/2024", "--origin", "2024-01-10", "--heldout", "orissa")
    splits = Benchmark(out).splits
    assert (splits.origins, splits.heldout_states) == ((date(2024, 1, 10), date(2024, 2, 15)), ("Odisha",))
    kalbhav("bench", "run", out, "--model", "seasonal_naive", "--out", tmp_path / "run", "--publish")
    assert "REPRODUCED" in kalbhav("bench", "evaluate", out).out


def test_only_the_monthly_origins_with_30_days_of_prices_are_kept(kalbhav, tmp_path):
    result = kalbhav("bench", "build", tmp_path / "out", "--first-origin", "2024-04-02", "--heldout", "none")
    splits = Benchmark(tmp_path / "out").splits
    assert (splits.origins, splits.heldout_states) == ((date(2024, 4, 2), date(2024, 5, 2)), ())
    assert "only 2 of the 11" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--first-origin", "2022-01-01"], "lower --history-months"),
        (["--origin", "2024-06-02"], "no later than 2024-06-01"),
        (["--origin", "2024-01-01", "--months", "2"], "either"),
        (["--heldout", "Atlantis"], "Choose from Karnataka, Maharashtra, Odisha"),
    ],
)
def test_a_build_that_cannot_be_made_says_why_and_writes_nothing(kalbhav, tmp_path, options, message):
    assert message in kalbhav("bench", "build", tmp_path / "out", *options, expect=1).err
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_holds_files_is_not_built_over(kalbhav, built):
    assert "is not empty" in kalbhav("bench", "build", built, expect=1).err


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_the_catalog_agrees_with_counting_by_hand(seed):
    random, origin, two_years_ago = np.random.default_rng(seed), date(2025, 6, 1), date(2023, 6, 1)
    calendar = [two_years_ago + timedelta(day) for day in (-300, -1, 0, 1, 200, 400, 730, 731, 760)]
    days = {f"s{index}": sorted(random.choice(calendar, random.integers(1, 8), replace=False)) for index in range(6)}
    market = {name: f"m{random.integers(3)}" for name in days}
    names = dict.fromkeys(["state", "district", "market", "commodity", "variety", "cclass"], "x")
    labels = pl.DataFrame({"series_id": list(days), "market_key": list(market.values()), **names})
    rows = pl.DataFrame([(name, day) for name in days for day in days[name]], ["series_id", "ts"], orient="row")

    for row in make_catalog(rows, labels, origin, Inclusion()).iter_rows(named=True):
        own = days[row["series_id"]]
        before = [day for day in own if day < origin]
        open_days = {d for name in days if market[name] == market[row["series_id"]] for d in days[name] if d < origin}
        recent, open_recent = (sum(day >= two_years_ago for day in some) for some in (before, open_days))
        expected = {
            **{"first_ts": own[0], "last_ts": own[-1], "first_pre": min(before, default=None)},
            **{"n_obs_pre": len(before), "n_obs_post": len(own) - len(before), "n_obs_recent": recent},
            "n_mkt_days": sum(day >= own[0] for day in open_days),
            "mkt_days_recent": open_recent,
            "obs_ratio": recent / open_recent if open_recent else None,
            "kept": own[0] <= two_years_ago and 0 < open_recent <= 2 * recent,
        }
        assert row == expected | names | {"series_id": row["series_id"]}


def test_fev_loads_the_tasks_and_gives_the_same_wql(built, tmp_path):
    python = os.environ.get("KALBHAV_TEST_FEV_PYTHON")
    if not python:
        pytest.skip("KALBHAV_TEST_FEV_PYTHON does not name a Python that has fev")
    bench = Benchmark(built)
    run_model(bench, "seasonal_naive", tmp_path / "run")
    offline = {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    command = [python, Path(__file__).with_name("score_with_fev.py"), built, tmp_path / "run"]
    printed = subprocess.run(command, env=os.environ | offline, stdout=subprocess.PIPE, check=True).stdout
    theirs = pl.DataFrame(json.loads(printed)).group_by("h").mean().sort("h")
    ours = bench.score_table(bench.read(tmp_path / "run"), "ours").filter(slice="all")
    assert ours["wql"].to_list() == pytest.approx(theirs["wql"].to_list(), rel=1e-6)


def test_a_build_that_leaves_nothing_to_train_on_says_so(kalbhav, tmp_path):
    states = [f"--heldout={state}" for state in ("Karnataka", "Maharashtra", "Odisha")]
    assert "nothing to train on" in kalbhav("bench", "build", tmp_path / "out", "--months", "1", *states).err
