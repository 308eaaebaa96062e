"""Print `analog`'s accuracy against its rivals, and its coverage in calm and turbulent months, as Markdown.

Usage: python benchmarks/accuracy.py DATA RUNS, with runs of analog in RUNS/<suite>/analog/
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from markdown_table import print_table

from kalbhav.bench import Benchmark
from kalbhav.bench.bootstrap import RESAMPLES
from kalbhav.bench.comparison import Comparison, compare

RIVALS = ("chronos2", "chronos2_group")
SPIKE = 1.5


def ratio_draws(comparison: Comparison, rival: str, h: int, part: str, random: np.random.Generator) -> np.ndarray:
    """The ratio of mean WQLs: first as measured, then for resampled origins."""
    rows = comparison.origins.filter(h=h, slice=part).sort("origin")
    ours, theirs = (rows.filter(model=model)["wql"].to_numpy() for model in ("analog", rival))
    draws = np.vstack([np.arange(len(ours)), random.integers(len(ours), size=(RESAMPLES, len(ours)))])
    return ours[draws].mean(axis=1) / theirs[draws].mean(axis=1)


def with_interval(draws: np.ndarray) -> str:
    return "{:.3f} ({:.3f}-{:.3f})".format(draws[0], *np.percentile(draws[1:], [2.5, 97.5]))


def print_ratios(comparisons: dict[str, Comparison]) -> None:
    random, rows = np.random.default_rng(123), []
    wanted = [(rival, h, "all") for rival in RIVALS for h in (7, 30)]
    for rival, h, part in [*wanted, ("chronos2", 30, "heldout")]:
        draws = {
            suite: ratio_draws(comparison, rival, h, part, random)
            for suite, comparison in comparisons.items()
            if part in comparison.origins["slice"]
        }
        cells = [with_interval(draws[suite]) if suite in draws else "none" for suite in comparisons]
        mean = np.exp(np.log(list(draws.values())).mean(axis=0))
        rows.append([f"`{rival}`{', held-out states' if part == 'heldout' else ''}", h, *cells, with_interval(mean)])
    print_table(["WQL over that of", "Days", *comparisons, "Geometric mean"], rows)


def print_shares(comparisons: dict[str, Comparison]) -> None:
    random, rows = np.random.default_rng(123), []
    for metric, h in (("cov_80", 7), ("cov_80", 30), ("dir_acc_7d", 7)):
        draws = []
        for comparison in comparisons.values():
            values = comparison.origins.filter(model="analog", h=h, slice="all")[metric].to_numpy()
            draws.append(np.append(values.mean(), random.choice(values, (RESAMPLES, len(values))).mean(axis=1)))
        rows.append([f"`{metric}`", h, *map(with_interval, draws), with_interval(np.mean(draws, axis=0))])
    print_table(["Measure", "Days", *comparisons, "Mean"], rows)


def turbulence(bench: Benchmark) -> np.ndarray:
    """For each window, its commodity's mean weekly move in the 30 days before the origin, over that in the year."""
    logs = np.log(bench.context)
    moves = np.abs(logs[:, 7:] - logs[:, :-7])
    spans = {"month": moves[:, -30:], "year": moves[:, -365:]}
    windows = bench.window_table.with_columns(
        bench.series["commodity"].gather(bench.window_table["row"]),
        *(pl.Series(name, np.nansum(span, axis=1)) for name, span in spans.items()),
        *(pl.Series(f"{name}_days", (~np.isnan(span)).sum(axis=1)) for name, span in spans.items()),
    )
    month, year = (pl.col(name).sum() / pl.col(f"{name}_days").sum() for name in spans)
    return windows.select((month / year).over("commodity", "origin").fill_nan(1)).to_series().to_numpy()


def print_regimes(benches: dict[str, Benchmark], comparisons: dict[str, Comparison]) -> None:
    rows = []
    for suite, bench in benches.items():
        level = turbulence(bench)
        regimes = (level < 0.8, (level >= 0.8) & (level <= 1.25), level > 1.25)
        spiked = np.nanmax(bench.actual, axis=1) > SPIKE * bench.last
        for model in ("analog", "chronos2"):
            scores = comparisons[suite].window_scores[model]
            cells = [
                f"{scores.covered[part, -1].sum() / scores.observed[part, -1].sum():.0%}"
                + (f" of {part.sum():,} windows" if model == "analog" else "")
                for part in (*regimes, spiked)
            ]
            rows.append([suite, f"`{model}`", *cells])
    print_table(["Suite", "Model", "Calm", "Usual", "Turbulent", "A spike came"], rows)


def main(data: Path, runs: Path) -> None:
    benches = {suite.name: Benchmark(suite) for suite in sorted((data / "suites").iterdir(), reverse=True)}
    comparisons = {suite: compare(bench, {"analog": runs / suite / "analog"}) for suite, bench in benches.items()}
    print_ratios(comparisons)
    print_shares(comparisons)
    print_regimes(benches, comparisons)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
