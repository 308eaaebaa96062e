"""Check kalbhav's market points against an independent table, and time them.

Usage: python benchmarks/places.py DATA
"""

import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.places import distances_km, locate
from kalbhav.places.choosing import find_market
from kalbhav.places.locating import NAME_COLUMNS


def coverage(data: Path) -> pl.DataFrame:
    rows = []
    for path in sorted((data / "prices").glob("*.parquet")):
        markets = pl.scan_parquet(path).select(NAME_COLUMNS).unique().collect()
        find_market.cache_clear()
        start = time.process_time()
        how = locate(markets)["located_by"].fill_null("none")
        shares = {kind: round((how == kind).sum() / len(how), 3) for kind in ("town", "guess", "district", "none")}
        rows.append(
            {"file": path.stem, "markets": len(how), **shares, "cpu_seconds": round(time.process_time() - start, 2)}
        )
    return pl.DataFrame(rows)


def _nearest(reference: pl.DataFrame) -> pl.DataFrame:
    """Each placed market's distance from the nearest of the reference's points for it."""
    placed = locate(reference.rename({"latitude": "north", "longitude": "east"})).drop_nulls("located_by")
    points = placed.select("latitude", "longitude", "north", "east").iter_rows()
    placed = placed.with_columns(km=np.array([distances_km(*point) for point in points]))
    return placed.sort("km").unique("index", keep="first")


def errors(reference: pl.DataFrame) -> pl.DataFrame:
    return (
        _nearest(reference)
        .group_by(
            "located_by", reference=pl.col("source").replace_strict({"district_centroid": "district"}, default="town")
        )
        .agg(
            markets=pl.len(),
            median_km=pl.col("km").median().round(1),
            within_10_km=(pl.col("km") <= 10).mean().round(3),
            within_50_km=(pl.col("km") <= 50).mean().round(3),
            within_100_km=(pl.col("km") <= 100).mean().round(3),
        )
        .sort("located_by", "reference", descending=True)
    )


def trusted(reference: pl.DataFrame) -> str:
    towns = reference.filter(pl.col("source") != "district_centroid")
    nearest = _nearest(towns)
    wrong = nearest.filter(~pl.col("rough_point"), pl.col("km") > 10)
    count = towns["index"].n_unique()
    return f"Of the {count:,} with a town there, {1 - len(wrong) / count:.1%} are within 10 km of it or marked rough."


def main(data: Path) -> None:
    reference = pl.read_csv(data / "geo" / "markets.csv").with_columns(index=pl.struct(NAME_COLUMNS).rank("dense"))
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, tbl_hide_column_data_types=True):
        print(coverage(data))
        print(f"Against {reference['index'].n_unique()} reference markets, given the district:", errors(reference))
        print(trusted(reference))
        print("Given no district:", errors(reference.with_columns(district=None)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
