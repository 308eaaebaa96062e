import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.covariates import load_covariates
from kalbhav.history import History
from kalbhav.models import create_model
from kalbhav.models.pretrained.examples import Sampler
from kalbhav.runtime.errors import KalbhavError
from tests.invented import simulated_rows


@pytest.fixture
def tuned(tiny_chronos, tmp_path):
    quick = {
        "checkpoint": tiny_chronos,
        "context": 48,
        "bfloat16": False,
        "learning_rate": 0.01,
        "rank": 2,
        "check_every": 4,
        "patience": 99,
        "training_rows": 300,
        "validation_rows": 60,
        "work": str(tmp_path / "work"),
    }
    return lambda name="chronos2_ft_a", **settings: create_model(name, quick | settings)


@pytest.fixture
def stop_at(monkeypatch, tiny_chronos):
    """Makes the time run out at a step, or the process die at one."""
    from kalbhav.models.pretrained.training import Trainer

    def arrange(step, *, killed=False):
        def out_of_time(trainer):
            if killed and trainer._record.steps >= step:
                raise KeyboardInterrupt
            return trainer._record.steps >= step

        monkeypatch.setattr(Trainer, "_out_of_time", out_of_time)

    return arrange


def with_rain(history, folder, scale=1):
    days = pl.date_range(history.origin - timedelta(days=400), history.origin, eager=True)
    folder.mkdir()
    pl.DataFrame({"date": days, "mm": np.arange(len(days)) ** scale % 17}).write_csv(folder / "rain.csv")
    return history.with_covariates(load_covariates(folder))


@pytest.mark.parametrize(
    ("name", "method"),
    [("chronos2_ft_a", "lora"), ("chronos2_ft_a", "full"), ("chronos2_ft_b", "lora"), ("chronos2_ft_c", "lora")],
)
def test_fine_tune_learns_saves_and_reloads(name, method, tuned, stop_at, small_history, tmp_path):
    from safetensors import safe_open

    history, series = with_rain(small_history, tmp_path / "rain"), small_history.active()
    stop_at(16)
    model = tuned(name, method=method)
    model.fit(history)
    checks = model.tuning.training["checks"]
    assert checks[-1][1] < 0.98 * checks[0][1]

    model.save(tmp_path / "saved")
    again = create_model(name, json.loads(json.dumps(model.settings())))
    again.load(tmp_path / "saved")
    np.testing.assert_array_equal(again.predict(history, series), model.predict(history, series))
    with safe_open(tmp_path / "saved/checkpoint/tuned.safetensors", "np") as file:
        assert file.metadata()["cut_off"] == str(history.origin)


def test_kept_weights_have_the_best_validation_loss(tuned, small_history):
    from kalbhav.models.pretrained.tasks import batches

    model = tuned(patience=1, learning_rate=0.1)
    model.fit(small_history)
    training = model.tuning.training
    assert training["stopped"] == "validation stopped improving"
    assert 0 < training["best_step"] == training["steps"] - 4

    losses = []
    for batch in batches(Sampler(48, 1, (), 0).draw(small_history, 300, 60).validation, 1):
        past, outcome = batch.rows[0, :48], batch.rows[0, 48:]
        quantiles = model._loaded().forecast(batch._replace(rows=past[None]))[0]
        error = (outcome[:, None] - quantiles)[~np.isnan(outcome)] / past[~np.isnan(past)][-1]
        losses.append(2 * np.abs(error * ((error < 0) - np.arange(1, 10) / 10)).mean(axis=1))
    assert np.concatenate(losses).mean() == pytest.approx(min(loss for _, loss in training["checks"]), rel=1e-4)


def test_run_that_is_still_worse_than_zero_shot_goes_on_while_it_improves(tiny_chronos):
    from kalbhav.models.pretrained.training import Record

    record = Record(checks=[(0, 1.0), (25, 1.03), (50, 1.02)])
    assert (record.best, record.checks_without_gain) == (0, 0)


def test_no_time_leaves_the_zero_shot_model(tuned, tiny_chronos, small_history):
    model, series = tuned(minutes=0), small_history.active()
    model.fit(small_history)
    assert model.tuning.training["stopped"] == "time ran out"
    zero_shot = create_model("chronos2", {"checkpoint": tiny_chronos, "context": 48, "bfloat16": False})
    np.testing.assert_array_equal(model.predict(small_history, series), zero_shot.predict(small_history, series))


def test_killed_run_resumes_to_the_same_weights(tuned, stop_at, small_history, tmp_path, capsys):
    stop_at(10, killed=True)
    with pytest.raises(KeyboardInterrupt):
        tuned().fit(small_history)
    stop_at(16)
    resumed, straight = tuned(), tuned(work=str(tmp_path / "other"))
    resumed.fit(small_history)
    assert "Resuming from step 8" in capsys.readouterr().err
    straight.fit(small_history)
    for name, values in straight.tuning.weights.items():
        np.testing.assert_array_equal(resumed.tuning.weights[name], values)


def test_run_on_other_prices_is_not_resumed(tuned, small_history, capsys):
    tuned(minutes=0).fit(small_history)
    tuned(minutes=0).fit(small_history.without_states(["Odisha"]))
    assert "Resuming" not in capsys.readouterr().err


def test_damaged_state_is_named(tuned, small_history, tmp_path):
    tuned(minutes=0).fit(small_history)
    (state,) = (tmp_path / "work").iterdir()
    state.write_bytes(state.read_bytes()[:500])
    with pytest.raises(KalbhavError, match=f"{state.name} is damaged. Delete"):
        tuned().fit(small_history)


def test_saved_fine_tune_serves_as_a_checkpoint_but_not_before_its_cut_off(tuned, stop_at, small_history, tmp_path):
    stop_at(8)
    model, series = tuned(), small_history.active()
    model.fit(small_history)
    model.save(tmp_path / "saved")
    named = create_model("chronos2", {"checkpoint": str(tmp_path / "saved"), "context": 48, "bfloat16": False})
    named.fit(small_history)
    np.testing.assert_array_equal(named.predict(small_history, series), model.predict(small_history, series))
    with pytest.raises(KalbhavError, match="earlier cut-off"):
        named.fit(small_history.before(small_history.origin - timedelta(days=1)))


def test_covariate_model_needs_covariates_and_heeds_them(tuned, small_history, tmp_path):
    model, series = tuned("chronos2_ft_c", minutes=0), small_history.active()
    with pytest.raises(KalbhavError, match="--covariates"):
        model.fit(small_history)
    history = with_rain(small_history, tmp_path / "rain")
    model.fit(history)
    other = with_rain(small_history, tmp_path / "other", scale=2)
    assert not np.allclose(model.predict(history, series), model.predict(other, series))


@pytest.mark.parametrize("group_size", [1, 3])
def test_examples_keep_training_before_validation_and_groups_on_one_origin(group_size):
    rows = simulated_rows(markets=9, commodities=2, days=500)
    origin = rows["ts"].max() - timedelta(days=100)
    # Each price is its own date, so an example shows where it was cut.
    history = History.from_frame(rows.with_columns(target=(pl.col("ts") - origin).dt.total_days()), origin)
    examples = Sampler(40, group_size, (), 0).draw(history, 2000, 500)
    split = (examples.validation_from - origin).days

    assert max(np.nanmax(task.rows) for task in examples.training) == split - 1
    assert min(np.nanmin(task.rows[:, -30:]) for task in examples.validation) == split
    assert max(np.nanmax(task.rows) for task in examples.validation) == -1
    assert max(len(task.series) for task in examples.training) == group_size
    for task in examples.training[:100]:
        first_days = task.rows - np.arange(70)
        assert np.nanmin(first_days) == np.nanmax(first_days)
        assert history.labels(task.series).n_unique(["state", "commodity"]) == 1


def test_short_history_is_refused_with_the_way_out():
    history = History.from_frame(simulated_rows(markets=3, commodities=1, days=100))
    with pytest.raises(KalbhavError, match="use chronos2 or analog"):
        Sampler(40, 1, (), 0).draw(history, 10, 10)
