"""Scores as text for a terminal."""

from pathlib import Path
from typing import Any

import polars as pl

from kalbhav.cli.text_table import text_table


def summary_table(leaderboard: pl.DataFrame) -> str:
    """The slices `all` and `heldout`, with the best model first in each."""
    rows = leaderboard.filter(pl.col("slice").is_in(["all", "heldout"])).sort("slice", "h", "wql")
    return text_table(rows.select(column for column in rows if column.null_count() < len(rows)))


def intervals_table(intervals: pl.DataFrame, baseline: str) -> str:
    rows = intervals.filter(slice="all").drop("slice").sort("h", "skill", descending=[False, True])
    return (
        f"Against {baseline}, with 95% intervals. Skill is the share of its WQL that is saved:\n{text_table(rows, 3)}"
    )


def run_summary(record: dict[str, Any], out: Path) -> str:
    return (
        f"Training took {record['training_seconds']:,.1f} s, and {record['windows']:,} windows "
        f"{record['prediction_seconds']:,.1f} s: {record['windows_per_second']:,.1f} a second. "
        f"The fallback answered {record['fallback_windows']:,} of them.\nThe forecasts are in {out}."
    )
