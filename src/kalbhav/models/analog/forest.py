"""How models of format 1 choose cases: by the leaves of a forest, grown on the networks' outputs for all crops."""

from dataclasses import dataclass

import numpy as np

# Cases are told apart by differences in log price, ever less finely beyond this size.
_FINE_CHANGE = 0.1


@dataclass(frozen=True, eq=False)
class Forest:
    """Complete binary trees in heap order. Each sees the outputs through a rotation of its own."""

    rotations: np.ndarray  # (trees, dimensions, dimensions)
    axes: np.ndarray  # (trees, leaves - 1) int8
    thresholds: np.ndarray  # (trees, leaves - 1) float32

    def leaves(self, outputs: np.ndarray) -> np.ndarray:
        """(outputs, trees): leaf ids, numbered through the whole forest."""
        points = np.arcsinh(outputs[:, ::2, ::2] / _FINE_CHANGE).reshape(len(outputs), -1)
        trees, splits = self.axes.shape
        rotated = points.astype(np.float64) @ self.rotations  # (trees, points, dimensions)
        tree, point = np.arange(trees)[:, None], np.arange(len(points))
        node = np.zeros((trees, len(points)), np.int64)
        for _ in range(splits.bit_length()):
            node = 2 * node + 1 + (rotated[tree, point, self.axes[tree, node]] > self.thresholds[tree, node])
        return (node - splits + tree * (splits + 1)).T.astype(np.int32)
