from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kalbhav import cross_validate
from kalbhav.archive import Archive
from kalbhav.runtime.errors import KalbhavError
from tests.library.own import Flat

ORIGINS = [date(2024, 4, 1), date(2024, 5, 1), date(2024, 6, 1)]


def test_it_agrees_with_bench_evaluate_on_the_same_windows(kalbhav, home, quotes, tmp_path):
    Archive(home).add(quotes)
    suite, run = tmp_path / "suite", tmp_path / "run"
    kalbhav("bench", "build", suite, "--months", 3, "--heldout", "none")
    kalbhav("bench", "run", suite, "--model", "ets_lite", "--out", run)
    told = kalbhav("bench", "evaluate", suite, "--submission", run, "--baseline", "last_value", "--json").json
    scores, intervals = (pl.DataFrame(told[part]).filter(slice="all").drop("slice") for part in ("scores", "intervals"))
    expected = scores.drop("win_rate").join(intervals, on=["model", "h"])
    assert expected.shape == (3, 13)

    table = cross_validate(quotes, models=["ets_lite", "last_value"], origins=3)
    assert_frame_equal(table.filter(model="ets_lite").select(expected.columns), expected, rel_tol=1e-6)
    assert table.filter(model="last_value")["skill"].null_count() == 3
    assert set(table.select("baseline", "n_origins", "n_fallbacks", "simulated").rows()) == {("last_value", 3, 0, True)}


def test_a_model_learns_before_the_first_origin_or_before_each(quotes):
    once, each = Flat(), Flat()
    table = cross_validate(quotes.to_pandas(), [once, Flat(5)], 3, market="Kolar")
    cross_validate(quotes, each, map(str, ORIGINS), refit=True)
    assert (once.learnt_before, once.asked_at, each.learnt_before) == (ORIGINS[:1], ORIGINS, ORIGINS)
    assert list(table["model"]) == ["Flat", "Flat (2)"] * 3
    assert set(table["n_windows"]) == {2 * 3}
    assert (table["skill_high"].dropna() < 0).sum() == 3


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"models": []}, "models= is empty"),
        ({"models": {"mine": Flat()}, "baseline": "yours"}, "one of the models, mine,"),
        ({"origins": 0}, "origins= is a count"),
        ({"origins": ["2024-06-02"]}, "no later than 2024-06-01"),
        ({"origins": ["2001-01-01"]}, "No series has a price both"),
    ],
)
def test_a_mistake_is_refused_before_any_training(quotes, keywords, message):
    with pytest.raises(KalbhavError, match=message):
        cross_validate(quotes, **keywords)
