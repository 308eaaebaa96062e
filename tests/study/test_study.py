import pickle
import shutil
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import accuracy_score, balanced_accuracy_score, root_mean_squared_error

from kalbhav.history import History
from kalbhav.models import Model
from kalbhav.models.rfnn.crops import Crop
from kalbhav.runtime.errors import KalbhavError
from kalbhav.study import experiments, rival
from kalbhav.study.design import Design
from kalbhav.study.experiments import run_study
from kalbhav.study.hidden_markets import ESTIMATE, LAST_GATHERED, NOT_HIDDEN, hidden_summary
from kalbhav.study.intervals import Reach
from kalbhav.study.learners import LEARNERS
from kalbhav.study.material import Material
from kalbhav.study.scores import scores_by
from kalbhav.study.summary import verdicts
from kalbhav.study.trials import FILLED, NO_CHANGE, PREDICTION_SCHEMA, STRICT, Choice, Fold, run_trial
from kalbhav.study.validation import choose, folds
from kalbhav.study.workbook import Workbook
from tests.invented import simulated_rows
from tests.study.small import SETTINGS

DESIGN = Design.checked(SETTINGS)


@pytest.fixture(scope="module")
def rows():
    return simulated_rows(markets=16, commodities=1, days=500)


@pytest.fixture(scope="module")
def history(rows):
    return History.from_frame(rows, simulated=True)


@pytest.fixture(scope="module")
def finished(history, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    return run_study(history, DESIGN, folder), folder


def predictions_of(rows):
    return pl.concat([pl.DataFrame(schema=PREDICTION_SCHEMA), pl.DataFrame(rows)], how="diagonal_relaxed")


@pytest.mark.parametrize("imputer", ["softimpute-3", "blind"])
@pytest.mark.parametrize(("reading", "leaks"), [(STRICT, False), (FILLED, True)])
def test_only_the_filled_reading_lets_later_prices_reach_a_prediction(rows, imputer, reading, leaks):
    start, cut = date(2024, 3, 1), date(2024, 3, 22)
    factor = pl.when(pl.col("ts") >= cut).then(1 + pl.col("market").str.len_chars() / 5).otherwise(1)
    choices = [Choice(days, method, imputer, 2, 3) for days in (1, 7) for method in ("LiR", "RF")]
    answers = []
    for table in (rows, rows.with_columns(pl.col("target", "arrivals_tonnes") * factor)):
        crop = Crop.from_panel(History.from_frame(table).panel("Tomato"))
        predicted = run_trial(Fold(crop, start, reading).trial(crop.rows([2]), choices, DESIGN))
        answers.append(predicted.filter(pl.col("day") <= cut).select("label", "price").to_numpy())
    assert len(answers[0]) > 20
    assert np.allclose(*answers, rtol=1e-9, equal_nan=True) != leaks


def test_strict_scores_use_real_quotes_alone_and_the_same_steps_for_every_method(finished, rows):
    strict = finished[0].predictions.filter(reading=STRICT)
    assert set(strict["method"]) == {*LEARNERS, "RFNN", NO_CHANGE, "commonest label", DESIGN.model}
    assert strict.group_by("series_id", "step_days", "day").len()["len"].unique().to_list() == [12]
    for step in strict.filter(method=NO_CHANGE).iter_rows(named=True):
        offset = (pl.col("ts") - step["day"]).dt.total_days() // step["step_days"]
        own = rows.filter(series_id=step["series_id"])
        now, before = (own.filter(offset == steps)["target"].mean() for steps in (0, -1))
        assert (step["true_price"], step["price"]) == pytest.approx((now, before))
        assert step["true_label"] == np.sign(now - before)


def test_the_filled_reading_scores_every_whole_step(finished):
    filled = finished[0].predictions.filter(reading=FILLED, method="RF")
    assert dict(filled.group_by("step_days").len().rows()) == {1: 2 * 45, 7: 2 * 6}


def test_scores_match_scikit_learns():
    random = np.random.default_rng(0)
    labels = {"true_label": random.choice([-1, 0, 1], 50, p=[0.6, 0.1, 0.3]), "label": random.integers(-1, 2, 50)}
    prices = {"true_price": random.uniform(500, 900, 50), "price": random.uniform(500, 900, 50)}
    scores = scores_by(pl.DataFrame(labels | prices).with_columns(group=1), ["group"]).row(0)[1:4]
    accuracies = accuracy_score(*labels.values()), balanced_accuracy_score(*labels.values())
    assert scores == pytest.approx((*accuracies, root_mean_squared_error(*prices.values()) / 100))


def test_validation_prefers_balance_among_equally_accurate_and_the_least_error():
    design = Design.checked(SETTINGS | {"step_days": 1, "nearest": [1, 2]})
    common = {"step_days": 1, "imputer": design.imputers[0], "day": date(2024, 1, 1), "true_price": 100}
    candidates = {1: ([1, 1, 1, 1], 130), 2: ([1, 1, -1, -1], 90)}
    validated = predictions_of(
        common | {"series_id": str(market), "nearest": nearest, "true_label": truth} | answer
        for nearest, (labels, price) in candidates.items()
        for market, (truth, label) in enumerate(zip([1, 1, 1, -1], labels, strict=True))
        for answer in (
            {"method": "RF", "parameter": design.trees[0], "label": label},
            {"method": "RFNN", "parameter": design.trees[0], "count_needed": nearest + market, "threshold_needed": 0.1},
            {"method": "LiR", "parameter": 0, "price": price},
        )
    )
    chosen = {choice.method: choice for choice in choose(validated, design)}
    assert [chosen[method].nearest for method in ("RF", "LiR", "GB")] == [2, 2, 1]
    assert chosen["RF"].reach == Reach(5, 0.1)


def test_the_papers_dates_are_used_where_the_prices_cover_them():
    design = Design(refit_days=200)
    periods = design.periods(date(2006, 1, 1), date(2020, 5, 15))
    assert periods == (date(2017, 1, 1), date(2017, 11, 26), date(2018, 6, 25))
    assert folds(design, periods) == [(date(2017, 1, 1), date(2017, 7, 20)), (date(2017, 7, 20), date(2017, 11, 26))]
    assert design.periods(date(2021, 1, 1), date(2024, 6, 30))[1:] == (date(2023, 12, 3), date(2024, 7, 1))


def test_the_sample_is_seeded_and_can_be_every_market(history):
    def tested(**settings):
        return Material.gather(history, Design.checked(SETTINGS | settings)).samples[0].tested.tolist()

    assert tested(markets=4) == tested(markets=4) != tested(markets=4, seed=1)
    assert tested(markets="all") == list(range(16))


@pytest.mark.parametrize(("price", "verb"), [(104, "beats"), (110, "does not beat"), (120, "does not beat")])
def test_the_verdict_says_whether_the_method_beats_no_change(price, verb):
    common = {"reading": STRICT, "series_id": "a", "step_days": 7, "true_price": 100}
    table = predictions_of([common | {"method": "RFNN", "price": price}, common | {"method": NO_CHANGE, "price": 110}])
    assert verdicts(table) == [f'On price error, RFNN {verb} "no change" at q = 7.']


@pytest.mark.parametrize(("ups", "sames", "label"), [(5, 0, 1), (3, 4, 0), (2, 3, -1)])
def test_the_rival_sees_only_the_past_and_says_where_most_quantiles_lie(history, ups, sames, label):
    day, quantiles = date(2024, 5, 1), [900.0] * (9 - ups - sames) + [1000.0] * sames + [1200.0] * ups

    class Fixed(Model):
        def predict(self, history, series):
            assert history.origin == day
            return np.tile(quantiles, (len(series), 30, 1))

    steps = predictions_of([{"series_id": history.series["series_id"][0], "step_days": 7, "day": day, "price": 1000}])
    assert rival.answer("fixed", Fixed(), history, steps)["label", "price"].row(0) == (label, np.mean(quantiles))


def test_hidden_markets_are_scored_on_the_same_windows_and_stale_prices_do_worst(finished):
    summary = hidden_summary(finished[0].hidden_errors)
    error = {row[:3]: row[3] for row in summary.iter_rows()}
    assert len(summary) == 9
    assert summary["windows"].unique().to_list() == [2 * DESIGN.hidden_markets]
    assert error[NOT_HIDDEN, None, None] == pytest.approx(error[LAST_GATHERED, 5, 0], rel=0.01)
    assert error[ESTIMATE, 30, 60] < error[LAST_GATHERED, 30, 60]


def test_a_hidden_markets_prices_after_collection_stopped_do_not_reach_its_estimate(finished, rows):
    material = finished[0].material
    origin = material.periods.test_from
    silent = pl.col("ts").is_between(origin - timedelta(days=60), origin, closed="left")
    hidden = pl.col("series_id").is_in(material.hidden["series_id"].to_list())
    changed = History.from_frame(rows.with_columns(pl.col("target") * pl.when(silent & hidden).then(2).otherwise(1)))
    trial = experiments.HiddenTrial(experiments.create_model(DESIGN.model), changed, material.hidden, origin, DESIGN)
    before, after = finished[0].hidden_errors.filter(origin=origin), experiments.run_hidden_trial(trial)
    assert_frame_equal(before.filter(silence=60), after.filter(silence=60))
    assert before.filter(silence=0)["missed"].sum() < after.filter(silence=0)["missed"].sum()


def test_a_study_resumes_with_only_the_missing_work_and_the_same_results(finished, history, tmp_path, monkeypatch):
    first, folder = finished
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    manifests = sorted(tmp_path.glob("study-parts/*/manifest.json"))
    shutil.rmtree(next(path for path in manifests if "Testing" in path.read_text(encoding="utf-8")).parent)
    ran = []
    monkeypatch.setattr(experiments, "run_trial", lambda trial: ran.append(trial) or run_trial(trial))
    again = run_study(history, DESIGN, tmp_path)
    assert len(ran) == 1
    assert_frame_equal(again.predictions, first.predictions)


def test_other_settings_or_prices_are_refused_and_the_work_is_kept(finished, history, rows):
    _, folder = finished
    files = sorted(folder.rglob("*"))
    with pytest.raises(KalbhavError, match=r"differs from this one in: seed\. Pass --restart"):
        run_study(history, DESIGN.model_copy(update={"seed": 5}), folder)
    with pytest.raises(KalbhavError, match=r"differs from this one in: data\."):
        run_study(History.from_frame(rows[1:]), DESIGN, folder)
    assert sorted(folder.rglob("*")) == files


class LearnsWithoutSaving(Model):
    def fit(self, history):
        self.origin = history.origin

    def predict(self, history, series):
        raise NotImplementedError


def test_a_model_that_saves_nothing_is_trained_again_on_resuming(history, tmp_path):
    for _ in range(2):
        model = Workbook(tmp_path, {}).model("tests.study.test_study:LearnsWithoutSaving", history)
        assert model.origin == history.origin


def test_every_job_pickles_as_a_cluster_needs(history, tmp_path, monkeypatch):
    def through_pickle(job, items, _):
        return (pickle.loads(pickle.dumps(job))(pickle.loads(pickle.dumps(item))) for item in items)

    monkeypatch.setattr("kalbhav.study.workbook.map_jobs", through_pickle)
    results = run_study(history, DESIGN.model_copy(update={"step_days": (7,), "markets": 1}), tmp_path)
    assert results.predictions["method"].n_unique() == 12


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tres": 5}, "no setting 'tres'"),
        ({"markets": 0}, "markets cannot be 0"),
        ({"nearest": "2,x"}, "nearest cannot be '2,x'"),
        ({"imputers": "svd"}, "no imputer 'svd'"),
        ({"model": "analgo"}, "no model 'analgo'"),
        ({"commodities": "Mango"}, "no prices of 'Mango'.*Tomato"),
        ({"test_from": "2030-01-01"}, "the prices run from"),
    ],
)
def test_a_bad_design_is_refused_before_any_work(history, tmp_path, settings, message):
    with pytest.raises(KalbhavError, match=message):
        run_study(history, Design.checked(SETTINGS | settings), tmp_path)
    assert not list(tmp_path.iterdir())
