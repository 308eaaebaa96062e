"""What the price level of the state and of the nation says. Retail and wholesale markets are never peers."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kalbhav.models.analog.feature_set import FeatureSet, Trait
from kalbhav.models.analog.kernels import carried, decayed_means, group_means, level_index, window_means
from kalbhav.models.analog.moments import CARRY_DAYS, Moments, delayed, lookup, shrunk_mean, years_back

SEASON_YEARS = 6


@dataclass(frozen=True, eq=False)
class _Level:
    name: str
    index: np.ndarray  # (groups, the panel's days)
    group: np.ndarray  # (series,)


def add_peers(features: FeatureSet, moments: Moments, *, seasons: bool) -> None:
    for name, keys in (("state", ("state", "retail")), ("nation", ("retail",))):
        group = moments.panel.series.select(pl.struct(*keys).rank("dense") - 1).to_series().to_numpy().astype(np.int64)
        members = (moments.whole_log_prices[group == number] for number in range(group.max() + 1))
        level = _Level(name, np.stack([level_index(np.ascontiguousarray(prices.T)) for prices in members]), group)
        _add_moves(features, moments, level)
        _add_gaps(features, moments, level)
        _add_crowd(features, moments, level)
        if seasons:
            _add_seasons(features, moments, level)
        if name == "nation":
            _add_momentum(features, moments, level)


def _group_days(moments: Moments, level: _Level) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct groups and days, and each moment's place among them, so that what they share is worked out once."""
    width = moments.log_prices.shape[1] + 1
    distinct, back = np.unique(level.group[moments.rows] * width + moments.days, return_inverse=True)
    return distinct // width, distinct % width, back


def _add_moves(features: FeatureSet, moments: Moments, level: _Level) -> None:
    name, index = level.name, moments.trimmed(level.index)
    groups, days, back = _group_days(moments, level)
    shared = Trait.SHARED if name == "nation" else Trait.NONE

    now = index[groups, days - 1]
    for span in (2, 4, 7, 14, 30, 60):
        features.add_move(f"{name} ago {span}", (lookup(index, groups, days - 1 - span) - now)[back], shared)
    sizes = decayed_means(np.abs(index - delayed(index, 7)), groups, days, np.array([10.0, 120.0]))
    features.add_size(f"{name} volatility now", sizes[back, 0], shared)
    features.add_size(f"{name} volatility", sizes[back, 1], shared)
    week = np.arcsinh((now - lookup(index, groups, days - 8)) / (sizes[:, 1] + 0.002))
    features.add(f"{name} surprise", week[back], Trait.SIGNED)

    signs = np.sign(moments.steps)
    rises = np.stack([shrunk_mean(signs[level.group == group]) for group in range(len(index))])
    breadth = decayed_means(rises, groups, days, np.array([3.0, 12.0]))
    features.add(f"{name} rises now", breadth[back, 0], Trait.SIGNED)
    features.add(f"{name} rises", breadth[back, 1], Trait.SIGNED)

    three_years = lookup(level.index, groups, days + moments.skipped - np.arange(15, 1100, 30)[:, None])
    features.add_move(f"{name} long mean", (shrunk_mean(three_years) - now)[back], Trait.SHARED)


def _add_momentum(features: FeatureSet, moments: Moments, level: _Level) -> None:
    """The peers' latest steps, each against its own market's usual step, so that a quiet market's move counts."""
    steps = np.clip(moments.steps, -0.3, 0.3)
    surprises = np.clip(steps / (delayed(window_means(np.abs(steps), 60), 1) + np.float32(0.005)), -3, 3)
    daily = np.stack([shrunk_mean(surprises[level.group == group], zeros=3) for group in range(len(level.index))])
    half_lives = (1, 3, 8)
    groups, days, back = _group_days(moments, level)
    means = decayed_means(daily, groups, days, np.array(half_lives, np.float64))
    for half_life, mean in zip(half_lives, means.T, strict=True):
        features.add(f"{level.name} momentum {half_life}", mean[back], Trait.SIGNED)


def _add_gaps(features: FeatureSet, moments: Moments, level: _Level) -> None:
    """How far the series stands from its usual spread to the level, and how closely it follows that level."""
    name, index = level.name, moments.trimmed(level.index)[level.group]  # (series, days)
    since_quote = moments.ago(index, 1) - moments.at_last_quote(index)
    features.add_move(f"{name} since quote", since_quote)

    spread = moments.log_prices - index
    recent = spread[moments.rows[:, None], moments.quote_days]
    for half_life, usual in moments.means(spread, (3, 10, 30, 120)).items():
        features.add_move(f"{name} gap {half_life}", usual - recent[:, 0])
    for count in (3, 7, 15):
        usual = np.sort(recent[:, :count], axis=1)[:, count // 2]
        features.add_move(f"{name} median gap {count}", usual - recent[:, 0] + since_quote)
    noise = np.abs(spread - delayed(carried(spread, CARRY_DAYS), 1))
    features.add_size(f"{name} noise", moments.means(noise, (30,))[30])

    weekly = index - delayed(index, 7)
    own_weekly = np.clip(moments.log_prices - delayed(moments.carried_prices, 7), -0.5, 0.5)
    following = moments.means(own_weekly * np.sign(weekly), (120,))[120]
    features.add(f"{name} following", following / np.exp(features.values[f"{name} volatility"]))


def _add_crowd(features: FeatureSet, moments: Moments, level: _Level) -> None:
    """What the peers say of a series with no past of its own: how lively such prices are, and where they stand."""
    name = level.name
    groups, days, back = _group_days(moments, level)

    def lately(daily: np.ndarray) -> np.ndarray:
        return decayed_means(daily, groups, days, np.array([7.0]))[back, 0]

    sizes = np.minimum(np.abs(moments.steps), np.float32(0.3))
    features.add_size(f"{name} steps", lately(group_means(sizes, level.group)[0]), Trait.SHARED)
    price, reports = group_means(moments.log_prices, level.group)
    features.add_move(f"{name} price gap", np.clip(lately(price) - moments.last, -1, 1))
    features.add(f"{name} reports", np.log1p(np.minimum(lately(np.where(reports > 0, reports, np.nan)), 20)))


def _add_seasons(features: FeatureSet, moments: Moments, level: _Level) -> None:
    """What the level did around the same date in earlier years."""
    name, groups = level.name, level.group[moments.rows]
    weeks = window_means(level.index, 7)
    then = moments.panel_days + 2 - years_back(range(1, SEASON_YEARS + 1))
    start = lookup(weeks, groups, then)  # (years, moments), centred on the day before the date
    moves = {days: np.clip(lookup(weeks, groups, then + days) - start, -0.4, 0.4) for days in (-30, 10, 30, 50)}
    for days, move in moves.items():
        features.add_move(f"{name} season {days}", shrunk_mean(move), Trait.SHARED)
    features.add_size(f"{name} season size", shrunk_mean(np.abs(moves[30])), Trait.SHARED)
    features.add(f"{name} season agreement", shrunk_mean(np.sign(moves[30]), zeros=2), Trait.SHARED | Trait.SIGNED)
    now = lookup(level.index, groups, moments.panel_days - 1)
    features.add_move(f"{name} season level", shrunk_mean(start[:3]) - now, Trait.SHARED)
    if name == "state":
        first = max(then[3].min() - 30, 0)
        months = window_means(moments.whole_log_prices[:, first:] - level.index[level.group, first:], 30)
        move = lookup(months, moments.rows, then[:4] - first + 32) - lookup(months, moments.rows, then[:4] - first)
        features.add_move("own season", shrunk_mean(np.clip(move, -0.3, 0.3), zeros=1))
