"""A fact from the archive that moves a forecast."""

from dataclasses import dataclass
from typing import Literal

# What a model can say that it went by.
Influence = Literal["own", "gap", "state", "nation", "season", "long_run", "arrivals"]
ReasonCode = Literal[
    "odd_quote",
    "own_level",
    "gap",
    "state_week",
    "state_month",
    "nation_week",
    "nation_month",
    "season",
    "long_run",
    "arrivals",
]

MOST_REASONS = 3


@dataclass(frozen=True, slots=True)
class Reason:
    """docs/forecasting.md says how each fact is measured."""

    code: ReasonCode
    effect: float  # by what share it moves the median
    change: float  # the fact: by what share the thing has moved, or lies above its usual
    years: int | None = None  # for a season: in how many years it went that way
    of_years: int | None = None
