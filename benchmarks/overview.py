"""Score the state and national forecasts, and replay the alerts, each night for 48 weeks from 1 June. Prints Markdown.

Usage: python benchmarks/overview.py SUITES CACHE [SUITE:YEAR ...]. CACHE keeps the model's forecasts between runs.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from markdown_table import print_table
from nightly_outlooks import WEEKS, nightly_forecasts, whole_history

from kalbhav.answers import alerts
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.regional import Regional, all_regional
from kalbhav.forecasting.regional import groups, make_regional
from kalbhav.runtime.horizon import HORIZON, MEDIAN, QUANTILES

REPORTED = ("top-2019:2019", "karnataka-2023:2023", "top-2019:2016", "karnataka-2023:2016")  # the last two are calm
WATCHED_CROPS, WATCHED_MARKETS = 5, 6


@dataclass
class Night:
    prices: Regional
    after: np.ndarray  # (30,) the price as it was later worked out

    def days_to_sharp_move(self, way: alerts.Way) -> int | None:
        moves = np.log(self.after[: alerts.WITHIN_DAYS] / self.prices.price)
        reached = np.flatnonzero(moves / np.log(alerts.sharp_ratio(self.prices.commodity, way)) >= 1)
        return int(reached[0]) + 1 if len(reached) else None


def replay(suite: Path, year: int, cache: Path) -> tuple[list[Night], pl.DataFrame]:
    """Every night of every price, and the series with their number of quotes in the year before."""
    history, nights = whole_history(suite, year), []
    later = {(group.series["commodity"][0], group.state): np.exp(group.common) for group in groups(history)}
    for origin, series, quantiles in nightly_forecasts(suite, year, cache):
        for one in all_regional(make_regional(history.before(origin), series, quantiles)):
            nights.append(Night(one, later[one.commodity, one.state][(origin - history.origin).days :][:HORIZON]))
    start = history.before(date(year, 6, 1))
    quotes = np.count_nonzero(start.prices(start.series["series_id"].to_list(), 365) > 0, axis=1)
    return nights, start.series.with_columns(quotes=quotes)


def forecast_scores(nights: list[Night]) -> list[str]:
    """The median's error over the last price's, so that the range earns nothing, and the range's coverage."""
    after, quantiles = np.array([one.after for one in nights]), np.array([one.prices.quantiles for one in nights])
    last, known = np.array([[one.prices.price] for one in nights]), ~np.isnan(after)
    errors, naive = np.abs(np.log(quantiles[..., MEDIAN] / after)), np.abs(np.log(last / after))
    ratios = [np.nansum(errors[:, :days]) / np.nansum(naive[:, :days]) for days in (7, HORIZON)]
    misses = after[..., None] - quantiles
    loss = 2 * np.maximum(misses * QUANTILES, misses * (np.array(QUANTILES) - 1))[known].mean()
    covered = ((misses[..., 0] >= 0) & (misses[..., -1] <= 0))[known].mean()
    wql = f"{loss / after[known].mean():.3f} / {np.abs(after - last)[known].mean() / after[known].mean():.3f}"
    return [f"{len(nights):,}", *(f"{ratio:.2f}" for ratio in ratios), wql, f"{covered:.1%}"]


def episodes(nights: list[Night], rule: Callable[[Night], list]) -> list[tuple[Night, alerts.Alert]]:
    """The alerts that would have been sent."""
    sent, records = [], defaultdict(dict)
    for night in nights:
        subject = night.prices.commodity, night.prices.state
        new, records[subject] = alerts.unannounced(rule(night), records[subject], night.prices.origin)
        sent += [(night, alert) for alert in new]
    return sent


def as_alert(night: Night, way: alerts.Way) -> alerts.Likely:
    return alerts.Likely(night.prices, way, 0, None)


def by_forecast(night: Night) -> list:
    return alerts.likely(night.prices)


def by_fact(night: Night) -> list:
    return list(filter(None, [alerts.moved(night.prices)]))


def going_on(share: float) -> Callable[[Night], list]:
    """The rule "last week's move goes on", for a week that made this share of a sharp move."""

    def rule(night: Night) -> list:
        week, sharp = night.prices.week, np.log(alerts.sharp_ratio(night.prices.commodity, "up"))
        is_large = week and abs(np.log1p(week.change)) >= share * sharp
        return [as_alert(night, "up" if week.change > 0 else "down")] if is_large else []

    return rule


def alert_scores(nights: list[Night], rule: Callable[[Night], list]) -> list[str]:
    """A large move is caught if an alert held on a night within two weeks before the move was first complete."""
    sent = episodes(nights, rule)
    true = sum(night.days_to_sharp_move(alert.way) is not None for night, alert in sent)
    held = {(alert.key, night.prices.origin) for night in nights for alert in rule(night)}
    moves = episodes(nights, lambda one: [as_alert(one, way) for way in ("up", "down") if one.days_to_sharp_move(way)])
    leads = []
    for night, move in moves:
        days, origin = night.days_to_sharp_move(move.way), night.prices.origin
        ahead = [days - (day - origin).days for key, day in held if key == move.key and day >= origin]
        leads += [max(ahead)] if ahead and max(ahead) > 0 else []
    early = f"{np.median(leads):.0f}" if leads else "-"
    return [str(len(sent)), f"{true / len(sent):.0%}", f"{len(leads)} of {len(moves)}", early]


def watchlist_rates(nights: list[Night], series: pl.DataFrame) -> str:
    """Alerts a week for each state's most quoted crops at its most quoted markets, and for one crop."""
    sent = episodes(nights, lambda night: alerts.across_state(night.prices))
    subjects = {(one.prices.commodity, one.prices.state) for one in nights}
    counts = dict.fromkeys(subjects, 0)
    for night, _ in sent:
        counts[night.prices.commodity, night.prices.state] += 1
    quoted = series.group_by("state", "commodity").agg(pl.col("quotes").top_k(WATCHED_MARKETS).sum())
    lists = quoted.sort("quotes", "commodity", descending=True).group_by("state").head(WATCHED_CROPS)
    rates = [
        sum(counts.get((crop, state), 0) for crop in crops["commodity"]) / WEEKS
        for (state,), crops in lists.group_by("state")
    ]
    each = len(sent) / len(subjects) / WEEKS
    return f"the busiest state's list {max(rates):.2f}, each of {len(subjects)} crops in a state {each:.2f}"


def main(suites: Path, cache: Path, runs: list[str]) -> None:
    forecasts, warnings, notes = [], [], []
    for run in runs:
        suite, year = run.split(":")
        nights, series = replay(suites / suite, int(year), cache)
        states, india = ([one for one in nights if bool(one.prices.state) == kind] for kind in (True, False))
        forecasts += [
            [run, name, *forecast_scores(some)] for name, some in (("States", states), ("India", india)) if some
        ]
        sent = len(episodes(states, by_forecast))
        share = min(np.arange(0.2, 2, 0.05), key=lambda share: abs(len(episodes(states, going_on(share))) - sent))
        rules = {"Forecast": by_forecast, "Goes on": going_on(0.5), "Goes on, as many alerts": going_on(share)}
        warnings += [[run, name, *alert_scores(states, rule)] for name, rule in rules.items()]
        chances = [(alert.tenths, one.days_to_sharp_move(alert.way)) for one, alert in episodes(states, by_forecast)]
        notes.append(f"{run}: the mean chance given was {np.mean([tenths for tenths, _ in chances]):.1f} in 10")
        notes.append(f"{run}: {len(episodes(states, by_fact))} sharp moves were told as facts")
        notes.append(f"{run}: alerts a week, {watchlist_rates(states, series)}")
        onions = [
            one
            for one in states
            if one.prices.commodity == "Onion" and one.prices.state in ("Maharashtra", "Karnataka")
        ]
        told = episodes(onions, lambda night: alerts.across_state(night.prices))
        notes += [f"{night.prices.origin} {alert.sentence(Language('en'))}" for night, alert in told]
    print_table(
        ["Run", "Of", "Forecasts", "Error, 7 days", "Error, 30 days", "WQL / last price's", "In range"], forecasts
    )
    print_table(["Run", "Rule", "Alerts", "Came true", "Large moves caught", "Median days early"], warnings)
    print("\n".join(notes))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or list(REPORTED))
