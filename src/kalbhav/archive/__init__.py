"""Stores quotes as published, and makes clean series of them."""

from kalbhav.archive.in_memory import history_from_quotes
from kalbhav.archive.news import Added
from kalbhav.archive.store import Archive

__all__ = ["Added", "Archive", "history_from_quotes"]
