import numpy as np
import pytest

from kalbhav.forecasting.outlooks import make_outlook
from kalbhav.models import Model, create_model
from kalbhav.models.checked import checked_predict
from kalbhav.runtime.errors import KalbhavError


class Fixed(Model):
    def __init__(self, quantiles):
        self.quantiles = quantiles

    def predict(self, history, series):
        return self.quantiles


def test_output_is_sorted_and_floored_and_a_gap_is_a_labelled_fallback(history):
    raw = np.tile(np.linspace(700, -100, 9), (2, 30, 1))
    raw[1, 4, 4] = np.nan
    outlook = make_outlook("fixed", Fixed(raw), history, history.active()[:2])
    assert outlook.quantiles[0, 0].tolist() == [0.01, 0.01, 100, 200, 300, 400, 500, 600, 700]
    assert outlook.series["method"].to_list() == ["model", "fallback"]
    assert outlook.quantiles[1, :, 4] == pytest.approx(outlook.series["last_price"][1])
    assert outlook.chance_of_rise[1] == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize("answer", [np.ones((1, 9, 30)), None, {"q0.5": 1}, "cheap", [[1], [1, 2]]])
def test_an_answer_of_the_wrong_shape_or_kind_is_named(history, answer):
    with pytest.raises(KalbhavError, match=r"The model returned .*\(1, 30, 9\)"):
        checked_predict(Fixed(answer), history, history.active()[:1])


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("analogue", {}, "Choose from analog"),
        ("no.such.module:Model", {}, "Cannot load"),
        ("json:JSONDecoder", {}, "not a model"),
        ("kalbhav.models:Model", {}, "not a model"),
        ("last_value", {"speed": 3}, "speed"),
    ],
)
def test_a_wrong_model_or_setting_gets_a_clear_message(name, settings, message):
    with pytest.raises(KalbhavError, match=message):
        create_model(name, settings)
