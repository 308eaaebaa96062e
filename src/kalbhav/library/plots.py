"""A result as a Matplotlib figure."""

import io
from textwrap import fill, shorten
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from kalbhav.answers import why
from kalbhav.answers.caveats import caveat_label, caveats_of
from kalbhav.answers.credit import SIMULATED_NOTICE, credit
from kalbhav.answers.documents import series_title
from kalbhav.answers.language.numbers import grouped
from kalbhav.evidence import LEAD_UP_DAYS
from kalbhav.library.results import Explanation, Forecast, Season
from kalbhav.library.summaries import ENGLISH
from kalbhav.names.price_units import unit_of
from kalbhav.reports.charts import COLOURS, INK, MUTED, STYLE, date_axis, draw_ranges
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import HORIZON, QUANTILE_COLUMNS

_DAYS_BEFORE, _DAYS_BEFORE_A_SEASON = 120, 365
_CASES = 40
_LONGEST_JOINED = 14  # days between two quotes; a line across more would show prices that nobody quoted
_NEEDED = {"series_id", "origin", "ts", "last_price", "last_day", "simulated", *QUANTILE_COLUMNS}


class NotebookFigure(Figure):
    """A notebook shows it even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def plot(result: Any, *, days: int | None = None, max_series: int = 6) -> Figure:
    """Draw what `predict` or `season` gave, after `days` of its history, or the past cases that `explain` gave.

    A plain frame of forecasts is drawn too, from its last quotes. Of many series, the first `max_series` are drawn.
    """
    for keyword, count in (("days", 1 if days is None else days), ("max_series", max_series)):
        if not isinstance(count, int) or count < 1:
            raise KalbhavError(f"{keyword}= is a whole number of 1 or more, and not {count!r}.")
    with matplotlib.rc_context(STYLE):
        return _evidence(result) if isinstance(result, Explanation) else _forecasts(result, days, max_series)


def _forecasts(result: Any, days: int | None, max_series: int) -> Figure:
    table = _table_of(result)
    is_weekly, keys = "week" in table, ["series_id", "origin"]
    forecasts = table.select(keys).unique(maintain_order=True)
    parts = table.join(forecasts.head(max_series), on=keys, how="semi").sort("ts").partition_by(keys)
    parts.sort(key=lambda part: part.select(keys).row(0))
    columns = 1 if len(parts) == 1 else 2
    rows = -(-len(parts) // columns)
    figure = NotebookFigure(figsize=(9.6, 4.4 if columns == 1 else 1.4 + 2.4 * rows), layout="constrained")
    for index, part in enumerate(parts):
        axes, series = figure.add_subplot(rows, columns, index + 1), part.row(0, named=True)
        ahead = part["ts"].to_numpy() + 3 * is_weekly  # a week is drawn at its middle
        draw_ranges(axes, ahead, part.select(QUANTILE_COLUMNS).to_numpy(), COLOURS[0])
        if isinstance(result, Forecast | Season):
            _draw_history(axes, result, series, days or (_DAYS_BEFORE_A_SEASON if is_weekly else _DAYS_BEFORE))
        else:
            axes.plot(series["last_day"], series["last_price"], "o", color=INK, markersize=4, label="Last quote")
        if isinstance(result, Season):
            _draw_past_years(axes, ahead, series["last_price"] * result.outlook.crops[series["commodity"]].paths)
        _finish_axes(axes, series, _caveats(result, series["series_id"]), columns)
    title = "The season ahead" if is_weekly else f"The next {HORIZON} days, by {table['model'][0]}"
    left_out = f": the first {len(parts)} of {len(forecasts):,} series" if len(parts) < len(forecasts) else ""
    return _finish(figure, title + left_out, table["simulated"].any())


def _evidence(result: Explanation) -> Figure:
    outlook, evidence = result.outlook, result.evidence
    series: dict[str, Any] = outlook.series.row(result.row, named=True) | {"origin": outlook.origin}
    figure = NotebookFigure(figsize=(9.6, 4.8), layout="constrained")
    axes, days = figure.add_subplot(), np.datetime64(outlook.origin, "D") + np.arange(-LEAD_UP_DAYS, HORIZON)
    heaviest, quantiles = evidence.heaviest(_CASES), outlook.quantiles[result.row]
    paths = [
        np.r_[case.prices_before, case.prices_after] * evidence.last_price / case.last_price for case, _ in heaviest
    ]
    for path, (_, weight) in zip(paths, heaviest, strict=True):
        traded, shade = ~np.isnan(path), 0.15 + 0.35 * weight / heaviest[0][1]
        axes.plot(days[traded], path[traded], color=COLOURS[1], linewidth=0.7, alpha=shade, zorder=1)
    axes.lines[0].set_label(f"The {len(heaviest)} heaviest of {len(evidence.cases):,} cases, at today's price")
    draw_ranges(axes, days[LEAD_UP_DAYS:], quantiles, COLOURS[0])
    _draw_history(axes, result, series, LEAD_UP_DAYS)
    # One wild case must not flatten the rest.
    low, high = np.nanquantile(paths, [0.005, 0.995])
    own = np.r_[quantiles.ravel(), outlook.recent_prices[result.row, -LEAD_UP_DAYS:]]
    axes.set_ylim(0.97 * min(low, np.nanmin(own)), 1.03 * max(high, np.nanmax(own)))
    _finish_axes(axes, series, _caveats(result, series["series_id"]), 1)
    return _finish(figure, why.headline(ENGLISH, why.outcomes(evidence)), outlook.simulated)


def _table_of(result: Any) -> pl.DataFrame:
    table = result.to_polars() if isinstance(result, Forecast | Season) else result
    table = pl.from_pandas(table) if isinstance(table, pd.DataFrame) else table
    if not isinstance(table, pl.DataFrame) or not _NEEDED.issubset(table.columns):
        raise KalbhavError(
            f"This {type(result).__name__} cannot be drawn. Give what predict, season, explain or forecast returns."
        )
    if table.is_empty():
        raise KalbhavError("There is no forecast to draw.")
    return table.with_columns(pl.col("origin", "ts", "last_day").cast(pl.Date))


def _draw_history(axes: Axes, result: Forecast | Season | Explanation, series: dict[str, Any], days: int) -> None:
    history = result.prices.history
    first_day = history.labels([series["series_id"]])["first_day"][0]
    prices = history.prices([series["series_id"]], min(days, (history.origin - first_day).days))[0]
    traded = np.flatnonzero(~np.isnan(prices))
    dates = np.datetime64(history.origin, "D") - len(prices) + traded
    breaks = np.flatnonzero(np.diff(traded) > _LONGEST_JOINED) + 1
    line = np.insert(dates, breaks, dates[breaks]), np.insert(prices[traded], breaks, np.nan)
    axes.plot(*line, ".-", color=INK, linewidth=0.8, markersize=3 if len(traded) < 150 else 1.5, label="Quoted price")


def _draw_past_years(axes: Axes, days: np.ndarray, paths: np.ndarray) -> None:
    """Within the limits that the forecast has set, since one year's boom would flatten it."""
    limits = axes.get_ylim()
    lines = axes.plot(days, paths.T, color=COLOURS[1], linewidth=0.7, alpha=0.45, zorder=1)
    lines[0].set_label("Past years' moves, from today's price")
    axes.set_ylim(limits)


def _caveats(result: Any, series_id: str) -> list[str]:
    if not isinstance(result, Forecast | Explanation) or (row := result.outlook.row(series_id)) is None:
        return []
    caveats = caveats_of(result.outlook, row, result.outlook.series.row(row, named=True))
    return [caveat_label(ENGLISH, caveat) for caveat in caveats]


def _finish_axes(axes: Axes, series: dict[str, Any], caveats: list[str], columns: int) -> None:
    axes.axvline(series["origin"], color=MUTED, linewidth=0.8, linestyle=":")
    axes.set_title(shorten(series_title(series), 110 // columns, placeholder="…"))
    axes.text(0.01, 0.98, ", ".join(caveats), transform=axes.transAxes, color=COLOURS[1], va="top")
    axes.set_ylabel(f"Rs per {unit_of(series['commodity'], series['last_price'])}")
    decimals = 0 if np.ptp(axes.get_ylim()) >= 20 else 2
    axes.yaxis.set_major_formatter(FuncFormatter(lambda price, _: grouped(price, decimals)))
    date_axis(axes, 10 if columns == 1 else 7)
    axes.set_xlabel(f"Forecast from {series['origin']}")


def _finish(figure: Figure, title: str, simulated: bool) -> Figure:
    figure.suptitle(f"{SIMULATED_NOTICE}\n" * simulated + title, x=0.01, ha="left", fontsize=11)
    footer = figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, fontsize=8.5
    )
    footer.set_title(fill(credit(simulated), 170))
    footer.get_title().set(color=MUTED, fontsize=7)
    return figure
