"""The docs' commands, each page's in order, on a cut of the real data."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
import typer

from kalbhav.archive import Archive
from kalbhav.cli.main import app
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.runtime.home import Home
from kalbhav.service import publish
from kalbhav.sources.files import read_quotes
from tests.service.conftest import services  # noqa: F401  Keeps every client on loopback.

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OWN_FILE = "report.csv"  # which the README's reader downloads
# These never end, call services, download weights or take minutes. They are parsed here, and run by their own tests.
ONLY_PARSED = re.compile(
    r" (serve|demo|fetch|check-services|study|backtest|--cluster)\b|--model (chronos2|timesfm25|tirex|ensemble|rfnn)"
)


def commands_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [line for block in blocks for line in block.replace("\\\n", " ").splitlines() if shlex.split(line, True)]


def parse(arguments):
    command, context = typer.main.get_command(app), None
    while hasattr(command, "commands"):
        start = next(position for position, word in enumerate(arguments) if word in command.commands)
        context = command.make_context("kalbhav", arguments[: start + 1], context)
        command, arguments = command.commands[arguments[start]], arguments[start + 1 :]
    command.make_context(command.name, arguments, context)


@pytest.fixture(scope="module")
def data(real_data, tmp_path_factory):
    cut = tmp_path_factory.mktemp("data")
    for part in ("exports", "covariates", "suites"):
        shutil.copytree(real_data / part, cut / part, copy_function=shutil.copyfile)
    (cut / "prices").mkdir()
    kept = {
        "top": (pl.col("commodity") == "Tomato") & pl.col("market").is_in(["Kolar", "Chintamani", "Mulabagilu"]),
        "karnataka": (pl.col("commodity") == "Onion") & (pl.col("market") == "Bangalore"),
    }
    for name, wanted in kept.items():
        prices = pl.read_parquet(real_data / "prices" / f"{name}.parquet")
        prices.filter(wanted, pl.col("date").dt.year() >= 2018).write_parquet(cut / "prices" / f"{name}.parquet")
    spring = pl.read_parquet(real_data / "prices" / "national-2026-spring.parquet")
    spring.filter(pl.col("market").is_in(["Lasalgaon", "Yeola"]), commodity="Onion").write_csv(cut / OWN_FILE)
    return cut


@pytest.fixture(scope="module")
def stocked_home(data, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("stocked"))
    Archive(home).add(read_quotes(data / "prices" / "top.parquet"))
    publish(home, Forecaster(home, settings={"networks": 2}).outlook())
    return home


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_a_pages_commands_work(page, kalbhav, home, data, stocked_home, tmp_path, monkeypatch):
    if not any(line.startswith("kalbhav import") for line in commands_of(page)):
        shutil.copytree(stocked_home.root, home.root)
    shutil.copy(data / OWN_FILE, tmp_path)
    monkeypatch.chdir(tmp_path)
    for line in commands_of(page):
        program, *arguments = shlex.split(line.replace("$DATA", data.as_posix()), comments=True)
        if program == "kalbhav" and ONLY_PARSED.search(line):
            parse(arguments)
        elif program == "kalbhav":
            kalbhav(*arguments)
        elif program == "printf":
            subprocess.run(["sh", "-c", line], check=True)
        elif script := re.search(r"\b(benchmarks|scripts)[./](\w+)", line):
            assert (ROOT / script[1] / f"{script[2]}.py").is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
