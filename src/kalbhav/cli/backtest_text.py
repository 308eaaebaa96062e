"""A backtest as text for a terminal."""

import polars as pl

from kalbhav.cli.text_table import text_table


def backtest_text(summary: pl.DataFrame) -> str:
    def interval(name: str, scale: int = 1) -> pl.Expr:
        middle, low, high = ((scale * pl.col(name + end)).round().cast(pl.Int64) for end in ("", "_low", "_high"))
        return pl.coalesce(pl.format("{} ({} to {})", middle, low, high), middle.cast(pl.String))

    where = (
        "year",
        pl.col("cost_scale").alias("costs"),
        pl.when("travel").then(pl.lit("yes")).otherwise(pl.lit("no")).alias("travel"),
    )
    results = summary.select(
        *where,
        pl.col("strategy").cast(pl.String),
        "commodity",
        "lots",
        interval("mean_gain").alias("Rs a lot"),
        interval("acted", 100).alias("% wait or travel"),
        interval("lost", 100).alias("% of those lost"),
        interval("as_reported_gain").alias("Rs as reported"),
    )
    promises = summary.drop_nulls("promised_gain").select(
        *where,
        "commodity",
        interval("promised_gain").alias("promised Rs"),
        interval("gain_if_acted").alias("realised Rs"),
        interval("promised_lost", 100).alias("promised % lost"),
        interval("lost", 100).alias("realised % lost"),
        interval("below_bad_case", 100).alias("% below bad case"),
    )
    return "\n".join(
        [
            "A backtest with assumed costs. Gains are against always selling now, with 95% intervals.",
            "They are strict: usual premiums are removed, varieties are alike, and loads suit each market's size.",
            "The last column believes every quote instead, so it is an upper bound.",
            text_table(results, 1),
            "",
            "Promised against realised, for the lots told to wait or travel. 10% should fall below the bad case.",
            text_table(promises, 1),
        ]
    )
