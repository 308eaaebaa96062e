"""Train the starter model that ships in the package. It takes a few minutes.

Usage: python scripts/build_starter.py DATA, where DATA/prices holds the files named below
"""

import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.archive import history_from_quotes
from kalbhav.history import History
from kalbhav.models.analog.casebook import Casebook
from kalbhav.models.analog.committee import train_committee
from kalbhav.models.analog.features import FAMILIES
from kalbhav.models.analog.fitted import Fitted
from kalbhav.models.analog.sampling import Sample, draw_cases, draw_commodity, pooled
from kalbhav.models.analog.starter import FOLDER, write_starter
from kalbhav.runtime.horizon import HORIZON
from kalbhav.sources.files import read_quotes

FILES = ("top", "pulses", "karnataka", "stored-crops")
CUT_OFF = date(2025, 6, 1)
USED = [family for family in FAMILIES if family != "festivals"]
WHOLE_CASES, NETWORKS, SHIPPED_CASES = 200_000, 8, 40_000
# Young archives are imitated by this many pieces of the prices, with at most so many days before a case.
PIECES, CASES_A_PIECE, AGES = 1500, 300, (10, 20, 30, 30, 60, 120, 300)


def young_cases(history: History, series_id: str, start: date, random: np.random.Generator) -> Sample | None:
    """Of an archive that begins on that day, and holds all of the commodity, one state's markets, or a few of those."""
    labels = history.labels([series_id]).row(0, named=True)
    series = history.series.filter(commodity=labels["commodity"])
    reach = random.choice(["nation", "state", "few"], p=[0.5, 0.25, 0.25])
    if reach != "nation":
        series = series.filter(state=labels["state"])
    if reach == "few":
        series = series.sample(min(len(series), random.integers(1, 20)), seed=int(random.integers(2**31)))
    days = int(random.choice(AGES)) + HORIZON
    end = min(start + timedelta(days), history.origin)
    piece = history.where(pl.col("series_id").is_in([series_id, *series["series_id"]])).before(end)
    sample = draw_commodity(piece, USED, int(random.integers(2**31)), (labels["commodity"], days, CASES_A_PIECE))
    return sample and sample.part(sample.origin <= np.datetime64(end) - HORIZON)


def training_cases(history: History, random: np.random.Generator) -> Sample:
    whole = draw_cases(history, WHOLE_CASES, USED, seed=0)
    anchors = random.choice(len(whole), PIECES)
    pieces = (young_cases(history, whole.series_ids[case], whole.origin[case].item(), random) for case in anchors)
    return pooled([whole, *filter(None, pieces)])


def shipped_cases(history: History, sample: Sample, random: np.random.Generator) -> Sample:
    """Well-traded cases, shared among commodities by the root of how many each has."""
    sample = sample.part((~np.isnan(sample.outcome)).sum(axis=1) >= HORIZON // 3)
    labels = history.labels(sample.series_ids.tolist()).with_columns(origin=sample.origin)
    chances = labels.select(pl.struct("series_id", "origin").is_first_distinct() / pl.len().over("commodity").sqrt())
    weights = chances.to_series().to_numpy()
    return sample.part(np.sort(random.choice(len(sample), SHIPPED_CASES, replace=False, p=weights / weights.sum())))


def build(history: History, sample: Sample, random: np.random.Generator) -> None:
    committee = train_committee(sample, history.origin, NETWORKS, seed=0)
    shown = shipped_cases(history, sample, random)
    casebook = Casebook.of(history, shown, committee(shown.features, shown.origin))
    shutil.rmtree(FOLDER, ignore_errors=True)
    fitted = Fitted(list(sample.traits), committee, casebook, casebook.table, starter=True)
    write_starter(fitted, history.series["state"].unique().sort().to_list())
    size = sum(path.stat().st_size for path in FOLDER.rglob("*"))
    print(f"Learnt from {len(sample):,} cases, and wrote {len(casebook.table):,} to {FOLDER}: {size / 1e6:.1f} MB.")


def old_prices(data: Path) -> History:
    quotes = pl.concat(read_quotes(data / "prices" / f"{name}.parquet") for name in FILES)
    return history_from_quotes(quotes.filter(pl.col("date") < CUT_OFF), CUT_OFF)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    prices, generator = old_prices(Path(sys.argv[1])), np.random.default_rng(0)
    build(prices, training_cases(prices, generator), generator)
