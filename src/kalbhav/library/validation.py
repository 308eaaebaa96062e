"""Models side by side at rolling origins, by the benchmark's protocol and measures."""

from collections.abc import Iterable, Mapping
from datetime import date
from numbers import Integral
from typing import Any

import polars as pl

from kalbhav.answers.credit import SIMULATED_NOTICE
from kalbhav.bench.comparison import BASELINES, unused_name
from kalbhav.bench.metrics import KEYS
from kalbhav.bench.origins import fit_origins
from kalbhav.bench.rivals import Rival, score_against
from kalbhav.bench.rolling import Rolling
from kalbhav.history import History
from kalbhav.library.choices import choose
from kalbhav.library.prices import Names, as_date, read_prices
from kalbhav.models import DEFAULT_MODEL, Model
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note, track
from kalbhav.sources.options import speaking_python

_INTERVALS = [f"{name}{end}" for name in ("skill", "win_rate") for end in ("", "_low", "_high")]


@speaking_python()
def cross_validate(
    frame: Any,
    models: Any = (DEFAULT_MODEL, "last_value"),
    origins: int | Iterable[date | str] | None = None,
    *,
    baseline: str | None = None,
    refit: bool = False,
    market: Names = None,
    commodity: Names = None,
    state: Names = None,
    variety: str | None = None,
    **reading: Any,
) -> Any:
    """A frame of MandiBench's measures for each model and horizon, with skill and win rate against the baseline.

    `models` lists names and objects, or maps labels to them. `origins` lists days, or counts the latest month starts
    that can be scored: by default up to 11. Each model learns once, before the first origin, or with `refit` before
    each. The names choose the series that are scored, and all are learnt from. The rest is as for `Forecaster.fit`.
    """
    entrants = _entrants(models)
    if baseline is not None and baseline not in entrants:
        raise KalbhavError(f"baseline= must be one of the models, {', '.join(entrants)}, and not {baseline!r}.")
    baseline = baseline or next(name for name in (*BASELINES, *entrants) if name in entrants)
    prices = read_prices(frame, None, state, market, commodity, **reading)
    history, series = prices.history, prices.find(market, commodity, state, variety)
    rolling = Rolling(history, series, _origins(origins, history, series))
    days = rolling.windows["origin"].unique().sort()
    note(f"{len(rolling.windows):,} windows at {len(days)} origins, from {days[0]} to {days[-1]}.")
    if history.simulated:
        note(f"{SIMULATED_NOTICE} These figures prove nothing.")

    scores, fallbacks = {}, {}
    for name, model in track(entrants.items(), "Cross-validating"):
        scores[name], fallbacks[name] = rolling.score(model, refit)
    leaderboard, intervals = score_against(rolling.windows, scores, Rival(baseline, scores[baseline]))
    table = leaderboard.filter(slice="all").drop("win_rate")
    if intervals is None:
        table = table.with_columns(pl.lit(None, pl.Float64).alias(name) for name in _INTERVALS)
    else:
        table = table.join(intervals, on=KEYS, how="left", maintain_order="left")
    table = table.drop("slice").with_columns(
        baseline=pl.lit(baseline),
        n_origins=pl.lit(len(days), pl.Int64),
        n_fallbacks=pl.col("model").replace_strict(fallbacks),
        simulated=pl.lit(history.simulated),
    )
    return prices.as_given(table.sort("h", "wql", maintain_order=True))


def _entrants(models: Any) -> dict[str, Model]:
    if isinstance(models, Mapping):
        entrants = {str(label): choose(model).model for label, model in models.items()}
    else:
        entrants = {}
        for choice in map(choose, models if isinstance(models, Iterable) and not isinstance(models, str) else [models]):
            entrants[unused_name(choice.name, entrants)] = choice.model
    if not entrants:
        raise KalbhavError(f'models= is empty. Give names or objects, as in ["{DEFAULT_MODEL}", "last_value"].')
    return entrants


def _origins(origins: Any, history: History, series: pl.DataFrame) -> list[date]:
    if origins is None or (isinstance(origins, Integral) and int(origins) > 0):
        days = history.where(pl.col("series_id").is_in(series["series_id"].implode())).rows()
        return list(fit_origins(days, history.origin, None if origins is None else int(origins)).origins)
    listed = [origins] if isinstance(origins, str | date) else origins
    if not isinstance(listed, Iterable) or not (found := {day for day in map(as_date, listed) if day}):
        raise KalbhavError(f"origins= is a count of 1 or more, or a list of days, and not {origins!r}.")
    return sorted(found)
