"""Chooses each forecast's reasons: the facts that point the way in which their kind of feature really moves it."""

from dataclasses import replace

import numpy as np
import polars as pl

from kalbhav.evidence.reasons import MOST_REASONS, Influence, ReasonCode
from kalbhav.forecasting.outlooks import case_model_of
from kalbhav.forecasting.signs import SIGN_DAYS, Signs
from kalbhav.history import History
from kalbhav.models import Model
from kalbhav.outlook import BY_MODEL, Outlook

# All in log price.
_LEAST_EFFECT = 0.005
_LEAST_MOVE = 0.02
_LEAST_FOR_YEARS = 0.15
_LEAST_FOR_ARRIVALS = 0.25
_FEWEST_YEARS = 3
_MOST = 0.8  # a state with this share of the series stands for the nation


def with_reasons(outlook: Outlook, model: Model, history: History) -> Outlook:
    """Adds the column `reasons`, if the model that made the outlook can say what moves it."""
    explainer, ids = case_model_of(model), outlook.series["series_id"].to_list()
    influences = explainer.influences(history, ids) if explainer else None
    if influences is None or not ids:
        return outlook
    share = outlook.case_share * (outlook.series["method"] == BY_MODEL).to_numpy()
    days = min(SIGN_DAYS, (history.origin - min(history.series["first_day"].to_list())).days)
    offered = pl.concat(
        _offered(Signs(panel), rows, {kind: (effect * share)[positions] for kind, effect in influences.items()})
        for panel, positions, rows in history.panels(ids, days)
        if len(rows)
    )
    strongest = offered.sort(pl.col("effect").abs(), "code", descending=True).group_by("series_id")
    reasons = strongest.agg(reasons=pl.struct(pl.exclude("series_id")).head(MOST_REASONS))
    return replace(outlook, series=outlook.series.join(reasons, on="series_id", how="left", maintain_order="left"))


def _offered(signs: Signs, rows: np.ndarray, effects: dict[Influence, np.ndarray]) -> pl.DataFrame:
    """`series_id` and the fields of a `Reason`, for every fact that fits."""
    told: dict[ReasonCode, tuple[np.ndarray, np.ndarray]] = {}  # the effect, 0 where it is not told, and the fact

    def offer(
        code: ReasonCode, effect: np.ndarray, fact: np.ndarray, least: float | np.ndarray, way: int = 1
    ) -> np.ndarray:
        """`way` is -1 for a fact that pushes against its own sign. Returns the effect where it is still unexplained."""
        fits = (np.abs(effect) >= _LEAST_EFFECT) & (way * np.sign(effect) * fact[rows] >= least)
        told[code] = np.where(fits, effect, 0), fact[rows]
        return np.where(fits, 0, effect)

    # Both kinds measure the last price against where it belongs, so one fact speaks for them.
    # A fact much smaller than the effect does not account for it.
    out_of_line = effects["own"] + effects["gap"]
    least = np.maximum(_LEAST_MOVE, np.abs(out_of_line) / 2)
    offer("own_level", offer("gap", out_of_line, signs.gap(), least, -1), signs.own_level(), least, -1)

    state, nation = effects["state"], effects["nation"]
    is_whole = (np.bincount(signs.states)[signs.states] >= _MOST * np.bincount(signs.nations)[signs.nations])[rows]
    state = offer("state_week", state + is_whole * nation, signs.move(signs.states, 7), _LEAST_MOVE)
    offer("state_month", state, signs.move(signs.states, 28), 2 * _LEAST_MOVE)
    nation = offer("nation_week", ~is_whole * nation, signs.move(signs.nations, 7), _LEAST_MOVE)
    offer("nation_month", nation, signs.move(signs.nations, 28), 2 * _LEAST_MOVE)
    offer("long_run", effects["long_run"], signs.long_run(), _LEAST_FOR_YEARS, -1)
    offer("arrivals", effects["arrivals"], signs.arrivals(), _LEAST_FOR_ARRIVALS, -1)

    seasons = signs.seasons()
    of_years = np.count_nonzero(~np.isnan(seasons), axis=1)
    usual_move = np.nansum(seasons, axis=1) / np.maximum(of_years, 1)
    years = np.count_nonzero(seasons * usual_move[:, None] > 0, axis=1)
    is_habit = (of_years >= _FEWEST_YEARS) & (3 * years >= 2 * of_years)
    offer("season", effects["season"], np.where(is_habit, usual_move, np.nan), _LEAST_MOVE)

    effect, change = np.expm1(np.array(list(told.values()))).round(4).transpose(1, 0, 2)  # each (codes, rows)
    kind, at = np.nonzero(effect)
    codes, row = pl.Series(list(told)).gather(kind), rows[at]
    facts = {"code": codes, "effect": effect[kind, at], "change": change[kind, at]}
    table = pl.DataFrame(
        {"series_id": signs.series_ids.gather(row), **facts, "years": years[row], "of_years": of_years[row]}
    )
    return table.with_columns(pl.when(pl.col("code") == "season").then(pl.col("years", "of_years")))
