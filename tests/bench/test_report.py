import json

import lxml.html
import numpy as np
import polars as pl
import pytest

from kalbhav.bench import Benchmark
from kalbhav.bench.comparison import compare, extreme_windows, named_submissions
from tests.bench.folders import ORIGINS, as_submission


def table_rows(page, index):
    return [[cell.text_content().strip() for cell in row] for row in page.xpath("//table")[index].xpath("tbody/tr")]


def test_the_report_holds_the_scores_and_charts_and_needs_no_other_file(kalbhav, published, bench, quantiles, tmp_path):
    as_submission(bench, quantiles * 1.2).write_parquet(tmp_path / "s.parquet")
    name = r"<script>$\x$</script>"
    kalbhav("bench", "report", published, tmp_path / "r.html", "--submission", tmp_path / "s.parquet", "--name", name)
    page = lxml.html.parse(tmp_path / "r.html")
    rows = table_rows(page, 0)
    assert [row[0] for row in rows] == ["close", name, "chronos2"]
    stored = pl.read_parquet(published / "leaderboard.parquet").filter(model="close", slice="all")
    assert rows[0][1:4] == [f"{wql:.4f}" for wql in stored["wql"]]
    assert len(page.xpath("//img[@alt]")) == 5
    assert all(link.startswith(("data:", "#")) for link in page.xpath("//@src | //@href"))
    assert not page.xpath("//script")


def test_one_model_at_one_origin_of_simulated_prices_is_reported_as_such(kalbhav, root, submission, tmp_path):
    (root / "splits.json").write_text(json.dumps({"origins": [str(ORIGINS[0])], "simulated": True}), encoding="utf-8")
    assert "has no forecasts" in kalbhav("bench", "report", root, tmp_path / "r.html", expect=1).err
    submission.write_parquet(tmp_path / "only.parquet")
    result = kalbhav("bench", "report", root, tmp_path / "r.html", "--submission", tmp_path / "only.parquet")
    page = lxml.html.parse(tmp_path / "r.html")
    assert [row[0] for row in table_rows(page, 0)] == ["only"]
    assert "SIMULATED" in result.err
    assert "SIMULATED" in page.xpath("string(//header)")


def test_the_intervals_surround_the_leaderboards_win_rate_and_the_skill_of_a_better_model(published):
    comparison = compare(Benchmark(published), {})
    intervals = comparison.intervals
    assert intervals["win_rate"].to_list() == pytest.approx(comparison.leaderboard.filter(model="close")["win_rate"])
    assert intervals.select(pl.col("skill").is_between("skill_low", "skill_high") & (pl.col("skill_low") > 0))[
        "skill"
    ].all()


def test_submissions_with_one_name_are_told_apart(published, tmp_path):
    paths = [tmp_path / "close.csv", tmp_path / "close.parquet"]
    assert list(named_submissions(Benchmark(published), paths)) == ["close (2)", "close (3)"]


def test_the_best_and_worst_windows_are_found(bench, quantiles):
    most_moved = np.nanmean(np.abs(bench.actual / bench.last[:, None] - 1), axis=1).argmax()
    changed = quantiles.copy()
    changed[most_moved], changed[most_moved - 1] = np.nan_to_num(bench.actual[most_moved, :, None]), 1e6
    best, worst = extreme_windows(bench, bench.window_scores(changed), 3)
    assert (best["window"][0], worst["window"][0]) == (most_moved, most_moved - 1)
    assert best["series_id"].n_unique() == 3
