"""The headings under which the portals, data sets and people's own sheets give each part of a quote."""

from collections.abc import Collection

from kalbhav.tables.columns import Column, Kind, Vocabulary

NAMES = ("state", "district", "market", "commodity", "variety", "grade")
PRICES = ("min_price", "max_price", "modal_price")
FIGURES = (*PRICES, "arrivals_tonnes")
NEEDED = ("state", "market", "commodity")

_PRICE_WORDS = ("price", "prices", "rate", "rates", "bhav", "bhaav", "भाव", "दर", "मूल्य", "कीमत")


def _column(name: str, spellings: str, kind: Kind = "text") -> Column:
    return Column(name, [spelling.strip() for spelling in spellings.split(",")], kind, required=False)


def _prices(*qualifiers: str) -> str:
    return ", ".join(f"{qualifier} {word}" for qualifier in qualifiers for word in (*_PRICE_WORDS, ""))


VOCABULARY = Vocabulary(
    [
        _column("state", "state name, state ut, state ut name, rajya, राज्य"),
        _column("district", "district name, dist, distt, zila, jila, jilla, जिला, ज़िला, जिल्हा"),
        _column(
            "market",
            "market name, mkt name, market center, market centre, mandi, mandi name, apmc, apmc name, apmc market, "
            "market yard, markets, mkt, bazar, bazaar, yard, centre, center, place, town, city, location, "
            "मंडी, मण्डी, मंडी का नाम, बाजार, बाज़ार, बाजार समिती",
        ),
        _column(
            "commodity",
            "commodity name, cmdt name, cmdty, crop, crop name, commodities, produce, product, item, vegetable, "
            "fruit, fasal, jins, sabzi, sabji, फसल, फ़सल, जिंस, उपज, शेतमाल, पीक",
        ),
        _column("variety", "variety name, kism, किस्म, जात, जात प्रत"),
        _column("grade", "grade name, quality, ग्रेड, श्रेणी"),
        _column(
            "date",
            "arrival date, price date, reported date, report date, reporting date, market date, trade date, "
            "sale date, auction date, rate date, ts, ds, t, dt, dated, tarikh, tareekh, dinank, datetime, timestamp, "
            "दिनांक, तारीख, तारीख़, तिथि",
            "date",
        ),
        _column("day", "दिन"),
        _column("month", "month name, year month, महीना, माह"),
        _column("year", "वर्ष, साल"),
        _column(
            "min_price",
            f"cov min price, p min, {_prices('min', 'minimum', 'low', 'lowest', 'न्यूनतम', 'किमान', 'कमीत कमी')}",
            "number",
        ),
        _column(
            "max_price",
            f"cov max price, p max, {_prices('max', 'maximum', 'high', 'highest', 'अधिकतम', 'कमाल', 'जास्तीत जास्त')}",
            "number",
        ),
        _column(
            "modal_price",
            f"p modal, {_prices('modal', 'model', 'मॉडल', 'सर्वसाधारण')}, modal price wt, weighted modal price, as on, "
            f"weighted average price, weighted avg price, wholesale price, wholesale rate, mandi price, mandi rate, "
            f"mandi bhav, market price, market rate, rate, bhav, bhaav, bhaw, bhao, daam, {', '.join(_PRICE_WORDS)}, "
            f"{_prices('average', 'avg', 'औसत')}, selling price, sale price, today price, today rate, unit rate, "
            "target, rs, inr, ₹, rupees",
            "number",
        ),
        _column(
            "arrivals_tonnes",
            "arrivals, arrival, arrival quantity, arrivals quantity, arrival qty, commodity arrivals, cumm arr, "
            "quantity arrived, aavak, avak, awak, आवक, total arrivals, total arrival, qty, quantity, मात्रा",
            "number",
        ),
        _column("unit", "price unit, unit of price, unit name price, rate unit, units, uom, per, इकाई, परिमाण"),
        _column("arrival_unit", "arrivals unit, unit of arrivals, unit of arrival, unit name arrival, qty unit"),
        Column("weighted", required=False),
        Column("source", required=False),
        Column("simulated", required=False),
    ]
)


def is_quote_header(found: Collection[str]) -> bool:
    return any(name in found for name in FIGURES) and any(
        name in found for name in ("date", "day", "month", "market", "commodity")
    )
