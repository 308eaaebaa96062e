"""The season's outlook and advice, replayed over an archive."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import polars as pl

from kalbhav.backtest.season_lots import harvest_weeks, pooled_lots, replay_crop, summarise
from kalbhav.backtest.season_scores import origin_weeks, pooled, score_crop
from kalbhav.history import History
from kalbhav.models.season.model import CropSeason, whole_weeks
from kalbhav.models.season.record import shipped_record
from kalbhav.models.season.weekly import Weekly
from kalbhav.names.staples import staple_of
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import track

_LEAST_YEARS = 3  # of scores, for a dry crop to count in the pool


@dataclass(frozen=True)
class SeasonReplay:
    scores: pl.DataFrame  # for each crop and year
    lots: pl.DataFrame

    def document(self) -> dict[str, Any]:
        counted = self.scores.filter("dry", pl.col("year").n_unique().over("crop") >= _LEAST_YEARS)
        pools = {"onion and potato": pl.col("crop").is_in(["onion", "potato"]), "dry crops": pl.col("dry")}
        scores = {"onion and potato": self.scores.filter(pools["onion and potato"]), "dry crops": counted}
        scores |= {crop: self.scores.filter(crop=crop) for crop in self.scores["crop"].unique().sort()}
        lots = {name: self.lots.filter(pool) for name, pool in pools.items()}
        lots |= {crop: self.lots.filter(crop=crop) for crop in self.lots["crop"].unique().sort()}
        return {
            "scores": [{"crop": name} | pooled(table) for name, table in scores.items() if len(table)],
            "lots": [{"crop": name} | pooled_lots(table) for name, table in lots.items() if len(table)],
            "lots_by_year": summarise(self.lots, "crop", "year").to_dicts(),
        }


def replay_season(history: History, first_year: int, last_year: int | None = None) -> SeasonReplay:
    """Origins from `first_year` on, whose outcomes end within `last_year`."""
    first_day, last_day = date(first_year, 1, 1), history.origin - timedelta(days=1)
    last_day = min(last_day, date(last_year, 12, 31)) if last_year else last_day
    scores, lots = [], []
    for commodity in track(history.commodities, "Replaying"):
        if staple := staple_of(commodity):
            panel = whole_weeks(history, commodity, None)
            weekly = Weekly.of(panel)
            weeks = [*origin_weeks(weekly.weeks), *harvest_weeks(staple, weekly.first_day, weekly.weeks)]
            crop = CropSeason(staple, weekly, weeks, shipped_record())
            scores.append(score_crop(crop, first_day, last_day))
            lots.append(replay_crop(crop, panel, first_day, last_day))
    if not any(map(len, scores)):
        raise KalbhavError(
            f"No outlook from {first_day} to {last_day} can be scored. That takes over three years of the prices of a "
            "crop that is stored. Import more, or give other years."
        )
    return SeasonReplay(pl.concat(scores), pl.concat(lots))
