"""Forecasts and their evidence as text for a terminal."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np

from kalbhav.cli.common import SIMULATED_NOTICE
from kalbhav.evidence import Case, Evidence
from kalbhav.outlook import BY_ESTIMATE, BY_FALLBACK, Outlook
from kalbhav.runtime.horizon import HORIZON, MEDIAN

_SHOWN_DAYS = (1, 3, 7, 14, 21, 30)
_MOST_IN_FULL = 12
_MOST_IN_BRIEF = 40
_MOST_SKIPPED = 5


def heading(outlook: Outlook) -> str:
    text = f"Forecast from {outlook.origin} by {outlook.model}, in Rs per quintal."
    return f"{SIMULATED_NOTICE}\n{text}" if outlook.simulated else text


def forecasts(outlook: Outlook) -> str:
    """Each series in full where they are few, and else a line each."""
    count = len(outlook.series)
    if count <= _MOST_IN_FULL:
        return "\n\n".join(one_forecast(outlook, row) for row in range(count))
    lines = [["Series", "Last quote", "Price", "In 7 days", "80% range", "In 30 days", "80% range", ""]]
    for row, series in enumerate(outlook.series.head(_MOST_IN_BRIEF).iter_rows(named=True)):
        week, month = outlook.quantiles[row, [6, HORIZON - 1]]
        label = series["method"] if series["method"] in (BY_FALLBACK, BY_ESTIMATE) else ""
        lines.append(
            [_title(series), str(series["last_day"]), _price(series["last_price"]), *_band(week), *_band(month), label]
        )
    more = f"\n... and {count - _MOST_IN_BRIEF:,} more. Choose with --market and --commodity, or write all with --out."
    return _columns(lines) + (more if count > _MOST_IN_BRIEF else "")


def tally(outlook: Outlook) -> str:
    methods = outlook.series["method"]
    counts = {"by the fallback": (methods == BY_FALLBACK).sum(), "as estimates": (methods == BY_ESTIMATE).sum()}
    return f"{len(methods):,} series" + "".join(f", {count:,} of them {how}" for how, count in counts.items() if count)


def skipped(series: Sequence[dict[str, Any]]) -> str:
    named = "".join(f"\n  {_title(one)}" for one in series) if len(series) <= _MOST_SKIPPED else " --json lists them."
    return f"Skipped {len(series):,} series: {series[0]['reason']}.{named}"


def one_forecast(outlook: Outlook, row: int) -> str:
    series = outlook.series.row(row, named=True)
    last = f"Last quote: {_price(series['last_price'])} on {series['last_day']}."
    if series["method"] == BY_ESTIMATE:
        similar = ", ".join(series_id.split("|")[3] for series_id in series["similar_series"])
        last = (
            f"ESTIMATE: this market is outside Agmarknet and was last quoted on {series['last_day']}.\n"
            f"Its price now is put at {_price(series['last_price'])}, from the markets most like it: {similar}."
        )
    elif series["method"] == BY_FALLBACK:
        last += f"\nFALLBACK: {outlook.model} has too little history here. This is the last price with a plain spread."
    lines = [["Date", "Day", "Likely", "80% range", "Chance of a rise"]]
    for h in _SHOWN_DAYS:
        chance = f"{outlook.chance_of_rise[row, h - 1]:.0%}"
        lines.append([str(outlook.origin + timedelta(h - 1)), str(h), *_band(outlook.quantiles[row, h - 1]), chance])
    return f"{_title(series)}\n{last}\n{_columns(lines)}"


def cases(evidence: Evidence, count: int) -> str:
    heaviest = evidence.heaviest(count)
    lines = [["Past case", "From", "To", "Weight", "Price", "In a week", "In a month"]]
    for case, weight in heaviest:
        dates = [str(case.origin), str(case.origin + timedelta(HORIZON - 1))]
        outcomes = [_change(case, slice(3, 7)), _change(case, slice(HORIZON - 7, HORIZON))]
        name = f"{case.commodity} at {case.market}, {case.state}"
        lines.append([name, *dates, f"{weight:.2%}", _price(case.last_price), *outcomes])
    low, high = evidence.levels[[6, HORIZON - 1]][:, [0, -1]].T
    return (
        f"It rests on {len(evidence.cases):,} similar past cases. These {len(heaviest)} are the heaviest, and hold "
        f"{sum(weight for _, weight in heaviest):.1%} of the weight:\n{_columns(lines)}\n"
        f"After calibration the 80% range takes the cases' levels {low[0]:.3f} to {high[0]:.3f} on day 7, and "
        f"{low[1]:.3f} to {high[1]:.3f} on day {HORIZON}. --json has every case and level."
    )


def _change(case: Case, days: slice) -> str:
    traded = case.outcomes[days][~np.isnan(case.outcomes[days])]
    return f"{traded[-1] - 1:+z.0%}" if len(traded) else "no trade"


def _title(series: dict[str, Any]) -> str:
    variety = f" ({series['variety']})" if series["variety"] else ""
    return f"{series['commodity']}{variety} at {series['market']}, {series['state']}"


def _price(price: float) -> str:
    return f"{price:,.0f}" if price >= 20 else f"{price:.2f}"


def _band(quantiles: np.ndarray) -> tuple[str, str]:
    return _price(quantiles[MEDIAN]), f"{_price(quantiles[0])} - {_price(quantiles[-1])}"


def _columns(lines: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    padded = ([line[0].ljust(first), *map(str.rjust, line[1:], widths)] for line in lines)
    return "\n".join(("  " + "  ".join(line)).rstrip() for line in padded)
