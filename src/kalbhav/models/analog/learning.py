"""Fits `analog` to a history. In a young archive the starter stays until the archive's own does as well."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta
from typing import cast

import numpy as np

from kalbhav.history import History
from kalbhav.models.analog.casebook import Casebook
from kalbhav.models.analog.committee import train_committee
from kalbhav.models.analog.fitted import Fitted, Question
from kalbhav.models.analog.sampling import Sample, are_whole, draw_cases
from kalbhav.runtime.horizon import HORIZON, QUANTILES
from kalbhav.runtime.progress import note

# With fewer cases that reach the horizon's last days, there is nothing to learn from.
_FEWEST_WHOLE_CASES = 30
# An archive this old needs no trial against the starter.
_GROWN_DAYS = 2 * 365
# The trial forecasts up to so many cases of the archive's last quarter, or of these days if that is less.
_TRIAL_CASES, _FEWEST_TRIAL_DAYS = 3000, 14
_TRIAL_NETWORKS = 2
# What the archive has of its own does as well if its loss is at most so many times the best one.
_AS_WELL = 1.02


def learn(
    history: History, families: Collection[str], cases: int, networks: int, seed: int, starter: Fitted | None
) -> Fitted | None:
    """None if the history is too short, or does not yet improve on the starter."""
    days = (history.origin - min(history.series["first_day"].to_list(), default=history.origin)).days
    sample = draw_cases(history, cases, families, seed) if days > HORIZON - 3 else None
    if sample is None or not _can_learn(sample):
        return None
    if starter is None or days >= _GROWN_DAYS:
        return _own_model(history, sample, networks, seed)

    cut = max(history.origin - timedelta(max(days // 4, _FEWEST_TRIAL_DAYS)), starter.committee.trained_before)
    losses = _trial(history, sample, cut, starter, seed)
    if losses is None:
        return None
    plain, own_cases, own_model = losses
    note(
        f"From {cut} on, the starter's loss was {plain:.4f}, or {own_cases:.4f} with this archive's cases. That of "
        f"the archive's own model was {own_model:.4f}."
    )
    if own_model <= _AS_WELL * min(losses):
        return _own_model(history, sample, networks, seed)
    return _with_own_cases(history, sample, starter) if own_cases <= _AS_WELL * plain else None


def _can_learn(sample: Sample) -> bool:
    return are_whole(sample.outcome).sum() >= _FEWEST_WHOLE_CASES


def _own_model(history: History, sample: Sample, networks: int, seed: int) -> Fitted:
    committee = train_committee(sample, history.origin, networks, seed)
    # Each case is placed by a network that never saw it, so its outcome is as surprising as a new one will be.
    casebook = Casebook.of(history, sample, committee(sample.features, sample.origin, np.float32))
    return Fitted(list(sample.traits), committee, casebook, casebook.table)


def _with_own_cases(history: History, sample: Sample, starter: Fitted) -> Fitted:
    outputs = starter.committee(sample.matrix(starter.feature_names), sample.origin, np.float32)
    casebook = Casebook.of(history, sample, outputs).filled_from(cast(Casebook, starter.search))
    return replace(starter, search=casebook, table=casebook.table)


def _trial(history: History, sample: Sample, cut: date, starter: Fitted, seed: int) -> list[float] | None:
    """The losses from `cut` on: of the starter, of it with the earlier cases, and of a model that learnt from those."""
    earlier, rows = sample.before(cut), np.flatnonzero(sample.origin >= np.datetime64(cut))
    if not len(rows) or not _can_learn(earlier):
        return None
    later, past = sample.part(rows[:: len(rows) // _TRIAL_CASES + 1]), history.before(cut)
    few = replace(starter, committee=replace(starter.committee, networks=starter.committee.networks[:_TRIAL_NETWORKS]))
    entrants = few, _with_own_cases(past, earlier, few), _own_model(past, earlier, _TRIAL_NETWORKS, seed)
    return [_loss(entrant, history, later) for entrant in entrants]


def _loss(fitted: Fitted, history: History, later: Sample) -> float:
    """The mean pinball loss in log price, so that cardamom does not outweigh onions."""
    outputs = fitted.committee(later.matrix(fitted.feature_names), later.origin)
    labels, no_misses = history.labels(later.series_ids.tolist()), np.zeros((len(later), HORIZON))
    _, ratios = fitted.answer(Question(labels, later.origin, np.ones(len(later)), later.lead_up, outputs, no_misses))
    errors = np.log(later.outcome[..., None] / ratios)
    return 2 * float(np.nanmean(errors * (np.array(QUANTILES) - (errors < 0))))
