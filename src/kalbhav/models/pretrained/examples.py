"""Windows drawn from a history to train on, and later ones to validate on."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.history import History, Panel
from kalbhav.models.pretrained.tasks import Task, lone_task
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON
from kalbhav.runtime.progress import track

VALIDATION_DAYS = 365
_VALIDATION_SHARE = 0.25  # of a history too short to spare a year
_LEAST_DAYS = 4 * HORIZON


class Examples(NamedTuple):
    """Tasks whose rows run on for 30 days past their origin."""

    training: list[Task]
    validation: list[Task]
    validation_from: date  # no training row reaches this day, and no validation origin precedes it

    def fingerprint(self) -> int:
        checksum = 0
        for task in self.training + self.validation:
            checksum = zlib.crc32(task.rows.data, checksum)
        return checksum


@dataclass(frozen=True)
class Sampler:
    context: int
    group_size: int  # how many series of one state and commodity a task may hold
    covariates: Sequence[str]
    seed: int

    def draw(self, history: History, training: int, validation: int) -> Examples:
        """About so many tasks of each kind, a commodity at a time, so that memory follows their number."""
        ages = history.series.select("commodity", days=(history.origin - pl.col("first_day")).dt.total_days())
        span = max(ages["days"].to_list(), default=0)
        if span < _LEAST_DAYS:
            raise _too_little(history)
        held = min(VALIDATION_DAYS, int(span * _VALIDATION_SHARE))
        random = np.random.default_rng(self.seed)
        sizes = (
            ages.group_by("commodity")
            .agg(training=pl.col("days").sum(), validation=pl.col("days").clip(upper_bound=held).sum())
            .sort("commodity")
        )
        counts = [
            random.multinomial(count, (sizes[kind] / sizes[kind].sum()).to_numpy())
            for kind, count in (("training", training), ("validation", validation))
        ]
        examples = Examples([], [], history.origin - timedelta(days=held))
        for commodity, early, late in track(
            zip(sizes["commodity"], *counts, strict=True), "Drawing examples", len(sizes)
        ):
            panel = history.panel(commodity)
            ids = panel.series["series_id"].to_list()
            fields = [panel.price, *(history.covariate(name, ids, panel.days) for name in self.covariates)]
            split = max(panel.days - held, 0)
            examples.training.extend(self._tasks(panel, fields, 0, split, early, random))
            examples.validation.extend(self._tasks(panel, fields, split, panel.days, late, random))
        if not examples.training or not examples.validation:
            raise _too_little(history)
        examples.training[:] = [examples.training[index] for index in random.permutation(len(examples.training))]
        return examples

    def _tasks(
        self, panel: Panel, fields: list[np.ndarray], start: int, stop: int, count: int, random: np.random.Generator
    ) -> Iterator[Task]:
        """Tasks whose 30 forecast days lie in the panel's days from `start` up to `stop`."""
        origins = np.arange(start, stop - HORIZON + 1)
        quotes_before = np.pad(np.cumsum(~np.isnan(panel.price), axis=1, dtype=np.int16), ((0, 0), (1, 0)))
        active = quotes_before[:, origins] > quotes_before[:, np.maximum(origins - ACTIVE_DAYS, 0)]
        windows = np.flatnonzero(active & (quotes_before[:, origins + HORIZON] > quotes_before[:, origins]))
        ids, states = panel.series["series_id"].to_list(), panel.series["state"].rank("dense").fill_null(0).to_numpy()
        for window in random.choice(windows, min(count, len(windows)), replace=False):
            row, column = divmod(window, len(origins))
            if self.group_size == 1:
                prices, *covariates = (self._cut(field[row], origins[column]) for field in fields)
                yield lone_task(ids[row], prices, covariates, self.context)
                continue
            peers = np.flatnonzero(active[:, column] & (states == states[row]))
            members = [row, *random.permutation(peers[peers != row])[: self.group_size - 1]]
            rows = np.stack([self._cut(panel.price[member], origins[column]) for member in members])
            yield Task(rows, [ids[member] for member in members])

    def _cut(self, values: np.ndarray, origin: int) -> np.ndarray:
        days = np.full(self.context + HORIZON, np.nan, dtype=np.float32)
        known = values[max(origin - self.context, 0) : origin + HORIZON]
        days[-len(known) :] = known
        return days


def _too_little(history: History) -> KalbhavError:
    return KalbhavError(
        f"There are too few prices before {history.origin} to fine-tune and validate on: that takes {_LEAST_DAYS} days "
        "or more, with quotes in both the earlier and the later part. Import more, or use chronos2 or analog."
    )
