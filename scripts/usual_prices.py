"""Write each crop's usual range of prices, against which an import is checked.

python scripts/usual_prices.py $DATA/prices/*.parquet
"""

import sys

import polars as pl

from kalbhav.names.aliases import shipped_aliases
from kalbhav.names.spelling import respell
from kalbhav.sources.usual_prices import BASE_YEAR, TABLE, YEARLY_RISE, level_of

CREDIT = f"""\
# Rupees per quintal at {BASE_YEAR} prices, with earlier years raised by {YEARLY_RISE - 1:.0%} a year.
# Written by scripts/usual_prices.py from quantiles of the markets' monthly medians: low 0.01, middle 0.5, high 0.995.
# Source: Agmarknet, Directorate of Marketing and Inspection, Government of India (https://agmarknet.gov.in), under the
# Government Open Data License - India (https://data.gov.in/government-open-data-license-india).
"""
FEWEST_MONTHS, FEWEST_MARKETS = 30, 8
# A few months cannot show a crop's bad and good years, so no range is narrower than this many times its middle.
NARROWEST = 2


def main(paths: list[str]) -> None:
    months = pl.concat(
        pl.scan_parquet(path)
        .filter(pl.col("modal_price") > 0)
        .group_by("state", "market", pl.col("commodity").str.strip_chars(), pl.col("date").dt.truncate("1mo"))
        .agg(price=(pl.col("modal_price") / level_of(pl.col("date"))).median())
        .collect()
        for path in paths
    )
    price = pl.col("price")
    table = (
        respell(months, ["commodity"], shipped_aliases().commodity, "root")
        .group_by("root")
        .agg(
            pl.col("commodity").min(),
            low=pl.min_horizontal(price.quantile(0.01), price.median() / NARROWEST),
            middle=price.median(),
            high=pl.max_horizontal(price.quantile(0.995), price.median() * NARROWEST),
            is_enough=(pl.len() >= FEWEST_MONTHS) & (pl.col("market").n_unique() >= FEWEST_MARKETS),
        )
        .filter("is_enough")
        .select("commodity", pl.col("low", "middle", "high").round_sig_figs(2).cast(pl.Int64))
        .sort("commodity")
    )
    TABLE.write_text(CREDIT + table.write_csv(), encoding="utf-8")
    print(f"Wrote {len(table)} crops to {TABLE}.")


if __name__ == "__main__":
    main(sys.argv[1:])
