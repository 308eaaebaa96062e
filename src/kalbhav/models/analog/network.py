"""A small quantile network in NumPy, and its training by pinball loss."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kalbhav.models.analog.feature_set import Trait

# The network predicts these levels of the change in log price over each of these runs of days.
LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.9], dtype=np.float32)
SPAN_EDGES = np.array([0, 3, 7, 13, 21, 30])
SPANS = len(SPAN_EDGES) - 1

_HIDDEN = (128, 64)
_UNIT = 0.1  # of log price, in which the outputs are near 1
_BATCH = 256
_RATE = 3e-3
_WARM_UP_STEPS = 50
_DECAY = 0.4
_SPAN_WEIGHTS = np.array([1.5, 1.5, 1, 1, 1], dtype=np.float32)[:, None]
_KINK_SLOPE = 20  # the loss is rounded off over 1 / this, in _UNIT

# Years of prices hold only a handful of booms and crashes, which a network would learn by heart. So inputs are blurred,
# the shared ones heavily, and part of each batch is mirrored, which turns each boom into a crash as well.
_BLUR, _SHARED_BLUR = 0.1, 1.2
_MIRRORED = 0.4
# This share of each batch loses its optional inputs, so that the network works without them.
_BARE = 0.2


@dataclass(frozen=True, eq=False)
class Network:
    layers: list[np.ndarray]  # each (inputs + 1, outputs), with the bias last

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """(n, SPANS, LEVELS) changes in log price, in the precision of the inputs."""
        return _forward(self.layers, inputs)[-1].reshape(len(inputs), SPANS, len(LEVELS)) * _UNIT


def train_network(
    inputs: np.ndarray, traits: list[Trait], changes: np.ndarray, weights: np.ndarray, steps: int, seed: list[int]
) -> Network:
    """Adam with weight decay on (cases, 30) changes in log price, NaN where there was no trade."""
    random = np.random.default_rng(seed)
    signed, shared, optional = (
        np.array([trait in own for own in traits]) for trait in (Trait.SIGNED, Trait.SHARED, Trait.OPTIONAL)
    )
    mirror = np.where(signed, -1, 1).astype(np.float32)
    blur = random.standard_normal((32 * _BATCH, len(traits)), np.float32)
    blur *= np.where(shared, _SHARED_BLUR, _BLUR).astype(np.float32)
    mirrored, bare = round(_MIRRORED * _BATCH), slice(None, None, round(1 / _BARE))

    layers = _first_layers([len(traits), *_HIDDEN, SPANS * len(LEVELS)], random)
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step, batch in enumerate(random.choice(len(inputs), (steps, _BATCH), p=weights / weights.sum())):
        # Two random days of each span stand for it.
        days = random.integers(SPAN_EDGES[:-1], SPAN_EDGES[1:], (2, 1, SPANS))
        seen, targets = inputs[batch], changes[batch[:, None], days] / np.float32(_UNIT)  # (2, batch, SPANS)
        seen[bare] *= ~optional
        seen += blur[random.integers(len(blur) - _BATCH) :][:_BATCH]
        seen[:mirrored] *= mirror
        targets[:, :mirrored] *= -1

        rate = _RATE * min((step + 1) / _WARM_UP_STEPS, 1) * (1 - step / steps)
        for layer, gradient, mean, square in zip(layers, gradients(layers, seen, targets), means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer[:-1] *= 1 - rate * _DECAY
            layer -= rate * (1 - 0.99 ** (step + 1)) ** 0.5 * mean / (np.sqrt(square) + 1e-6)
    return Network(layers)


def gradients(layers: list[np.ndarray], inputs: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
    """Of the summed pinball loss against (draws, batch, SPANS) targets."""
    *activations, outputs = _forward(layers, inputs)
    excess = outputs.reshape(len(inputs), SPANS, len(LEVELS)) - targets[..., None]
    slopes = np.where(np.isnan(excess), 0, np.clip(excess * _KINK_SLOPE, -0.5, 0.5) + (0.5 - LEVELS))
    slope = (slopes.sum(axis=0) * _SPAN_WEIGHTS).reshape(len(inputs), -1)
    found = []
    for layer, activation in zip(layers[::-1], activations[::-1], strict=True):
        found.append(np.vstack([activation.T @ slope, slope.sum(axis=0)]))
        if layer is not layers[0]:
            slope = (slope @ layer[:-1].T) * (activation > 0)
    return found[::-1]


def _first_layers(sizes: list[int], random: np.random.Generator) -> list[np.ndarray]:
    layers = [
        np.vstack([random.normal(0, n**-0.5, (n, m)), np.zeros(m)]).astype(np.float32) for n, m in pairwise(sizes)
    ]
    layers[-1] *= 0.1
    layers[-1][-1] = np.tile(2 * LEVELS - 1, SPANS)
    return layers


def _forward(layers: list[np.ndarray], inputs: np.ndarray) -> list[np.ndarray]:
    activations = [inputs]
    for layer in layers:
        values = activations[-1] @ layer[:-1]
        values += layer[-1]
        activations.append(values if layer is layers[-1] else np.maximum(values, 0, out=values))
    return activations
