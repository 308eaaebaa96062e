"""What `import` shows, and the prices that it doubts."""

import re
import shlex

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.service.inbox import import_inbox
from kalbhav.service.report import Intake
from tests.sources.reading import HEADER, written


def sheet(folder, *quotes, name="prices.csv"):
    """Of (market, crop, day of March 2025, price)."""
    lines = [f"Odisha,{market},{crop},2025-03-{day},{price}" for market, crop, day, price in quotes]
    return written(folder, "\n".join([HEADER, *lines]), name)


def test_a_dry_run_shows_roles_units_and_rows_and_stores_nothing(kalbhav, home, tmp_path):
    path = written(tmp_path, "Rate for 20 kg\nNo,Tarikh,Crop,Bhav,Arrivals (q)\n1,17/03/2025,Onion,280,50")
    options = ("--state", "Odisha", "--market", "Banki")
    shown = kalbhav("import", path, *options, "--dry-run").out
    for line in (
        "date +column 'Tarikh'",
        "market +--market 'Banki'",
        "price unit +per 20 kg, from 'Rate for 20 kg' in a title",
        r"arrival unit +100 kg, from 'Arrivals \(q\)' in the heading",
        "ignored +'No'",
        "Odisha +Banki +Onion +2025-03-17 +1,400 +5 +quintal",
    ):
        assert re.search(line, shown), line
    assert not home.root.exists()
    short = kalbhav("import", path, *options).out.splitlines()[0]
    assert re.search("1 row of 2025-03-17.*'Bhav' are per 20 kg.*Ignored 'No'", short)


def test_a_dry_run_shows_what_it_understood_before_it_stopped(kalbhav, tmp_path):
    result = kalbhav("import", sheet(tmp_path, ("Banki", "Onion", 17, 14)), "--dry-run", expect=1)
    assert "per quintal, since nothing says" in result.out
    assert "--unit kg" in result.err


def test_a_mistaken_unit_option_needs_the_operators_word(kalbhav, home, tmp_path):
    path = sheet(tmp_path, ("Banki", "Beans", 17, 2600))
    assert "Correct --unit" in kalbhav("import", path, "--unit", "kg", expect=1).err
    assert Archive(home).is_empty
    kalbhav("import", path, "--unit", "kg", "--trust-prices")
    assert Archive(home).quotes().collect()["modal_price"].to_list() == [260_000]
    kalbhav("import", path)  # the archive's mistake does not keep the right price out


@pytest.mark.parametrize("crop", ["Onion", "Moon melon"])
def test_the_archive_catches_a_unit_that_the_usual_range_allows_and_lets_a_spike_in(kalbhav, tmp_path, crop):
    kalbhav("import", sheet(tmp_path, ("Banki", crop, 13, 3000), ("Banki", crop, 14, 3100)))
    refusal = kalbhav("import", sheet(tmp_path, ("Banki", crop, 17, 620)), expect=1).err
    assert "the archive has about Rs 3,000" in refusal
    assert '--unit "20 kg"' in refusal
    kalbhav("import", sheet(tmp_path, ("Banki", crop, 17, 12_000)))


def test_several_crops_that_are_all_low_stop_a_file_and_one_gets_a_note(kalbhav, tmp_path):
    per_20_kg = [("Banki", crop, 17, price) for crop, price in [("Onion", 420), ("Tomato", 300), ("Brinjal", 500)]]
    assert '--unit "20 kg"' in kalbhav("import", sheet(tmp_path, *per_20_kg), "--dry-run", expect=1).err
    one = [("Banki", crop, 17, price) for crop, price in [("Onion", 2100), ("Tomato", 1500), ("Garlic", 80)]]
    assert "another unit: 'Garlic'" in kalbhav("import", sheet(tmp_path, *one), "--dry-run").out


def test_midpoints_stay_marked_through_an_export_and_give_way_to_a_modal(kalbhav, home, tmp_path):
    text = "State,Market,Crop,Date,Min,Max\nOdisha,Banki,Onion,17/3/25,900,1700\nOdisha,Banki,Onion,18/3/25,900,1900"
    kalbhav("import", sheet(tmp_path, ("Banki", "Onion", 18, 1450)))
    assert "midpoint" in kalbhav("import", written(tmp_path, text)).out
    assert Archive(home).series().collect()["target"].to_list() == [1300, 1450]
    assert Archive(home).history().series["official"].all()
    kalbhav("export", "quotes", tmp_path / "out.csv")
    assert sorted(pl.read_csv(tmp_path / "out.csv")["source"]) == ["file", "midpoint", "midpoint"]


def test_a_stopped_inbox_file_is_kept_and_the_reported_command_imports_it(kalbhav, home, monkeypatch):
    monkeypatch.setattr("kalbhav.service.inbox._SETTLE_SECONDS", 0)
    home.inbox.mkdir(parents=True)
    sheet(home.inbox, ("Banki", "Onion", 17, 14), name="our survey.csv")
    import_inbox(home, Archive(home), intake := Intake())
    assert Archive(home).is_empty
    assert "--unit kg" in intake.problems[0]
    kalbhav(*shlex.split(intake.problems[0].partition("to: kalbhav")[2]), "--unit", "kg")
    assert Archive(home).quotes().collect().select("modal_price", "source").rows() == [(1400, "survey")]


@pytest.mark.parametrize(("pair", "message"), [("price", "ROLE=HEADING"), ("cost=Rate", "no column's role")])
def test_a_faulty_column_option_is_explained(kalbhav, tmp_path, pair, message):
    assert message in kalbhav("import", sheet(tmp_path), "--column", pair, expect=1).err
