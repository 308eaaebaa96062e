"""Stores quotes as published, and makes clean series of them."""

from kalbhav.archive.in_memory import history_from_quotes
from kalbhav.archive.store import Added, Archive

__all__ = ["Added", "Archive", "history_from_quotes"]
