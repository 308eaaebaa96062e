"""Forecasts and their evidence as text for a terminal."""

from collections.abc import Sequence
from typing import Any

from kalbhav.answers import why
from kalbhav.answers.caveats import caveat_label, caveat_sentence, caveats_of
from kalbhav.answers.documents import reason_documents, series_title, shared_unit
from kalbhav.answers.facts import A_WEEK, DAYS_AHEAD, ForecastDay, forecast_days
from kalbhav.answers.language.catalogs import SOURCE_LANGUAGE, Language
from kalbhav.answers.language.numbers import grouped
from kalbhav.answers.language.price_words import direction_word, per
from kalbhav.cli.common import SIMULATED_NOTICE
from kalbhav.evidence import Evidence
from kalbhav.names.price_units import unit_of
from kalbhav.outlook import BY_ESTIMATE, BY_FALLBACK, Outlook
from kalbhav.runtime.horizon import HORIZON, MEDIAN

_ENGLISH = Language(SOURCE_LANGUAGE)
_SHOWN_DAYS = sorted({*DAYS_AHEAD, 3, 21, HORIZON})
_A_MONTH = DAYS_AHEAD[-1]
_MOST_IN_FULL = 12
_MOST_IN_BRIEF = 40
_MOST_SKIPPED = 5


def heading(outlook: Outlook) -> str:
    text = f"Forecast from {outlook.origin} by {outlook.model}, in Rs per {shared_unit(outlook)}."
    if outlook.starter:
        text += "\n`kalbhav train` and the nightly run try this archive's own model against the starter model."
    return f"{SIMULATED_NOTICE}\n{text}" if outlook.simulated else text


def forecasts(outlook: Outlook) -> str:
    """Each series in full where they are few, and else a line each."""
    count = len(outlook.series)
    if count <= _MOST_IN_FULL:
        return "\n\n".join(one_forecast(outlook, row) for row in range(count))
    lines = [["Series", "Last quote", "Price", "In a week", "80% range", "", "In 4 weeks", "80% range", "", ""]]
    for row, series in enumerate(outlook.series.head(_MOST_IN_BRIEF).iter_rows(named=True)):
        days = forecast_days(outlook, row)
        last = str(series["last_day"]), _price_of(series["commodity"], series["last_price"])
        caveats = ", ".join(caveat_label(_ENGLISH, caveat) for caveat in caveats_of(outlook, row, series))
        lines.append([series_title(series), *last, *_band(days[A_WEEK - 1]), *_band(days[_A_MONTH - 1]), caveats])
    more = f"\n... and {count - _MOST_IN_BRIEF:,} more. Choose with --market and --commodity, or write all with --out."
    return _columns(lines) + (more if count > _MOST_IN_BRIEF else "")


def tally(outlook: Outlook) -> str:
    methods = outlook.series["method"]
    counts = {"by the fallback": (methods == BY_FALLBACK).sum(), "as estimates": (methods == BY_ESTIMATE).sum()}
    return f"{len(methods):,} series" + "".join(f", {count:,} of them {how}" for how, count in counts.items() if count)


def skipped(series: Sequence[dict[str, Any]]) -> str:
    named = (
        "".join(f"\n  {series_title(one)}" for one in series) if len(series) <= _MOST_SKIPPED else " --json lists them."
    )
    return f"Skipped {len(series):,} series: {series[0]['reason']}.{named}"


def one_forecast(outlook: Outlook, row: int) -> str:
    series = outlook.series.row(row, named=True)
    price = _price_of(series["commodity"], series["last_price"])
    last = f"Last quote: {price} on {series['last_day']}."
    if series["method"] == BY_ESTIMATE:
        similar = ", ".join(series_id.split("|")[3] for series_id in series["similar_series"])
        last = (
            f"ESTIMATE: this market is outside Agmarknet and was last quoted on {series['last_day']}.\n"
            f"Its price now is put at {price}, from the markets most like it: {similar}."
        )
    elif series["method"] == BY_FALLBACK:
        last += f"\nFALLBACK: {outlook.model} has too little history here. This is the last price with a plain spread."
    for caveat in caveats_of(outlook, row, series):
        if caveat not in ("rough", "estimate"):  # told above, with their details
            last += "\n" + caveat_sentence(_ENGLISH, caveat, series["last_day"], series["recent_quotes"])
    lines = [["Date", "Day", "Likely", "80% range", "Change", "Chance of a rise"]]
    for day in forecast_days(outlook, row):
        if day.h in _SHOWN_DAYS:
            lines.append([str(day.day), str(day.h), *_band(day), f"{day.chance_of_rise:.0%}"])
    return f"{series_title(series)}\n{last}\n{_columns(lines)}"


def reasons(outlook: Outlook, row: int) -> str:
    lines = [f"  {each['effect']:+.1%}  {each['text']}\n" for each in reason_documents(outlook, row, _ENGLISH)]
    return "".join(["Reasons, and how far each moves the forecast:\n", *lines, "\n"]) if lines else ""


def cases(evidence: Evidence, commodity: str, count: int) -> str:
    heaviest, week = evidence.heaviest(count), why.outcomes(evidence)
    lines = [["Past case", "Weight", "Last quote", "Price", "After a week", "", "", "After 4 weeks", "", ""]]
    for case, weight in heaviest:
        last = str(why.last_quote_day(case) or "not known"), _price_of(case.commodity, case.last_price)
        moves = (cell for h in (A_WEEK, _A_MONTH) for cell in _move(why.move_by(case, h)))
        lines.append([f"{case.commodity} at {case.market}, {case.state}", f"{weight:.2%}", *last, *moves])
    low, high = evidence.levels[[A_WEEK - 1, HORIZON - 1]][:, [0, -1]].T
    return (
        f"{why.headline(_ENGLISH, week)} {why.tally(_ENGLISH, week)}\n"
        f"{why.whose_cases(_ENGLISH, why.crop_shares(evidence, commodity))}\n"
        f"It rests on {len(evidence.cases):,} similar past cases. These {len(heaviest)} are the heaviest, and hold "
        f"{sum(weight for _, weight in heaviest):.1%} of the weight:\n{_columns(lines)}\n"
        f"After calibration the 80% range takes the cases' levels {low[0]:.3f} to {high[0]:.3f} on day {A_WEEK}, and "
        f"{low[1]:.3f} to {high[1]:.3f} on day {HORIZON}. --json has every case and level."
    )


def _move(move: why.Move | None) -> tuple[str, str, str]:
    if move is None:
        return "no trade", "", ""
    return str(move.day), f"{move.change:+z.1%}", direction_word(_ENGLISH, move.direction)


def _price(price: float) -> str:
    return grouped(price, 0 if price >= 20 else 2)


def _price_of(commodity: str, price: float) -> str:
    unit = unit_of(commodity, price)
    return _price(price) if unit == "quintal" else f"{_price(price)} {per(_ENGLISH, unit)}"


def _band(day: ForecastDay) -> tuple[str, str, str]:
    low, likely, high = (_price(day.quantiles[level]) for level in (0, MEDIAN, -1))
    return likely, f"{low} - {high}", direction_word(_ENGLISH, day.direction)


def _columns(lines: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    padded = ([line[0].ljust(first), *map(str.rjust, line[1:], widths)] for line in lines)
    return "\n".join(("  " + "  ".join(line)).rstrip() for line in padded)
