"""What a release must pass to go live."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kalbhav.outlook import BY_FALLBACK, Outlook
from kalbhav.release.folder import newest_quote
from kalbhav.runtime.horizon import MEDIAN
from kalbhav.runtime.settings import Settings

# Single series do move this much, but only a broken model says so of many, and for the very next day.
_WILD_FACTOR = 3
_WILD_SHARE = 0.05
_FALLBACK_RISE = 0.5
_REBUILT_SERIES = 50
# No market moves this far in a night, but a slip of the unit does.
_SLIP_FACTOR = 7
_SLIP_SHARE, _FEWEST_SLIPS = 0.1, 3  # of all series
_SLIPS_OF_A_CROP = 10  # where they are most of its series
_SILENT_DAYS = 7  # a weekly market is silent for six


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    finding: str


def run_checks(outlook: Outlook, live: Outlook | None, settings: Settings, accept_levels: bool = False) -> list[Check]:
    return [
        _fresh(outlook, settings),
        _no_collapse(outlook, live, settings),
        _steady(outlook, live, accept_levels),
        _sound(outlook, live),
    ]


def thin_feed(outlook: Outlook) -> str | None:
    """What to report if most series have fallen silent. It holds nothing back: the rest still need their forecasts."""
    days = (pl.lit(outlook.origin) - pl.col("last_day")).dt.total_days() - 1
    official = outlook.series.filter("official").select(days=days)
    silent = official.filter(pl.col("days") >= _SILENT_DAYS)
    if 2 * len(silent) <= len(official):
        return None
    return (
        f"{len(silent):,} of {len(official):,} series have had no quote for {silent.min().item()} days or more, so "
        "their forecasts rest on old prices. Check that their states and commodities are still fetched or imported."
    )


def _fresh(outlook: Outlook, settings: Settings) -> Check:
    newest = newest_quote(outlook)
    age = (outlook.origin - newest).days
    finding = f"the newest quote is of {newest}, {age} d before the origin; the limit is {settings.max_age_days} d"
    return Check("fresh", age <= settings.max_age_days, finding)


def _no_collapse(outlook: Outlook, live: Outlook | None, settings: Settings) -> Check:
    count, before = len(outlook.series), len(live.series) if live else 0
    passed = count >= settings.min_series_share * before
    finding = f"{count:,} series" + (f", against {before:,} in the live release" if live else "")
    remedy = "" if passed else ". If that is as it should be, run `kalbhav daily` again with --accept-fewer"
    return Check("no collapse", passed, finding + remedy)


def _steady(outlook: Outlook, live: Outlook | None, accepted: bool) -> Check:
    """Each series' last price against the live release's or, where there is none, against its own recent median."""
    series = outlook.series.select("series_id", "commodity", "last_price")
    if live:
        series = series.join(live.series.select("series_id", before="last_price"), on="series_id")
    else:
        recent = pl.Series(outlook.recent_prices, nan_to_null=True).arr.median()
        series = series.with_columns(before=recent)
    move = pl.col("last_price") / pl.col("before")
    slips = (~move.is_between(1 / _SLIP_FACTOR, _SLIP_FACTOR)).sum().alias("slips")
    crops = series.group_by("commodity").agg(slips, pl.len()).filter(pl.col("slips") > 0)
    count = int(crops["slips"].sum())
    suspect = (
        2 * count > len(series)
        or (count >= _FEWEST_SLIPS and count > _SLIP_SHARE * len(series))
        or len(crops.filter(pl.col("slips") >= _SLIPS_OF_A_CROP, 2 * pl.col("slips") > pl.col("len"))) > 0
    )
    finding = f"{count:,} of {len(series):,} series stand more than {_SLIP_FACTOR} times above or below " + (
        "their price in the live release" if live else "their recent prices"
    )
    passed = accepted or not suspect
    if not passed:
        most = crops.sort("slips", "commodity", descending=[True, False])["commodity"].head(3)
        finding += (
            f", chiefly of {', '.join(most)}. If a unit was wrong, see `kalbhav imports` and `kalbhav undo`. "
            "If the new prices are right, run `kalbhav daily` again with --accept-levels"
        )
    return Check("steady levels", passed, finding)


def _sound(outlook: Outlook, live: Outlook | None) -> Check:
    quantiles, chances = outlook.quantiles, outlook.chance_of_rise
    move = quantiles[:, 0, MEDIAN] / outlook.series["last_price"].to_numpy()
    wild = np.mean((move > _WILD_FACTOR) | (move < 1 / _WILD_FACTOR))
    fallback = _fallback_share(outlook)
    # A young archive has little but fallbacks, and labelled fallbacks are better than no page.
    model_fell_silent = live is not None and fallback > _fallback_share(live) + _FALLBACK_RISE
    faults = {
        "some are missing, infinite or not above zero": not (np.isfinite(quantiles) & (quantiles > 0)).all(),
        "some are out of order": (np.diff(quantiles) < 0).any(),
        "some chances are not between 0 and 1": not ((chances >= 0) & (chances <= 1)).all(),
        f"{wild:.0%} of series are to move more than {_WILD_FACTOR}-fold on the first day": wild > _WILD_SHARE,
        f"the model had no answer for {fallback:.0%} of series": model_fell_silent,
        "some do not follow from their stored cases": not _rests_on_its_cases(outlook),
    }
    found = [fault for fault, present in faults.items() if present]
    return Check("sound quantiles", not found, "; ".join(found) or "positive, in order and near the last prices")


def _fallback_share(outlook: Outlook) -> float:
    return len(outlook.series.filter(method=BY_FALLBACK)) / len(outlook.series)


def _rests_on_its_cases(outlook: Outlook) -> bool:
    if outlook.case_share < 1:
        return True
    rows = range(0, len(outlook.series), -(-len(outlook.series) // _REBUILT_SERIES))
    return all(
        np.allclose(evidence.quantiles(), outlook.quantiles[row], rtol=1e-4, atol=0.01)
        for row in rows
        if (evidence := outlook.evidence(row))
    )
