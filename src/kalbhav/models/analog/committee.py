"""Networks that each sit out a share of the past, so that every past day has one that never saw it."""

from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np

from kalbhav.models.analog.feature_set import Trait
from kalbhav.models.analog.moments import shrunk_mean
from kalbhav.models.analog.network import LEVELS, SPAN_EDGES, Network, train_network
from kalbhav.models.analog.sampling import Sample
from kalbhav.runtime.horizon import HORIZON, QUANTILES
from kalbhav.runtime.parallel import map_jobs

# The networks take turns to sit out blocks of this many days.
_BLOCK_DAYS = 122
_RECENCY_HALF_LIFE_DAYS = 20 * 365
_CASES_A_STEP = 100
_FEWEST_STEPS, _MOST_STEPS = 200, 1500
_ROWS_AT_ONCE = 8192
_FEWEST_KNOWN = 0.02


@dataclass(frozen=True, eq=False)
class Committee:
    # (4, features): the lowest and highest value met in training, the centre, and 1 over the spread
    scaling: np.ndarray
    networks: list[Network]
    trained_before: date
    block_days: int

    def __call__(self, features: np.ndarray, dates: np.ndarray, precision: type = np.float64) -> np.ndarray:
        """(n, SPANS, LEVELS) changes in log price: by the network that sat a date out, or by all for a later date.

        In double precision a row's result does not depend on which other rows come with it.
        """
        outputs: np.ndarray = np.zeros((len(features), len(SPAN_EDGES) - 1, len(LEVELS)), precision)
        turn = _turn(dates, self.trained_before, self.block_days, len(self.networks))
        for number, network in enumerate(self.networks):
            asked = np.flatnonzero((turn == number) | (turn < 0))
            for rows in np.split(asked, range(_ROWS_AT_ONCE, len(asked), _ROWS_AT_ONCE)):
                outputs[rows] += network(_scaled(features[rows], self.scaling).astype(precision, copy=False))
        outputs[turn < 0] /= len(self.networks)
        return np.sort(outputs, axis=2)


def train_committee(sample: Sample, origin: date, size: int, seed: int) -> Committee:
    traits = list(sample.traits.values())
    scaling = _scaling(sample.features[:: len(sample.features) // 50_000 + 1], traits)
    age = (np.datetime64(origin) - sample.origin).astype(np.int64)
    block_days = int(np.clip(age.max() // (2 * size), 1, _BLOCK_DAYS))
    turn = _turn(sample.origin, origin, block_days, size)
    weights = 0.5 ** (age / _RECENCY_HALF_LIFE_DAYS)
    steps = int(np.clip(len(age) // _CASES_A_STEP, _FEWEST_STEPS, _MOST_STEPS))
    train = partial(train_network, _scaled(sample.features, scaling), traits, np.log(sample.outcome))
    # A network with nothing else to learn from keeps its own block.
    jobs = [(weights * np.where(turn == number, 1e-12, 1), steps, [seed, number]) for number in range(size)]
    networks = list(map_jobs(lambda job: train(*job), jobs, "Training networks", shared=True))
    return Committee(scaling, networks, origin, block_days)


def daily_quantiles(outputs: np.ndarray) -> np.ndarray:
    """(n, SPANS, LEVELS) as (n, 30, 9), along straight lines between the spans' middles and the levels."""
    middles = (SPAN_EDGES[:-1] + SPAN_EDGES[1:] - 1) / 2
    by_day = _lines(np.arange(HORIZON), middles) @ outputs
    return np.sort(by_day @ _lines(_bell(np.array(QUANTILES)), _bell(LEVELS)).T, axis=2)


def _bell(levels: np.ndarray) -> np.ndarray:
    return np.log(levels / (1 - levels))


def _lines(wanted: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(wanted, known): the weights that interpolate, and extrapolate, in straight lines."""
    left = np.clip(np.searchsorted(known, wanted) - 1, 0, len(known) - 2)
    along = ((wanted - known[left]) / (known[left + 1] - known[left]))[:, None]
    return np.eye(len(known))[left] * (1 - along) + np.eye(len(known))[left + 1] * along


def _turn(dates: np.ndarray, trained_before: date, block_days: int, size: int) -> np.ndarray:
    """Which network sat each date out, or -1 for a date that none has seen."""
    age = (np.datetime64(trained_before) - dates).astype(np.int64)
    return np.where(age > 0, (age - 1) // block_days % size, -1)


def _scaling(features: np.ndarray, traits: list[Trait]) -> np.ndarray:
    signed = np.array([Trait.SIGNED in own for own in traits])
    centre = np.where(signed, 0, np.nan_to_num(shrunk_mean(features)))
    spread = np.sqrt(np.nan_to_num(shrunk_mean((features - centre) ** 2)))
    # What training all but never met must count for nothing if it turns up later.
    usable = ((~np.isnan(features)).mean(axis=0) > _FEWEST_KNOWN) & (spread > 1e-4)
    filled = np.where(np.isnan(features), centre, features)
    reach = np.minimum(np.abs(filled).max(axis=0), 8 * spread)
    low, high = np.where(signed, -reach, filled.min(axis=0)), np.where(signed, reach, filled.max(axis=0))
    return np.array([low, high, centre, usable / np.where(usable, spread, 1)], dtype=np.float32)


def _scaled(features: np.ndarray, scaling: np.ndarray) -> np.ndarray:
    low, high, centre, factor = scaling
    scaled = np.clip(features, low, high)
    scaled -= centre
    scaled *= factor
    scaled[np.isnan(scaled)] = 0
    return scaled
