"""Time the everyday commands, each in a process of its own. Needs Linux or macOS.

Usage: python benchmarks/commands.py DATA WORK [SCALE_HOME], where WORK is a new folder and SCALE_HOME is the home that
scale.py leaves.
"""

import sys
from pathlib import Path

from processes import measure

KOLAR = ("forecast", "--market", "Kolar", "--commodity")


def kalbhav(name: str, home: Path, *arguments: object, times: int = 1) -> None:
    for _ in range(times):
        measure(name, [sys.executable, "-m", "kalbhav", "--home", str(home), *map(str, arguments)])


def on_real_prices(data: Path, work: Path) -> None:
    home = work / "home"
    kalbhav("--help", home, "--help", times=3)
    kalbhav("demo", home, "demo", "--no-serve")
    kalbhav("import", home, "import", data / "prices" / "top.parquet")
    kalbhav("train and forecast all", home, "forecast", "--out", work / "forecasts.parquet")
    kalbhav("one market", home, *KOLAR, "Tomato", times=3)
    kalbhav("bench run", home, "bench", "run", data / "suites" / "top-2019", "--model", "analog", "--out", work / "run")


def at_scale(home: Path) -> None:
    kalbhav("train at scale", home, "train")
    kalbhav("night at scale", home, "daily", "--no-fetch")
    kalbhav("one market at scale, the largest commodity", home, *KOLAR, "Onion", times=3)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    on_real_prices(Path(sys.argv[1]), Path(sys.argv[2]))
    if len(sys.argv) == 4:
        at_scale(Path(sys.argv[3]))
