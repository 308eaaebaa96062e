"""The season's outlook within a release's folder."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.outlook import Outlook
from kalbhav.season_outlook import PastYears, SeasonOutlook

_SERIES, _QUANTILES, _YEARS = "season_series.parquet", "season_quantiles.npy", "season_years.json"


def write_season(folder: Path, season: SeasonOutlook) -> None:
    season.series.write_parquet(folder / _SERIES)
    np.save(folder / _QUANTILES, season.quantiles.astype(np.float32), allow_pickle=False)
    crops = {name: vars(past) | {"paths": past.paths.tolist()} for name, past in season.crops.items()}
    (folder / _YEARS).write_text(json.dumps(crops), encoding="utf-8")


def read_season(folder: Path, outlook: Outlook) -> SeasonOutlook | None:
    """None for a release that was written without one."""
    if not (folder / _YEARS).exists():
        return None
    crops = {
        name: PastYears(tuple(past["years"]), np.array(past["paths"]), past["from_record"], past["level"])
        for name, past in json.loads((folder / _YEARS).read_bytes()).items()
    }
    series, quantiles = pl.read_parquet(folder / _SERIES, glob=False), np.load(folder / _QUANTILES, mmap_mode="r")
    return SeasonOutlook(outlook.origin, outlook.simulated, series, np.asarray(quantiles), crops)
