"""Raw accuracy, balanced accuracy and RMSE of predictions."""

from collections.abc import Sequence

import polars as pl

MEASURES = ("raw", "balanced", "rmse")
_KG_PER_QUINTAL = 100


def scores_by(predictions: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """The three measures and `steps` for each group. RMSE is in Rs per kg.

    Balanced accuracy is the mean accuracy over the labels that truly occur in the group.
    """
    right = pl.col("label") == pl.col("true_label")
    return (
        predictions.with_columns(right=right, share=1 / pl.len().over(*keys, "true_label"))
        .group_by(keys, maintain_order=True)
        .agg(
            raw=pl.col("right").mean(),
            balanced=(pl.col("right") * pl.col("share")).mean() / pl.col("share").mean(),
            rmse=((pl.col("price") - pl.col("true_price")) ** 2).mean().sqrt() / _KG_PER_QUINTAL,
            steps=pl.len(),
        )
    )


def mean_scores(predictions: pl.DataFrame, keys: Sequence[str], over: str = "series_id") -> pl.DataFrame:
    """Score each series by itself, or each value of another column, and take the plain mean, as the paper does."""
    each = scores_by(predictions, [*keys, over])
    return each.group_by(keys, maintain_order=True).agg(pl.col(MEASURES).mean(), pl.col("steps").sum(), groups=pl.len())
