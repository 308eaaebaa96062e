"""Keeping a table of weather at the markets in the home's covariates."""

from datetime import date, timedelta
from itertools import accumulate

import polars as pl

from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.runtime.progress import track
from kalbhav.runtime.settings import Settings
from kalbhav.sources.services.open_meteo import OpenMeteo, counted_calls
from kalbhav.tables.writing import write_table

WEATHER_FILE = "open_meteo.parquet"

_CELL_DEGREES = 0.5  # markets within about 50 km share their weather
_FIRST_DAYS = 730
# It allows 5,000 counted calls an hour and 10,000 a day. Places beyond this wait for the next run.
_CALLS_A_RUN = 4000
_PLACE = ["latitude", "longitude"]


def fetch_weather(home: Home, settings: Settings, series: pl.DataFrame) -> str:
    """Add the days that each place lacks, and say what was done. Stored days never change."""
    path = home.covariates / WEATHER_FILE
    tables = [pl.read_parquet(path, glob=False)] if path.exists() else []
    last_day = clock.today() - timedelta(days=1)
    newest = {
        (lat, lon): day
        for table in tables
        for lat, lon, day in table.group_by(_PLACE).max().select(*_PLACE, "date").rows()
    }
    places = series.select((pl.col(_PLACE) / _CELL_DEGREES).round() * _CELL_DEGREES).drop_nulls().unique().rows()
    before_first = last_day - timedelta(days=_FIRST_DAYS)
    # Known places first, since keeping them current is cheap.
    due = sorted(((newest.get(place, before_first) + timedelta(days=1), place) for place in places), reverse=True)
    due = [(first_day, place) for first_day, place in due if first_day <= last_day]

    affordable = _affordable(due, last_day)
    added = []
    try:
        with OpenMeteo(settings) as client:
            for first_day, (latitude, longitude) in track(affordable, "Fetching weather"):
                days = client.read_place(latitude, longitude, first_day, last_day)
                added.append(days.with_columns(latitude=latitude, longitude=longitude))
    finally:
        if any(map(len, added)):
            write_table(pl.concat(tables + added).sort(*_PLACE, "date"), path)
    waiting = f"; {len(due) - len(affordable):,} more wait for the next run" * (len(due) > len(affordable))
    return f"Weather: {sum(map(len, added)):,} days added at {len(added):,} places{waiting}."


def _affordable(due: list[tuple[date, tuple]], last_day: date) -> list[tuple[date, tuple]]:
    spent = accumulate(counted_calls(first_day, last_day) for first_day, _ in due)
    return [request for request, calls in zip(due, spent, strict=True) if calls <= _CALLS_A_RUN]
