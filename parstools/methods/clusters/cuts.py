"""The three ways to cut a tree into clusters of leaves."""

from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from parstools.errors import counted
from parstools.kernels.text.numbers import to_text
from parstools.methods.clusters.links import TOLERANCE, spanning_links
from parstools.methods.errors import (
    AbsentBranchLength,
    BeyondLimit,
    NoBranchLengths,
    UnlinkedGroups,
)
from parstools.model.edges import Edges, SpanningTree
from parstools.model.partition import Partition
from parstools.model.tree import Tree


class Cut(NamedTuple):
    by: Literal["depth", "threshold", "clusters"]
    value: float

    @property
    def name(self) -> str:
        return f"{self.by}_{to_text(self.value)}"


class Cutter:
    """Cuts one tree at any number of levels, each in O(n) after one sort.

    The depth cut is that of Oggier and Datta (2023). Samples are in order of name, and clusters
    are numbered by falling size, then smallest name: neither depends on how the tree is written.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        names = tree.leaf_names
        order = sorted(range(len(names)), key=names.__getitem__)
        self.names = [names[index] for index in order]
        self._leaves = tree.leaves[order]
        self._samples = np.full(len(tree), -1, np.int32)
        self._samples[self._leaves] = np.arange(len(names))
        self.has_lengths = len(tree) == 1 or not np.isnan(tree.lengths[:-1]).all()

    @cached_property
    def links(self) -> SpanningTree:
        tree, lengths = self.tree, self.tree.lengths[:-1]
        if not self.has_lengths:
            raise NoBranchLengths("the tree has no branch lengths", tree.place)
        if len(lacking := np.flatnonzero(np.isnan(lengths) | (lengths == -np.inf))):
            node = int(lacking[0])
            which = f"'{tree.label(node)}'" if tree.is_leaf[node] else "an inner node"
            raise AbsentBranchLength(
                f"the tree lacks {counted(len(lacking), 'branch length')}, the first above {which}",
                tree.place,
            )
        return spanning_links(tree, self.names, self._samples)

    def partition(self, cut: Cut) -> Partition:
        if cut.by == "depth":
            groups = self._at_depth(cut.value)
        elif cut.by == "threshold":
            self._check_limit(cut.value)
            groups = self._within(cut.value).components()
        elif self.has_lengths:
            groups = self._within(self._threshold_for(int(cut.value))).components()
        else:
            groups = self._at_depth(self._depth_for(int(cut.value)))
        return Partition.from_groups(self.names, groups).ranked()

    def inner_links(self, cut: Cut, partition: Partition) -> Edges:
        """A minimum spanning tree of each cluster, ascending."""
        links = self.links
        if cut.by != "depth":
            return links.select(partition.clusters[links.first] == partition.clusters[links.second])
        # A subtree's leaves may be linked through a leaf outside it, so span each afresh.
        lengths = np.where(self._depths <= cut.value, np.inf, self.tree.lengths)
        return spanning_links(replace(self.tree, lengths=lengths), self.names, self._samples)

    @cached_property
    def _depths(self) -> np.ndarray:
        return self.tree.depths().astype(int)

    def _at_depth(self, depth: float) -> np.ndarray:
        # Each path from the root holds at most one node of this depth, so a sum finds it.
        tops = np.where(self._depths == depth, np.arange(len(self.tree), dtype=float), 0)
        under = self.tree.depths(tops)[self._leaves].astype(int)
        return np.where(self._depths[self._leaves] > depth, under, self._leaves)

    def _depth_for(self, most: int) -> int:
        gained = np.bincount(self._depths, np.maximum(self.tree.child_counts - 1, 0))
        return int(np.searchsorted(1 + np.cumsum(gained), most, side="right"))

    def _within(self, threshold: float) -> Edges:
        return self.links.select(self.links.lengths <= threshold * (1 + TOLERANCE))

    def _check_limit(self, threshold: float) -> None:
        limit = self.tree.limit
        if limit is not None and threshold > limit:
            raise BeyondLimit(
                f"the tree knows distances only up to {to_text(limit)}, so it cannot be cut at "
                f"{to_text(threshold)}",
                self.tree.place,
            )

    def _threshold_for(self, most: int) -> float:
        merges = len(self.names) - most
        if merges > len(self.links):
            fewest = len(self.names) - len(self.links)
            raise UnlinkedGroups(
                f"no threshold gives {counted(most, 'cluster')} or fewer: the tree has {fewest} "
                "groups with no known distance between them",
                self.tree.place,
                fewest,
                is_limited=self.tree.limit is not None,
            )
        return max(self.links.lengths[merges - 1], 0) if merges > 0 else 0
