"""Thirty-day forecasts of India's mandi prices, with the past cases behind them."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from kalbhav.moved import MOVED, MovedModules

if TYPE_CHECKING:
    from kalbhav.library.forecaster import Forecaster, forecast
    from kalbhav.library.plots import plot
    from kalbhav.library.validation import cross_validate
    from kalbhav.sources.files import read_quotes

__version__ = "0.1.0"
__all__ = ["Forecaster", "__version__", "cross_validate", "forecast", "plot", "read_quotes"]

# Loaded on first use, so that the command line starts quickly.
_HOMES = {
    "Forecaster": "kalbhav.library.forecaster",
    "cross_validate": "kalbhav.library.validation",
    "forecast": "kalbhav.library.forecaster",
    "plot": "kalbhav.library.plots",
    "read_quotes": "kalbhav.sources.files",
}

sys.meta_path.insert(0, MovedModules())


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> Any:
    if name in MOVED:
        return import_module(f"kalbhav.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'kalbhav' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
