"""`covariates.toml`: what the user says about each table."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.containers.opening import naming

DESCRIPTION_FILE = "covariates.toml"
_VERSION = 1

PeriodName = Literal["day", "week", "month", "quarter", "year"]
Role = Literal["date", "month", "year", "state", "district", "market", "commodity", "latitude", "longitude"]
_Days = Annotated[int, Field(ge=0, le=3660)]


class Description(BaseModel):
    """One `[[table]]`. What is None is assumed from the table."""

    model_config = ConfigDict(extra="forbid", strict=True)

    file: str
    name: str | None = None
    skip: bool = False
    values: list[str] | None = Field(default=None, min_length=1)
    period: PeriodName | None = None
    lag_days: _Days | None = None
    stale_days: _Days | None = None
    within_km: float = Field(default=80, ge=0)  # half the diagonal of a one-degree cell is 79 km at most
    columns: dict[Role, str] = {}
    where: dict[str, str] = {}
    commodities: dict[str, str] = {}


class _Document(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    format: int = _VERSION
    table: list[Description] = []


def read_descriptions(folder: Path) -> list[Description]:
    path = folder / DESCRIPTION_FILE
    if not path.exists():
        return []
    with naming(path):
        try:
            document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            if isinstance(version := document.get("format"), int) and version > _VERSION:
                raise KalbhavError(f"It has format {version}, from a newer kalbhav. Upgrade kalbhav.")
            return _Document.model_validate(document).table
        except tomllib.TOMLDecodeError as error:
            raise KalbhavError(f"It is not valid TOML: {error}. Mend that line.") from error
        except ValidationError as error:
            fault = error.errors()[0]
            place = " ".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
            raise KalbhavError(
                f"At {place}: {fault['msg'].lower()}. Each [[table]] takes: {', '.join(Description.model_fields)}."
            ) from error
