"""A rooted tree as columns with an entry for each node. Nothing recurses, so depth is no limit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parstools.errors import InvalidModel
from parstools.kernels.trees import children, passes
from parstools.kernels.trees.check import check_tree
from parstools.model.check import check_indexes, require
from parstools.model.names import NameList

NONE = np.int32(-1)


class LeafOrder(NamedTuple):
    """The leaves from left to right. Those under a node are leaves[starts[node]:stops[node]]."""

    leaves: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


@dataclass(eq=False)
class Tree:
    """Children come before their parent, the root is last, and siblings stand in index order.

    An unrooted tree is stored from any of its nodes. A label is a node's name, or the text that a
    file has there, whatever it means. `named_leaves` reads labels as samples, and
    methods/trees/supports.py reads them as supports.
    """

    parent: np.ndarray  # int32; -1 for the root
    lengths: np.ndarray  # float64, of the branch above; NaN if absent, inf for "no link"
    samples: np.ndarray  # int32 index into `names`, each leaf's own; -1 for inner nodes
    names: list[str]  # one list serves all trees of a stream, and grows as they are read
    labels: np.ndarray | None = None  # int32 index into `names`, of inner nodes; -1 if absent
    supports: np.ndarray | None = None  # float64, nodes by measures, of the branch above; or NaN
    weight: float | None = None  # [&W 0.25]
    limit: float | None = None  # [&max=5]: distances above this are unknown
    is_rooted: bool | None = None  # [&R] or [&U]; None if the tree has neither mark
    length_names: dict[int, str] | None = None  # by node: lengths written as words, such as T1
    has_comments: bool = False  # whether its nodes had any but supports; they are not kept
    place: str | None = None  # where it was read, for messages

    def __post_init__(self) -> None:
        try:
            check_tree(self.parent, self.lengths, self.samples, self.labels, len(self.names))
        except InvalidModel:
            raise
        except (TypeError, ValueError) as error:
            raise InvalidModel(f"a tree's columns must be plain arrays: {error}") from None
        if (supports := self.supports) is not None:
            fits = supports.dtype == float and supports.ndim == 2 and len(supports) == len(self)
            require(fits, "supports must be float64, with a row for each node")

    @classmethod
    def from_name_ids(
        cls, parent: np.ndarray, lengths: np.ndarray, name_ids: np.ndarray, names: list[str]
    ) -> "Tree":
        """`name_ids` has samples and labels in one column."""
        is_inner = np.zeros(len(parent), bool)
        check_indexes("parents", parent[:-1], len(parent))
        is_inner[parent[:-1]] = True
        labels = np.where(is_inner, name_ids, NONE)
        return cls(parent, lengths, np.where(is_inner, NONE, name_ids), names, labels)

    @classmethod
    def from_labels(
        cls,
        parent: Sequence[int] | np.ndarray,
        labels: Sequence[str | None],
        lengths: Sequence[float] | np.ndarray | None = None,
    ) -> "Tree":
        """From the text on each node."""
        names = NameList()
        return cls.from_name_ids(
            np.array(parent, np.int32),
            np.full(len(parent), np.nan) if lengths is None else np.array(lengths, float),
            np.array([names.id_of(label) if label else -1 for label in labels], np.int32),
            names.names,
        )

    @classmethod
    def from_edges(
        cls,
        first: np.ndarray,
        second: np.ndarray,
        lengths: np.ndarray,
        name_ids: np.ndarray,
        names: list[str],
        root: int,
    ) -> "Tree":
        """Hang undirected edges from `root`; `name_ids` has an entry for each vertex."""
        check_indexes("vertices", np.concatenate([first, second, [root]]), len(name_ids))
        vertices, parent, edges = passes.orient(
            first.astype(np.int32), second.astype(np.int32), len(name_ids), root
        )
        lengths = np.append(lengths, np.nan)[edges]
        return cls.from_name_ids(parent, lengths, name_ids[vertices], names)

    @classmethod
    def without_lengths(cls, parent: np.ndarray, samples: np.ndarray, names: list[str]) -> "Tree":
        return cls(parent, np.full(len(parent), np.nan), samples, names)

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def root(self) -> int:
        return len(self.parent) - 1

    @cached_property
    def child_counts(self) -> np.ndarray:
        return np.bincount(self.parent[:-1], minlength=len(self))

    @cached_property
    def is_leaf(self) -> np.ndarray:
        return self.samples >= 0

    @cached_property
    def leaves(self) -> np.ndarray:
        """The leaves' nodes, in index order."""
        return self.is_leaf.nonzero()[0]

    @property
    def leaf_names(self) -> list[str]:
        return [self.names[sample] for sample in self.samples[self.leaves].tolist()]

    @property
    def name_ids(self) -> np.ndarray:
        """For each node, its sample or its label, or -1."""
        return self.samples if self.labels is None else np.maximum(self.samples, self.labels)

    def label(self, node: int) -> str | None:
        """The text on a node: a leaf's sample, or an inner node's label."""
        is_labelled = self.labels is not None and self.samples[node] < 0
        name_id = self.labels[node] if is_labelled else self.samples[node]  # type: ignore[index]
        return self.names[name_id] if name_id >= 0 else None

    def named_leaves(self) -> np.ndarray:
        """For each node, the leaf whose sample stands on it, or -1. In the trees of Oggier and
        Datta's Algorithms 1 and 3, every inner node is labelled with a sample."""
        leaf_of = np.full(len(self.names) + 1, NONE)  # the last entry serves nodes with no label
        leaf_of[self.samples[self.leaves]] = self.leaves
        return leaf_of[self.name_ids]

    def children(self) -> list[list[int]]:
        return children.as_lists(self.parent)

    def clades(self) -> list[int]:
        """For each node, the samples below it, as a bit for each."""
        clades = [1 << sample if sample >= 0 else 0 for sample in self.samples.tolist()]
        for node, parent in enumerate(self.parent[:-1].tolist()):
            clades[parent] |= clades[node]
        return clades

    def postorder(self) -> np.ndarray:
        """The nodes from left to right, each after its descendants: the order of Newick."""
        return passes.postorder(self.parent)

    def preorder(self) -> np.ndarray:
        """The nodes from left to right, each before its descendants."""
        nodes = np.arange(len(self))
        return np.lexsort((-nodes, self.leaf_order().starts))

    def leaf_order(self) -> LeafOrder:
        nodes = self.postorder()
        stops = np.empty(len(self), np.int32)
        stops[nodes] = np.cumsum(self.is_leaf[nodes])
        starts = stops - self.sum_below(self.is_leaf).astype(np.int32)
        return LeafOrder(nodes[self.is_leaf[nodes]], starts, stops)

    def depths(self, lengths: np.ndarray | None = None) -> np.ndarray:
        """Each node's path length from the root; in edges, if no lengths are given."""
        return passes.sum_from_root(self.parent, np.ones(len(self)) if lengths is None else lengths)

    def sum_below(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of `values` over its subtree."""
        return passes.sum_below(self.parent, np.ascontiguousarray(values, float))

    def keeping(self, kept: np.ndarray) -> "Tree":
        """The tree on the nodes marked, which lie under one of them. Lengths add up."""
        ancestors, lengths = passes.nearest_kept(self.parent, kept.astype(np.int32), self.lengths)
        parent = (np.cumsum(kept, dtype=np.int32) - 1)[ancestors[kept]]
        parent[-1] = -1
        return replace(
            self,
            parent=parent,
            lengths=lengths[kept],
            samples=self.samples[kept],
            labels=None if self.labels is None else self.labels[kept],
            supports=None if self.supports is None else self.supports[kept],
        )

    def without_unary_nodes(self) -> "Tree":
        kept = self.child_counts != 1
        return self if kept.all() else self.keeping(kept)
