"""Lays out what `answers` says of each result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

from kalbhav.advice import Advice
from kalbhav.answers import why
from kalbhav.answers.advice import Alternative, tell
from kalbhav.answers.caveats import caveat_label, caveat_sentence, caveats_of
from kalbhav.answers.documents import reason_documents, series_title, shared_unit
from kalbhav.answers.facts import A_WEEK, DAYS_AHEAD, ForecastDay, forecast_days
from kalbhav.answers.language.catalogs import SOURCE_LANGUAGE, Language
from kalbhav.answers.language.numbers import grouped, rupees
from kalbhav.answers.language.price_words import direction_word, per
from kalbhav.answers.season import evidence_words, months_ahead
from kalbhav.answers.season_advice import SeasonWords
from kalbhav.evidence import Evidence
from kalbhav.library.display import Block, Folded, Heading, Rows
from kalbhav.names.price_units import unit_of
from kalbhav.outlook import Outlook
from kalbhav.runtime.horizon import MEDIAN
from kalbhav.season_outlook import SeasonOutlook

ENGLISH = Language(SOURCE_LANGUAGE)
_A_MONTH = DAYS_AHEAD[-1]
_MOST_ROWS = 10


def forecasts(outlook: Outlook) -> Iterator[Block]:
    if len(outlook.series) == 1:
        yield from _one_forecast(outlook, 0)
        return
    yield Heading(f"Forecast from {outlook.origin} by {outlook.model}, in Rs per {shared_unit(outlook)}")
    rows = []
    for row, series in enumerate(outlook.series.head(_MOST_ROWS).iter_rows(named=True)):
        days = forecast_days(outlook, row)
        ahead = {"In a week": _likely(days[A_WEEK - 1]), "In 4 weeks": _likely(days[_A_MONTH - 1])}
        caveats = ", ".join(caveat_label(ENGLISH, caveat) for caveat in caveats_of(outlook, row, series))
        rows.append({"Series": series_title(series), "Last quote": _last(series), **ahead, "Take care": caveats})
    yield rows
    yield _rest(len(outlook.series), "day")


def season(season: SeasonOutlook) -> Iterator[Block]:
    yield Heading(f"The season from {season.origin}, in Rs per quintal")
    rows, shown = [], season.series.head(_MOST_ROWS)
    for row, series in enumerate(shown.iter_rows(named=True)):
        months = months_ahead(season, row)[1::2]
        ahead = {f"Around {month.day}": _within(month.likely, month.low, month.high) for month in months}
        rows.append({"Series": series_title(series), "Last quote": _last(series), **ahead})
    if rows:
        yield rows
        yield _rest(len(season.series), "week")
    for crop in shown["commodity"].unique().sort():
        yield f"{crop}: {' '.join(evidence_words(ENGLISH, season.crops[crop]))}"


def skipped(series: Sequence[dict[str, Any]]) -> Iterator[Block]:
    for reason, count in Counter(each["reason"] for each in series).items():
        yield f"Skipped {count:,} series, listed in .skipped: {reason.rstrip('.')}."


def explanation(outlook: Outlook, row: int, evidence: Evidence) -> Iterator[Block]:
    yield from _one_forecast(outlook, row)
    yield Heading("Why")
    reasons = reason_documents(outlook, row, ENGLISH)
    yield from (f"{each['text']} It moves the forecast by {each['effect']:+.1%}." for each in reasons)
    week, shares = why.outcomes(evidence), why.crop_shares(evidence, outlook.series["commodity"][row])
    yield f"{why.headline(ENGLISH, week)} {why.tally(ENGLISH, week)} {why.whose_cases(ENGLISH, shares)}"
    if outlook.case_share < 1:
        yield f"The cases make {outlook.case_share:.0%} of this blend; the rest has none."
    yield f"The heaviest of its {len(evidence.cases):,} cases, all of which are in .table:"
    yield [
        {
            "Past case": f"{case.commodity} at {case.market}, {case.state}",
            "Weight": f"{weight:.2%}",
            "Last quote": why.last_quote_day(case) or "not known",
            "Price": _price(case.last_price),
            "After a week": _move(why.move_by(case, A_WEEK)),
            "After 4 weeks": _move(why.move_by(case, _A_MONTH)),
        }
        for case, weight in evidence.heaviest(_MOST_ROWS // 2)
    ]


def advice(advice: Advice) -> Iterator[Block]:
    # A note's own text gives dates with their year, which old prices need.
    told = tell(ENGLISH, advice, {}, attrgetter("text"))
    yield f"{series_title(vars(advice))}, as of {advice.today}. {told.quantity}"
    yield from (remark.text for remark in (*told.marks, *told.questions))
    sums = [(f"{row.label} ({row.detail})" if row.detail else row.label, rupees(row.rupees)) for row in told.receipt]
    sums += [(figure.label, figure.text) for figure in told.figures]
    month: list[Block] = [Heading(told.headline), told.offer, _pairs(sums), told.compared]
    if told.season and told.season.comes_first:
        yield from (*_holding(told.season), "If you sell all of it within a month:", *month)
    else:
        yield from (*month, *(_holding(told.season) if told.season else ()))
    yield from (remark.text for remark in told.cautions)
    yield Folded("Other choices that we weighed", list(map(_alternative, told.other_plans + told.other_markets)))
    months = [f"{label}: {figure}" for label, figure, _ in (told.season.assumptions if told.season else ())]
    yield Folded("What we assumed, which keywords can change", [*told.assumed, *months])


def _one_forecast(outlook: Outlook, row: int) -> Iterator[Block]:
    series = outlook.series.row(row, named=True)
    yield Heading(series_title(series))
    unit = unit_of(series["commodity"], series["last_price"])
    yield f"Forecast from {outlook.origin} by {outlook.model}, in Rs per {unit}. Last quote: {_last(series)}."
    for caveat in caveats_of(outlook, row, series):
        yield caveat_sentence(ENGLISH, caveat, series["last_day"], series["recent_quotes"])
    yield [
        {
            "Date": day.day,
            "Day": day.h,
            "Likely (80% range)": _likely(day),
            "Change": direction_word(ENGLISH, day.direction),
            "Chance of a rise": f"{day.chance_of_rise:.0%}",
        }
        for day in forecast_days(outlook, row)
        if day.h in DAYS_AHEAD
    ]


def _holding(words: SeasonWords) -> Iterator[Block]:
    yield from (Heading(words.call), " ".join(words.lead), words.outcomes_of, _pairs(words.outcomes))
    yield from (words.support, *words.notes, Folded("The costs of holding a quintal", [_pairs(words.costs)]))


def _alternative(other: Alternative) -> str:
    return f"{other.title}: {other.reason}. " + "; ".join(f"{each.label}: {each.text}" for each in other.figures)


def _pairs(pairs: Sequence[tuple[str, str]]) -> Rows:
    return [{"": label, " ": figure} for label, figure in pairs]


def _rest(count: int, step: str) -> str:
    shown = f"These are {_MOST_ROWS} of {count:,} series. " if count > _MOST_ROWS else ""
    return f"{shown}In brackets is the 80% range. .table has every {step} and quantile."


def _last(series: dict[str, Any]) -> str:
    unit = unit_of(series["commodity"], series["last_price"])
    return f"{_price(series['last_price'])}{f' {per(ENGLISH, unit)}' * (unit != 'quintal')} on {series['last_day']}"


def _likely(day: ForecastDay) -> str:
    return _within(day.quantiles[MEDIAN], day.quantiles[0], day.quantiles[-1])


def _within(likely: float, low: float, high: float) -> str:
    return f"{_price(likely)} ({_price(low)} - {_price(high)})"


def _price(price: float) -> str:
    return grouped(price, 0 if price >= 20 else 2)


def _move(move: why.Move | None) -> str:
    return f"{move.change:+z.1%}" if move else "no trade"
