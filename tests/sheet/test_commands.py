"""The watchlist's commands, repeated options, and workbooks from `--out`."""

import json

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.service.backup import restore
from kalbhav.state import watchlist
from kalbhav.tables import workbook, write_table
from tests.service.served import season

QUOTES = season(markets=3, commodities=2, days=40)
(ONE, TWO, THREE), (CROP, OTHER) = (sorted(set(QUOTES[name])) for name in ("market", "commodity"))
BOTH = "--market", ONE, "--market", TWO, "--commodity", CROP, "--commodity", OTHER
PAIRS = {(ONE, CROP), (TWO, CROP), (ONE, OTHER)}


@pytest.fixture
def stocked(home):
    Archive(home).add(QUOTES.filter((pl.col("market") != TWO) | (pl.col("commodity") != OTHER)))
    return home


def watched(kalbhav, *names):
    return {
        (line["market"], line["commodity"]): line for line in kalbhav("watch", "list", "--json", *names).json["watched"]
    }


def test_lines_are_added_changed_removed_and_backed_up(stocked, kalbhav, tmp_path):
    assert f"{TWO} has no prices of {OTHER}" in kalbhav("watch", "add", *BOTH).err
    assert CROP == "Onion"
    kalbhav("watch", "add", "--market", ONE.upper(), "--commodity", "कांदा", "--above", 3000, "--below", 900)
    kalbhav("watch", "add", "--market", ONE, "--commodity", CROP, "--below", 0)
    lines = watched(kalbhav)
    assert (set(lines), lines[ONE, CROP]["above"], lines[ONE, CROP]["below"]) == (PAIRS, 3000, None)
    assert set(watched(kalbhav, "--market", TWO)) == {(TWO, CROP)}

    kalbhav("backup", tmp_path / "backup")
    restore(restored := Home(tmp_path / "restored"), tmp_path / "backup")
    assert watchlist.read_watchlist(restored) == watchlist.read_watchlist(stocked)
    kalbhav("watch", "remove", "--market", ONE)
    assert set(watched(kalbhav)) == {(TWO, CROP)}


def test_a_mistake_changes_nothing(stocked, kalbhav, monkeypatch):
    kalbhav("watch", "add", "--market", ONE)
    before = stocked.watchlist.read_bytes()
    monkeypatch.setattr(watchlist, "MOST_WATCHED", 3)
    for arguments, said in {
        ("add", "--market", TWO, "--market", "Xyzzy"): "no market 'Xyzzy'",
        ("add", "--market", THREE): "holds 3",
        ("add", "--market", ONE, "--above", 5): "one crop",
        ("add", "--commodity", CROP, "--above", 5, "--below", 9): "is not under",
        ("add", "--commodity", CROP, "--above", "nan"): "a price in rupees",
        ("remove",): "at least one",
        ("remove", "--market", THREE): "picks no line",
    }.items():
        assert said in kalbhav("watch", *arguments, expect=1).err
    assert stocked.watchlist.read_bytes() == before

    for text, said in ((json.dumps({"format": 2}), "newer kalbhav"), ('{"format": 1, "contents": [{}]}', "damaged")):
        stocked.watchlist.write_text(text)
        assert said in kalbhav("watch", "add", "--market", ONE, expect=1).err
        assert stocked.watchlist.read_text() == text


def test_repeated_names_are_all_answered_or_refused(stocked, kalbhav, tmp_path):
    kalbhav("forecast", *BOTH, "--model", "last_value", "--out", tmp_path / "a.xlsx")
    table = pl.read_excel(tmp_path / "a.xlsx")
    assert (set(table.select("market", "commodity").rows()), set(table["retail"])) == (PAIRS, {False})
    kalbhav("export", "quotes", tmp_path / "a.csv", *BOTH)
    assert set(pl.read_csv(tmp_path / "a.csv").select("market", "commodity").rows()) == PAIRS
    assert len(kalbhav("places", *BOTH[:4], "--json").json["markets"]) == 2
    assert "has no prices of" in kalbhav("forecast", *BOTH[2:], expect=1).err
    for command in ("explain", "advise"):
        assert "takes one --market" in kalbhav(command, f"--market={THREE}", *BOTH[2:6], expect=1).err
    assert "Only the last counts" in kalbhav("places", "--out", tmp_path / "b.csv", "--out", tmp_path / "c.csv").err


def test_a_workbook_keeps_text_and_refuses_too_many_rows(tmp_path, monkeypatch):
    table = pl.DataFrame(
        {"=name": ["=1+1", "{=1+1}", "007", "http://a.example"], "price": [1.5, float("nan"), None, 2]}
    )
    write_table(table, tmp_path / "a.xlsx")
    assert pl.read_excel(tmp_path / "a.xlsx").equals(table.fill_nan(None))
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    with pytest.raises(KalbhavError, match="holds 3 rows"):
        write_table(table, tmp_path / "b.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["a.xlsx"]
