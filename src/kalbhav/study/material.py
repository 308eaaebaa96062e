"""What a study works on: its dates, its commodities and its seeded samples of markets."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
import polars as pl

from kalbhav import __version__
from kalbhav.history import History, Panel
from kalbhav.models.rfnn.crops import Crop
from kalbhav.runtime.errors import KalbhavError
from kalbhav.study import paper
from kalbhav.study.design import Design, Periods

# Drawn first are the markets with this many quotes in so many days before the period that they are drawn for.
LIVELY_QUOTES, LIVELY_DAYS = 30, 90


@dataclass(frozen=True, eq=False)
class Sample:
    """One commodity: every official market, and the rows drawn for each purpose."""

    crop: Crop
    validated: np.ndarray
    tested: np.ndarray
    hidden: np.ndarray
    second: Crop | None  # the second source's markets that have quotes in the test, on the same days


@dataclass(frozen=True, eq=False)
class Material:
    design: Design
    periods: Periods
    history: History  # official prices of the study's commodities, up to the test's end
    second: History | None
    samples: list[Sample]

    @classmethod
    def gather(cls, history: History, design: Design, second: History | None = None) -> "Material":
        history = history.where(pl.col("official"))
        history = history.where(pl.col("commodity").is_in(_commodities(history, design)))
        first_day = history.series["first_day"].to_numpy().min().item()
        periods = design.periods(first_day, history.origin - timedelta(days=1))
        history = history.before(periods.end)
        # A second source may end before the test does.
        second = replace(second, origin=periods.end) if second else None
        drawn = (_sample(history, second, commodity, design, periods) for commodity in history.commodities)
        samples = [sample for sample in drawn if sample]
        return cls(design, periods, history, second, samples)

    @property
    def hidden(self) -> pl.DataFrame:
        return pl.concat(sample.crop.markets[sample.hidden] for sample in self.samples)

    def stamp(self) -> dict[str, Any]:
        """All that the results depend on, as JSON values."""
        digest = hashlib.sha256()
        for history in filter(None, (self.history, self.second)):
            for panel in map(history.panel, history.commodities):
                digest.update(panel.series.write_csv().encode())
                for values in (panel.price, panel.arrivals):
                    digest.update(np.nan_to_num(values).tobytes())
        dates = [day.isoformat() for day in self.periods]
        return self.design.model_dump(mode="json") | {
            "dates": dates,
            "data": digest.hexdigest()[:16],
            "version": __version__,
        }


def _commodities(history: History, design: Design) -> list[str]:
    markets = history.series.group_by("commodity").agg(markets=pl.col("market_key").n_unique())
    names = markets.sort("markets", "commodity", descending=[True, False])["commodity"].to_list()
    if not names:
        raise KalbhavError("There are no official prices to study. Add some with `kalbhav import`.")
    known = {name.casefold(): name for name in names}
    for wanted in design.commodities:
        if wanted.casefold() not in known:
            raise KalbhavError(f"There are no prices of {wanted!r}. The commonest are: {', '.join(names[:12])}.")
    return [known[wanted.casefold()] for wanted in design.commodities] or names[: len(paper.CROPS)]


def _sample(
    history: History, second: History | None, commodity: str, design: Design, periods: Periods
) -> Sample | None:
    panel = history.panel(commodity)
    crop = Crop.from_panel(panel)
    crop = crop.rows(crop.main_rows(periods.test_from))
    if not len(crop.markets):
        return None
    tested = _draw(crop, periods.test_from, design.markets, design.seed, "test")
    validated = _draw(crop, periods.validate_from, design.validation_markets, design.seed, "validation")
    # Most markets must stay, to be found similar.
    hidden = _draw(crop, periods.test_from, min(design.hidden_markets, len(crop.markets) // 4), design.seed, "hidden")
    return Sample(crop, validated, tested, hidden, _surveyed(second, panel, design, periods) if second else None)


def _surveyed(second: History, official: Panel, design: Design, periods: Periods) -> Crop | None:
    # The two sources may spell a commodity differently.
    names = second.series.filter(commodity_key=official.series["commodity_key"][0])["commodity"]
    if not len(names):
        return None
    panel = second.panel(names[0], official.days)
    crop = Crop.from_panel(panel)
    crop = crop.rows(crop.main_rows(periods.end))
    crop = crop.rows(np.flatnonzero(crop.quote_counts(periods.end, (periods.end - periods.test_from).days)))
    return crop.rows(_draw(crop, periods.end, design.markets, design.seed, "second")) if len(crop.markets) else None


def _draw(crop: Crop, start: date, count: int | Literal["all"], seed: int, purpose: str) -> np.ndarray:
    """Rows with a price before `start`, at random, but first those that are lively and on the map.

    A larger draw holds a smaller one.
    """
    rows = np.random.default_rng([seed, *purpose.encode()]).permutation(np.flatnonzero(crop.quote_counts(start)))
    quiet = crop.quote_counts(start, LIVELY_DAYS) < LIVELY_QUOTES
    rows = rows[np.lexsort((crop.markets["latitude"].is_null().to_numpy()[rows], quiet[rows]))]
    return np.sort(rows if count == "all" else rows[:count])
