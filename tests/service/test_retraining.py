from datetime import timedelta

import pytest

from kalbhav.forecasting.trained import ModelStore
from kalbhav.service.report import Report
from kalbhav.service.retraining import BACKTEST_DAYS, current_model
from tests.service.toy_models import TOY, Toy

RETRAIN_DAYS = 7
FIRST_DUE = BACKTEST_DAYS + RETRAIN_DAYS


@pytest.fixture
def night(home, history, monkeypatch):
    """Runs the retraining of the given night, on which a newly trained model would have this bias."""

    def run(number, bias, known=history):
        monkeypatch.setattr(Toy, "next_bias", bias)
        report = Report()
        origin = history.origin - timedelta(days=60 - number)
        return current_model(home, TOY, {}, RETRAIN_DAYS, known.before(origin), report).model.bias, report

    return run


def test_the_first_model_stays_until_retraining_is_due(night):
    assert night(0, bias=1.5)[0] == 1.5
    bias, report = night(FIRST_DUE - 1, bias=1)
    assert (bias, report.notes) == (1.5, [])


def test_a_better_model_takes_over(night):
    night(0, bias=1.5)
    bias, report = night(FIRST_DUE, bias=1)
    assert bias == night(FIRST_DUE + 1, bias=2)[0] == 1
    assert "The new one takes over" in report.notes[0]


def test_a_worse_model_is_not_kept_and_the_next_try_waits_its_turn(home, history, night):
    night(0, bias=1.2)
    bias, report = night(FIRST_DUE, bias=1.5)
    assert bias == ModelStore(home.models).find(TOY, history.origin).load().model.bias == 1.2
    assert "The old one stays" in report.notes[0]
    assert night(FIRST_DUE + RETRAIN_DAYS - 1, bias=1)[0] == 1.2
    assert night(FIRST_DUE + RETRAIN_DAYS, bias=1)[0] == 1


def test_neither_model_has_seen_the_days_that_it_is_scored_on(night, monkeypatch):
    monkeypatch.setattr(Toy, "asked", [])
    for number in range(0, 60, 4):
        night(number, bias=1)
    assert len(Toy.asked) >= 8
    assert all(trained_before <= forecast_from for trained_before, forecast_from in Toy.asked)


def test_a_challenger_that_fails_to_train_does_not_stop_the_night(night, monkeypatch):
    night(0, bias=1.2)
    monkeypatch.setattr(Toy, "fit", lambda *_: 1 / 0)
    bias, report = night(FIRST_DUE, bias=1)
    assert bias == 1.2
    assert "Retraining failed" in report.problems[0]


def test_a_backfill_prompts_the_operator_to_train(history, night):
    night(0, bias=1, known=history.without_states(["Karnataka", "Odisha"]))
    assert "Run `kalbhav train`" in night(1, bias=1)[1].problems[0]


def test_a_default_model_that_learnt_nothing_is_trained_again_the_next_night(night, monkeypatch):
    monkeypatch.setattr("kalbhav.forecasting.trained.DEFAULT_MODEL", TOY)
    with monkeypatch.context() as too_few_cases:
        too_few_cases.setattr(Toy, "save", lambda *_: None)
        night(0, bias=1.5)
    assert night(1, bias=1)[0] == night(2, bias=2)[0] == 1


def test_a_plug_in_that_saves_nothing_still_answers_on_its_second_night(home, history):
    name = "tests.forecasting.own_models:Unsaved"
    first, second = (current_model(home, name, {}, RETRAIN_DAYS, history, Report()).model for _ in range(2))
    series = history.active()
    assert (second.predict(history, series) == first.predict(history, series)).all()
