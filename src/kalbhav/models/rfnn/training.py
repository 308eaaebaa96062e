"""Growing the `rfnn` model's forests, and gathering the real cases that stand in their leaves."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier

from kalbhav.evidence import LEAD_UP_DAYS, CaseTable
from kalbhav.evidence.cases import LABEL_COLUMNS
from kalbhav.history import History
from kalbhav.history.gaps import carried_for
from kalbhav.models.rfnn.crops import Crop
from kalbhav.models.rfnn.imputation import imputer_named
from kalbhav.models.rfnn.steps import Examples, make_examples
from kalbhav.models.rfnn.trees import Trees, flatten, join
from kalbhav.places.nearness import nearest_markets
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON
from kalbhav.runtime.parallel import map_jobs

# A market gets a forest if it has a price this recently.
_RECENT_DAYS = 365
# The most cases drawn for one tree, which bounds the model's size.
_MOST_DRAWS = 600
_CASE_ARRAYS = ("series", "origin", "last_price", "lead_up", "outcome")


@dataclass(frozen=True)
class RfnnSettings:
    step_days: int  # the paper's q
    look_back: int  # τ
    markets: int  # k
    trees: int
    leaf_size: int
    steps: int  # how many of each market's newest steps are learnt from
    imputer: str
    seed: int

    def __post_init__(self) -> None:
        imputer_named(str(self.imputer))
        for name, value in asdict(self).items():
            least = 0 if name == "seed" else 1
            if name != "imputer" and (type(value) is not int or value < least):
                raise KalbhavError(f"The setting {name} of rfnn is {value!r}. Give a whole number from {least} up.")


class Forests(NamedTuple):
    markets: pl.DataFrame  # for each forest, the labels and the point of its market's main series
    trees: Trees
    table: CaseTable


def train_forests(history: History, settings: RfnnSettings) -> Forests:
    official = history.where(pl.col("official"))
    grown = (_train_commodity(official, commodity, settings) for commodity in official.commodities)
    parts = [part for part in grown if part]
    if not parts:
        days = settings.look_back * settings.step_days + HORIZON
        raise KalbhavError(
            f"The model rfnn has no case to learn from before {history.origin}: one takes more than {days} days of "
            "prices. Import earlier prices, or use another model."
        )
    markets, trees, tables = zip(*parts, strict=True)
    return Forests(pl.concat(markets), join(trees), _join_tables(tables))


def _train_commodity(history: History, commodity: str, settings: RfnnSettings) -> Forests | None:
    first_day = history.series.filter(commodity=commodity)["first_day"].to_numpy().min()
    span = (settings.steps + settings.look_back) * settings.step_days + HORIZON
    panel = history.panel(commodity, min(span, (history.origin - first_day.item()).days))
    if not len(panel.series):
        return None
    crop = Crop.from_panel(panel).filled(imputer_named(settings.imputer))
    crop = crop.rows(crop.main_rows(history.origin))
    examples, cases = _real_cases(crop, make_examples(crop, settings.step_days, history.origin, settings.look_back))
    teachers = np.unique(examples.market)
    markets = crop.markets.filter(crop.quote_counts(history.origin, _RECENT_DAYS) > 0)
    if not len(teachers) or not len(markets):
        return None

    nearest = teachers[nearest_markets(markets, crop.markets[teachers], settings.markets)]
    pools = [np.flatnonzero(np.isin(examples.market, rows)) for rows in nearest]
    labels = examples.label
    lessons = [(pool, examples.features[pool], labels[pool]) for pool in pools]
    trees, sizes, members = zip(*map_jobs(partial(_grow, settings), lessons, f"Forests for {commodity}"), strict=True)
    table = CaseTable(
        [list(row) for row in crop.markets.select(LABEL_COLUMNS).iter_rows()],
        **cases,
        leaf_starts=np.concatenate([[0], *sizes]).cumsum(),
        leaf_cases=np.concatenate(members, dtype=np.int32),
    )
    return Forests(markets, join(trees), table)


def _real_cases(crop: Crop, examples: Examples) -> tuple[Examples, dict[str, np.ndarray]]:
    """The examples with a recent real quote before them and one in the 30 whole days after, and those prices."""
    start = (examples.day - np.datetime64(crop.first_day, "D")).astype(np.int64)
    last_price = carried_for(crop.quoted, ACTIVE_DAYS - 1)[examples.market, start - 1]
    padded = np.pad(crop.quoted, ((0, 0), (LEAD_UP_DAYS, HORIZON)), constant_values=np.nan)
    ratios = padded[examples.market[:, None], start[:, None] + np.arange(LEAD_UP_DAYS + HORIZON)] / last_price[:, None]
    kept = (start + HORIZON <= crop.quoted.shape[1]) & ~np.isnan(ratios[:, LEAD_UP_DAYS:]).all(axis=1)
    return examples[kept], {
        "series": examples.market[kept].astype(np.int32),
        "origin": examples.day[kept],
        "last_price": last_price[kept],
        "lead_up": ratios[kept, :LEAD_UP_DAYS].astype(np.float16),
        "outcome": ratios[kept, LEAD_UP_DAYS:],
    }


def _grow(settings: RfnnSettings, lesson: tuple[np.ndarray, ...]) -> tuple[Trees, np.ndarray, np.ndarray]:
    cases, features, labels = lesson
    forest = RandomForestClassifier(
        settings.trees,
        min_samples_leaf=settings.leaf_size,
        max_samples=min(len(cases), _MOST_DRAWS),
        random_state=settings.seed,
    )
    trees, sizes, members = flatten(forest.fit(features, labels), features)
    return trees, sizes, cases[members].astype(np.int32)


def _join_tables(tables: tuple[CaseTable, ...]) -> CaseTable:
    first_labels = np.cumsum([0, *(len(table.labels) for table in tables[:-1])])
    first_cases = np.cumsum([0, *(len(table) for table in tables[:-1])])
    arrays = {name: np.concatenate([getattr(table, name) for table in tables]) for name in _CASE_ARRAYS}
    arrays["series"] += np.repeat(first_labels, [len(table) for table in tables]).astype(np.int32)
    return CaseTable(
        [label for table in tables for label in table.labels],
        **arrays,
        leaf_starts=np.concatenate([[0], *(np.diff(table.leaf_starts) for table in tables)]).cumsum(),
        leaf_cases=np.concatenate(
            [table.leaf_cases + int(first) for table, first in zip(tables, first_cases, strict=True)]
        ),
    )
