"""The operator's settings: `settings.toml` in the home folder, overridden by KALBHAV_* environment variables."""

import tomllib
from contextlib import suppress
from datetime import datetime, time
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home

ENVIRONMENT_PREFIX = "KALBHAV_"
SECRET_SETTINGS = ("data_gov_key", "weather_key", "report_to", "sheet_to", "database_url")


def _as_list(value: Any) -> Any:
    """A lone text is a list of one, and empty texts are no entries."""
    entries = [value] if isinstance(value, str) else value
    return [entry for entry in entries if str(entry).strip()] if isinstance(entries, list) else entries


def _by_language(value: Any) -> Any:
    """Addresses with no language named get the pages'."""
    return value if isinstance(value, dict) else {"": value}


def _as_time_of_day(value: Any) -> time:
    """Pydantic would read 20 as seconds after midnight, and take a zone that is never used."""
    for spelling in ("%H:%M", "%H:%M:%S"):
        with suppress(ValueError):
            return datetime.strptime(str(value).strip(), spelling).time()
    raise ValueError('write India\'s time on the 24-hour clock, as "20:00"')


_OneOrMore = BeforeValidator(_as_list)
_Secret = Annotated[SecretStr, BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value)]
_Address = Annotated[str, Field(pattern=r"^https?://[^\s/]+\S*$")]


class Settings(BaseSettings):
    """docs/settings.md describes each one."""

    model_config = SettingsConfigDict(
        env_prefix=ENVIRONMENT_PREFIX, env_ignore_empty=True, extra="forbid", frozen=True, hide_input_in_errors=True
    )

    states: Annotated[list[str], _OneOrMore] = []
    commodities: Annotated[list[str], _OneOrMore] = []
    language: str = "en"
    data_gov_key: _Secret = SecretStr("")
    weather_key: _Secret = SecretStr("")
    report_to: Annotated[list[_Secret], _OneOrMore] = []
    sheet_to: Annotated[dict[str, Annotated[list[_Secret], _OneOrMore]], BeforeValidator(_by_language)] = {}
    database_url: _Secret = SecretStr("")

    agmarknet: bool = True
    weather: bool = False
    reread_days: int = Field(7, ge=1, le=60)
    run_at: Annotated[time, BeforeValidator(_as_time_of_day)] = time(20)

    model: str = "analog"
    model_settings: dict[str, Any] = {}
    retrain_days: int = Field(7, ge=1)

    max_age_days: int = Field(4, ge=1)
    min_series_share: float = Field(0.7, ge=0, le=1)
    release_budget_mb: int = Field(1000, ge=0)
    track_record_months: int = Field(6, ge=3)

    data_gov_url: _Address = "https://api.data.gov.in/resource"
    agmarknet_url: _Address = "https://api.agmarknet.gov.in/v1"
    weather_url: _Address = "https://archive-api.open-meteo.com/v1/archive"
    timeout_seconds: float = Field(60, gt=0, le=3600)
    pause_factor: float = Field(1, ge=0, le=1000)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def written_settings(home: Home) -> dict[str, Any]:
    try:
        written = tomllib.loads(home.settings.read_text(encoding="utf-8-sig")) if home.settings.exists() else {}
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise KalbhavError(
            f"{home.settings} cannot be read: {error}. Mend that line (text needs straight quotes; true and false "
            "are in lower case) and save the file as UTF-8."
        ) from None
    if unknown := [name for name in written if name not in Settings.model_fields]:
        raise KalbhavError(
            f"{home.settings} has no setting called {unknown[0]!r}. Choose from: {', '.join(Settings.model_fields)}."
        )
    return written


def load_settings(home: Home) -> Settings:
    """The defaults where there is no file. No error shows a value, since it may be a key."""
    try:
        return Settings(**written_settings(home))
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise KalbhavError(
            f"The setting {name} is wrong: {fault['msg'].removeprefix('Value error, ')}. "
            f"Mend it in {home.settings}, or in {ENVIRONMENT_PREFIX}{name.upper()} if that is set."
        ) from None
    except SettingsError as error:
        raise KalbhavError(
            f'A {ENVIRONMENT_PREFIX} variable cannot be read: {error}. Write a list as JSON, such as ["Odisha"].'
        ) from None
