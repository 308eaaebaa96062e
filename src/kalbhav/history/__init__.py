"""All that was known before an origin. It is a model's only view of the data."""

from kalbhav.history.gaps import last_quotes
from kalbhav.history.known import (
    SERIES_SCHEMA,
    VALUE_COLUMNS,
    Covariates,
    FrameSource,
    History,
    Panel,
    PriceSource,
    describe_series,
)

__all__ = [
    "SERIES_SCHEMA",
    "VALUE_COLUMNS",
    "Covariates",
    "FrameSource",
    "History",
    "Panel",
    "PriceSource",
    "describe_series",
    "last_quotes",
]
