import re

import typer

from kalbhav.cli import audiences
from kalbhav.cli.main import app


def sections(text):
    found = re.findall(r"^(\S.*):\n((?:  .*\n)+)", text, re.MULTILINE)
    return {title: re.findall(r"^  ([a-z][\w-]*)", lines, re.MULTILINE) for title, lines in found}


def test_help_lists_every_command_once_under_those_who_use_it(kalbhav):
    listed = sections(kalbhav("--help").out)
    assert "advise" in listed["For a farmer or an adviser"]
    assert "backtest" in listed["For a researcher"]
    names = [name for names in listed.values() for name in names]
    assert sorted(names) == sorted(typer.main.get_command(app).commands)


def test_a_command_that_no_audience_has_is_listed_last(kalbhav, monkeypatch):
    monkeypatch.setitem(audiences.AUDIENCES, "To begin", "import not-yet-written")
    listed = sections(kalbhav("--help").out)
    assert listed["To begin"] == ["import"]
    assert "demo" in list(listed.values())[-1]
