"""Models by name. Each is imported only when asked for."""

import inspect
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from kalbhav.models.base import Model
from kalbhav.runtime.errors import KalbhavError

DEFAULT_MODEL = "analog"
CALIBRATED_SUFFIX = "+calibrated"

# Within this package, so that a name cannot reach code that the import contract keeps from it.
_PLACES = {
    "analog": "analog:Analog",
    "last_value": "baselines.last_value:LastValue",
    "seasonal_naive": "baselines.seasonal_naive:SeasonalNaive",
    "ets_lite": "baselines.ets_lite:EtsLite",
    "lightgbm": "baselines.boosted:BoostedQuantiles",
    "rfnn": "rfnn.model:Rfnn",
    "chronos2": "pretrained.chronos:Chronos2",
    "chronos2_group": "pretrained.chronos:Chronos2Group",
    "chronos2_ft_a": "pretrained.chronos_tuned:Chronos2Tuned",
    "chronos2_ft_b": "pretrained.chronos_tuned:Chronos2GroupTuned",
    "chronos2_ft_c": "pretrained.chronos_tuned:Chronos2CovariateTuned",
    "timesfm25": "pretrained.timesfm:TimesFm",
    "tirex": "pretrained.tirex:Tirex",
    "ensemble": "ensemble:Ensemble",
}
MODELS = {name: f"{__package__}.{place}" for name, place in _PLACES.items()}


def create_model(name: str, settings: dict[str, Any] | None = None) -> Model:
    """An unfitted model: one of MODELS or a user's `package.module:Class`, with `+calibrated` after it if wanted."""
    if name.endswith(CALIBRATED_SUFFIX):
        from kalbhav.models.calibrated import Calibrated

        return Calibrated(create_model(name.removesuffix(CALIBRATED_SUFFIX), settings))
    model_class = _find_class(name)
    try:
        inspect.signature(model_class).bind(**(settings or {}))
    except TypeError as error:
        known = ", ".join(inspect.signature(model_class).parameters) or "none"
        raise KalbhavError(f"Cannot set up the model {name}: {error}. Its settings are: {known}.") from error
    return as_model(model_class(**(settings or {})))


def as_model(model: Any) -> Model:
    """From any object with a model's `predict`."""
    return model if isinstance(model, Model) else _Adopted(model)


def _find_class(name: str) -> Any:
    module_name, _, class_name = MODELS.get(name.lower(), name).partition(":")
    if not module_name or not class_name or module_name.startswith("."):
        raise KalbhavError(
            f"There is no model {name!r}. Choose from {', '.join(MODELS)}, or give your own as package.module:Class."
        )
    if name.lower() in MODELS:
        return getattr(import_module(module_name), class_name)
    # As `python -m` would, find a module that lies in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        model_class = getattr(import_module(module_name), class_name)
    except (ImportError, AttributeError) as error:
        raise KalbhavError(
            f"Cannot load the model {name}: {error}. Install its package or run from the folder that holds it."
        ) from error
    if not callable(model_class) or inspect.isabstract(model_class) or not hasattr(model_class, "predict"):
        raise KalbhavError(f"{name} is not a model. Name a class with a method predict(history, series).")
    return model_class


class _Adopted(Model):
    """A user's class that has the methods of a model without inheriting them."""

    def __init__(self, model: Any) -> None:
        self._model = model
        for method in ("fit", "settings", "save", "load", "imputed_prices"):
            if callable(getattr(model, method, None)):
                setattr(self, method, getattr(model, method))

    def predict(self, history: Any, series: Any) -> Any:
        return self._model.predict(history, series)
