"""A study's results as the figures of its tables, and what they say in plain words."""

from typing import Any

import polars as pl

from kalbhav.study.experiments import Results
from kalbhav.study.hidden_markets import hidden_summary
from kalbhav.study.learners import FOREST, RFNN
from kalbhav.study.scores import mean_scores
from kalbhav.study.trials import COMMONEST, NO_CHANGE, STRICT

SCORE_KEYS = ("reading", "method", "step_days")
# The paper's method, what it must beat, and on which measure.
_CONTESTS = (
    (RFNN, NO_CHANGE, "rmse", "price error"),
    (FOREST, NO_CHANGE, "raw", "raw accuracy"),
    (FOREST, NO_CHANGE, "balanced", "balanced accuracy"),
    (FOREST, COMMONEST, "raw", "raw accuracy"),
)


def verdicts(predictions: pl.DataFrame) -> list[str]:
    """Whether the paper's method beats the baselines on real quotes, for each step size."""
    scores = mean_scores(predictions.filter(reading=STRICT), ("method", "step_days")).sort("step_days")
    sentences = []
    for method, baseline, measure, words in _CONTESTS:
        pairs = scores.filter(method=method).join(scores.filter(method=baseline), on="step_days", maintain_order="left")
        ours, theirs = pl.col(measure), pl.col(f"{measure}_right")
        wins = ours < theirs if measure == "rmse" else ours > theirs
        clauses = [
            f'{verb} "{baseline}" at q = {", ".join(map(str, steps))}'
            for verb, condition in (("does not beat", ~wins), ("beats", wins))
            if (steps := pairs.filter(condition)["step_days"].to_list())
        ]
        if clauses:
            sentences.append(f"On {words}, {method} {', and '.join(clauses)}.")
    return sentences


def interval_summary(predictions: pl.DataFrame) -> pl.DataFrame:
    """For each reading and step size, the tuned intervals' coverage and their mean width as a share of the price.

    An empty interval, where no neighbour reaches the threshold, covers nothing and has no width.
    """
    columns = {}
    for kind in ("count", "threshold"):
        low, high = pl.col(f"{kind}_low"), pl.col(f"{kind}_high")
        columns[f"{kind}_coverage"] = pl.col("true_price").is_between(low, high).fill_null(False).mean()
        columns[f"{kind}_width"] = ((high - low) / pl.col("true_price")).mean()
    return (
        predictions.drop_nulls("count_low").group_by("reading", "step_days").agg(**columns).sort("reading", "step_days")
    )


def imputer_summary(errors: pl.DataFrame) -> pl.DataFrame:
    return errors.group_by("method", "hidden", maintain_order=True).agg(
        error=(pl.col("missed").sum() / pl.col("price").sum()).fill_nan(None), cells=pl.col("cells").sum()
    )


def as_document(results: Results) -> dict[str, Any]:
    """Everything that the report's tables hold, for JSON."""
    material = results.material
    return {
        "simulated": material.history.simulated,
        "design": material.design.model_dump(),
        "periods": material.periods._asdict(),
        "data": results.fingerprint,
        "tested": [series for sample in material.samples for series in sample.crop.markets["series_id"][sample.tested]],
        "verdicts": verdicts(results.predictions),
        "choices": [
            choice._asdict() | {"reach": choice.reach and choice.reach._asdict()} for choice in results.choices
        ],
        "validation": results.validation.to_dicts(),
        "scores": mean_scores(results.predictions, SCORE_KEYS).to_dicts(),
        "scores_by_commodity": mean_scores(results.predictions, ("commodity", *SCORE_KEYS)).to_dicts(),
        "second_source_scores": mean_scores(results.second_predictions, SCORE_KEYS).to_dicts(),
        "intervals": interval_summary(results.predictions).to_dicts(),
        "imputers": imputer_summary(results.imputer_errors).to_dicts(),
        "hidden_markets": hidden_summary(results.hidden_errors).to_dicts(),
    }
