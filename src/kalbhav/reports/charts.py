"""Matplotlib charts in the reports' style, embedded in the page."""

import base64
import io
from collections.abc import Callable

import matplotlib
import numpy as np
from cycler import cycler
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from kalbhav.runtime.horizon import MEDIAN

INK, MUTED, RULE = "#1f2933", "#66727f", "#dde2e7"
# Okabe and Ito's colours, which people with colour blindness can tell apart, then four more.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#777777"),
)

STYLE: dict = {
    "axes.edgecolor": RULE,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.labelcolor": MUTED,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": "#eef1f4",
    "legend.frameon": False,
    "svg.hashsalt": "kalbhav",  # the same chart gives the same bytes
    "text.color": INK,
    "text.parse_math": False,  # a dollar sign in a name is only that
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


def chart(draw: Callable[[Figure], object], description: str, width: float = 9.6, height: float = 3.6) -> Markup:
    """An image of what `draw` puts on an empty figure of that many inches. The description is its alternative text."""
    image = io.BytesIO()
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure)
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return Markup('<img class="chart" alt="{}" src="data:image/svg+xml;base64,{}">').format(
        description, base64.b64encode(image.getvalue()).decode("ascii")
    )


def date_axis(axes: Axes, ticks: int) -> None:
    locator = AutoDateLocator(minticks=2, maxticks=ticks)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=False))


def draw_ranges(axes: Axes, days: np.ndarray, quantiles: np.ndarray, colour: str) -> None:
    """The median of (days, 9) quantiles, inside their four bands."""
    for level in range(MEDIAN):
        band = axes.fill_between(days, quantiles[:, level], quantiles[:, -1 - level], color=colour, alpha=0.14)
        band.set(linewidth=0, label="80%, 60%, 40% and 20% ranges" if level == 0 else None)
    axes.plot(days, quantiles[:, MEDIAN], color=colour, label="Likely price")
