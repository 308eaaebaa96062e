"""The night's sheet, against a recipient on loopback."""

import json
import socket
from datetime import timedelta

import pytest

from kalbhav.archive import Archive
from kalbhav.service import schedule
from kalbhav.service.messaging import Recipient
from kalbhav.service.outbox import Outbox
from kalbhav.service.sending import in_parts
from tests.service import killed_night
from tests.service.loopback import DROP, HANG
from tests.service.served import DAY, NEXT_DAY, season
from tests.service.test_interruptions import POINTS, in_a_process

SECRET = "s3cr3t-token"
REFUSE = (503, "no")


@pytest.fixture
def sent(home, toy, kalbhav, services, tonight, monkeypatch):
    """A home that watches tomato and sends its sheet in English. Returns the messages that have come, taken or not."""
    tonight(DAY)
    Archive(home).add(season(markets=3, commodities=1, days=60))
    kalbhav("watch", "add", "--commodity", "tomato")
    monkeypatch.setenv("KALBHAV_SHEET_TO", json.dumps([address(services.port)]))
    return lambda: [request.body for request in services.calls("report")]


def address(port, token=SECRET):
    return f"json://127.0.0.1:{port}/report/{token}?rto=0.5"


def night(kalbhav):
    result = kalbhav("daily", "--no-fetch", "--json")
    assert SECRET not in result.out + result.err
    return result.json["problems"]


def test_each_address_gets_each_sheet_once_in_its_language(
    sent, home, kalbhav, services, tonight, monkeypatch, tmp_path
):
    monkeypatch.delenv("KALBHAV_SHEET_TO")
    home.settings.write_text(
        f'sheet_to = {{ Marathi = "{address(services.port)}", en = ["{address(services.port, "b")}"] }}'
    )
    assert night(kalbhav) == night(kalbhav) == []
    marathi, english = sent()
    assert ("*टोमॅटो*" in marathi["message"], english["message"].count("•")) == (True, 3)
    assert f"{NEXT_DAY.day} {NEXT_DAY:%b %Y}" in english["title"]
    tonight(NEXT_DAY)
    Archive(home).add(season(NEXT_DAY, markets=3, commodities=1, days=60))
    night(kalbhav)
    assert len(sent()) == 4
    kalbhav("backup", tmp_path / "backup")
    assert (tmp_path / "backup" / "outbox.json").exists()
    assert not any(SECRET.encode() in path.read_bytes() for path in (tmp_path / "backup").glob("*.*"))


def test_a_service_that_hangs_and_refuses_is_tried_again_until_it_recovers(sent, home, kalbhav, services, monkeypatch):
    services.script["report"].extend([HANG, REFUSE, DROP, REFUSE])
    (problem,) = night(kalbhav)
    assert ("did not reach address 1 of sheet_to.en" in problem, len(sent())) == (True, 3)
    monkeypatch.setattr(schedule, "is_due", lambda _: False)
    assert "did not reach" in kalbhav("daily", "--if-due").err
    assert "went to address 1" in kalbhav("daily", "--if-due").err
    assert not Outbox.of(home).is_waiting(DAY)
    assert (night(kalbhav), len(sent())) == ([], 5)


def test_a_dead_or_mistyped_address_holds_back_no_other(sent, kalbhav, services, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        addresses = {"en": [address(deaf.getsockname()[1]), SECRET, address(services.port)], SECRET: "mr"}
        monkeypatch.setenv("KALBHAV_SHEET_TO", json.dumps(addresses))
        assert (len(night(kalbhav)), len(sent())) == (3, 1)


def test_an_old_forecast_is_never_sent(sent, home, kalbhav, services, tonight):
    services.down["report"] = REFUSE
    night(kalbhav)
    services.down.clear()
    services.requests.clear()
    tonight(late := DAY + timedelta(days=3))
    assert not Outbox.of(home).is_waiting(late)
    assert (night(kalbhav), sent()) == ([f"No sheet was sent: the live forecast, from {NEXT_DAY}, is old."], [])


def test_an_alert_is_sent_once_and_only_counts_as_told_when_it_has_come(sent, home, kalbhav, services, tonight):
    def titles_of_the_night(days_later):
        tonight(day := DAY + timedelta(days=days_later))
        Archive(home).add(season(day, markets=3, commodities=1, days=60))
        services.requests.clear()
        night(kalbhav)
        return [message["title"].partition(",")[0] for message in sent()]

    kalbhav("watch", "add", "--commodity", "tomato", "--above", 1)
    services.down["report"] = REFUSE
    assert set(titles_of_the_night(0)) == {"Price alerts"}
    services.down.clear()
    assert titles_of_the_night(1) == ["Price alerts", "Mandi prices"]
    assert [message["message"].count("above your price of ₹1.") for message in sent()] == [3, 0]
    assert (titles_of_the_night(1), titles_of_the_night(2)) == ([], ["Mandi prices"])


def test_a_long_sheet_goes_in_parts_and_only_the_failed_one_again(sent, kalbhav, services, monkeypatch):
    monkeypatch.setattr(Recipient, "longest_message", 400)
    services.script["report"].extend([None, REFUSE])
    assert night(kalbhav) == []
    first, failed, *rest = sent()
    assert failed == rest[0]
    assert "".join(part["message"] for part in [first, *rest]).count("•") == 3
    assert all(len(part["title"] + part["message"]) <= 400 for part in sent())


@pytest.mark.parametrize("room", [3, 9, 20, 99])
def test_parts_lose_nothing(room):
    text = "*A*\n• one: 1\n  two 2\n• three\n\n*B*\n• four five six"
    parts = list(in_parts(text, room))
    assert ("".join("".join(parts).split()), max(map(len, parts)) <= room) == ("".join(text.split()), True)


@pytest.mark.parametrize(("step", "change"), POINTS)
def test_a_night_killed_at_any_step_sends_the_sheet_once(sent, home, kalbhav, step, change):
    assert in_a_process(killed_night.run_until, home, step, change, DAY) == killed_night.KILLED
    night(kalbhav)
    assert len(sent()) == 1


@pytest.mark.parametrize(("saves", "is_in_doubt"), [(0, False), (1, False), (2, True)])
def test_a_night_killed_while_sending_sends_nothing_twice(sent, home, kalbhav, saves, is_in_doubt):
    assert in_a_process(killed_night.run_until_the_outbox, home, saves, DAY) == killed_night.KILLED
    assert (any("see whether it came" in problem for problem in night(kalbhav)), len(sent())) == (is_in_doubt, 1)
