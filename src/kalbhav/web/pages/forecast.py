"""One crop in one market: its forecast, the cases behind it, and how earlier ones fared."""

from collections.abc import Sequence
from datetime import date

from kalbhav.answers import facts
from kalbhav.answers.catalog import Catalog, Listing
from kalbhav.answers.reasons import reasons_of
from kalbhav.answers.why import crop_shares, outcomes, telling_cases
from kalbhav.release import TRACKED_DAYS, Score, overall_record, series_record
from kalbhav.runtime.home import Home
from kalbhav.web import charts
from kalbhav.web.pages import season
from kalbhav.web.rendering import Page

_NEIGHBOURS = 5
_NEARBY_KM = 150
_CASES = 3
_BARS = 16


def forecast(catalog: Catalog, listing: Listing, today: date, site: str | None = None) -> Page:
    """`site` is the address of its root, for a message's link. Where it is not known, the script adds the link."""
    outlook = catalog.outlook
    rows = [facts.day_ahead(outlook, listing, today, days) for days in facts.DAYS_AHEAD]
    values = {
        "listing": listing,
        "rows": rows,
        "site": site,
        "chart": charts.fan_chart(outlook, listing, rows),
        "arrivals": facts.arrivals(outlook, listing),
        "trading_days": facts.trading_days(outlook, listing),
        "neighbours": catalog.neighbours(listing, _NEIGHBOURS, _NEARBY_KM),
        "similar": [other for other in map(catalog.series, listing.similar_series) if other],
    }
    return Page("forecast", f"forecast/{listing.slug}.html", values | season.summary(catalog, listing))


def why(catalog: Catalog, listing: Listing, today: date) -> Page:
    outlook = catalog.outlook
    values: dict[str, object] = {"listing": listing, "outcomes": None, "spellings": catalog.spellings}
    values["reasons"] = reasons_of(outlook, listing.row)
    if evidence := outlook.evidence(listing.row):
        week, recent_ratios = outcomes(evidence), outlook.recent_prices[listing.row] / listing.last_price
        values |= {
            "outcomes": week,
            "week": facts.day_ahead(outlook, listing, today, facts.A_WEEK),
            "crop_shares": crop_shares(evidence, listing.crop.name),
            "pictures": [
                charts.case_picture(*told, recent_ratios)
                for told in telling_cases(evidence, listing.crop.name, week.tenths, _CASES)
            ],
        }
    return Page("why", f"why/{listing.slug}.html", values)


def record(home: Home, listing: Listing, overall: Sequence[Score] | None = None) -> Page:
    forecasts = series_record(home, listing.series_id)
    scored = {days: [past for past in forecasts if past.days_ahead == days and past.price] for days in TRACKED_DAYS}
    tallies = [(days, sum(bool(past.hit) for past in pasts), len(pasts)) for days, pasts in scored.items() if pasts]
    days_shown = facts.A_WEEK if scored[facts.A_WEEK] else next((days for days, *_ in tallies), facts.A_WEEK)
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
