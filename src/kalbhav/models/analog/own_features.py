"""What a series' own quotes say: its prices, the day's range and arrivals."""

import numpy as np

from kalbhav.models.analog.kernels import carried
from kalbhav.models.analog.moments import MOVE, Features, Moments, mean_of_known

_STEP_CLIP = 0.5
_SMALL = 0.002


def price_features(moments: Moments) -> Features:
    last, days = moments.last, moments.days
    recent = moments.log_prices[moments.rows[:, None], moments.quote_days] - last[:, None]  # (moments, quotes)
    means = moments.means(moments.log_prices, (1.5, 4, 10, 30, 120))
    features = {f"{MOVE}mean {half_life}": mean - last for half_life, mean in means.items()}
    features |= {f"{MOVE}quote {back}": recent[:, back] for back in (1, 2, 3, 4)}
    features |= {f"{MOVE}median {n}": np.sort(recent[:, :n], axis=1)[:, n // 2] for n in (3, 5, 9, 15)}
    features |= {f"{MOVE}ago {back}": moments.ago(moments.carried_prices, back) - last for back in (7, 14, 30, 60)}
    features |= {f"{MOVE}lowest": recent.min(axis=1), f"{MOVE}highest": recent.max(axis=1)}

    steps = np.clip(moments.steps, -_STEP_CLIP, _STEP_CLIP)
    sizes = moments.means(np.abs(steps), (4, 20, 120))
    features |= {f"volatility {half_life}": np.log(size + _SMALL) for half_life, size in sizes.items()}
    features |= {f"unchanged {h}": share for h, share in moments.means(1 - np.abs(np.sign(steps)), (10, 90)).items()}
    changed = recent != 0
    features["unchanged run"] = np.log(np.where(changed.any(axis=1), changed.argmax(axis=1), recent.shape[1]))
    features["quotes at last"] = 1 - changed.mean(axis=1)
    features["quotes above last"] = np.sign(recent).mean(axis=1)

    # Noise reverses at the next quote and stays small over a month; news does neither.
    previous = np.roll(carried(steps, 45), 1, axis=1)
    previous[:, 0] = np.nan
    for half_life, reversal in moments.means(np.abs(steps + previous), (20, 120)).items():
        features[f"persistence {half_life}"] = np.log((reversal + _SMALL) / (sizes[half_life] + _SMALL))
    for span in (7, 28):
        swings = np.full_like(steps, np.nan)
        swings[:, span:] = np.abs(moments.log_prices[:, span:] - moments.carried_prices[:, :-span])
        features |= {f"swing {span} {h}": np.log(size + _SMALL) for h, size in moments.means(swings, (20, 180)).items()}

    features["age"] = np.log(days - moments.quote_days[:, 0])
    features["previous gap"] = np.log1p(moments.quote_days[:, 0] - moments.quote_days[:, 1])
    counts = np.cumsum(~np.isnan(moments.log_prices), axis=1, dtype=np.float32)
    for span in (14, 90, 365):
        features[f"quotes in {span}"] = np.log1p(moments.ago(counts, 1) - np.nan_to_num(moments.ago(counts, span + 1)))
    return features


def range_features(moments: Moments) -> Features:
    """Where the modal price sits between the day's lowest and highest, against where it usually does."""
    features = {}
    for name, bound in (("low", moments.panel.low), ("high", moments.panel.high)):
        bound = moments.trimmed(bound)
        gap = np.clip(np.log(np.where(bound > 0, bound, np.float32(np.nan))) - moments.log_prices, -1.5, 1.5)
        now = moments.at_last_quote(gap)
        features[f"{name} gap"] = np.log(np.abs(now) + 0.01)
        features |= {f"{MOVE}{name} {h}": now - usual for h, usual in moments.means(gap, (3, 20)).items()}
    return features


def arrival_features(moments: Moments) -> Features:
    arrivals = moments.trimmed(moments.panel.arrivals)
    tonnes = np.log(np.where(arrivals > 0, arrivals, np.float32(np.nan)))
    means = moments.means(tonnes, (3, 15, 90))
    # The mean surprise over all markets, each against its own level four weeks earlier.
    surprise = np.full_like(tonnes, np.nan)
    surprise[:, 28:] = np.clip(tonnes[:, 28:] - carried(tonnes, 14)[:, :-28], -2, 2)
    everywhere = np.tile(mean_of_known(surprise), (len(tonnes), 1))
    return {
        "arrivals": means[15],
        "arrivals last": moments.at_last_quote(tonnes) - means[15],
        "arrivals 3": means[3] - means[15],
        "arrivals 15": means[15] - means[90],
        **{f"arrivals everywhere {h}": mean for h, mean in moments.means(everywhere, (3, 15)).items()},
    }
