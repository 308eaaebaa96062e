"""The season's outlook as text for a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from kalbhav.advice.results import Advice
from kalbhav.advice.season.records import Stay
from kalbhav.answers.documents import series_title
from kalbhav.answers.language.catalogs import SOURCE_LANGUAGE, Language
from kalbhav.answers.language.numbers import grouped
from kalbhav.answers.season import MonthAhead, evidence_words, months_ahead
from kalbhav.answers.season_advice import season_words
from kalbhav.answers.yardsticks import floor_of, support_price_words
from kalbhav.cli.advice_text import PLAIN_SIGNS
from kalbhav.cli.common import SIMULATED_NOTICE
from kalbhav.cli.text_table import text_table
from kalbhav.season_outlook import SeasonOutlook
from kalbhav.sources.support_prices import SupportPrices

_ENGLISH = Language(SOURCE_LANGUAGE)
_MOST_IN_FULL = 8
_PRICES = ("Last quote", "Needed", "Likely")
_MOST_IN_BRIEF = 40


def season_text(
    season: SeasonOutlook, unjudged: Sequence[dict[str, Any]], support_prices: SupportPrices, out: Path | None
) -> str:
    count = len(season.series)
    heading = f"{SIMULATED_NOTICE}\n" * season.simulated + f"The season from {season.origin}, in Rs per quintal."
    if out:
        body = [f"Wrote {out}: {count:,} series."]
    elif count <= _MOST_IN_FULL:
        body = [_in_full(season, row, support_prices) for row in range(count)]
    else:
        body = [_in_brief(season)]
    return "\n\n".join([heading, *body, *_years(season, brief=bool(out)), *_unjudged(unjudged)])


def _in_full(season: SeasonOutlook, row: int, support_prices: SupportPrices) -> str:
    series, years = season.series.row(row, named=True), len(season.past_years(row).years)
    lines = [series_title(series), f"Last quote: {grouped(series['last_price'])} on {series['last_day']}."]
    if floor := floor_of(support_prices, series, season.origin):
        lines.append(support_price_words(_ENGLISH, floor).translate(PLAIN_SIGNS))
    months = [
        {"Around": str(month.day), "Week": month.week, "Likely": round(month.likely), "80% range": _range(month)}
        | {"Past years with a rise": f"{month.years_higher} of {years}"}
        for month in months_ahead(season, row)
    ]
    return "\n".join([*lines, text_table(pl.DataFrame(months), rupees=_PRICES)])


def _in_brief(season: SeasonOutlook) -> str:
    lines = []
    for row, series in enumerate(season.series.head(_MOST_IN_BRIEF).iter_rows(named=True)):
        months = months_ahead(season, row)
        ahead = {
            f"In {count} months": f"{grouped(months[count - 1].likely)} ({_range(months[count - 1])})"
            for count in (3, 6)
        }
        lines.append({"Series": series_title(series), "Last quote": round(series["last_price"])} | ahead)
    left_out = len(season.series) - len(lines)
    more = f"\n... and {left_out:,} more. Choose with --market and --commodity, or write all with --out."
    return text_table(pl.DataFrame(lines), rupees=_PRICES) + (more if left_out else "")


def _years(season: SeasonOutlook, brief: bool) -> Iterator[str]:
    crops = {name: season.crops[name] for name in season.series["commodity"].unique().sort()}
    if not brief and len(crops) <= _MOST_IN_FULL:
        yield from (f"{name}: {' '.join(evidence_words(_ENGLISH, past))}" for name, past in crops.items())
    elif recorded := [name for name, past in crops.items() if past.from_record]:
        yield f"With under three years of prices, these rest on kalbhav's own record: {', '.join(recorded)}."


def _unjudged(series: Sequence[dict[str, Any]]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for one in series:
        by_reason[one["reason"]].append(one["commodity"])
    for reason, crops in by_reason.items():
        names = sorted(set(crops))
        yield (
            f"{len(crops):,} series"
            + (f" of {', '.join(names)}" if len(names) <= _MOST_IN_FULL else "")
            + f". {reason}"
        )


def _range(month: MonthAhead | Stay) -> str:
    return f"{grouped(month.low)} - {grouped(month.high)}"


def with_season_text(advice: Advice, within_a_month: str) -> str:
    """The advice's text, with what it says of holding for months before or after it."""
    if advice.season is None:
        return within_a_month
    words = season_words(_ENGLISH, advice.season, advice.last_price)
    lines = [*([" ".join(words.lead)] if words.lead else []), words.call, *filter(None, [words.outcomes_of])]
    lines += [f"  {label}: {figure}" for label, figure in words.outcomes]
    lines += [*filter(None, [words.support]), *words.notes]
    if words.costs:
        lines.append("A quintal: " + "; ".join(f"{label} {figure}" for label, figure in words.costs) + ".")
        months = [
            {"Around": str(stay.day), "Needed": stay.needed, "Likely": stay.likely, "80% range": _range(stay)}
            | {"Past years that beat it": f"{stay.years_beaten} of {len(advice.season.years)}"}
            for stay in advice.season.stays
        ]
        lines += [text_table(pl.DataFrame(months), rupees=_PRICES), "For these months we took, and options can change:"]
        lines += [f"  - {label}: {figure}" for label, figure, _ in words.assumptions]
    text = "\n".join(lines).translate(PLAIN_SIGNS)
    if words.comes_first:
        return f"{text}\n\nIf you sell all of it within a month:\n{within_a_month}"
    return f"{within_a_month}\n\nHolding it for months:\n{text}"
