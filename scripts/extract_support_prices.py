"""Write the shipped table of minimum support prices from the CACP's published figures.

usage: python scripts/extract_support_prices.py MSP.csv

The file has the columns crop, marketing_year (such as 2025-26) and msp_rs_per_quintal.
"""

import sys

import polars as pl

from kalbhav.names.staples import staple_of
from kalbhav.sources.support_prices import SHIPPED

CREDIT = """\
# Minimum support prices in Rs a quintal: Commission for Agricultural Costs and Prices, Government of India.
# Written by scripts/extract_support_prices.py. `year` is that in which the marketing year starts.
"""
GRADED = {
    "Copra (Milling)": ("copra", None),
    "Copra (Ball)": ("copra", "ball"),
    "Jowar-Hybrid": ("jowar", None),
    "Jowar-Maldandi": ("jowar", "maldandi"),
    "Medium Staple Cotton": ("cotton", None),
    "Long Staple Cotton": ("cotton", "long staple"),
    "Paddy Common": ("paddy", None),
    "Paddy(F)/Grade A": ("paddy", "grade a"),
    "Soyabean Yellow": ("soyabean", None),
}
# Mills pay sugarcane's price, outside the markets. Black soyabean has had none of its own since 2015.
LEFT_OUT = ("Sugarcane", "Soyabean Black")


def main(source):
    rows = []
    for name, years, rupees in pl.read_csv(source).select("crop", "marketing_year", "msp_rs_per_quintal").iter_rows():
        if name not in LEFT_OUT:
            crop, grade = GRADED.get(name) or (staple_of(name).name, None)
            # Copra's price is for a calendar year, which the source lists under the crop year that ends in it.
            rows.append((crop, grade, int(years[:4]) + (crop == "copra"), rupees))
    schema = {"crop": pl.String, "grade": pl.String, "year": pl.Int64, "rupees": pl.Int64}
    table = pl.DataFrame(rows, schema, orient="row").sort("crop", "grade", "year")
    SHIPPED.write_text(CREDIT + table.write_csv(), encoding="utf-8")
    print(f"Wrote {len(table)} prices to {SHIPPED}.")


if __name__ == "__main__":
    main(sys.argv[1])
