"""The study's report: one HTML page with the paper's tables and figures, and its own numbers beside ours."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from kalbhav.forecasting.estimates import SIMILAR_MARKETS
from kalbhav.models.rfnn.imputation import imputer_named
from kalbhav.reports.charts import chart
from kalbhav.reports.page import write_report
from kalbhav.study import figures, paper, summary
from kalbhav.study.experiments import Results
from kalbhav.study.hidden_markets import hidden_summary
from kalbhav.study.learners import FOREST, LEARNERS, RFNN
from kalbhav.study.material import LIVELY_DAYS, LIVELY_QUOTES
from kalbhav.study.neighbours import describe_neighbours, neighbour_weights
from kalbhav.study.scores import mean_scores
from kalbhav.study.trials import COMMONEST, NO_CHANGE, STRICT, Fold, split_examples
from kalbhav.study.validation import CHOICE_COLUMNS, folds

_SHOWN_NEIGHBOURS = 8


class Block(NamedTuple):
    """Rows of a table that are compared with each other. A row has a figure for each measure and step size."""

    title: str
    rows: dict[str, list[float | None]]
    best: list[float | None]
    steps: list[int | None] | None


def write_study_report(results: Results, path: Path) -> None:
    material, design = results.material, results.material.design
    predictions = results.predictions
    by_commodity = {name: rows for (name,), rows in predictions.group_by("commodity", maintain_order=True)}
    blocks = partial(_blocks, step_days=design.step_days, model=design.model)
    hidden = hidden_summary(results.hidden_errors)
    scores = {row[:-1]: row[-1] for row in results.validation.iter_rows()}
    write_report(
        path,
        "kalbhav.study",
        "study.html",
        title="The paper's method, rerun",
        paper=paper,
        results=results,
        design=design,
        periods=material.periods,
        last_day=material.periods.end - timedelta(days=1),
        refits=len(folds(design, material.periods)),
        lively=(LIVELY_QUOTES, LIVELY_DAYS),
        similar_markets=SIMILAR_MARKETS,
        shared_crops=[name for name in by_commodity if name.casefold() in paper.CROPS],
        verdicts=summary.verdicts(predictions),
        learners=LEARNERS,
        readings=figures.READINGS,
        table_1=blocks(predictions, paper.TABLE_1),
        table_2=blocks(results.second_predictions, paper.TABLE_2),
        table_3=blocks(predictions, paper.TABLE_3),
        by_commodity={
            name: (blocks(rows, paper.TABLE_1)[1:], blocks(rows, paper.TABLE_3)[1:])
            for name, rows in by_commodity.items()
        },
        choices=[(c, scores.get(c[: len(CHOICE_COLUMNS)])) for c in results.choices if c.method in LEARNERS],
        reaches={choice.step_days: choice.reach for choice in results.choices if choice.reach},
        intervals=summary.interval_summary(predictions).to_dicts(),
        imputers=summary.imputer_summary(results.imputer_errors).to_dicts(),
        hidden={(row["method"], row["quotes"], row["silence"]): row for row in hidden.to_dicts()},
        hidden_chart=len(hidden)
        and chart(partial(figures.draw_hidden, hidden), "Error by days since collection stopped, and quotes gathered"),
        **_data_figures(results),
        **_forest_figures(results),
    )


def _blocks(predictions: pl.DataFrame, published: paper.Table, step_days: Sequence[int], model: str) -> list[Block]:
    """The paper's table, then ours in each reading."""
    columns = [(measure, days) for measure in published for days in step_days]
    methods = list(next(iter(published.values())))

    def block(title: str, rows: dict[str, list], steps: list[int | None] | None = None) -> Block:
        rows = {method: row for method, row in rows.items() if any(value is not None for value in row)}
        best = [
            (min if measure == "rmse" else max)((r[at] for r in rows.values() if r[at] is not None), default=None)
            for at, (measure, _) in enumerate(columns)
        ]
        return Block(title, rows, best, steps)

    def printed(method: str, measure: str, days: int) -> float | None:
        return dict(zip(paper.STEP_DAYS, published[measure][method], strict=True)).get(days)

    blocks = [block("The paper", {method: [printed(method, *column) for column in columns] for method in methods})]
    scores = mean_scores(predictions, summary.SCORE_KEYS).rows_by_key(summary.SCORE_KEYS, named=True, unique=True)
    for reading, title in figures.READINGS.items():
        rows = {
            method: [scores.get((reading, method, days), {}).get(measure) for measure, days in columns]
            for method in [*methods, NO_CHANGE, COMMONEST, model]
        }
        steps = [scores.get((reading, NO_CHANGE, days), {}).get("steps") for _, days in columns]
        blocks.append(block(title, rows, steps))
    return [block for index, block in enumerate(blocks) if block.rows or not index]


def _data_figures(results: Results) -> dict[str, Any]:
    material = results.material
    crops = [sample.crop for sample in material.samples]
    # The paper draws onion.
    crop = max(crops, key=lambda crop: (crop.commodity.casefold() == "onion", crop.quoted.size))
    imputer = material.design.imputers[-1]
    draw_imputation = partial(figures.draw_imputation, crop.filled(imputer_named(imputer)))
    return {
        "map_chart": chart(partial(figures.draw_markets, material), "The markets by longitude and latitude", 6.4, 6),
        "prices_chart": chart(partial(figures.draw_prices, material), "Quoted prices at three markets in the test"),
        "imputation_chart": chart(
            draw_imputation, "Heat maps of prices by market and day, raw and imputed", height=4.4
        ),
        "imputed": {"commodity": crop.commodity, "imputer": imputer, "markets": len(crop.markets)},
    }


def _forest_figures(results: Results) -> dict[str, Any]:
    """Figures 5 and 6, and one forecast's neighbours: for the most often scored series at the shortest step."""
    material, rfnn = results.material, results.predictions.filter(method=RFNN)
    strict = rfnn.filter(reading=STRICT)
    if not len(strict):
        return {"example": None}
    counts = strict.group_by("step_days", "commodity", "series_id").agg(pl.len(), pl.col("day").min())
    step_days, commodity, series_id, _, day = counts.sort("step_days", -pl.col("len").cast(int), "series_id").row(0)
    crop = next(sample.crop for sample in material.samples if sample.crop.commodity == commodity)
    market = crop.rows([crop.markets["series_id"].to_list().index(series_id)])
    choice = next(choice for choice in results.choices if choice[:2] == (step_days, FOREST))

    trial = Fold(crop, material.periods.test_from, STRICT).trial(market, [choice], material.design)
    learnt, _ = split_examples(trial.neighbourhood, step_days, trial.start, material.design)
    _, asked = split_examples(trial.subject, step_days, trial.start, material.design)
    forest = LEARNERS[FOREST].fit(learnt, choice.parameter, material.design.seed)
    weights = neighbour_weights(forest, learnt, asked[asked.day == day].features).weights[0]
    neighbours = describe_neighbours(weights, learnt, trial.neighbourhood, step_days, material.design.look_back)

    draw_intervals = partial(figures.draw_intervals, rfnn.filter(series_id=series_id, step_days=step_days))
    return {
        "coverage_chart": chart(
            partial(figures.draw_coverage, rfnn, material.design.coverage), "Coverage by the number of neighbours"
        ),
        "intervals_chart": chart(draw_intervals, "One market's true prices inside its intervals", height=5),
        "example": market.markets.row(0, named=True)
        | {
            "step_days": step_days,
            "day": day,
            "count": len(neighbours),
            "neighbours": neighbours.head(_SHOWN_NEIGHBOURS).to_dicts(),
        },
    }
