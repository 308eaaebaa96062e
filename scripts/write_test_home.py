"""Write a small home of simulated prices in today's formats, its backup, and what both should later give back.

Usage: python scripts/write_test_home.py tests/promises/home-N
"""

import json
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import polars as pl

from kalbhav import Forecaster
from kalbhav.archive import Archive
from kalbhav.release import live_release
from kalbhav.runtime.home import Home
from kalbhav.sources.simulator import simulate

KOLAR = ("--market", "Kolar", "--commodity", "Tomato")
ALIASES = "kind,state,commodity,name,same_as\nmarket,Karnataka,,Kolara,Kolar\n"


def main(folder: Path) -> None:
    home = Home(folder / "home")

    def kalbhav(*arguments: str) -> str:
        command = [sys.executable, "-m", "kalbhav", "--home", home.root, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    quotes = simulate(markets=4, commodities=2, days=130)
    later = pl.col("date") > date(2024, 6, 22)
    kalbhav("init", "--state", "Karnataka", "--language", "kn")
    home.aliases.write_text(ALIASES, encoding="utf-8")
    Archive(home).add(quotes.filter(~later))
    Archive(home).add(quotes.filter(later).with_columns(pl.col("modal_price") * 2))
    kalbhav("undo")
    kalbhav("watch", "add", *KOLAR, "--above", "9000")
    kalbhav("train", "--set", "networks=2")
    kalbhav("daily", "--no-fetch")
    Archive(home).add(quotes.filter(later).with_columns(pl.col("market").replace("Kolar", "Kolara")))
    kalbhav("daily", "--no-fetch")

    forecast = json.loads(kalbhav("forecast", *KOLAR, "--json"))["forecasts"][0]
    expected = {
        "quotes": len(quotes),
        "modal_sum": quotes["modal_price"].sum(),
        "series_id": forecast["series_id"],
        "quantiles": forecast["days"][6]["quantiles"],
        "scored": [score["scored"] for score in json.loads(kalbhav("status", "--json"))["track_record"]],
        "imports": len(json.loads(kalbhav("imports", "--json"))["imports"]),
        "watched": json.loads(kalbhav("watch", "list", "--json"))["watched"],
        "season": live_release(home).season.quantiles[:, -1].tolist(),
        "regional": live_release(home).regional.past[:, -1].tolist(),
    }
    (folder / "expected.json").write_text(json.dumps(expected, indent=1), encoding="utf-8")
    kalbhav("backup", str(folder / "backup"))
    Forecaster().fit(home.root).save(folder / "forecaster")
    shutil.rmtree(home.cache)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
