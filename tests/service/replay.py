"""Plays a table of quotes back through the loopback server, a night at a time."""

from datetime import datetime, time, timedelta
from unittest.mock import patch

import polars as pl

from kalbhav.archive import Archive
from kalbhav.runtime import clock
from kalbhav.runtime.settings import load_settings
from kalbhav.service.night import run_night

RENAMED_STATE = "maharashtra"
# Of 20 market-days, this many are reported on the day, and one, two and three days late.
_DELAYS = [0] * 12 + [1] * 3 + [2] * 3 + [3] * 2


def with_rename(quotes, first_day):
    """From that day on, one state's markets are published under new names."""
    renamed = (pl.col("date") >= first_day) & (pl.col("state").str.to_lowercase() == RENAMED_STATE)
    return quotes.with_columns(market=pl.when(renamed).then(pl.col("market") + " APMC").otherwise("market"))


def replay(home, services, quotes, first_night, last_night):
    """Import the quotes before the first night, then yield each night's day and report. No rows means an outage."""
    Archive(home).add(quotes.filter(pl.col("date") < first_night))
    trading_days = set(quotes["date"].unique())
    delay = pl.lit(pl.Series(_DELAYS)).gather(pl.struct("market", "date").hash(seed=0) % len(_DELAYS))
    served = quotes.filter(pl.col("date") >= first_night - timedelta(days=14)).with_columns(
        reported=pl.min_horizontal(pl.col("date") + pl.duration(days=delay), max(trading_days)),
    )
    for day in pl.date_range(first_night, last_night, eager=True):
        services.down = {} if day in trading_days else dict.fromkeys(["data_gov", "agmarknet"], (503, ""))
        services.data_gov.today, services.data_gov.quotes = day, served.filter(pl.col("reported") <= day)
        with patch.object(clock, "now", return_value=datetime.combine(day, time(20), clock.INDIA)):
            report = run_night(home, load_settings(home))
        yield day, report


def series_of(home):
    return Archive(home).series().sort("series_id", "ts").collect()
