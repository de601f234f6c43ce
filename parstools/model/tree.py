"""A rooted tree as arrays. Nothing here recurses, so depth is no limit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from parstools.kernels import trees


@dataclass(eq=False)
class Tree:
    """Children come before their parent, the root is last, and siblings stand in index order.

    Every leaf has a label of its own. An unrooted tree is stored from any of its nodes.
    """

    parent: np.ndarray  # int32; -1 for the root
    lengths: np.ndarray  # float64, of the branch above; NaN if absent, inf for "no link"
    labels: np.ndarray  # int32 index into `names`; -1 if absent
    names: list[str]  # one list serves all trees of a stream, and grows as they are read
    weight: float | None = None  # [&W 0.25]
    limit: float | None = None  # [&max=5]: distances above this are unknown
    length_names: dict[int, str] | None = None  # by node: lengths written as words, such as T1
    place: str | None = None  # where it was read, for messages

    @classmethod
    def from_labels(
        cls,
        parent: Sequence[int] | np.ndarray,
        labels: Sequence[str | None],
        lengths: Sequence[float] | np.ndarray | None = None,
    ) -> "Tree":
        ids: dict[str, int] = {}
        numbered = [ids.setdefault(label, len(ids)) if label else -1 for label in labels]
        return cls(
            np.array(parent, np.int32),
            np.full(len(parent), np.nan) if lengths is None else np.array(lengths, float),
            np.array(numbered, np.int32),
            list(ids),
        )

    @classmethod
    def from_edges(
        cls,
        first: np.ndarray,
        second: np.ndarray,
        lengths: np.ndarray,
        labels: np.ndarray,
        names: list[str],
        root: int,
    ) -> "Tree":
        """Hang undirected edges from `root`; `labels` has an entry for each vertex."""
        vertices, parent, edges = trees.orient(
            first.astype(np.int32), second.astype(np.int32), len(labels), root
        )
        return cls(parent, np.append(lengths, np.nan)[edges], labels[vertices], names)

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def root(self) -> int:
        return len(self.parent) - 1

    @cached_property
    def child_counts(self) -> np.ndarray:
        return np.bincount(self.parent[:-1], minlength=len(self))

    @cached_property
    def leaves(self) -> np.ndarray:
        """The leaves' nodes, in index order."""
        return np.flatnonzero(self.child_counts == 0)

    @property
    def leaf_names(self) -> list[str]:
        return [self.names[label] for label in self.labels[self.leaves].tolist()]

    def label(self, node: int) -> str | None:
        return self.names[self.labels[node]] if self.labels[node] >= 0 else None

    def children(self) -> list[list[int]]:
        found: list[list[int]] = [[] for _ in range(len(self))]
        for node, parent in enumerate(self.parent[:-1].tolist()):
            found[parent].append(node)
        return found

    def postorder(self) -> np.ndarray:
        """The nodes from left to right, each after its descendants: the order of Newick."""
        return trees.postorder(self.parent)

    def depths(self, lengths: np.ndarray | None = None) -> np.ndarray:
        """Each node's path length from the root; in edges, if no lengths are given."""
        return trees.sum_from_root(self.parent, np.ones(len(self)) if lengths is None else lengths)

    def sum_below(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of `values` over its subtree."""
        return trees.sum_below(self.parent, np.ascontiguousarray(values, float))

    def keeping(self, kept: np.ndarray) -> "Tree":
        """The tree on the nodes marked, which lie under one of them. Lengths add up."""
        ancestors, lengths = trees.nearest_kept(self.parent, kept.astype(np.int32), self.lengths)
        parent = (np.cumsum(kept, dtype=np.int32) - 1)[ancestors[kept]]
        parent[-1] = -1
        return replace(self, parent=parent, lengths=lengths[kept], labels=self.labels[kept])

    def without_unary_nodes(self) -> "Tree":
        kept = self.child_counts != 1
        return self if kept.all() else self.keeping(kept)
