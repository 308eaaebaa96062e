"""From quotes to one price for each series and trading day."""

from dataclasses import dataclass

import polars as pl

from kalbhav.archive.flags import CELLS_PER_SERIES, OUTLIER, UNIT_SLIP, flag
from kalbhav.archive.identity import NAME, PRICED
from kalbhav.quotes import QUOTE_SCHEMA

# Raise it with any change to how names are joined or prices cleaned: cached series are then made anew.
RULES = 3

NON_POSITIVE = "non_positive"
# Where a quote ends up, in the order of the steps.
FATES = ("no_price", "other_unit", "duplicate", NON_POSITIVE, "overlap", UNIT_SLIP, OUTLIER, "kept")

_PRICES = ["min_price", "max_price", "modal_price"]
_WIDEST_BOUND = 20  # times the modal, or that part of it
_MOST_TONNES = 1e9  # more than India grows of anything in a year
_FATE = pl.Enum(FATES)


@dataclass(frozen=True)
class Cleaned:
    """All three have `commodity_key` and `date`."""

    prices: pl.DataFrame  # sorted by series and day
    flagged: pl.DataFrame  # the quotes as published, with `reason`, `expected_price`, `series_id` and `batch`
    tally: pl.DataFrame  # the `rows` of each `fate`, apart for `official` sources and others


def clean(quotes: pl.LazyFrame, identities: pl.DataFrame) -> Cleaned:
    """Clean whole commodities, whose quotes carry the number of their `batch`."""
    # One name for every stage, so that each frees the memory of the one before.
    rows = _numbered(quotes, identities)
    arrivals = _arrivals(rows)
    rows = _sifted(rows.drop("arrivals_rank", "series").sort("cell"))
    removed, rows = rows.drop_nulls("fate"), rows.filter(pl.col("fate").is_null())
    rows = flag(rows).with_columns(fate=pl.col("reason").cast(_FATE).fill_null("kept")).drop("reason")

    faulty = [removed.filter(fate=NON_POSITIVE), rows.filter(pl.col("fate") != "kept")]
    fates = pl.concat(part.select("commodity", "date", "official", "fate") for part in (removed, rows))
    tally = fates.group_by(pl.all()).len("rows")
    commodity_keys = identities["commodity_key"].unique().sort()
    return Cleaned(
        _daily_prices(rows, arrivals, identities),
        _as_published(pl.concat(faulty, how="diagonal"), identities),
        tally.select(commodity_keys.gather(tally["commodity"]), pl.exclude("commodity")),
    )


def _numbered(quotes: pl.LazyFrame, identities: pl.DataFrame) -> pl.DataFrame:
    """The quotes with numbers in place of their names."""

    def number(column: str) -> pl.Expr:
        return pl.col(column).rank("dense").cast(pl.Int32) - 1

    names = identities.select(NAME).with_row_index("name")
    values = (
        quotes.with_columns(PRICED)
        .join(names.lazy(), on=NAME, nulls_equal=True)
        .select("name", "batch", "grade", "date", *_PRICES, "arrivals_tonnes")
        .collect()
    )
    numbers = identities.select(
        "retail",
        "official",
        "price_rank",
        "arrivals_rank",
        series=number("series_id"),
        market=number("market_key"),
        commodity=number("commodity_key"),
        state=number("state_root"),
    )
    day = pl.col("date").cast(pl.Int64) + CELLS_PER_SERIES // 2
    market_commodity = pl.col("commodity").cast(pl.Int64) * len(identities) + pl.col("market")
    return values.hstack(numbers[values["name"]]).with_columns(
        cell=pl.col("series").cast(pl.Int64) * CELLS_PER_SERIES + day,
        market_cell=market_commodity * CELLS_PER_SERIES + day,
    )


def _fate(**conditions: pl.Expr) -> pl.Expr:
    """The first fate whose condition holds, or null."""
    return pl.coalesce(pl.when(condition).then(pl.lit(fate, _FATE)) for fate, condition in conditions.items())


def _shares(cell: str) -> pl.Expr:
    """In rows sorted by `cell`, those that are not alone in theirs. Only they need the slow steps."""
    return pl.col(cell).eq_missing(pl.col(cell).shift(1)) | pl.col(cell).eq_missing(pl.col(cell).shift(-1))


def _sifted(quotes: pl.DataFrame) -> pl.DataFrame:
    """Give a `fate` to every quote that is not to be judged by its price."""
    is_price = (pl.col("modal_price") > 0) & pl.col("modal_price").is_finite()
    rank = pl.col("price_rank") * 2 + pl.col("grade").is_null()
    shared = quotes.with_row_index("row").filter(_shares("cell"), pl.col("cell").is_not_null())
    shared = shared.sort("batch", "name", "arrivals_tonnes")  # the first of two duplicates stays
    shared_fates = _fate(
        duplicate=~pl.struct("cell", "price_rank", "grade", *_PRICES).is_first_distinct(),
        non_positive=~is_price,
        overlap=rank > pl.when(is_price).then(rank).min().over("cell"),
    )
    fates = _fate(no_price=pl.col("modal_price").is_null(), other_unit=pl.col("cell").is_null(), non_positive=~is_price)
    return quotes.with_columns(
        fate=quotes.select(fates).to_series().scatter(shared["row"], shared.select(shared_fates).to_series())
    )


def _arrivals(quotes: pl.DataFrame) -> pl.DataFrame:
    """Tonnes by `market_cell`. Some layouts repeat the day's total on each variety; others give each its share."""
    tonnes = pl.col("arrivals_tonnes")
    lot = ["market_cell", "series", "grade", "modal_price", "arrivals_tonnes"]
    reported = quotes.select(*lot, "arrivals_rank").filter(tonnes > 0, tonnes < _MOST_TONNES).sort("market_cell")
    best = pl.col("arrivals_rank") == pl.col("arrivals_rank").min().over("market_cell")
    lots = reported.filter(_shares("market_cell")).filter(best).unique(lot)
    total = pl.when(tonnes.min() == tonnes.max()).then(tonnes.min()).otherwise(tonnes.sum().round(4))
    alone = reported.filter(~_shares("market_cell")).select("market_cell", tonnes)
    return pl.concat([alone, lots.group_by("market_cell").agg(total.alias("arrivals_tonnes"))])


def _daily_prices(judged: pl.DataFrame, arrivals: pl.DataFrame, identities: pl.DataFrame) -> pl.DataFrame:
    """The median over grades. A bound that is zero, or cannot belong to its modal, was not reported."""
    low, high, modal = (pl.col(name) for name in _PRICES)
    quotes = judged.select(
        "fate",
        "cell",
        "market_cell",
        "name",
        "date",
        target=modal,
        cov_min_price=pl.when(low.is_between(modal / _WIDEST_BOUND, modal)).then(low),
        cov_max_price=pl.when(high.is_between(modal, modal * _WIDEST_BOUND)).then(high),
    )
    quotes = quotes.filter(fate="kept").drop("fate")
    values = pl.col("target", "cov_min_price", "cov_max_price")
    merged = quotes.filter(_shares("cell")).group_by("cell")
    merged_days = merged.agg(pl.col("market_cell", "name", "date").first(), values.median(), n_grades=pl.len())
    single_days = quotes.filter(~_shares("cell")).with_columns(n_grades=pl.lit(1, pl.UInt32))
    days = single_days.merge_sorted(merged_days.sort("cell"), "cell")
    days = days.join(arrivals, on="market_cell", how="left", maintain_order="left")
    keys = identities.select("commodity_key", "series_id")[days["name"]]
    return keys.hstack(days.drop("cell", "market_cell", "name"))


def _as_published(faulty: pl.DataFrame, identities: pl.DataFrame) -> pl.DataFrame:
    names = identities.select(*NAME, "commodity_key", "series_id")[faulty["name"]]
    values = faulty.select("grade", "date", *_PRICES, "arrivals_tonnes", "expected_price", "batch", reason="fate")
    return names.hstack(values).select(
        *QUOTE_SCHEMA, pl.col("reason").cast(pl.String), "expected_price", "series_id", "commodity_key", "batch"
    )
