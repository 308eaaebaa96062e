"""What a price is for. Agmarknet heads every price "per quintal", but animals are sold by the head."""

from functools import cache
from typing import Literal

from kalbhav.names.spelling import plain

Unit = Literal["quintal", "head", "piece"]

_LIVESTOCK = "Bull; Calf; Cow; Goat; He Buffalo; Ox; Pigs; Ram; She Buffalo; She Goat; Sheep"
_UNITS: dict[str, Unit] = {plain(name): "head" for name in _LIVESTOCK.split(";")}
# Some markets weigh these and others count them. No quintal of them costs as little as the limit.
_UNITS_IF_CHEAP: dict[str, Unit] = {"cock": "head", "duck": "head", "hen": "head", "egg": "piece"}
_CHEAP_RUPEES = 1500

_plain = cache(plain)


def unit_of(commodity: str, price: float) -> Unit:
    name = _plain(commodity)
    return _UNITS_IF_CHEAP[name] if name in _UNITS_IF_CHEAP and price < _CHEAP_RUPEES else _UNITS.get(name, "quintal")
