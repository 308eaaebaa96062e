"""The Python interface: `kalbhav.Forecaster`, `forecast`, `cross_validate` and `plot`."""

from typing import Any


def __getattr__(name: str) -> Any:
    """`forecast` was released here too. It loads on first use, since the commands import a part of this package."""
    if name != "forecast":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from kalbhav.library.forecaster import forecast

    return forecast
