"""Published forecasts, their track record and the status. Reading any of them changes nothing."""

from kalbhav.release.folder import Release
from kalbhav.release.live import live_release, live_release_id
from kalbhav.release.status import status
from kalbhav.release.track_record import TRACKED_DAYS, PastForecast, Score, overall_record, series_record

__all__ = [
    "TRACKED_DAYS",
    "PastForecast",
    "Release",
    "Score",
    "live_release",
    "live_release_id",
    "overall_record",
    "series_record",
    "status",
]
