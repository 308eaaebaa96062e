"""What a network is shown: rows of daily values, in tasks whose rows see each other and nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kalbhav.history import History
from kalbhav.runtime.horizon import ACTIVE_DAYS

# A larger state is split into even parts, which bounds memory.
LARGEST_GROUP = 100


class Task(NamedTuple):
    rows: np.ndarray  # (rows, days) prices, then covariates; NaN is "no trade" or "not known"
    series: Sequence[str]  # whose prices the first rows are


class Batch(NamedTuple):
    rows: np.ndarray  # (rows, days)
    tasks: np.ndarray  # (rows,) the number of each row's task
    targets: np.ndarray  # the positions of the rows that are prices
    series: list[str]  # one for each target


def lone_task(series_id: str, prices: np.ndarray, covariates: Iterable[np.ndarray], days: int) -> Task:
    """One series with those of its covariates of which anything is known in the first `days` days."""
    return Task(np.stack([prices, *(row for row in covariates if not np.isnan(row[:days]).all())]), [series_id])


def lone_tasks(history: History, series: Sequence[str], days: int, covariates: Sequence[str] = ()) -> Iterator[Task]:
    """One task for each series. A series with no price gets none, since a network would invent a level for it."""
    prices = history.prices(series, days)
    known = [history.covariate(name, series, days) for name in covariates]
    for row in np.flatnonzero(~np.isnan(prices).all(axis=1)).tolist():
        yield lone_task(series[row], prices[row], (values[row] for values in known), days)


def group_tasks(history: History, commodity: str, series: Sequence[str], days: int) -> Iterator[Task]:
    """The groups that hold these series. A group is a state's active series, whichever of them were asked for."""
    panel = history.panel(commodity, days)
    ids, states = panel.series["series_id"].to_numpy(), panel.series["state"].fill_null("").to_numpy()
    wanted = panel.series["series_id"].is_in(list(series)).to_numpy()
    active = ~np.isnan(panel.price[:, -ACTIVE_DAYS:]).all(axis=1)
    groups = list(np.flatnonzero(~active)[:, None])
    for state in np.unique(states[active]):
        members = np.flatnonzero(active & (states == state))
        groups += np.array_split(members, -(-len(members) // LARGEST_GROUP))
    return (Task(panel.price[group], ids[group].tolist()) for group in groups if wanted[group].any())


def batches(tasks: Iterable[Task], size: int) -> Iterator[Batch]:
    """Whole tasks, in their order, up to `size` rows at a time. A task of more rows is a batch by itself."""
    held: list[Task] = []
    rows = 0
    for task in tasks:
        if held and rows + len(task.rows) > size:
            yield _stack(held)
            held, rows = [], 0
        held.append(task)
        rows += len(task.rows)
    if held:
        yield _stack(held)


def _stack(tasks: list[Task]) -> Batch:
    is_price = np.concatenate([np.arange(len(task.rows)) < len(task.series) for task in tasks])
    return Batch(
        np.concatenate([task.rows for task in tasks], dtype=np.float32),
        np.repeat(np.arange(len(tasks)), [len(task.rows) for task in tasks]),
        np.flatnonzero(is_price),
        [series_id for task in tasks for series_id in task.series],
    )
