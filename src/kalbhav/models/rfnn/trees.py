"""Many small forests as plain arrays, with every leaf numbered once across them all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestClassifier


@dataclass(frozen=True, eq=False)
class Trees:
    """Splits are numbered from 0. In `roots` and `children`, leaf n stands as -1 - n."""

    roots: np.ndarray  # (forests, trees) int32
    feature: np.ndarray  # (splits,) int16
    threshold: np.ndarray  # (splits,) float64; a feature above it goes to the second child
    children: np.ndarray  # (splits, 3) int32: the first child, the second, and the one taken when the feature is NaN
    leaf_count: int

    def leaves(self, roots: np.ndarray, features: np.ndarray) -> np.ndarray:
        """(queries, trees): the leaf that each row of `features` reaches from each of its `roots`."""
        nodes = roots.copy()
        while (inside := np.nonzero(nodes >= 0))[0].size:
            splits = nodes[inside]
            values = features[inside[0], self.feature[splits]]
            nodes[inside] = self.children[splits, np.where(np.isnan(values), 2, values > self.threshold[splits])]
        return -1 - nodes


def flatten(forest: RandomForestClassifier, features: np.ndarray) -> tuple[Trees, np.ndarray, np.ndarray]:
    """A forest's trees, each leaf's size, and leaf by leaf the training rows in it, each as often as it was drawn."""
    parts, sizes, members = [], [], []
    for estimator, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        tree = estimator.tree_
        splits = tree.children_left >= 0
        code = np.where(splits, np.cumsum(splits) - 1, -np.cumsum(~splits))
        left, right = tree.children_left[splits], tree.children_right[splits]
        larger = np.where(tree.missing_go_to_left[splits], left, right)
        children = code[np.column_stack([left, right, larger])]
        parts.append(Trees(code[None, :1], tree.feature[splits], tree.threshold[splits], children, (~splits).sum()))
        leaves = -1 - code[tree.apply(features[drawn])]
        sizes.append(np.bincount(leaves))
        members.append(drawn[np.argsort(leaves, kind="stable")])
    return join(parts, axis=1), np.concatenate(sizes), np.concatenate(members)


def join(parts: Sequence[Trees], axis: int = 0) -> Trees:
    """Renumber and join: along axis 0 as more forests, along axis 1 as more trees of one forest."""
    roots, children = [], []
    splits = leaves = 0
    for part in parts:
        roots.append(np.where(part.roots >= 0, part.roots + splits, part.roots - leaves))
        children.append(np.where(part.children >= 0, part.children + splits, part.children - leaves))
        splits, leaves = splits + len(part.feature), leaves + int(part.leaf_count)
    return Trees(
        np.concatenate(roots, axis=axis, dtype=np.int32),
        np.concatenate([part.feature for part in parts], dtype=np.int16),
        np.concatenate([part.threshold for part in parts]),
        np.concatenate(children, dtype=np.int32),
        leaves,
    )
