"""Daily weather from Open-Meteo's archive. The data is CC BY 4.0; the free service is for non-commercial use."""

from datetime import date
from typing import Any

import polars as pl

from kalbhav.runtime.settings import Settings
from kalbhav.sources.services.caller import Caller

# Open-Meteo's names, and those of the covariates they become.
VARIABLES = {"precipitation_sum": "rain_mm", "temperature_2m_max": "max_temp_c", "temperature_2m_min": "min_temp_c"}
_PAID_URL = "https://customer-archive-api.open-meteo.com/v1/archive"


def counted_calls(first_day: date, last_day: date) -> float:
    """How many calls the service counts a request for one place as."""
    return max(1, len(VARIABLES) / 10 * ((last_day - first_day).days + 1) / 14)


def address(settings: Settings) -> str:
    """A paid plan has a host of its own, unless the operator names another."""
    is_paid = settings.weather_key.get_secret_value() and "weather_url" not in settings.model_fields_set
    return _PAID_URL if is_paid else settings.weather_url


class OpenMeteo(Caller):
    name = "Open-Meteo"
    pause_seconds = 0.2  # for each counted call; it allows 600 a minute

    def read_place(self, latitude: float, longitude: float, first_day: date, last_day: date) -> pl.DataFrame:
        """`date` and a column for each variable. The newest days, which it may not have yet, are left out."""

        def read(document: dict[str, Any]) -> pl.DataFrame:
            daily = document["daily"]
            return pl.DataFrame(
                [pl.Series("date", daily["time"], pl.String).str.to_date("%Y-%m-%d")]
                + [pl.Series(name, daily[variable], pl.Float64) for variable, name in VARIABLES.items()]
            )

        query = {
            "latitude": latitude,
            "longitude": longitude,
            "start_date": first_day.isoformat(),
            "end_date": last_day.isoformat(),
            "daily": ",".join(VARIABLES),
            "timezone": "Asia/Kolkata",
        }
        if key := self._settings.weather_key.get_secret_value():
            query["apikey"] = key
        days = self._call(address(self._settings), read, query=query, weight=counted_calls(first_day, last_day))
        return days.filter(pl.col("date").is_between(first_day, last_day)).drop_nulls()
