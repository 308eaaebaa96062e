from dataclasses import asdict, dataclass, fields
from math import inf
from typing import Any

from kalbhav.models.base import Model
from kalbhav.runtime.errors import KalbhavError

_MAY_BE_ZERO = ("seed", "drift", "damping", "growth")


@dataclass(eq=False)
class Tunable(Model):
    """A model whose fields are its settings, all of them positive numbers."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value, whole, zero = getattr(self, field.name), field.type is int, field.name in _MAY_BE_ZERO
            if not (isinstance(value, int if whole else int | float) and (0 < value < inf or (zero and value == 0))):
                raise KalbhavError(
                    f"The setting {field.name} cannot be {value!r}. Give a {'whole ' * whole}number "
                    f"{'from' if zero else 'above'} 0, such as {field.default}."
                )

    def settings(self) -> dict[str, Any]:
        return asdict(self)
