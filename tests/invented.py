"""Invented data for tests."""

import polars as pl

from kalbhav.history import History
from kalbhav.sources.simulator import simulate


def simulated_rows(**sizes):
    """The simulator's quotes without their slips, in the layout of `series/all.parquet`."""
    names = ["state", "district", "market", "commodity", "variety"]
    return (
        simulate(**sizes)
        .filter(pl.col("modal_price").is_between(pl.col("min_price"), pl.col("max_price")))
        .select(
            pl.concat_str(pl.lit("mandi"), *names, separator="|").alias("series_id"),
            pl.col("date").alias("ts"),
            pl.col("modal_price").alias("target"),
            *names,
            cov_min_price="min_price",
            cov_max_price="max_price",
            arrivals_tonnes="arrivals_tonnes",
        )
    )


def simulated_history(**sizes):
    return History.from_frame(simulated_rows(**sizes), simulated=True)
