"""Matplotlib charts in the reports' style, embedded in the page."""

import base64
import io
from collections.abc import Callable

import matplotlib
from cycler import cycler
from markupsafe import Markup
from matplotlib.figure import Figure

INK, MUTED, RULE = "#1f2933", "#66727f", "#dde2e7"
# Okabe and Ito's colours, which people with colour blindness can tell apart, then four more.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#777777"),
)

_STYLE: dict = {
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
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure)
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return Markup('<img class="chart" alt="{}" src="data:image/svg+xml;base64,{}">').format(
        description, base64.b64encode(image.getvalue()).decode("ascii")
    )
