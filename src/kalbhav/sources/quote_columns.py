"""The headings under which the portals, data sets and people's own sheets give each part of a quote."""

import re
from collections.abc import Collection

from kalbhav.sources.heading_words import LANGUAGES, Language
from kalbhav.tables.columns import Column, Kind, Vocabulary, words_of

NAMES = ("state", "district", "market", "commodity", "variety", "grade")
PRICES = ("min_price", "max_price", "modal_price")
FIGURES = (*PRICES, "arrivals_tonnes")
NEEDED = ("state", "market", "commodity")

_PRICE_WORDS = "price, prices, rate, rates, bhav, bhaav"
_PLACE_WORD = re.compile(
    r"branch(es)?|haat|samiti|depot|outlet|station|village|society|cooperative|subyard|amc|rmc|mandis|apmcs|शाखा|केंद्र"
)


def _listed(spellings: str) -> list[str]:
    return [spelling.strip() for spelling in spellings.split(",")]


def _column(name: str, spellings: str, kind: Kind = "text") -> Column:
    translated = [getattr(language, name) for language in LANGUAGES] if name in Language._fields else []
    return Column(name, _listed(", ".join([spellings, *translated])), kind, required=False)


def _prices(qualifiers: str, words: str = _PRICE_WORDS) -> str:
    return ", ".join(f"{qualifier} {word}" for qualifier in _listed(qualifiers) for word in (*_listed(words), ""))


def _translated_prices(which: str) -> str:
    return ", ".join(_prices(getattr(language, which), language.price) for language in LANGUAGES)


VOCABULARY = Vocabulary(
    [
        _column("state", "state name, state ut, state ut name, rajya"),
        _column("district", "district name, dist, distt, zila, jila, jilla"),
        _column(
            "market",
            "market name, mkt name, market center, market centre, mandi, mandi name, apmc, apmc name, apmc market, "
            "market yard, market committee, markets, mkt, bazar, bazaar, yard, centre, center, place, town, city, "
            "location",
        ),
        _column(
            "commodity",
            "commodity name, cmdt name, cmdty, crop, crop name, commodities, produce, product, item, vegetable, "
            "fruit, fasal, jins, sabzi, sabji",
        ),
        _column("variety", "variety name, kism"),
        _column("grade", "grade name, quality"),
        _column(
            "date",
            "arrival date, price date, reported date, report date, reporting date, market date, trade date, "
            "sale date, auction date, rate date, ts, ds, t, dt, dated, tarikh, tareekh, dinank, datetime, timestamp",
            "date",
        ),
        _column("day", "दिन"),
        _column("month", "month name, year month, महीना, माह, महिना"),
        _column("year", "वर्ष, साल"),
        _column(
            "min_price",
            f"cov min price, p min, price from, rate from, "
            f"{_prices('min, minimum, low, lowest, wholesale min, wholesale minimum')}, "
            f"{_translated_prices('lowest')}",
            "number",
        ),
        _column(
            "max_price",
            f"cov max price, p max, price to, rate to, "
            f"{_prices('max, maximum, high, highest, wholesale max, wholesale maximum')}, "
            f"{_translated_prices('highest')}",
            "number",
        ),
        _column(
            "modal_price",
            f"p modal, {_prices('modal, model, wholesale modal')}, modal price wt, weighted modal price, as on, "
            f"weighted average price, weighted avg price, {_prices('wholesale')}, mandi price, mandi rate, mandi bhav, "
            f"market price, market rate, {_translated_prices('usual')}, rate, bhav, bhaav, bhaw, bhao, daam, "
            f"{_PRICE_WORDS}, {', '.join(language.price for language in LANGUAGES)}, {_prices('average, avg')}, "
            "price range, rate range, min max, range, "
            "selling price, sale price, today price, today rate, unit rate, target, y, rs, inr, ₹, rupees",
            "number",
        ),
        _column(
            "arrivals_tonnes",
            "arrivals, arrival, arrival quantity, arrivals quantity, arrival qty, commodity arrivals, cumm arr, "
            "quantity arrived, aavak, avak, awak, total arrivals, total arrival, qty, quantity",
            "number",
        ),
        _column(
            "unit",
            "price unit, unit of price, unit name price, rate unit, units, uom, unit of measure, unit of measurement, "
            "commodity uom, per",
        ),
        _column("arrival_unit", "arrivals unit, unit of arrivals, unit of arrival, unit name arrival, qty unit"),
        _column("currency", "currency code, currency name, ccy, मुद्रा"),
        _column("price_type", "rate type, price level"),
        Column("weighted", required=False),
        Column("source", required=False),
        Column("simulated", required=False),
    ]
)


def is_quote_header(found: Collection[str]) -> bool:
    return any(name in found for name in FIGURES) and any(
        name in found for name in ("date", "day", "month", "market", "commodity")
    )


def role_of(heading: str | None, vocabulary: Vocabulary = VOCABULARY) -> str | None:
    meaning = vocabulary.meaning(heading)
    return meaning[0] if meaning else None


def hints(text: str) -> set[str]:
    """The roles that single words of an unknown heading, or of a line, point to."""
    words = [word for word in words_of(text) if len(word) > 1]
    return {role for word in words if (role := "market" if _PLACE_WORD.fullmatch(word) else role_of(word))}
