"""How often the shipped price ranges stop a small cut of real prices, as it is and in a wrong unit.

python benchmarks/price_check.py $DATA [CUTS]
"""

import sys
from pathlib import Path

import polars as pl

from kalbhav.quotes import FILE, as_quotes
from kalbhav.sources.report import Report
from kalbhav.sources.usual_prices import doubt_about, judged

SLIPS = {"as published": 1, "per kg": 0.01, "per 20 kg": 0.2, "per tonne": 10, "times 100": 100}
CUTS = {
    "one crop, one market, one month": ["state", "market", "commodity", "month"],
    "all crops, one market, one day": ["state", "market", "date"],
}


def cuts(path: Path, by: list[str], count: int) -> list[pl.DataFrame]:
    quotes = (
        pl.scan_parquet(path).filter(pl.col("modal_price") > 0).with_columns(month=pl.col("date").dt.truncate("1mo"))
    )
    chosen = quotes.select(by).unique().sort(by).collect().sample(count, seed=0)
    rows = quotes.join(chosen.lazy(), on=by).collect()
    return judged(as_quotes(rows, FILE).with_columns(month=rows["month"])).partition_by(by)


def main(data: Path, count: int) -> None:
    print(f"| Cut | {' | '.join(SLIPS)} |\n|---|{'---|' * len(SLIPS)}")
    for name, by in CUTS.items():
        files = [cut for path in sorted((data / "prices").glob("*.parquet")) for cut in cuts(path, by, count)]
        shares = []
        for factor in SLIPS.values():
            doubts = [doubt_about(cut.with_columns(pl.col("modal_price") * factor), Report()) for cut in files]
            shares.append(f"{sum(bool(doubt and doubt.stops) for doubt in doubts) / len(files):.1%}")
        print(f"| {name} ({len(files)}) | {' | '.join(shares)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 100)
