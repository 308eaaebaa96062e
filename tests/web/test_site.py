import json
from urllib.parse import urlsplit

import lxml.html
import pytest

from kalbhav.service.publishing import publish
from kalbhav.web.site import INVENTORY, write_site
from tests.advice.invented import Market, outlook_of
from tests.service.outlooks import snapshot
from tests.web.sites import hostile, shown


def page_at(path):
    return lxml.html.fromstring(path.read_text(encoding="utf-8"))


def test_every_link_is_relative_and_leads_to_a_file_and_no_form_is_left(village_home, tmp_path):
    write_site(village_home, tmp_path, ["en", "ta"])

    pages = list(tmp_path.rglob("*.html"))
    assert len(pages) > 100
    for path in pages:
        page = page_at(path)
        links = [urlsplit(link) for _, _, link, _ in page.iterlinks() if not link.startswith("sms:")]
        assert all((path.parent / link.path).resolve().is_relative_to(tmp_path) for link in links), path
        assert [link for link in links if not (path.parent / link.path).is_file()] == [], path
        assert page.xpath("//meta[@http-equiv='Content-Security-Policy']")
        assert not page.forms
    assert "₹2,192" in shown(page_at(tmp_path / "ta/forecast/kolar_onion.html"))
    moved = page_at(tmp_path / "en/forecast/old-kolar_onion.html")
    assert moved.xpath("//meta[@http-equiv='refresh']/@content") == ["0;url=../forecast/kolar_onion.html"]


def test_hostile_names_stay_inside_the_folder_and_apart_whatever_the_case(kalbhav, home, tmp_path):
    publish(home, hostile())
    outside = snapshot(tmp_path)

    kalbhav("site", tmp_path / "out", "--language", "en")

    assert {
        path: data for path, data in snapshot(tmp_path).items() if tmp_path / "out" not in (path, *path.parents)
    } == outside
    assert (
        len({path.name.lower() for path in (tmp_path / "out/en/forecast").iterdir()}) == 2 * 7
    )  # with the varieties' own


def test_a_second_run_removes_its_own_old_pages_and_nothing_else(kalbhav, home, tmp_path):
    out = tmp_path / "out"
    publish(home, outlook_of(Market("Gone")))
    kalbhav("site", out, "--language", "en", "--language", "hi")
    theirs = [out / "CNAME", out / "en/forecast/notes.html"]
    for path in theirs:
        path.write_text("mine", encoding="utf-8")

    publish(home, outlook_of(Market("New")))
    kalbhav("site", out, "--language", "en")

    assert {path.name for path in (out / "en/forecast").iterdir()} == {
        "new_onion.html",
        "new-onion-local.html",
        "notes.html",
    }
    assert not (out / "hi").exists()
    assert [path.read_text(encoding="utf-8") for path in theirs] == ["mine", "mine"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("index.html", "mine", "was not written by kalbhav"),
        (INVENTORY, "{", "is damaged"),
        (INVENTORY, json.dumps({"format": 1, "files": ["../home/state.sqlite"]}), "is damaged"),
        (INVENTORY, json.dumps({"format": 2}), "newer kalbhav"),
    ],
)
def test_a_folder_that_is_not_ours_to_change_is_left_as_it_is(kalbhav, home, tmp_path, name, content, message):
    publish(home, outlook_of(Market()))
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text(content, encoding="utf-8")
    before = snapshot(tmp_path)

    assert message in kalbhav("site", tmp_path / "out", "--language", "en", expect=1).err
    assert snapshot(tmp_path) == before


def test_only_the_chosen_state_is_written(village_home, tmp_path):
    write_site(village_home, tmp_path, ["or"], states=["odisha"])

    written = {path.stem for path in (tmp_path / "or/forecast").iterdir()}
    assert written == {"banki_onion", "banki-onion-local", "banki_pyaz"}  # the last leads on from a former name


def test_no_release_or_an_unknown_name_gets_the_way_out(kalbhav, home, tmp_path):
    assert "kalbhav daily" in kalbhav("site", tmp_path / "out", expect=1).err
    publish(home, outlook_of(Market()))
    assert "Choose from: en, hi" in kalbhav("site", tmp_path / "out", "--language", "xx", expect=1).err
    assert "Karnataka" in kalbhav("site", tmp_path / "out", "--state", "Karnatak", expect=1).err
    assert not (tmp_path / "out").exists()
