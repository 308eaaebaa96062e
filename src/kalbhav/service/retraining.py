"""The model that a night uses. A newly trained one takes over only by doing no worse on days that neither has seen."""

from datetime import timedelta

import numpy as np

from kalbhav.forecasting.trained import ModelStore, Trained, train
from kalbhav.history import History
from kalbhav.models import Model
from kalbhav.models.base import overrides
from kalbhav.models.checked import checked_predict
from kalbhav.models.losses import weighted_quantile_loss
from kalbhav.runtime.home import Home
from kalbhav.runtime.progress import note
from kalbhav.service.report import Report, explained
from kalbhav.state.database import Database
from kalbhav.state.schema import trainings

BACKTEST_DAYS = 14
_BACKTEST_SERIES = 5000


def current_model(
    home: Home, name: str, model_settings: dict, retrain_days: int, history: History, report: Report
) -> Trained:
    """Trains one if there is none, and a challenger if one is due. `history` ends with the archive's newest quotes."""
    store = ModelStore(home.models)
    stored = store.find(name, history.origin, model_settings)
    if stored is None or stored.learnt_nothing:
        note(f"Training {name} first, on the prices before {history.origin}.")
        first = store.keep(train(name, history, model_settings))
        report.notes.append(
            "The starter model forecasts, until one that learns from this archive does as well."
            if first.is_starter
            else f"Trained the first {name}, on the prices before {history.origin}."
        )
        return first

    incumbent = stored.load(history)
    if not overrides(incumbent.model, "fit"):
        return incumbent  # it learns nothing
    database = Database(home)
    cut = history.origin - timedelta(days=BACKTEST_DAYS)
    last = database.newest(trainings, trainings.c.model == name, trainings.c.origin <= cut)
    if (cut - max(incumbent.origin, last["origin"] if last else incumbent.origin)).days >= retrain_days:
        try:
            return _challenge(store, database, incumbent, stored.settings, history, report)
        except Exception as error:
            report.problems.append(f"Retraining failed, so the old model stays: {explained(error)}")
    elif stored.is_outgrown(history.before(stored.origin)):
        report.problems.append(f"Much history has been added since {name} was trained. Run `kalbhav train` to use it.")
    return incumbent


def _challenge(
    store: ModelStore, database: Database, incumbent: Trained, model_settings: dict, history: History, report: Report
) -> Trained:
    """The challenger is kept exactly as it was tested, so it never learns from the newest BACKTEST_DAYS."""
    past = history.before(history.origin - timedelta(days=BACKTEST_DAYS))
    series, actual = _backtest_prices(past, history)
    if not series:
        return incumbent
    note(f"Training a new {incumbent.name} to test against the old one.")
    challenger = train(incumbent.name, past, model_settings)
    old_loss, new_loss = (_loss(trained.model, past, series, actual) for trained in (incumbent, challenger))
    replaced = new_loss <= old_loss
    if replaced:
        challenger = store.keep(challenger)
    database.append(
        trainings, model=incumbent.name, origin=past.origin, old_loss=old_loss, new_loss=new_loss, replaced=replaced
    )
    report.notes.append(
        f"Retraining: on {len(series):,} series from {past.origin}, the new model's loss was {new_loss:.4f} and the "
        f"old one's {old_loss:.4f}. The {'new one takes over' if replaced else 'old one stays'}."
    )
    return challenger if replaced else incumbent


def _backtest_prices(past: History, history: History) -> tuple[list[str], np.ndarray]:
    """An even sample of the series that could be forecast then and that traded since, with (series, days) prices."""
    series = past.active()
    actual = history.prices(series, BACKTEST_DAYS)
    traded = np.flatnonzero(~np.isnan(actual).all(axis=1))
    sample = traded[:: len(traded) // _BACKTEST_SERIES + 1]
    return [series[row] for row in sample], actual[sample]


def _loss(model: Model, past: History, series: list[str], actual: np.ndarray) -> float:
    """WQL with each series in units of its own price, so that cardamom does not outweigh onions."""
    quantiles = checked_predict(model, past, series).quantiles[:, :BACKTEST_DAYS]
    level = np.nanmean(actual, axis=1, keepdims=True)
    return weighted_quantile_loss(quantiles / level[..., None], actual / level)
