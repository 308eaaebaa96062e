"""The paper's Figures 1, 2, 4, 5 and 6, and one for the hidden markets. Each function draws on an empty figure."""

from datetime import timedelta

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, ScalarFormatter

from kalbhav.models.rfnn.crops import Crop
from kalbhav.reports.charts import COLOURS, INK, MUTED
from kalbhav.study import paper
from kalbhav.study.hidden_markets import ESTIMATE, LAST_GATHERED, NOT_HIDDEN
from kalbhav.study.material import Material
from kalbhav.study.trials import FILLED, STRICT

READINGS = {FILLED: "Filled cells scored", STRICT: "Strict"}
_PRICE_LABEL = "Rs per quintal"
_NAMED_MARKETS = 20
_MOST_NEIGHBOURS = 100


def draw_markets(material: Material, figure: Figure) -> None:
    axes = figure.subplots()
    samples = material.samples
    layers: tuple[tuple[str, list[pl.DataFrame], dict], ...] = (
        ("Official markets", [s.crop.markets for s in samples], {"color": "#aab2ba", "s": 7}),
        ("Tested", [s.crop.markets[s.tested] for s in samples], {"color": COLOURS[0], "s": 22}),
        ("Second source", [s.second.markets for s in samples if s.second], {"color": "red", "s": 22, "marker": "D"}),
    )
    for name, tables, style in layers:
        if tables:
            markets = pl.concat(tables).unique("market_key", maintain_order=True)
            label = f"{name} ({markets['latitude'].count()} of {len(markets)} placed)"
            axes.scatter(markets["longitude"], markets["latitude"], label=label, linewidths=0, **style)
    axes.set(xlabel="Longitude", ylabel="Latitude", aspect=1.08, adjustable="datalim")
    figure.legend(loc="outside lower center", ncols=2)


def draw_prices(material: Material, figure: Figure) -> None:
    """Three markets: those of the second source first, then those with the most quotes in the test."""
    start, end = material.periods.test_from, material.periods.end
    sources = [
        (COLOURS[index % len(COLOURS)], crop, crop is sample.second)
        for index, sample in enumerate(material.samples)
        for crop in filter(None, (sample.crop, sample.second))
    ]
    markets = (
        pl.concat(
            crop.markets.with_columns(quotes=crop.quote_counts(end, (end - start).days), second=second)
            for _, crop, second in sources
        )
        .group_by("market_key")
        .agg(pl.col("market", "state").first(), pl.col("quotes").sum(), pl.col("second").any())
        .sort("second", "quotes", "market_key", descending=True)
        .head(3)
    )
    panels = figure.subplots(1, len(markets), sharex=True, sharey=True, squeeze=False)[0]
    entries = {}
    for axes, market in zip(panels, markets.iter_rows(named=True), strict=True):
        for colour, crop, second in sources:
            if (row := crop.markets["market_key"].index_of(market["market_key"])) is not None:
                prices = crop.quoted[row, crop.column(start) :]
                days = np.datetime64(start) + np.arange(len(prices))
                (entries[crop.commodity + ", second source" * second],) = axes.plot(
                    days, prices, "x" if second else ".", color=colour, markersize=4
                )
        axes.set_title(f"{market['market']}, {market['state']}")
        _date_axis(axes)
    panels[0].set(ylabel=_PRICE_LABEL, ylim=(0, None))
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=6, markerscale=2)


def draw_imputation(filled: Crop, figure: Figure) -> None:
    order = filled.markets.with_row_index().sort("state", "market")["index"].to_numpy()
    markets, days = filled.quoted.shape
    first, last = date2num([filled.first_day, filled.first_day + timedelta(days=days)])
    scale = LogNorm(*np.nanquantile(filled.quoted, [0.005, 0.995]))
    panels = figure.subplots(1, 2, sharey=True)
    for axes, title, prices in zip(panels, ("(a) Raw", "(b) Imputed"), (filled.quoted, filled.price), strict=True):
        extent = (first, last, markets - 0.5, -0.5)
        image = axes.imshow(prices[order], norm=scale, aspect="auto", extent=extent, interpolation_stage="rgba")
        axes.set_title(title)
        axes.grid(False)
        _date_axis(axes)
    named = np.unique(np.linspace(0, markets - 1, _NAMED_MARKETS).astype(int))
    panels[0].set_yticks(named, filled.markets["market"].gather(order[named]).str.head(24), fontsize=7)
    bar = figure.colorbar(image, label=_PRICE_LABEL, ticks=LogLocator(subs=(1, 2, 5)), format="%.0f")
    bar.ax.yaxis.set_minor_formatter(NullFormatter())


def draw_coverage(rfnn: pl.DataFrame, wanted: float, figure: Figure) -> None:
    counts = np.arange(1, _MOST_NEIGHBOURS + 1)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (reading, title) in zip(panels, READINGS.items(), strict=True):
        for (step_days,), steps in (
            rfnn.filter(reading=reading).sort("step_days").group_by("step_days", maintain_order=True)
        ):
            axes.plot(
                counts, (steps["count_needed"].to_numpy()[:, None] <= counts).mean(axis=0), label=f"q = {step_days}"
            )
        axes.axhline(wanted, color=MUTED, linewidth=0.8, linestyle="--", label="wanted")
        axes.set(title=title, xlabel="Neighbours ℓ", xscale="log", ylim=(0, 1), xticks=[1, 2, 5, 10, 20, 50, 100])
        axes.xaxis.set_major_formatter(ScalarFormatter())
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set_ylabel("True prices inside the interval")
    panels[0].legend(loc="lower right")


def draw_intervals(steps: pl.DataFrame, figure: Figure) -> None:
    """RFNN's predictions for one series and step size."""
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for panels, (reading, title) in zip(grid, READINGS.items(), strict=True):
        rows = steps.filter(reading=reading).sort("day")
        for axes, kind, count in zip(panels, ("few", "many"), paper.FIGURE_COUNTS, strict=True):
            low, high = rows[f"{kind}_low"], rows[f"{kind}_high"]
            axes.vlines(rows["day"], low, high, alpha=0.45, linewidth=1.6, label="Interval")
            axes.plot(rows["day"], rows["true_price"], ".", color=INK, markersize=3, label="True price")
            axes.set_title(f"{title}, ℓ = {count}")
            _date_axis(axes)
        panels[0].set_ylabel(_PRICE_LABEL)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


def draw_hidden(summary: pl.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    summary = summary.sort("quotes", "silence")
    for (quotes,), rows in summary.filter(method=ESTIMATE).group_by("quotes", maintain_order=True):
        axes.plot(rows["silence"], rows["error"], "o-", markersize=4, label=f"Estimate from {quotes} quotes")
    carried = summary.filter(method=LAST_GATHERED).unique("silence", maintain_order=True)
    axes.plot(carried["silence"], carried["error"], "s--", color=MUTED, markersize=4, label="Last gathered price")
    axes.axhline(summary.filter(method=NOT_HIDDEN)["error"].item(), color=INK, linestyle=":", label="Not hidden")
    axes.set(xlabel="Days since collection stopped", ylabel="Error of the median", ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside right center")


def _date_axis(axes: Axes) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))
