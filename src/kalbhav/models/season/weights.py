"""How much each term counts, and the shape of the errors that remain."""

from dataclasses import dataclass

import numpy as np

from kalbhav.models.season.terms import CENTRE, WIDTH, Terms
from kalbhav.runtime.horizon import NORMAL_QUANTILES, QUANTILES
from kalbhav.season_outlook import WEEKS

FITTED_WEEKS = (1, 2, 4, 8, 13, 19, 26)  # the weeks between them are interpolated
_LEAST_WIDTH = 0.01
_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class Weights:
    """A row for each of FITTED_WEEKS."""

    centre: np.ndarray  # (7, CENTRE)
    width: np.ndarray  # (7, WIDTH)
    shape: np.ndarray  # (7, 9) quantiles of the error, in widths

    def quantiles(self, terms: Terms) -> np.ndarray:
        """(series, 26, 9) prices."""
        centre, width, shape = map(_each_week, (self.centre, self.width, self.shape))
        middle = terms.start[:, None] + (terms.centre * centre).sum(axis=-1)
        return np.exp(
            middle[..., None] + np.maximum((terms.width * width).sum(axis=-1), _LEAST_WIDTH)[..., None] * shape
        )


def plain_weights() -> Weights:
    """Fitted to nothing, for an origin before every shipped fit."""
    centre = {"usual move": 1, "pull": 1, "gap to usual": 0.5}
    width = {"least": 0.02, "spread of years": 1.25, "few years": 0.5, "straying": 1}
    rows = [centre.get(name, 0) for name in CENTRE], [width.get(name, 0) for name in WIDTH], NORMAL_QUANTILES
    return Weights(*(np.tile(row, (len(FITTED_WEEKS), 1)) for row in rows))


def fit_weights(centre: np.ndarray, width: np.ndarray, changes: np.ndarray, stretch: float) -> Weights:
    """From (cases, 7, terms) and the (cases, 7) log changes that followed. NaN is "not known"."""
    fits = []
    for week, change in enumerate(changes.T):
        known = ~np.isnan(change)
        fits.append(_fit_week(centre[known, week].astype(float), width[known, week].astype(float), change[known]))
    centres, widths, shapes = map(np.stack, zip(*fits, strict=True))
    return Weights(centres, stretch * widths, shapes)


def _fit_week(centre: np.ndarray, width: np.ndarray, change: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    from scipy.optimize import nnls

    # Least absolute errors, by reweighting. The slight ridge holds terms that are alike, or always zero.
    ridge, trust = 2e-3 * len(change) * np.eye(centre.shape[1]), np.full(len(change), 10.0)
    for _ in range(_ROUNDS):
        weights = np.linalg.solve((centre.T * trust) @ centre + ridge, centre.T @ (trust * change))
        errors = change - centre @ weights
        trust = 1 / np.maximum(np.abs(errors), 0.02)
    widths = nnls(width, np.abs(errors))[0]
    return weights, widths, np.quantile(errors / np.maximum(width @ widths, _LEAST_WIDTH), QUANTILES)


def _each_week(rows: np.ndarray) -> np.ndarray:
    return np.stack([np.interp(np.arange(1, WEEKS + 1), FITTED_WEEKS, column) for column in rows.T], axis=1)
