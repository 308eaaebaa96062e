"""The status page, and the pages that only say one thing."""

from datetime import datetime

from kalbhav import release
from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import N_
from kalbhav.release.folder import newest_quote
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.web.rendering import Page, Refusal

UNPUBLISHED = N_("No forecasts have been published yet. Please come back later.")


def status(home: Home, catalog: Catalog | None, failing: bool = False) -> Page:
    try:
        run, overall, logs_read = release.status(home)["last_run"], release.overall_record(home), True
    except KalbhavError:  # the release's watcher meets the same fault, and logs it
        run, overall, logs_read = None, [], False
    values = {
        "catalog": catalog,
        "failing": failing or not logs_read,
        "logs_read": logs_read,
        "newest_quote": catalog and newest_quote(catalog.outlook),
        "run": run,
        "started_at": run and datetime.fromisoformat(run["started_at"]).astimezone(clock.INDIA),
        "overall": overall,
    }
    return Page("status", "status.html", values)


def offline() -> Page:
    message = N_("This page needs the network. Your saved crops still open.")
    return Page("notice", "offline.html", {"message": message, "values": {}, "for_operator": False})


def refused(refusal: Refusal) -> Page:
    values = {"message": refusal.message, "values": refusal.values, "for_operator": refusal.message == UNPUBLISHED}
    return Page("notice", "index.html", values, refusal.status)
