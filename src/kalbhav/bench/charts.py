"""The charts of a benchmark's report. Each function draws on an empty figure."""

from datetime import date
from itertools import cycle
from textwrap import shorten

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from kalbhav.bench.comparison import Comparison
from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.reports.charts import COLOURS, INK, MUTED, date_axis, draw_ranges

FAN_DAYS_BEFORE = 60
FANS_A_ROW = 3


def _colours(comparison: Comparison) -> dict[str, str]:
    return dict(zip(comparison.models, cycle(COLOURS)))


def _longest(table: pl.DataFrame, model: str) -> pl.DataFrame:
    return table.filter(pl.col("model") == model, pl.col("slice") == "all", pl.col("h") == table["h"].max())


def _legend(figure: Figure, axes: Axes, labels: list[str]) -> None:
    figure.legend(
        axes.lines[: len(labels)], labels, loc="outside lower center", ncols=len(labels) if len(labels) <= 6 else 4
    )


def draw_intervals(comparison: Comparison, figure: Figure) -> None:
    models = [model for model in comparison.models if model != comparison.baseline]
    colours = _colours(comparison)
    panels = (("skill", "Skill: WQL saved", 0), ("win_rate", "Win rate: windows with a lower MASE", 0.5))
    for axes, (column, title, even) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
        axes.axvline(even, color=MUTED, linewidth=1)
        for position, model in enumerate(models):
            row = _longest(comparison.intervals, model)
            value, low, high = (row[f"{column}{end}"].to_numpy()[0] for end in ("", "_low", "_high"))
            axes.plot([low, high], [position, position], color=colours[model], linewidth=5, alpha=0.35)
            axes.plot(value, position, "o", color=colours[model])
        axes.set(title=title, ylim=(max(len(models), 1) - 0.5, -0.5))
        axes.set_yticks(range(len(models)), models, color=INK)
        axes.locator_params(axis="x", nbins=6)
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def draw_coverage(comparison: Comparison, figure: Figure) -> None:
    covered, gap = figure.subplots(1, 2)
    for model, colour in _colours(comparison).items():
        nominal, share = np.array(list(comparison.coverage[model].items())).T
        covered.plot(nominal, share, "o-", color=colour, markersize=4)
        gap.plot(nominal, 100 * (share - nominal), "o-", color=colour, markersize=4)
    covered.axline((0.5, 0.5), slope=1, color=MUTED, linestyle="--", linewidth=1)
    covered.set_title("Days inside the band")
    covered.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    gap.axhline(0, color=MUTED, linestyle="--", linewidth=1)
    gap.set_title("Points above or below the nominal level")
    for axes in (covered, gap):
        axes.set(xticks=nominal, xlabel="The band's nominal level")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _legend(figure, covered, comparison.models)


def draw_origins(comparison: Comparison, figure: Figure) -> None:
    loss, covered = figure.subplots(1, 2)
    for model, colour in _colours(comparison).items():
        rows = _longest(comparison.origins, model)
        loss.plot(rows["origin"], rows["wql"], "o-", color=colour, markersize=3)
        covered.plot(rows["origin"], rows["cov_80"], "o-", color=colour, markersize=3)
    loss.set_title("WQL")
    loss.set_ylim(bottom=0)
    covered.axhline(0.8, color=MUTED, linestyle="--", linewidth=1)
    covered.set_title("Days inside the 80% band")
    covered.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for axes in (loss, covered):
        date_axis(axes, 8)
    _legend(figure, loss, comparison.models)


def draw_fans(windows: pl.DataFrame, prices: np.ndarray, quantiles: np.ndarray, colour: str, figure: Figure) -> None:
    """`prices` run from FAN_DAYS_BEFORE to the end of the forecast; both arrays have a row for each window."""
    for index, window in enumerate(windows.iter_rows(named=True)):
        axes = figure.add_subplot(-(-len(windows) // FANS_A_ROW), FANS_A_ROW, index + 1)
        _draw_fan(axes, window["origin"], prices[index], quantiles[index], colour)
        place = shorten(f"{window['commodity']}, {window['market']}", 38, placeholder="…")
        axes.set_title(f"{place}\n{window['origin']}, WQL {window['wql']:.3f}", fontsize=9)
        if index % FANS_A_ROW == 0:
            axes.set_ylabel("Rs per quintal")


def _draw_fan(axes: Axes, origin: date, prices: np.ndarray, quantiles: np.ndarray, colour: str) -> None:
    days = np.datetime64(origin, "D") + np.arange(-FAN_DAYS_BEFORE, SCORED_DAYS)
    ahead = days[FAN_DAYS_BEFORE:]
    draw_ranges(axes, ahead, quantiles, colour)
    traded = ~np.isnan(prices)
    axes.plot(days[traded], prices[traded], ".-", color=INK, linewidth=0.5, markersize=3)
    axes.axvline(ahead[0], color=MUTED, linewidth=0.8, linestyle=":")
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    date_axis(axes, 5)
