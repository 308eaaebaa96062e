"""Small invented quote tables, and ways to compare archives."""

from datetime import date, timedelta

import polars as pl
from polars.testing import assert_frame_equal

from kalbhav.archive.cleaning import clean
from kalbhav.archive.identity import identify, names_in
from kalbhav.names.aliases import shipped_aliases
from kalbhav.quotes import FILE, QUOTE_SCHEMA, as_quotes
from kalbhav.sources.simulator import simulate

START = date(2023, 12, 1)
_USUAL = {
    "state": "Karnataka",
    "district": "Kolar",
    "market": "Malur",
    "commodity": "Tomato",
    "variety": "Local",
    "grade": "FAQ",
}


def day(number):
    return START + timedelta(days=number)


def daily(prices, start=0, **fields):
    """One quote a day from day `start`."""
    rows = [{**_USUAL, "date": day(start + at), "modal_price": price, **fields} for at, price in enumerate(prices)]
    return as_quotes(pl.DataFrame(rows, schema={name: QUOTE_SCHEMA[name] for name in rows[0]}), FILE)


def neighbours(prices, count=4, **fields):
    return pl.concat(daily(prices, market=f"Neighbour {number}", **fields) for number in range(count))


def cleaned(*tables):
    quotes = pl.concat(tables)
    return clean(quotes.lazy().with_columns(batch=1), identify(names_in(quotes), shipped_aliases()))


def eventful_quotes():
    """Days -110 to 49: slips, a rename with twins, a district that appears, a variety that does, and a namesake."""
    quotes = simulate(markets=7, commodities=2, days=160, last_day=day(49)).with_columns(source=pl.lit(FILE))

    def at(market, first, last=999):
        return (pl.col("market") == market) & pl.col("date").is_between(day(first), day(last))

    def changed(column, where, value):
        return pl.when(where).then(pl.lit(value)).otherwise(column).alias(column)

    twins = quotes.filter(at("Kolar", 30, 33))
    namesake = quotes.filter(at("Malur", 36)).with_columns(district=pl.lit("Udupi"), modal_price=pl.col("max_price"))
    second_variety = quotes.filter(at("Yeola", 40)).with_columns(variety=pl.lit("Red"))
    quotes = quotes.with_columns(
        changed("market", at("Kolar", 30), "Kolar APMC"),
        changed("district", at("Malur", -999, 24), None),
        changed("variety", at("Yeola", -999, 33), None),
        changed("state", at("Banki", -999, 28), "Orissa"),
        changed("modal_price", at("Jatani", 29, 36), 90.0),
    )
    return pl.concat([quotes, twins, namesake, second_variety])


def assert_same_history(one, other):
    assert one.origin == other.origin
    assert_frame_equal(one.series, other.series)
    for commodity in one.commodities:
        for field in ("price", "low", "high", "arrivals"):
            ours, theirs = (getattr(history.panel(commodity), field) for history in (one, other))
            assert ours.shape == theirs.shape
            assert ours.tobytes() == theirs.tobytes()


def assert_same_archive(one, other):
    assert_frame_equal(one.series().collect(), other.series().collect())
    assert_frame_equal(*(archive.flagged().drop("batch").collect() for archive in (one, other)))
    assert_frame_equal(one.tally(), other.tally())
    assert_same_history(one.history(), other.history())


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
