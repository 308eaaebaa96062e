"""Build the suite of all India in spring 2026 in WORK, and print its scores as Markdown. It needs [pretrained].

Usage: python benchmarks/accuracy_spring.py DATA WORK
"""

import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import polars as pl
from markdown_table import print_table

from kalbhav.bench import Benchmark
from kalbhav.bench.metrics import band_coverage, weighted_quantile_loss
from kalbhav.models import create_model
from kalbhav.models.checked import checked_predict

RECIPE = ["--origin", "2026-03-01", "--origin", "2026-03-30", "--history-months", "1", "--heldout", "none"]
# Chronos-2 forecasts one in so many of the groups of a state and a commodity, chosen by the checksum of their names.
EVERY_NTH_GROUP = 30
# The prices begin in January, so this many days hold them all.
CHRONOS = {"context": 96}


def spring_suite(data: Path, work: Path) -> Benchmark:
    root = work / "india-2026"
    if not root.exists():
        kalbhav = [sys.executable, "-m", "kalbhav", "--home", work / "india-home"]
        prices = data / "prices" / "national-2026-spring.parquet"
        for command in (["import", prices], ["bench", "build", root, *RECIPE]):
            subprocess.run([*kalbhav, *command], check=True, stdout=sys.stderr)
    return Benchmark(root)


def forecasts(bench: Benchmark, name: str, wanted: np.ndarray, settings: dict | None = None) -> np.ndarray:
    model = create_model(name, settings)
    model.fit(bench.training_history())
    return np.concatenate(
        [
            checked_predict(model, bench.history(origin), windows["series_id"].to_list()).quantiles
            for (origin,), windows in bench.window_table.filter(wanted).group_by("origin", maintain_order=True)
        ]
    )


def row(bench: Benchmark, name: str, quantiles: np.ndarray, wanted: np.ndarray) -> list[str]:
    """Means over the origins, as on a leaderboard."""
    actual, origins = bench.actual[wanted], bench.window_table["origin"].to_numpy()[wanted]
    parts = [(quantiles[origins == origin], actual[origins == origin]) for origin in np.unique(origins)]
    losses = [np.mean([weighted_quantile_loss(q[:, :h], y[:, :h]) for q, y in parts]) for h in (7, 30)]
    covered = np.mean([band_coverage(*part)[0.8] for part in parts])
    return [f"`{name}`", f"{wanted.sum():,}", *(f"{loss:.4f}" for loss in losses), f"{covered:.1%}"]


def main(data: Path, work: Path) -> None:
    bench = spring_suite(data, work)
    groups = bench.series.select(pl.concat_str("state", "commodity", separator="|")).to_series()
    sampled = np.array([zlib.crc32(name.encode()) % EVERY_NTH_GROUP == 0 for name in groups])[bench.window_table["row"]]
    every = np.ones_like(sampled)
    ours, plain = (forecasts(bench, name, every) for name in ("analog", "last_value"))
    rows = [
        row(bench, "analog", ours, every),
        row(bench, "last_value", plain, every),
        row(bench, "analog", ours[sampled], sampled),
        row(bench, "chronos2_group", forecasts(bench, "chronos2_group", sampled, CHRONOS), sampled),
    ]
    print_table(["Model", "Windows", "WQL 7", "WQL 30", "80% coverage"], rows)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
