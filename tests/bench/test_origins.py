from datetime import date

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.bench import Benchmark
from kalbhav.bench.origins import fit_origins
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.simulator import simulate


def traded(first, last, series=20):
    days = pl.date_range(date.fromisoformat(first), date.fromisoformat(last), eager=True).alias("ts")
    return pl.DataFrame({"series_id": map(str, range(series))}).join(days.to_frame(), how="cross")


def fitted(*spans, wanted=None):
    days = pl.concat(spans)
    origins, history_months = fit_origins(days, days.select(pl.col("ts").max().dt.offset_by("1d")).item(), wanted)
    return str(origins[0]), str(origins[-1]), history_months


SPRING = traded("2026-01-01", "2026-04-30")


def test_years_of_prices_get_mandibenchs_recipe():
    assert fitted(traded("2020-01-01", "2024-06-30")) == ("2023-08-01", "2024-06-01", 24)


def test_a_few_months_keep_half_to_learn_from_unless_more_origins_are_wanted():
    assert fitted(SPRING) == ("2026-03-01", "2026-04-01", 1)
    assert fitted(SPRING, wanted=11) == ("2026-02-01", "2026-04-01", 0)


def test_a_gap_and_the_strays_in_it_give_no_origin():
    strays, july = traded("2026-05-01", "2026-06-30", series=1), traded("2026-07-01", "2026-07-20")
    assert fitted(SPRING, strays, july) == ("2026-03-01", "2026-04-01", 1)
    assert fitted(traded("2015-01-01", "2020-01-31"), SPRING) == ("2026-02-01", "2026-04-01", 24)


def test_too_few_prices_for_any_origin_are_refused():
    with pytest.raises(KalbhavError, match="end on 2026-02-20"):
        fitted(traded("2026-01-01", "2026-02-20"))


def test_a_young_archive_builds_with_no_options_and_a_given_history_is_kept(kalbhav, home, tmp_path):
    Archive(home).add(simulate(markets=3, commodities=1, days=120, last_day=date(2026, 4, 30)))
    assert "has 24 months" in kalbhav("bench", "build", tmp_path / "out", "--history-months", 24, expect=1).err
    assert "--history-months is 1" in kalbhav("bench", "build", tmp_path / "out").err
    bench = Benchmark(tmp_path / "out")
    assert (bench.splits.origins, len(bench.window_table)) == ((date(2026, 3, 1), date(2026, 4, 1)), 6)
