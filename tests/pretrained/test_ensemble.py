from datetime import timedelta

import numpy as np
import pytest

from kalbhav.history import History
from kalbhav.models import create_model
from kalbhav.models.ensemble import blend
from kalbhav.models.ensemble.network import ScaledNetwork
from kalbhav.models.losses import weighted_quantile_loss
from kalbhav.runtime.errors import KalbhavError
from tests.pretrained.steady import NOISE, ORIGIN, Steady, noisy_rows

STEADY = "tests.pretrained.steady:Steady"


@pytest.fixture(scope="module")
def noisy():
    return History.from_frame(noisy_rows(days=1500, series=10), ORIGIN)


def blend_of(monkeypatch, cases, **member):
    monkeypatch.setattr(blend, "Analog", lambda: Steady(**cases))
    return create_model("ensemble", {"member": STEADY, "member_settings": member})


@pytest.mark.parametrize(
    ("case_level", "member_level", "share"), [(1000, 1300, 0.875), (1300, 1000, 0.125), (900, 1300, 0.69)]
)
def test_weight_moves_towards_the_blend_that_was_right(case_level, member_level, share, noisy, monkeypatch):
    model = blend_of(monkeypatch, {"level": case_level}, level=member_level)
    model.fit(noisy)
    assert model.case_share == pytest.approx(share, abs=0.03)


def test_members_are_weighed_only_on_days_that_they_were_not_trained_on(noisy, monkeypatch):
    trained_to, asked = {}, []
    monkeypatch.setattr(Steady, "fit", lambda model, history: trained_to.update({model: history.origin}))
    predict = Steady.predict

    def watched(model, history, series):
        asked.append((history.origin - trained_to[model]).days)
        return predict(model, history, series)

    monkeypatch.setattr(Steady, "predict", watched)
    model = blend_of(monkeypatch, {})
    model.fit(noisy)
    assert (len(asked), min(asked)) == (24, 0)
    assert trained_to[model.case_model] == ORIGIN


def test_member_that_has_no_answer_leaves_it_to_the_other(noisy, monkeypatch):
    model = blend_of(monkeypatch, {"level": 1000, "silent": ["m1", "m3"]}, level=2000, silent=["m2", "m3"])
    medians = model.predict(noisy, ["m0", "m1", "m2", "m3"])[:, 0, 4]
    np.testing.assert_allclose(medians, [1500, 2000, 1000, np.nan])


def test_history_too_short_to_weigh_on_gets_an_even_blend(monkeypatch):
    model = blend_of(monkeypatch, {}, spread=3 * NOISE)
    model.fit(History.from_frame(noisy_rows(days=60, series=3), ORIGIN))
    assert model.case_share == 0.5


def test_member_settings_must_be_a_table():
    with pytest.raises(KalbhavError, match="as JSON"):
        create_model("ensemble", {"member_settings": "minutes=3"})


def test_own_network_beats_the_last_price_in_any_company_and_survives_saving(history, tmp_path):
    earlier = history.before(history.origin - timedelta(days=30))
    model, again, series = ScaledNetwork(), ScaledNetwork(), earlier.active()
    model.fit(earlier)
    quantiles, actual = model.predict(earlier, series), history.prices(series, 30)
    plain = create_model("last_value").predict(earlier, series)
    assert weighted_quantile_loss(quantiles, actual) < weighted_quantile_loss(plain, actual)
    model.save(tmp_path)
    again.load(tmp_path)
    np.testing.assert_allclose(again.predict(earlier, [series[7], series[0]]), quantiles[[7, 0]], rtol=1e-6)


def test_ten_days_of_prices_give_no_answer_and_still_save(tmp_path):
    history, model = History.from_frame(noisy_rows(days=10, series=2), ORIGIN), create_model("ensemble")
    model.fit(history)
    model.save(tmp_path)
    model.load(tmp_path)
    assert np.isnan(model.predict(history, ["m0"])).all()


def test_cases_explain_exactly_their_share_and_survive_saving(tiny_chronos, small_history, tmp_path):
    settings = {"checkpoint": tiny_chronos, "context": 48}
    model = create_model("ensemble", {"member": "chronos2_group", "member_settings": settings})
    model.fit(small_history)
    model.save(tmp_path)
    again, series = create_model("ensemble", model.settings()), small_history.active()
    again.load(tmp_path)

    cases = again.case_model.support(small_history, series).evidence(3).quantiles()
    member = np.sort(create_model("chronos2_group", settings).predict(small_history, series)[3], axis=1)
    weights = model.case_weights[:, None]
    assert model.case_share > 0.5
    np.testing.assert_allclose(again.predict(small_history, series)[3], weights * cases + (1 - weights) * member, 1e-5)
