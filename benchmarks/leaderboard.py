"""Print each suite's leaderboard as Markdown: its own forecasts, and the finished runs in RUNS/<suite>/<model>/.

Usage: python benchmarks/leaderboard.py DATA RUNS
"""

import sys
from pathlib import Path

import polars as pl

from kalbhav.bench import Benchmark
from kalbhav.bench.comparison import Comparison, compare
from kalbhav.bench.run_record import RECORD_FILE, RunRecord
from kalbhav.reports.page import figure
from kalbhav.runtime.horizon import HORIZON


def runs_in(folder: Path) -> dict[str, Path]:
    runs = {}
    for run in sorted(path for path in folder.glob("[!.]*") if path.is_dir()):
        if (run / RECORD_FILE).exists() and not RunRecord.read(run).finished:
            print(f"Left out {run}, which is not finished.", file=sys.stderr)
        else:
            runs[run.name] = run
    return runs


def interval(row: dict, name: str) -> str:
    if row.get(name) is None:
        return figure(None)
    return "{} ({} to {})".format(*(figure(row[name + end], ".1%") for end in ("", "_low", "_high")))


def cells(comparison: Comparison, model: str) -> dict[str, str]:
    rows = comparison.leaderboard.filter(model=model).rows_by_key(["slice", "h"], named=True, unique=True)
    overall = rows["all", HORIZON]
    against = comparison.intervals.filter(model=model, slice="all", h=HORIZON).to_dicts() or [{}]
    heldout = (
        {"Held-out WQL 30": figure(rows["heldout", HORIZON]["wql"], ".4f")} if ("heldout", HORIZON) in rows else {}
    )
    return {
        "Model": f"`{model}`",
        **{f"WQL {h}": figure(row["wql"], ".4f") for (part, h), row in rows.items() if part == "all"},
        **heldout,
        "MASE 30": figure(overall["mase"], ".3f"),
        "80% coverage": figure(overall["cov_80"], ".1%"),
        "Direction": figure(overall["dir_acc_7d"], ".1%"),
        "Skill": interval(against[0], "skill"),
        "Win rate": interval(against[0], "win_rate"),
    }


def main(data: Path, runs: Path) -> None:
    for suite in sorted(path for path in (data / "suites").iterdir() if path.is_dir()):
        bench = Benchmark(suite)
        comparison = compare(bench, runs_in(runs / suite.name))
        table = pl.DataFrame([cells(comparison, model) for model in comparison.models])
        print(f"### {suite.name}\n")
        print(f"{len(bench.window_table):,} windows. Skill and win rate are against `{comparison.baseline}`.\n")
        for row in (table.columns, ["---", *["---:"] * (table.width - 1)], *table.iter_rows()):
            print(f"| {' | '.join(row)} |")
        print()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
