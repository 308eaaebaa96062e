"""How fast files of quotes are read, in pieces as `import` reads them.

python benchmarks/reading.py $DATA
"""

import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from kalbhav.sources.files import QuoteFile


def measure(label: str, path: Path) -> None:
    start, cpu_start = time.perf_counter(), time.process_time()
    rows = sum(len(piece) for piece in QuoteFile(path).pieces())
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    print(f"{label:<24} {rows:>10,} quotes {seconds:6.2f} s, {cpu:6.2f} s of CPU")


def main(data: Path) -> None:
    source = data / "prices" / "national-2026-spring.parquet"
    measure("Parquet", source)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "quotes.csv"
        pl.scan_parquet(source).sink_csv(path, date_format="%d/%m/%Y")
        measure("CSV, day-first dates", path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
