"""How far each kind of feature moves the networks' median."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from kalbhav.evidence.reasons import Influence
from kalbhav.history import History, last_quotes
from kalbhav.models.analog.committee import daily_quantiles
from kalbhav.models.analog.feature_set import Trait
from kalbhav.models.analog.features import CONTEXT_DAYS, compute_features
from kalbhav.models.analog.fitted import Fitted
from kalbhav.models.analog.moments import Moments
from kalbhav.runtime.horizon import ACTIVE_DAYS, MEDIAN
from kalbhav.runtime.parallel import map_jobs

# The first that matches a feature's name. Covariates are the operator's own, and have no words.
_KINDS: list[tuple[str, Influence | None]] = [
    ("^covariate", None),
    ("long mean|season level", "long_run"),
    ("season", "season"),
    ("gap", "gap"),
    ("arrivals", "arrivals"),
    ("state|nearest", "state"),
    ("nation|leaders", "nation"),
    ("", "own"),
]
_INFLUENCES = [kind for _, kind in _KINDS if kind]


def influences(
    fitted: Fitted, families: Collection[str], history: History, series: Sequence[str]
) -> dict[Influence, np.ndarray]:
    """Only features with a sign are set aside, since 0 is for them truly "neither up nor down"."""
    names = fitted.feature_names
    kinds = np.array([next(kind for pattern, kind in _KINDS if re.search(pattern, name)) for name in names])

    def of_commodity(job: tuple[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        commodity, positions = job
        panel = history.panel(commodity, CONTEXT_DAYS)
        rows = panel.positions([series[position] for position in positions])
        answered = ~np.isnan(np.append(last_quotes(panel.price[:, -ACTIVE_DAYS:])[0], np.nan)[rows])
        if not answered.any():
            return positions[answered], np.empty((len(_INFLUENCES), 0))
        rows, back = np.unique(rows[answered], return_inverse=True)
        moments = Moments(history, panel, rows, np.full(len(rows), panel.days))
        features = compute_features(moments, families)
        signed = np.array([Trait.SIGNED in features.traits.get(name, Trait.NONE) for name in names])
        matrix = features.matrix(names)

        def median(set_aside: np.ndarray) -> np.ndarray:
            outputs = fitted.committee(np.where(set_aside, np.float32(0), matrix), moments.dates, np.float32)
            return daily_quantiles(outputs)[..., MEDIAN].mean(axis=1)

        whole = median(np.zeros_like(signed))
        moved = np.array([whole - median(signed & (kinds == kind)) for kind in _INFLUENCES])
        return positions[answered], moved[:, back]

    effects = np.zeros((len(_INFLUENCES), len(series)))
    jobs = list(history.by_commodity(series).items())
    for positions, found in map_jobs(of_commodity, jobs, "Weighing reasons", shared=True):
        effects[:, positions] = found
    return dict(zip(_INFLUENCES, effects, strict=True))
