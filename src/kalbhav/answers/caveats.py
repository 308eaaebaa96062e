"""What a reader must know before trusting one series' forecast. Every channel shows the same ones."""

import math
from collections.abc import Mapping
from datetime import date
from typing import Any, Literal

from kalbhav.answers.language.catalogs import N_, Language
from kalbhav.outlook import BY_ESTIMATE, BY_FALLBACK, Outlook

Caveat = Literal["old_price", "few_prices", "odd_price", "rough", "estimate", "retail", "starter"]

OLD_AFTER_DAYS = 7  # so that a weekly market is not old on the eve of its day
FEW_QUOTES = 3

_LABELS: dict[Caveat, str] = {
    "old_price": N_("Old price"),
    "few_prices": N_("Few prices"),
    "odd_price": N_("Unusual price"),
    "rough": N_("Rough forecast"),
    "estimate": N_("Estimate"),
    "retail": N_("Retail"),
    "starter": N_("Starter model"),
}
_SENTENCES: dict[Caveat, str] = {
    "old_price": N_("Old price: the last one here is from {date}. Ask for today's price before you decide."),
    "odd_price": N_("Unusual last price: the change shown is mostly a return to the prices before it."),
    "rough": N_("Rough forecast: there are too few prices here, so this is only the last price with a wide range."),
    "estimate": N_(
        "Estimate: this market is not in Agmarknet. Its price is worked out from local surveys and similar markets."
    ),
    "retail": N_("Retail market: these are prices paid by shoppers, not wholesale prices."),
    "starter": N_(
        "Starter model: this forecast rests on what was learnt from older prices across India. It is not yet trained "
        "on the prices here."
    ),
}


def caveats_of(outlook: Outlook, row: int, series: Mapping[str, Any]) -> tuple[Caveat, ...]:
    """`series` is that row's labels. An estimate follows other markets, so its own surveys may be old and few."""
    estimated = series["method"] == BY_ESTIMATE
    applies: dict[Caveat, bool] = {
        "old_price": not estimated and (outlook.origin - series["last_day"]).days > OLD_AFTER_DAYS,
        "few_prices": not estimated and series["recent_quotes"] <= FEW_QUOTES,
        "odd_price": not math.isnan(outlook.odd_jumps[row]),
        "rough": series["method"] == BY_FALLBACK,
        "estimate": estimated,
        "retail": series["retail"],
        "starter": outlook.starter and series["method"] != BY_FALLBACK,
    }
    return tuple(caveat for caveat, does in applies.items() if does)


def caveat_label(language: Language, caveat: Caveat) -> str:
    """A word or two, for a list, a board or a message."""
    return language.say(_LABELS[caveat])


def caveat_sentence(language: Language, caveat: Caveat, last_day: date, recent_quotes: int) -> str:
    if caveat == "few_prices":
        return language.say_n(
            "Few prices: this market has given only {count} price for it in three months.",
            "Few prices: this market has given only {count} prices for it in three months.",
            recent_quotes,
        )
    return language.say(_SENTENCES[caveat], date=language.day(last_day, "d MMMM"))
