"""Trains the network by pinball loss."""

from itertools import pairwise

import numpy as np

from kalbhav.models.analog.network import LEVELS, SPAN_EDGES, SPANS, Network, _forward

_BATCH = 256


def train_network(inputs: np.ndarray, targets: np.ndarray, noise: np.ndarray, odd: np.ndarray, seed: int) -> Network:
    random = np.random.default_rng(seed)
    sizes = [inputs.shape[1], 128, 64, SPANS * len(LEVELS)]
    layers = [
        np.vstack([random.normal(0, a**-0.5, (a, b)), np.zeros(b)]).astype(np.float32) for a, b in pairwise(sizes)
    ]
    layers[-1] *= 0.1
    layers[-1][-1] = np.tile((LEVELS - 0.5) * 2, SPANS)
    first, second = [layer * 0 for layer in layers], [layer * 0 for layer in layers]
    steps = min(1500, len(inputs) // 60 + 100)
    jitter = random.standard_normal((8192 + _BATCH, inputs.shape[1]), np.float32) * noise
    edges = np.array(SPAN_EDGES)
    for step in range(steps):
        batch, start = random.integers(len(inputs), size=_BATCH), random.integers(8192)
        x = inputs[batch] + jitter[start : start + _BATCH]
        y = targets[
            batch[:, None, None], edges[:-1, None] + (random.random((SPANS, 2)) * np.diff(edges)[:, None]).astype(int)
        ]
        x[:77] *= np.where(odd, -1, 1).astype(np.float32)
        y[:77] *= -1
        activations = _forward(layers, x)
        out = activations[-1].reshape(_BATCH, SPANS, -1)
        slope = sum(np.nan_to_num(np.clip((out - y[:, :, k, None]) * 20, -0.5, 0.5) + (0.5 - LEVELS)) for k in (0, 1))
        slope = slope.reshape(_BATCH, -1)
        rate = np.float32(3e-3 * min((step + 1) / 50, 1) * (1 - step / steps))
        for k in reversed(range(len(layers))):
            gradient = np.vstack([activations[k].T @ slope, slope.sum(0)])
            if k:
                slope = (slope @ layers[k][:-1].T) * (activations[k] > 0)
            first[k] += 0.1 * (gradient - first[k])
            second[k] += 0.01 * (gradient * gradient - second[k])
            layers[k] -= rate * first[k] / (np.sqrt(second[k] / np.float32(1 - 0.99 ** (step + 1))) + 1e-8)
    return Network(layers)
