"""What a series' own quotes say: its prices, the day's range and arrivals."""

import numpy as np

from kalbhav.history.gaps import log_of
from kalbhav.models.analog.feature_set import FeatureSet, Trait
from kalbhav.models.analog.kernels import carried
from kalbhav.models.analog.moments import CARRY_DAYS, Moments, delayed, shrunk_mean

_STEP_CLIP = 0.5


def add_prices(features: FeatureSet, moments: Moments) -> None:
    last = moments.last
    recent = moments.log_prices[moments.rows[:, None], moments.quote_days] - last[:, None]  # (moments, quotes)
    for half_life, mean in moments.means(moments.log_prices, (1.5, 4, 10, 30, 120)).items():
        features.add_move(f"mean {half_life}", mean - last)
    for back in (1, 2, 3, 4):
        features.add_move(f"quote {back}", recent[:, back])
    for count in (3, 5, 9, 15):
        features.add_move(f"median {count}", np.sort(recent[:, :count], axis=1)[:, count // 2])
    for days in (7, 14, 30, 60):
        features.add_move(f"ago {days}", moments.ago(moments.carried_prices, days) - last)
    features.add_move("midrange", (recent.min(axis=1) + recent.max(axis=1)) / 2)
    features.add_size("range", np.ptp(recent, axis=1))

    changed = recent != 0
    features.add("unchanged run", np.log(np.where(changed.any(axis=1), changed.argmax(axis=1), recent.shape[1])))
    features.add("quotes at last", 1 - changed.mean(axis=1))
    features.add("quotes above last", np.sign(recent).mean(axis=1), Trait.SIGNED)
    _add_volatility(features, moments)
    _add_reporting(features, moments)


def _add_volatility(features: FeatureSet, moments: Moments) -> None:
    steps = np.clip(moments.steps, -_STEP_CLIP, _STEP_CLIP)
    sizes = moments.means(np.abs(steps), (4, 20, 120))
    for half_life, size in sizes.items():
        features.add_size(f"volatility {half_life}", size)
    signs = np.sign(steps)
    for half_life, share in moments.means(np.abs(signs), (10, 90)).items():
        features.add(f"changed {half_life}", share)
    for half_life, balance in moments.means(signs, (7, 40)).items():
        features.add(f"rises {half_life}", balance, Trait.SIGNED)

    # Noise reverses at the next quote and stays small over a month; news does neither.
    two_steps = np.abs(steps + delayed(carried(steps, CARRY_DAYS), 1))
    for half_life, size in moments.means(two_steps, (20, 120)).items():
        features.add(f"persistence {half_life}", np.log((size + 0.002) / (sizes[half_life] + 0.002)))
    for days in (7, 28):
        swings = np.abs(moments.log_prices - delayed(moments.carried_prices, days))
        for half_life, size in moments.means(swings, (20, 120)).items():
            features.add_size(f"swing {days} {half_life}", size)


def _add_reporting(features: FeatureSet, moments: Moments) -> None:
    features.add("age", np.log(moments.days - moments.quote_days[:, 0]))
    features.add("previous gap", np.log1p(moments.quote_days[:, 0] - moments.quote_days[:, 1]))
    counts = np.cumsum(~np.isnan(moments.log_prices), axis=1, dtype=np.int16)
    known = moments.days - (counts > 0).argmax(axis=1)[moments.rows]
    features.add("days known", np.log(np.minimum(known, 60)))
    for days in (14, 90, 365):
        features.add(
            f"quotes in {days}", np.log1p(moments.ago(counts, 1) - np.nan_to_num(moments.ago(counts, days + 1)))
        )


def add_range(features: FeatureSet, moments: Moments) -> None:
    """Where the modal price sits between the day's lowest and highest, against where it usually does."""
    low, high = (log_of(moments.trimmed(bound)) for bound in (moments.panel.low, moments.panel.high))
    features.add_size("day's range", np.abs(moments.at_last_quote(high) - moments.at_last_quote(low)), Trait.OPTIONAL)
    lean = np.clip((low + high) / 2 - moments.log_prices, -1, 1)
    for half_life, usual in moments.means(lean, (3, 20)).items():
        features.add_move(f"lean {half_life}", moments.at_last_quote(lean) - usual, Trait.OPTIONAL)


def add_arrivals(features: FeatureSet, moments: Moments) -> None:
    tonnes = log_of(moments.trimmed(moments.panel.arrivals))
    if np.isnan(tonnes).all():
        return
    means = moments.means(tonnes, (3, 15, 90))
    # A glut is the mirror image of a shortage.
    signed = Trait.OPTIONAL | Trait.SIGNED
    features.add("arrivals", means[15], Trait.OPTIONAL)
    features.add("arrivals last", moments.at_last_quote(tonnes) - means[15], signed)
    features.add("arrivals 3", means[3] - means[15], signed)
    features.add("arrivals 15", means[15] - means[90], signed)
    growth = shrunk_mean(np.clip(tonnes - delayed(carried(tonnes, 14), 28), -2, 2))
    for half_life, mean in moments.means(np.tile(growth, (len(tonnes), 1)), (3, 15)).items():
        features.add(f"arrivals everywhere {half_life}", mean, signed | Trait.SHARED)
