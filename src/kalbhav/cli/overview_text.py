"""State and national prices as text for a terminal."""

from datetime import date

import polars as pl

from kalbhav.answers.facts import A_WEEK
from kalbhav.answers.language.catalogs import SOURCE_LANGUAGE, Language
from kalbhav.answers.language.numbers import grouped
from kalbhav.answers.regional import (
    Regional,
    breadth_words,
    lack_words,
    method_words,
    movers,
    place_name,
    signed_percent,
)
from kalbhav.cli.text_table import text_table
from kalbhav.runtime.horizon import HORIZON

_TITLES = {"up": "Rose in the past week", "down": "Fell in the past week"}


def overview_text(chosen: list[Regional], origin: date) -> str:
    english = Language(SOURCE_LANGUAGE)
    if not chosen:
        return lack_words(english)
    ordered = sorted(chosen, key=lambda one: (one.commodity, one.state or ""))
    table = pl.DataFrame([_row(english, one) for one in ordered])
    parts = [
        f"Wholesale prices in Rs per quintal, and forecasts from {origin} with their 80% ranges:\n{text_table(table)}"
    ]
    for way, moving in movers(chosen).items():
        lines = [
            f"  {one.commodity}, {place_name(english, one.state)}: {signed_percent(one.week.change)}. "
            + breadth_words(english, one.week)
            for one in moving
            if one.week
        ]
        parts.append("\n".join([f"{_TITLES[way]}, by 5% or more across most markets:", *(lines or ["  None."])]))
    return "\n\n".join([*parts, method_words(english)])


def _row(english: Language, one: Regional) -> dict[str, object]:
    def ahead(days: int) -> str:
        day = one.ahead(days, one.origin)
        return f"{grouped(day.likely)} ({grouped(day.low)}-{grouped(day.high)})"

    return {
        "crop": one.commodity,
        "place": place_name(english, one.state),
        "price": round(one.price),
        "markets": one.markets,
        "newest": str(one.last_day),
        "past week": signed_percent(one.week.change) if one.week else "-",
        "in a week": ahead(A_WEEK),
        f"in {HORIZON} days": ahead(HORIZON),
    }
