import os
import re
import traceback
from datetime import time
from pathlib import Path

import pytest

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.settings import Settings, load_settings

SECRET = "invented0secret"


def write(home, text, encoding="utf-8"):
    home.root.mkdir(exist_ok=True)
    home.settings.write_text(text, encoding=encoding)


def test_init_writes_a_short_commented_file_and_says_how_to_get_the_key(home, kalbhav, monkeypatch):
    monkeypatch.delenv("KALBHAV_DATA_GOV_KEY")
    odd = 'Chilli "Red" \\ मिर्च'
    options = ["--state", "odisha", "--state", "west bengal", "--commodity", odd, "--language", "Hindi"]
    assert "Register at https://data.gov.in" in kalbhav("init", *options).out
    settings = load_settings(home)
    assert (settings.states, settings.commodities, settings.language) == (["Odisha", "West Bengal"], [odd], "hi")
    assert len(home.settings.read_text(encoding="utf-8").splitlines()) < 25
    assert os.name == "nt" or home.settings.stat().st_mode & 0o077 == 0
    assert list(home.inbox.rglob("survey-template.csv"))


def test_init_again_changes_only_what_it_is_given(home, kalbhav):
    kalbhav("init", "--state", "Odisha", "--language", "or")
    edited = home.settings.read_text(encoding="utf-8").replace('data_gov_key = ""', f'data_gov_key = "{SECRET}"')
    write(home, edited)
    kalbhav("init", "--state", "Bihar")
    assert home.settings.read_text(encoding="utf-8") == edited.replace('states = ["Odisha"]', 'states = ["Bihar"]')


@pytest.mark.parametrize(("option", "hint"), [("--state", "Did you mean Odisha?"), ("--language", "Choose from")])
def test_init_refuses_an_unknown_name_and_writes_nothing(home, kalbhav, option, hint):
    assert hint in kalbhav("init", option, "Odissha", expect=1).err
    assert not home.settings.exists()


def test_the_environment_overrides_the_file(home, monkeypatch):
    write(home, 'data_gov_key = " from the file "\nstates = "Odisha"', encoding="utf-8-sig")
    monkeypatch.setenv("KALBHAV_DATA_GOV_KEY", "")
    assert load_settings(home).data_gov_key.get_secret_value() == "from the file"
    assert load_settings(home).states == ["Odisha"]
    monkeypatch.setenv("KALBHAV_DATA_GOV_KEY", SECRET)
    assert load_settings(home).data_gov_key.get_secret_value() == SECRET
    assert SECRET not in repr(load_settings(home))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"data_gov_key = {SECRET}", "line 1"),
        (f'data_gov_key = ["{SECRET}"]', "data_gov_key is wrong"),
        (f'api_key = "{SECRET}"', "no setting called 'api_key'"),
        (f'reread_days = "{SECRET}"', "reread_days is wrong"),
        (f'run_at = "{SECRET}"', "run_at is wrong"),
        ("timeout_seconds = inf", "timeout_seconds is wrong"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(home, text, cause, monkeypatch):
    monkeypatch.delenv("KALBHAV_DATA_GOV_KEY")
    write(home, text)
    with pytest.raises(KalbhavError, match=cause) as failure:
        load_settings(home)
    assert SECRET not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize("written", ['"8:30"', '"08:30"', '"08:30:00"', "08:30:00"])
def test_the_nights_time_may_be_written_as_people_do(home, written):
    write(home, f"run_at = {written}")
    assert load_settings(home).run_at == time(8, 30)


@pytest.mark.parametrize("written", ["20", "20.30", '"8 pm"', '"20:00Z"', '"25:00"'])
def test_a_time_that_could_be_misread_is_refused_with_an_example(home, written):
    write(home, f"run_at = {written}")
    with pytest.raises(KalbhavError, match=r'run_at is wrong.*"20:00"'):
        load_settings(home)


def test_empty_text_in_place_of_a_list_is_an_empty_list(home):
    write(home, 'states = ""\ncommodities = [" "]\nreport_to = ""')
    settings = load_settings(home)
    assert (settings.states, settings.commodities, settings.report_to) == ([], [], [])


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)) == set(Settings.model_fields)
