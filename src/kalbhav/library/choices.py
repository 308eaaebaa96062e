"""A model as a caller gives it: by name, as a class or as an object."""

import inspect
from typing import Any, NamedTuple

from kalbhav.models import Model, create_model
from kalbhav.models.registry import MODELS, as_model
from kalbhav.runtime.errors import KalbhavError


class Choice(NamedTuple):
    name: str
    model: Model
    is_named: bool  # so that `create_model` can make it again


def choose(model: Any, settings: dict[str, Any] | None = None) -> Choice:
    if isinstance(model, str):
        return Choice(model, create_model(model, settings), True)
    if inspect.isclass(model):
        model = model(**(settings or {}))
    elif settings:
        raise KalbhavError("settings= goes with a model's name. Give an object its settings when you make it.")
    try:
        inspect.signature(model.predict).bind("history", "series")
    except (AttributeError, TypeError) as error:
        raise KalbhavError(
            f"A {type(model).__name__} is not a model. Give an object with a method predict(history, series), or one "
            f"of {', '.join(MODELS)}."
        ) from error
    return Choice(type(model).__name__, as_model(model), False)
