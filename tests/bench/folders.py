"""Small benchmark folders of invented prices."""

from datetime import date

import polars as pl

from kalbhav.bench.splits import Splits
from kalbhav.names.classes import commodity_class
from kalbhav.outlook import submission_table
from tests.invented import simulated_rows

ORIGINS = (date(2024, 3, 1), date(2024, 4, 1), date(2024, 5, 1))
HELDOUT = "Odisha"


def small_rows():
    rows = simulated_rows(markets=6, commodities=2, days=700).drop("arrivals_tonnes")
    rows = rows.with_columns(pl.col("series_id", "commodity").str.replace("Onion", "Garlic"))
    return rows.with_columns(cclass=pl.col("commodity").replace({c: commodity_class(c) for c in ("Tomato", "Garlic")}))


def write_folder(root, rows):
    (root / "series").mkdir(parents=True)
    rows.write_parquet(root / "series" / "all.parquet")
    (root / "splits.json").write_text(Splits(ORIGINS, heldout_states=(HELDOUT,)).to_json(), encoding="utf-8")
    return root


def as_submission(bench, quantiles):
    origins = bench.window_table.with_row_index().partition_by("origin", maintain_order=True)
    return pl.concat(
        submission_table(part["series_id"], part["origin"][0], quantiles[part["index"].to_numpy()]) for part in origins
    )
