"""The README of a built benchmark: what it holds, what was removed on the way, and whose data it is."""

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from kalbhav import __version__
from kalbhav.bench.benchmark import Benchmark
from kalbhav.bench.catalog import Inclusion
from kalbhav.bench.series_files import ARRIVALS_FILE
from kalbhav.names.classes import is_non_food

# The archive's tally, by its columns.
_CLEANING = {
    "no_price": "No price",
    "other_unit": "Priced by the bundle or piece",
    "duplicate": "Exact duplicates",
    "non_positive": "Zero or negative price",
    "overlap": "Also given by a source of higher precedence",
    "unit_slip": "Unit slips",
    "outlier": "Outliers",
}


def removal_steps(tally: pl.DataFrame, labels: pl.DataFrame, days: pl.DataFrame, catalog: pl.DataFrame) -> pl.DataFrame:
    """`step`, the rows `removed` by it and those `left`. `days` has the `count` of each series' rows."""
    totals = tally.select(pl.exclude("commodity").sum()).row(0, named=True)
    non_food = [commodity for commodity in labels["commodity"].unique() if is_non_food(commodity)]
    series = labels.join(days.cast({"series_id": pl.String}), on="series_id")
    is_non_food_series, unclassed = pl.col("commodity").is_in(non_food), pl.col("cclass").is_null()
    unknown = series.filter(unclassed, ~is_non_food_series)
    unknown_names = ", ".join(unknown["commodity"].unique().sort())
    left_out = catalog.filter(~pl.col("kept"))
    removed = {
        "Quotes in the archive": 0,
        **{step: totals[column] for column, step in _CLEANING.items()},
        "Grades of one day, merged into their median": totals["kept"] - days["count"].sum(),
        "Commodities that are not food": series.filter(is_non_food_series)["count"].sum(),
        f"Commodities of no known class ({unknown_names or 'none'})": unknown["count"].sum(),
        "Markets known only from outside Agmarknet": series.filter(~unclassed, ~pl.col("official"))["count"].sum(),
        "Series that fail the inclusion rule": (left_out["n_obs_pre"] + left_out["n_obs_post"]).sum(),
    }
    steps = pl.DataFrame({"step": list(removed), "removed": list(removed.values())})
    return steps.with_columns(left=totals["quotes"] - pl.col("removed").cum_sum())


def write_data_card(bench: Benchmark, name: str, catalog: pl.DataFrame, rule: Inclusion, steps: pl.DataFrame) -> None:
    kept = catalog.filter("kept")
    environment = Environment(loader=PackageLoader("kalbhav.bench"), undefined=StrictUndefined, trim_blocks=True)
    environment.filters["count"] = "{:,}".format
    card = environment.get_template("data_card.md").render(
        name=name,
        version=__version__,
        splits=bench.splits,
        rule=rule,
        steps=steps.rows(),
        candidates=len(catalog),
        series=len(kept),
        markets=kept.select("state", "district", "market").n_unique(),
        states=kept["state"].n_unique(),
        commodities=kept["commodity"].n_unique(),
        classes=kept["cclass"].value_counts().sort("count", "cclass", descending=[True, False]).rows(),
        first_day=kept["first_ts"].min(),
        last_day=kept["last_ts"].max(),
        windows=len(bench.window_table),
        heldout_windows=bench.window_table["heldout"].sum(),
        has_arrivals=(bench.root / ARRIVALS_FILE).exists(),
    )
    (bench.root / "README.md").write_text(card + "\n", encoding="utf-8")
