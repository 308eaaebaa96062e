"""The nightly run: fetching, releases, scores, reports, the schedule and backups."""

from kalbhav.service.publishing import publish

__all__ = ["publish"]
