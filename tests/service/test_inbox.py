import os
import time

import pytest

from kalbhav.archive import Archive
from kalbhav.service import inbox
from kalbhav.service.inbox import import_inbox, prepare_inbox
from kalbhav.service.report import Intake

HEADER = "State,District,Market,Commodity,Variety,Arrival Date,Modal Price\n"
GOOD = HEADER + "Odisha,Cuttack,Banki,Onion,Local,13/06/2024,2100\n"


def drop(home, name, text, age=60):
    path = home.inbox / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    os.utime(path, (time.time() - age,) * 2)
    return path


def run(home):
    intake = Intake()
    import_inbox(home, Archive(home), intake)
    return intake


def prices(home):
    return Archive(home).quotes().select("source", "modal_price").collect().rows()


def test_a_good_file_is_imported_and_a_bad_one_is_set_aside_with_the_reason(home):
    drop(home, "a.csv", "colour,size\nred,3\n")
    drop(home, "b.csv", GOOD + "Odisha,Cuttack,Banki,Onion,Local,someday,2200\n")
    intake = run(home)
    assert prices(home) == [("file", 2100)]
    assert not list(home.inbox.glob("*.csv"))
    assert [path.name for path in sorted(home.inbox.glob("imported/*/*"))] == ["b.csv", "b.csv.bad-rows.txt"]
    refused, reason = sorted(home.inbox.glob("refused/*/*"))
    assert refused.read_text(encoding="utf-8") == "colour,size\nred,3\n"
    assert reason.read_text(encoding="utf-8").strip() in intake.problems[0]
    assert "1 bad rows" in intake.problems[1]
    assert run(home).problems == []


def test_a_later_file_corrects_an_earlier_one_and_no_file_is_overwritten(home):
    drop(home, "prices.csv", GOOD)
    run(home)
    drop(home, "prices.csv", GOOD.replace("2100", "2300"), age=30)
    drop(home, "z.csv", GOOD.replace("2100", "2200"), age=40)
    run(home)
    assert prices(home) == [("file", 2300)]
    assert {path.name for path in home.inbox.glob("imported/*/*")} == {"prices.csv", "prices-2.csv", "z.csv"}


@pytest.mark.parametrize("name", ["survey/survey-template.csv", "survey/june.csv", "Survey June.csv"])
def test_the_filled_template_comes_in_as_an_unofficial_source(home, name):
    blank = prepare_inbox(home).read_text(encoding="utf-8")
    drop(home, name, blank + "Odisha,Cuttack,Village Haat,Onion,,13/06/2024,,,2100\n")
    assert run(home).problems == []
    assert prices(home) == [("survey", 2100)]
    assert prepare_inbox(home).read_text(encoding="utf-8") == blank


def test_the_blank_template_and_unfinished_downloads_are_left_alone(home):
    left = [prepare_inbox(home), *(drop(home, name, GOOD) for name in ("~$open.xlsx", ".hidden", "big.csv.part"))]
    assert run(home) == Intake()
    assert all(path.exists() for path in left)


def test_a_file_that_is_still_being_copied_waits(home, monkeypatch):
    path = drop(home, "prices.csv", GOOD[:-3], age=0)
    monkeypatch.setattr(inbox.time, "sleep", lambda _: path.write_text(GOOD, encoding="utf-8"))
    assert "still being written" in run(home).notes[0]
    run(home)
    assert prices(home) == [("file", 2100)]


def test_a_file_stays_when_the_archive_cannot_take_it(home, monkeypatch):
    path = drop(home, "prices.csv", GOOD)

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Archive, "add_each", full)
    assert "The disk is full" in run(home).problems[0]
    assert path.exists()
