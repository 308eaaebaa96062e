"""One crop in one market: its forecast, the cases behind it, and how earlier ones fared."""

from collections.abc import Sequence
from datetime import date

from kalbhav.answers import facts
from kalbhav.answers.catalog import Catalog, Listing
from kalbhav.release import TRACKED_DAYS, Score, overall_record, series_record
from kalbhav.runtime.home import Home
from kalbhav.web import charts
from kalbhav.web.rendering import Page

_NEIGHBOURS = 5
_NEARBY_KM = 150
_A_WEEK = 7
_CASES = 3
_BARS = 16


def forecast(catalog: Catalog, listing: Listing, today: date) -> Page:
    outlook = catalog.outlook
    rows = [facts.day_ahead(outlook, listing, today, days) for days in facts.DAYS_AHEAD]
    values = {
        "listing": listing,
        "rows": rows,
        "counted_from": facts.counted_from(outlook, today),
        "chart": charts.fan_chart(outlook, listing, rows),
        "arrivals": facts.arrivals(outlook, listing),
        "trading_days": facts.trading_days(outlook, listing),
        "neighbours": catalog.neighbours(listing, _NEIGHBOURS, _NEARBY_KM),
        "similar": [other for other in map(catalog.series, listing.similar_series) if other],
    }
    return Page("forecast", f"forecast/{listing.slug}.html", values)


def why(catalog: Catalog, listing: Listing, today: date) -> Page:
    values: dict[str, object] = {"listing": listing, "tenths": None, "spellings": catalog.spellings}
    if evidence := catalog.outlook.evidence(listing.row):
        step = facts.day_ahead(catalog.outlook, listing, today, _A_WEEK).step
        shares = facts.outcome_shares(evidence, step)
        cases = facts.telling_cases(evidence, step, facts.apportion(shares, _CASES))
        values["tenths"] = facts.apportion(shares, 10)
        values["pictures"] = [charts.case_picture(case, step) for case in cases]
    return Page("why", f"why/{listing.slug}.html", values)


def record(home: Home, listing: Listing, overall: Sequence[Score] | None = None) -> Page:
    forecasts = series_record(home, listing.series_id)
    scored = {days: [past for past in forecasts if past.days_ahead == days and past.price] for days in TRACKED_DAYS}
    tallies = [(days, sum(bool(past.hit) for past in pasts), len(pasts)) for days, pasts in scored.items() if pasts]
    days_shown = _A_WEEK if scored[_A_WEEK] else next((days for days, *_ in tallies), _A_WEEK)
    shown = scored[days_shown][-_BARS:]
    values = {
        "listing": listing,
        "tallies": tallies,
        "days_shown": days_shown,
        "shown": shown,
        "chart": charts.record_chart(shown) if shown else None,
        "overall": overall_record(home) if overall is None else overall,
    }
    return Page("record", f"record/{listing.slug}.html", values)
