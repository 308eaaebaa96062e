"""A model's cases, and which of them a series may draw on: its own commodity's, else its class's, else any."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.evidence import CaseTable
from kalbhav.evidence.cases import LABEL_COLUMNS
from kalbhav.history import History
from kalbhav.models.analog.likeness import SLOTS, SORTING_AXIS, Pool, handicaps, places
from kalbhav.models.analog.sampling import Sample, are_whole
from kalbhav.names.classes import commodity_class, is_non_food
from kalbhav.names.spelling import plain
from kalbhav.runtime.parallel import map_jobs

# Enough to draw on: so many cases, of which so many reach the horizon's last days.
_ENOUGH, _ENOUGH_WHOLE = 300, 60
# A future is wild if it leaves the case's own 80% range by this much in log price, and by so many times its width.
_WILD_MOVE, _WILD_WIDTHS = 0.45, 1.5

_STATE, _COMMODITY = LABEL_COLUMNS.index("state"), LABEL_COLUMNS.index("commodity")
_CASE_ARRAYS = ("origin", "last_price", "lead_up", "outcome")


@dataclass(frozen=True, eq=False)
class _Shelf:
    """The cases of one commodity in one kind of market."""

    key: str
    group: str | None
    retail: bool
    cases: np.ndarray
    whole: int


@dataclass(frozen=True, eq=False)
class Casebook:
    table: CaseTable  # each case is a leaf of its own
    places: np.ndarray  # (axes, cases)
    # Of each of the table's labels:
    keys: np.ndarray  # the commodity's key, in plain letters
    retail: np.ndarray

    @classmethod
    def of(cls, history: History, sample: Sample, outputs: np.ndarray) -> "Casebook":
        """The sample's sound cases. `outputs` are by networks that never saw them, as today's will be."""
        sound = ~are_wild(sample.outcome, outputs)
        sound |= sound.mean() < 0.5  # what most cases do is no slip
        ids = pl.Series(sample.series_ids[sound].tolist(), dtype=pl.String)
        labels = history.labels(ids.unique().sort().to_list())
        table = _table(
            [list(row) for row in labels.select(LABEL_COLUMNS).iter_rows()],
            ids.rank("dense").to_numpy().astype(np.int32) - 1,
            *(getattr(sample, name)[sound] for name in _CASE_ARRAYS),
        )
        where = places(outputs[sound], table.lead_up, table.origin)
        keys = np.array([plain(key) for key in labels["commodity_key"]], dtype=str)
        return cls(table, np.ascontiguousarray(where.T), keys, labels["retail"].to_numpy())

    def leaves(self, series: pl.DataFrame, where: np.ndarray) -> np.ndarray:
        """(series, SLOTS): the cases of these labelled series, which stand at (series, axes) places."""
        leaves = np.empty((len(series), SLOTS), np.int32)
        states = np.array([self._state_numbers.get(state, -1) for state in series["state"]], np.int16)
        kinds = series.with_row_index().group_by("commodity_key", "retail").agg("index", pl.col("commodity").first())

        def choose(kind: tuple[str, bool, list[int], str]) -> None:
            key, retail, rows, commodity = kind
            leaves[rows] = self._pool(plain(key), _group_of(commodity), retail).nearest(where[rows], states[rows])

        list(map_jobs(choose, kinds.rows(), shared=True))
        return leaves

    def filled_from(self, other: "Casebook") -> "Casebook":
        """With the other's cases of each commodity of which this one has too few."""
        stocked = [key for key in set(self.keys) if _is_enough([s for s in self._shelves if s.key == key])]
        taken = ~np.isin(other.keys, stocked)[other.table.series]
        ours, theirs = self.table, other.table
        table = _table(
            ours.labels + theirs.labels,
            np.append(ours.series, theirs.series[taken] + len(ours.labels)),
            *(np.concatenate([getattr(ours, name), getattr(theirs, name)[taken]]) for name in _CASE_ARRAYS),
        )
        where = np.hstack([self.places, other.places[:, taken]])
        return Casebook(table, where, np.append(self.keys, other.keys), np.append(self.retail, other.retail))

    def in_words_of(self, history: History) -> "Casebook":
        """With each commodity under the name that it has in that history."""
        names = {plain(key): name for key, name in history.series.select("commodity_key", "commodity").unique().rows()}
        labels = [
            [*label[:_COMMODITY], names.get(key, label[_COMMODITY]), *label[_COMMODITY + 1 :]]
            for label, key in zip(self.table.labels, self.keys.tolist(), strict=True)
        ]
        return replace(self, table=replace(self.table, labels=labels))

    def save(self, folder: Path) -> None:
        """All but the table, which releases store too."""
        np.savez(folder / "casebook.npz", places=self.places, keys=self.keys, retail=self.retail)

    @classmethod
    def load(cls, folder: Path, table: CaseTable) -> "Casebook":
        with np.load(folder / "casebook.npz") as arrays:
            return cls(table, **arrays)

    def _pool(self, key: str, group: str | None, retail: bool) -> Pool:
        own = [shelf for shelf in self._shelves if shelf.key == key]
        kin = [shelf for shelf in self._shelves if shelf.key == key or (group and shelf.group == group)]
        choices = (
            choice
            for shelves in (own, kin, self._shelves)
            for choice in ([shelf for shelf in shelves if shelf.retail == retail], shelves)
        )
        chosen = next(filter(_is_enough, choices), self._shelves)
        cases = np.concatenate([shelf.cases for shelf in chosen])
        strangeness = np.repeat([(s.key != key) + (s.retail != retail) for s in chosen], [len(s.cases) for s in chosen])
        order = np.argsort(self.places[SORTING_AXIS, cases], kind="stable")
        cases, strangeness = cases[order], strangeness[order]
        series = self.table.series[cases]
        return Pool(
            cases,
            np.take(self.places, cases, axis=1),
            handicaps(self._silent_days[cases], strangeness),
            self._states[series],
            series,
            self.table.origin[cases].astype(np.int64),
        )

    @cached_property
    def _shelves(self) -> list[_Shelf]:
        names = dict(zip(self.keys.tolist(), (label[_COMMODITY] for label in self.table.labels), strict=True))
        cases = pl.DataFrame({"key": self.keys, "retail": self.retail})[self.table.series].with_columns(
            case=np.arange(len(self.table), dtype=np.int32), whole=are_whole(self.table.outcome)
        )
        return [
            _Shelf(key, _group_of(names[key]), retail, part["case"].to_numpy(), int(part["whole"].sum()))
            for (key, retail), part in cases.group_by("key", "retail", maintain_order=True)
        ]

    @cached_property
    def _silent_days(self) -> np.ndarray:
        return np.isnan(self.table.outcome).sum(axis=1, dtype=np.int8)

    @cached_property
    def _state_numbers(self) -> dict[str, int]:
        return {state: number for number, state in enumerate({label[_STATE] for label in self.table.labels})}

    @cached_property
    def _states(self) -> np.ndarray:
        return np.array([self._state_numbers[label[_STATE]] for label in self.table.labels], np.int16)


def are_wild(outcome: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """(cases,): whether a price followed that is a slip far more likely than a move, such as wheat's doubling."""
    allowed = np.maximum(_WILD_MOVE, _WILD_WIDTHS * (outputs[:, -1, -1] - outputs[:, -1, 0]))
    lowest, highest = outputs[..., 0].min(axis=1) - allowed, outputs[..., -1].max(axis=1) + allowed
    return ((outcome < np.exp(lowest)[:, None]) | (outcome > np.exp(highest)[:, None])).any(axis=1)


def _is_enough(shelves: list[_Shelf]) -> bool:
    return sum(len(s.cases) for s in shelves) >= _ENOUGH and sum(s.whole for s in shelves) >= _ENOUGH_WHOLE


def _group_of(commodity: str) -> str | None:
    return "not food" if is_non_food(commodity) else commodity_class(commodity)


def _table(labels: list[list[str]], series: np.ndarray, *arrays: np.ndarray) -> CaseTable:
    origin, last_price, lead_up, outcome = arrays
    leaves = np.arange(len(series) + 1), np.arange(len(series), dtype=np.int32)
    return CaseTable(labels, series, origin, last_price, lead_up, outcome, *leaves)
