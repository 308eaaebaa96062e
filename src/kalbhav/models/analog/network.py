"""A small quantile network in NumPy. Its outputs say which cases are alike; they are not the forecast."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

# The network predicts these levels of the log price change over each of these runs of days.
LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.9], dtype=np.float32)
SPAN_EDGES = (0, 3, 7, 13, 21, 30)
SPANS = len(SPAN_EDGES) - 1


@dataclass(frozen=True, eq=False)
class Network:
    layers: list[np.ndarray]  # each (inputs + 1, outputs), with the bias last

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """(n, SPANS, LEVELS), in the precision of the inputs."""
        return _forward(self.layers, inputs)[-1].reshape(len(inputs), SPANS, len(LEVELS))


def _forward(layers: list[np.ndarray], inputs: np.ndarray) -> list[np.ndarray]:
    activations = [inputs]
    for layer in layers:
        values = activations[-1] @ layer[:-1]
        values += layer[-1]
        activations.append(values if layer is layers[-1] else np.maximum(values, 0, out=values))
    return activations
