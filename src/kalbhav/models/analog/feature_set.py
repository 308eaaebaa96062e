"""Named features, each with what the network must know about it."""

from enum import IntFlag, auto

import numpy as np

_SMALLEST_SIZE = 0.002
# Moves of log price beyond this count for less and less.
_LARGE_MOVE = 0.3


class Trait(IntFlag):
    NONE = 0
    # It changes sign if all prices are mirrored, so that rises become falls.
    SIGNED = auto()
    # It is much the same for all markets on a day, so years of data hold few independent examples of it.
    SHARED = auto()
    # Many archives lack it.
    OPTIONAL = auto()


class FeatureSet:
    def __init__(self) -> None:
        self.values: dict[str, np.ndarray] = {}  # each (moments,); NaN is "not known"
        self.traits: dict[str, Trait] = {}

    def add(self, name: str, values: np.ndarray, traits: Trait = Trait.NONE) -> None:
        self.values[name], self.traits[name] = values.astype(np.float32, copy=False), traits

    def add_move(self, name: str, move: np.ndarray, traits: Trait = Trait.NONE) -> None:
        """A difference of log prices."""
        self.add(name, np.arcsinh(move / _LARGE_MOVE), traits | Trait.SIGNED)

    def add_size(self, name: str, size: np.ndarray, traits: Trait = Trait.NONE) -> None:
        """How large such differences are."""
        self.add(name, np.log(size + _SMALLEST_SIZE), traits)

    def matrix(self, names: list[str]) -> np.ndarray:
        """(moments, names), with NaN for a name that is not here."""
        unknown = np.full(len(next(iter(self.values.values()))), np.nan)
        return np.stack([self.values.get(name, unknown) for name in names], axis=1, dtype=np.float32)
