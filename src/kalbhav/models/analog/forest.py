"""A forest that sorts cases into equal leaves by where they stand in the network's outputs."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kalbhav.runtime.parallel import map_jobs

# A node splits on the axis along which this many of its cases, drawn at random, lie furthest apart.
_PROBES = 6


@dataclass(frozen=True, eq=False)
class Forest:
    """Complete binary trees in heap order. Each sees the points through a rotation of its own."""

    rotations: np.ndarray  # (trees, dimensions, dimensions)
    axes: np.ndarray  # (trees, leaves - 1) int8
    thresholds: np.ndarray  # (trees, leaves - 1) float32

    def leaves(self, points: np.ndarray) -> np.ndarray:
        """(points, trees): leaf ids, numbered through the whole forest."""
        trees, splits = self.axes.shape
        rotated = points.astype(np.float64) @ self.rotations  # (trees, points, dimensions)
        tree, point = np.arange(trees)[:, None], np.arange(len(points))
        node = np.zeros((trees, len(points)), np.int64)
        for _ in range(splits.bit_length()):
            node = 2 * node + 1 + (rotated[tree, point, self.axes[tree, node]] > self.thresholds[tree, node])
        return (node - splits + tree * (splits + 1)).T.astype(np.int32)


def grow_forest(points: np.ndarray, trees: int, leaf_size: int, seed: int) -> tuple[Forest, np.ndarray]:
    """The forest, and its leaves' members as (trees * leaves, leaf size) indices of points."""
    depth = max(len(points) // leaf_size, 1).bit_length() - 1
    grow = partial(_grow_tree, points.astype(np.float32), depth, min(leaf_size, len(points)))
    rotations, axes, thresholds, members = zip(*map_jobs(grow, [(seed, tree) for tree in range(trees)]), strict=True)
    return Forest(np.stack(rotations), np.stack(axes), np.stack(thresholds)), np.concatenate(members)


def _grow_tree(points: np.ndarray, depth: int, leaf_size: int, seed: tuple[int, int]) -> tuple[np.ndarray, ...]:
    random = np.random.default_rng(seed)
    dimensions = points.shape[1]
    rotation = np.linalg.qr(random.normal(size=(dimensions, dimensions)))[0]
    rotated = np.einsum("pd,de->pe", points, rotation.astype(np.float32))
    # Each tree draws as many of the points as fill its leaves evenly, which is half of them or more.
    members = random.permutation(len(points))[None, : leaf_size << depth].astype(np.int32)  # (nodes, points in each)
    axes, thresholds = [np.empty(0, np.int8)], [np.empty(0, np.float32)]
    for _ in range(depth):
        nodes, size = members.shape
        probes = np.take_along_axis(members, random.integers(size, size=(nodes, _PROBES)), axis=1)
        axis = rotated[probes].var(axis=1).argmax(axis=1)
        values = rotated.ravel()[members * dimensions + axis[:, None]]
        order = np.argpartition(values, size // 2, axis=1)
        axes.append(axis.astype(np.int8))
        thresholds.append(values[np.arange(nodes), order[:, size // 2]])
        members = np.take_along_axis(members, order, axis=1).reshape(2 * nodes, size // 2)
    return rotation, np.concatenate(axes), np.concatenate(thresholds), members
