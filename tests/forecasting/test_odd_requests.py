"""Other origins, settings, models and terminals, on a few invented quotes."""

import io
import os
import sys
from datetime import date

import numpy as np
import polars as pl
import pytest

import kalbhav as library
from kalbhav.archive import Archive
from kalbhav.cli.main import main
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.stored import MANIFEST

PLAIN = ("--model", "last_value")
UNSAVED = ("--model", "tests.forecasting.own_models:Unsaved")
SHEET = pl.DataFrame(
    [
        ("Odisha", "बांकी", "Onion", date(2024, 3, 14), 1200),
        ("Odisha", "Puri", "Onion", date(2024, 1, 10), 1100),
        ("Maharashtra", "Ahmednagar", "Onion", date(2024, 3, 10), 1300),
        ("Maharashtra", "Ahilyanagar", "Onion", date(2024, 3, 14), 1400),
    ],
    schema=["state", "market", "commodity", "date", "price"],
    orient="row",
)


@pytest.fixture
def stocked(home, tmp_path):
    SHEET.write_csv(tmp_path / "sheet.csv")
    Archive(home).add(library.read_quotes(tmp_path / "sheet.csv"))


def test_other_origins_and_settings_leave_the_homes_model_alone(kalbhav, home, stocked):
    usual = kalbhav("forecast", *PLAIN).out
    kept = list(home.models.iterdir())
    for other in (("--origin", "2024-03-20"), ("--origin", "2024-03-12"), ("--set", "spread=0.3")):
        assert "Training" in kalbhav("forecast", *PLAIN, *other).err
        assert "Training" not in kalbhav("forecast", *PLAIN, *other).err
    assert list(home.models.iterdir()) == kept
    assert kalbhav("forecast", *PLAIN).out == usual


def test_a_setting_tried_at_a_past_origin_does_not_stick(kalbhav, stocked):
    past = ("forecast", *PLAIN, "--origin", "2024-03-12")
    assert kalbhav(*past, "--set", "spread=0.3").out != kalbhav(*past).out


@pytest.mark.parametrize(
    ("origin", "code", "message"),
    [("2042-03-15", 1, "earlier --origin"), ("2004-03-15", 1, "later --origin"), ("0024-03-15", 2, "1900 to 2999")],
)
def test_a_far_off_origin_is_refused_before_any_training(kalbhav, stocked, origin, code, message):
    refusal = kalbhav("forecast", "--origin", origin, expect=code).err
    assert message in refusal
    assert "Training" not in refusal


def test_a_setting_that_the_model_spells_otherwise_finds_the_stored_model(kalbhav, home, stocked):
    kalbhav("train", "--set", "without=peers,range")
    kalbhav("forecast", "--set", "without=peers,range")
    assert not (home.cache / "side-models").exists()


def test_an_older_damaged_model_or_a_stray_file_does_not_stand_in_the_way(kalbhav, home, stocked):
    kalbhav("train", *PLAIN)
    next(home.models.rglob(MANIFEST)).write_bytes(b"{")
    assert "is damaged" in kalbhav("forecast", *PLAIN, expect=1).err
    kalbhav("train", *PLAIN)
    (home.models / "last_value.zip").touch()
    assert kalbhav("forecast", "--model", "Last_Value").err == ""


def test_an_own_model_that_saves_nothing_keeps_its_settings_and_learns_again(kalbhav, stocked):
    kalbhav("train", *UNSAVED, "--set", "price=700")
    result = kalbhav("forecast", *UNSAVED, "--json")
    assert result.json["forecasts"][0]["days"][0]["quantiles"] == [715] * 9
    assert "forecasting" in result.err


def test_a_states_other_name_finds_it(kalbhav, stocked):
    assert "बांकी" in kalbhav("forecast", *PLAIN, "--state", "orissa").out


def forecast_into(stream, home, monkeypatch):
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    with pytest.raises(SystemExit) as stop:
        main(["--home", str(home.root), "forecast", *PLAIN])
    return stop.value.code


def test_a_terminal_without_hindi_still_gets_the_forecast(home, stocked, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    assert forecast_into(terminal, home, monkeypatch) == 0
    assert b"Onion at \\u092c" in terminal.buffer.getvalue()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
def test_a_closed_pipe_ends_the_command_without_a_message(home, stocked, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb", buffering=0) as pipe:
        assert forecast_into(io.TextIOWrapper(pipe, encoding="utf-8"), home, monkeypatch) == 1
    assert "Error" not in sys.stderr.getvalue()


def test_the_library_knows_former_names_and_says_what_it_skips(capsys):
    assert set(library.forecast(SHEET, model="last_value", market="Ahmednagar")["market"]) == {"Ahilyanagar"}
    assert len(library.forecast(SHEET, model="last_value", origin=np.datetime64("2024-03-15"))) == 60
    assert "Skipped 1 series: no quote in the 30 days" in capsys.readouterr().err


def test_a_name_given_to_the_library_stands_in_for_a_missing_column():
    table = library.forecast(SHEET.head(1).drop("state"), model="last_value", state="Odisha")
    assert set(table["state"]) == {"Odisha"}


@pytest.mark.parametrize(
    ("origin", "message"), [("2042-03-15", "Nothing to forecast"), (date.min, "no prices before"), (2024, "not a date")]
)
def test_the_library_refuses_an_origin_with_nothing_to_forecast(origin, message):
    with pytest.raises(KalbhavError, match=message):
        library.forecast(SHEET, origin=origin)
