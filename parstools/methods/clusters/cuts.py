"""Cutting a tree, or a list of pairs, into clusters of samples."""

from abc import ABC, abstractmethod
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


class LinkCutter(ABC):
    """Cuts a spanning tree of the samples at any number of thresholds, each in O(n log n).

    Samples are in order of name, and clusters are numbered by falling size, then smallest name:
    neither depends on how the input is written.
    """

    noun: str  # for the input, in messages
    has_lengths = True

    def __init__(self, names: list[str], limit: float | None, place: str | None) -> None:
        self._by_name = np.array(sorted(range(len(names)), key=names.__getitem__), np.int32)
        self.names = [names[index] for index in self._by_name.tolist()]
        self._limit = limit
        self._place = place

    @property
    @abstractmethod
    def links(self) -> SpanningTree:
        """A minimum spanning tree among `names`, ascending."""

    def partition(self, cut: Cut) -> Partition:
        return Partition.from_groups(self.names, self._groups(cut)).ranked()

    def inner_links(self, cut: Cut, partition: Partition) -> Edges:
        """A minimum spanning tree of each cluster, ascending."""
        links = self.links
        return links.select(partition.clusters[links.first] == partition.clusters[links.second])

    def connectors(self, cut: Cut) -> np.ndarray | None:
        """A mask of the samples whose removal splits their cluster, if the input tells."""
        return None

    def _groups(self, cut: Cut) -> np.ndarray:
        return self._within(self.links, cut).components()

    def _within(self, edges: Edges, cut: Cut) -> Edges:
        if cut.by == "clusters":
            threshold = self._threshold_for(int(cut.value))
        else:
            threshold = cut.value
            self._check_limit(threshold)
        return edges.select(edges.lengths <= threshold * (1 + TOLERANCE))

    def _check_limit(self, threshold: float) -> None:
        if self._limit is not None and threshold > self._limit:
            raise BeyondLimit(
                f"the {self.noun} knows distances only up to {to_text(self._limit)}, so it cannot "
                f"be cut at {to_text(threshold)}",
                self._place,
            )

    def _threshold_for(self, most: int) -> float:
        merges = len(self.names) - most
        if merges > len(self.links):
            fewest = len(self.names) - len(self.links)
            raise UnlinkedGroups(
                f"no threshold gives {counted(most, 'cluster')} or fewer: the {self.noun} has "
                f"{fewest} groups with no known distance between them",
                self._place,
                fewest,
                is_limited=self._limit is not None,
            )
        return max(self.links.lengths[merges - 1], 0) if merges > 0 else 0


class Cutter(LinkCutter):
    """Cuts a tree, by path length or by depth. The depth cut is that of Oggier and Datta (2023)."""

    noun = "tree"

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree.leaf_names, tree.limit, tree.place)
        self.tree = tree
        self._leaves = tree.leaves[self._by_name]
        self._samples = np.full(len(tree), -1, np.int32)
        self._samples[self._leaves] = np.arange(len(self.names))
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

    def inner_links(self, cut: Cut, partition: Partition) -> Edges:
        if cut.by != "depth":
            return super().inner_links(cut, partition)
        # A subtree's leaves may be linked through a leaf outside it, so span each afresh.
        lengths = np.where(self._depths <= cut.value, np.inf, self.tree.lengths)
        return spanning_links(replace(self.tree, lengths=lengths), self.names, self._samples)

    def _groups(self, cut: Cut) -> np.ndarray:
        if cut.by == "depth":
            return self._at_depth(cut.value)
        if cut.by == "clusters" and not self.has_lengths:
            return self._at_depth(self._depth_for(int(cut.value)))
        return super()._groups(cut)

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
