import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from kalbhav import Forecaster, plot
from kalbhav.runtime.errors import KalbhavError
from scripts.run_notebook import displays

NOTEBOOK = Path(__file__).parents[2] / "examples" / "from_export_to_advice.ipynb"


def line(axes, label):
    return next(each for each in axes.lines if each.get_label() == label).get_ydata()


def test_a_plot_shows_the_cleaned_prices_and_the_median(fitted):
    forecast = fitted.predict("Kolar", "Onion")
    (axes,) = plot(forecast, days=40).axes
    quoted = fitted.history.filter(pl.col("ts") >= pl.date(2024, 5, 22), market="Kolar", commodity="Onion")
    np.testing.assert_array_equal(line(axes, "Quoted price"), quoted["target"])
    for drawn in (axes, plot(forecast.to_pandas()).axes[0]):
        np.testing.assert_array_equal(line(drawn, "Likely price"), forecast["q0.5"])

    many = plot(fitted.predict(), max_series=3)
    assert len(many.axes) == 3
    assert "the first 3 of 8 series" in many.get_suptitle()
    with pytest.raises(KalbhavError, match="cannot be drawn"):
        plot(fitted.history)


def test_every_result_says_that_its_prices_are_simulated(fitted):
    drawable = [fitted.predict(), fitted.season(), fitted.explain("Kolar", "Onion")]
    advice = fitted.advise("Kolar", "Onion", 10)
    assert all(plot(result).get_suptitle().startswith("SIMULATED") for result in drawable)
    for result in (*drawable, advice):
        assert repr(result).startswith("SIMULATED")
        assert result._repr_html_().startswith("<p>SIMULATED")
        assert len(result.to_pandas()) == len(result) > 0
    assert advice.headline.text in repr(advice)
    assert drawable[2]["weight"].sum() == pytest.approx(1)


def test_a_name_stays_text_in_a_notebook_and_a_plot(quotes):
    model = Forecaster("last_value").fit(quotes.with_columns(variety=pl.lit("<b>$x^$</b>")))
    for result in (model.predict(), model.predict("Kolar", "Onion")):
        assert "<b>" not in result._repr_html_().lower()
        assert "&lt;b&gt;" in result._repr_html_().lower()
    assert plot(result)._repr_png_().startswith(b"\x89PNG")


def test_the_example_notebook_stores_no_output_and_runs(tmp_path, monkeypatch):
    assert not any(cell.get("outputs") for cell in json.loads(NOTEBOOK.read_bytes())["cells"])
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    _, forecast, fans, why, cases, scores, advice, loaded = displays(NOTEBOOK)
    assert all("SIMULATED" in shown for shown in (forecast, why, advice, loaded))
    assert fans[:4] == cases[:4] == b"\x89PNG"
    assert all(f"<td>{name}</td>" in scores for name in ("analog", "last_value", "PastMoves"))
    assert "10 quintals" in advice
