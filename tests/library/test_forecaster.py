import json
import subprocess
import sys
from datetime import date

import pandas as pd
import polars as pl
import pytest
import typer
from polars.testing import assert_frame_equal

import kalbhav as library
from kalbhav import Forecaster
from kalbhav.archive import Archive
from kalbhav.cli.main import app
from kalbhav.library.advising import KEYWORDS
from kalbhav.runtime.errors import KalbhavError
from tests.library.conftest import QUICK
from tests.library.own import Flat


def as_json(document):
    return json.loads(json.dumps(document, default=date.isoformat))


def test_importing_kalbhav_loads_nothing_heavy_and_the_released_path_stays():
    script = "import sys, kalbhav; print(*{'numpy', 'polars', 'matplotlib'} & set(sys.modules), 'plot' in dir(kalbhav))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "True\n"
    from kalbhav.library import forecast

    assert forecast is library.forecast


def test_a_home_answers_as_its_commands_do_and_as_its_quotes_in_a_frame(kalbhav, home, quotes, fitted, tmp_path):
    Archive(home).add(quotes)
    kalbhav("train", *(f"--set={name}={value}" for name, value in QUICK.items()))
    stored = list(home.models.iterdir())
    model, names = Forecaster().fit(home.root), ["--market", "Kolar", "--commodity", "onion"]
    assert list(home.models.iterdir()) == stored

    for command, answer in (("forecast", model.predict), ("season", model.season)):
        kalbhav(command, *names, "--out", tmp_path / "out.parquet")
        assert len(answer("Kolar", "onion")) in (26, 30)
        assert_frame_equal(answer("Kolar", "onion").to_polars(), pl.read_parquet(tmp_path / "out.parquet"))
    assert as_json(model.explain("Kolar", "onion").to_dict()) == kalbhav("explain", *names, "--json").json
    options = ["--quantity", "20 bags", "--age", 5, "--candidate", "Chintamani=30", "--interest", 9, "--risk", 20]
    advice = model.advise(
        "Kolar", "onion", quantity="20 bags", age=5, candidates={"Chintamani": 30}, interest=9, risk=20
    )
    assert as_json(advice.to_dict()) == kalbhav("advise", *names, *options, "--json").json

    assert_frame_equal(model.predict().to_polars(), fitted.predict().table)
    exported = Archive(home).series().select("series_id", "ts", "target").sort("series_id", "ts").collect()
    assert_frame_equal(fitted.history.select(exported.columns), exported)
    assert len(exported) < len(quotes)
    with pytest.raises(KalbhavError, match="unit= says how to read a frame"):
        Forecaster().fit(home, unit="kg")


def test_every_option_of_advise_is_a_keyword():
    options = {option.name for option in typer.main.get_command(app).commands["advise"].params}
    assert options - {*KEYWORDS} == {"market", "commodity", "state", "variety", "origin", "model", "as_json"}


def test_it_fits_once_and_takes_lists_of_names_and_an_object(quotes):
    own = Flat()
    model = Forecaster(own).fit(quotes.to_pandas(), origin="2024-06-01")
    forecast = model.predict(["Kolar", "Banki"], pd.Series(["Onion"]))
    assert isinstance(forecast.table, pd.DataFrame)
    assert set(zip(forecast["market"], forecast.commodity, strict=True)) == {("Kolar", "Onion"), ("Banki", "Onion")}
    assert model.history["ts"].max() == pd.Timestamp("2024-05-31")
    assert set(model.update(quotes).predict()["origin"]) == {date(2024, 7, 1)}
    assert own.learnt_before == [date(2024, 6, 1)]
    with pytest.raises(KalbhavError, match="may not forecast from 2024-05-01"):
        model.update(quotes, origin="2024-05-01")
    assert len(library.forecast(quotes, model=Flat(), market=["Kolar", "Banki"])) == 4 * 30


def test_one_series_per_kg_needs_no_names_and_a_file_no_frame(tmp_path):
    prices = pd.Series(14.0, pd.date_range("2025-03-01", periods=40))
    prices.rename("Rate").rename_axis("Date").to_csv(tmp_path / "sheet.csv")
    for data in (prices, tmp_path / "sheet.csv"):
        assert set(Forecaster("last_value").fit(data, unit="kg").predict()["q0.5"]) == {1400}


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: Forecaster().predict(), "Call fit"),
        (lambda model: Forecaster(object()), r"predict\(history, series\)"),
        (lambda model: Forecaster(Flat(), {"width": 1}), "settings= goes with a model's name"),
        (lambda model: Forecaster().fit("no-such-file.csv"), "There is no no-such-file.csv"),
        (lambda model: Forecaster().fit(model.history, origin="2001-01-01"), "a later origin="),
        (lambda model: model.predict(["Kolar", "Atlantis"]), "no market 'Atlantis'"),
        (lambda model: model.predict([]), "market= takes a name or a list"),
        (lambda model: model.explain("Kolar"), 'as in commodity="Onion"'),
        (lambda model: model.season(commodity="Tomato"), "stored for months"),
        (lambda model: model.advise("Kolar", "Onion"), "size of the lot"),
        (lambda model: model.advise("Kolar", "Onion", 5, storage="attic"), "storage= is one of none, ambient, cold"),
        (lambda model: model.advise("Kolar", "Onion", 5, cash_by="soon"), "cash_by 'soon' is not a date"),
        (lambda model: Forecaster(Flat).fit(model.history).explain("Kolar", "Onion"), "Flat has no cases"),
    ],
)
def test_a_mistake_is_told_in_keywords(fitted, ask, message):
    with pytest.raises(KalbhavError, match=message) as raised:
        ask(fitted)
    assert "--" not in str(raised.value)


def test_a_saved_forecaster_is_data_and_answers_the_same_without_training(fitted, tmp_path, monkeypatch):
    fitted.save(tmp_path / "saved")
    Forecaster.load(tmp_path / "saved").save(tmp_path / "saved")
    assert {path.suffix for path in tmp_path.rglob("*.*")} <= {".json", ".parquet", ".npy", ".npz"}
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]
    monkeypatch.delattr("kalbhav.models.analog.model.learn")
    loaded = Forecaster.load(str(tmp_path / "saved"))
    assert_frame_equal(loaded.predict().table, fitted.predict().table)
    assert_frame_equal(loaded.history, fitted.history)
    assert loaded.advise("Kolar", "Onion", 10).to_dict() == fitted.advise("Kolar", "Onion", 10).to_dict()


def test_a_saved_starter_answers_the_same(tmp_path):
    prices = pd.Series(range(1400, 1420), pd.date_range("2026-03-01", periods=20))
    model = Forecaster().fit(prices, commodity="Onion")
    model.save(tmp_path / "saved")
    assert model.predict().outlook.starter
    assert_frame_equal(Forecaster.load(tmp_path / "saved").predict().to_polars(), model.predict().to_polars())


def test_an_own_model_must_be_given_again_and_learns_from_the_same_days(quotes, tmp_path):
    Forecaster(Flat()).fit(quotes, origin="2024-06-01").update(quotes).save(tmp_path / "saved")
    with pytest.raises(KalbhavError, match="Give it again, as model="):
        Forecaster.load(tmp_path / "saved")
    own = Flat()
    assert Forecaster.load(tmp_path / "saved", own).origin == date(2024, 7, 1)
    assert own.learnt_before == [date(2024, 6, 1)]


def test_saving_spares_other_files_and_loading_refuses_damage_and_newer_formats(quotes, tmp_path):
    model, folder = Forecaster("last_value").fit(quotes), tmp_path / "saved"
    model.save(folder)
    (folder / "notes.txt").touch()
    for taken in (tmp_path, folder, folder / "notes.txt"):
        with pytest.raises(KalbhavError, match="Give a new folder"):
            model.save(taken)
    (folder / "notes.txt").unlink()
    with pytest.raises(KalbhavError, match="holds no saved forecaster"):
        Forecaster.load(tmp_path)
    (folder / "prices.parquet").write_bytes(b"PAR1")
    with pytest.raises(KalbhavError, match="fails its checksum"):
        Forecaster.load(folder)
    (folder / "manifest.json").write_text('{"format": 2}')
    for use in (Forecaster.load, model.save):
        with pytest.raises(KalbhavError, match="from a newer kalbhav"):
            use(folder)
