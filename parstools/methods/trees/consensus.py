"""Strict and majority-rule consensus trees, and the support for their groups."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np

from parstools.errors import DataError
from parstools.kernels.trees.splits import SplitTable
from parstools.methods.trees import rooting
from parstools.methods.trees.splits import Splits, Taxa, in_standard_order, tree_of_splits
from parstools.methods.trees.weights import ExactSums, needed_units
from parstools.model.tree import Tree


class Counts(ABC):
    """The weight of the trees that have each group, among trees with the same leaves."""

    def __init__(self, taxa: Taxa) -> None:
        self.taxa = taxa
        self._table = SplitTable()
        self.weights = ExactSums()

    @abstractmethod
    def add(self, tree: Tree) -> None: ...

    @abstractmethod
    def _groups(self, tree: Tree) -> np.ndarray:
        """Each node's group, by its number in the table; -1 for one that every tree has."""

    @abstractmethod
    def _tree_of(self, groups: np.ndarray, needed: int) -> Tree:
        """The tree of these groups, each of which has the weight `needed` or more."""

    def consensus(self, least: float = 1.0) -> Tree:
        """The tree of the groups that have over half of the weight, and a share of `least` or more.

        Margush and McMorris's majority rule; with `least` 1, the strict consensus.
        """
        if len(self.taxa) == 1:
            return Tree.from_labels([-1], self.taxa.names)
        needed = needed_units(self.weights, least)
        kept = np.flatnonzero(self.weights.units(self._table.count) >= needed)
        return self._tree_of(kept, needed)

    def with_support(self, tree: Tree) -> Tree:
        """The tree with the percentage of each inner branch's group, and no labels."""
        groups = self._groups(tree)
        units = self.weights.units(self._table.count)[groups[groups >= 0]].tolist()
        supports = np.full((len(tree), 1), np.nan)
        supports[groups >= 0, 0] = [100 * count / self.weights.total for count in units]
        return replace(tree, labels=None, supports=supports)


class CladeCounts(Counts):
    """For rooted trees. With one more leaf at the root, their clades are splits."""

    def add(self, tree: Tree) -> None:
        groups = self._groups(tree)
        self.weights.add(groups[groups >= 0], tree.weight)

    def _groups(self, tree: Tree) -> np.ndarray:
        parent, taxa = rooting.with_outgroup(tree.parent, self.taxa.by_node(tree))
        return Splits.of(parent, taxa, self._table).numbers[: len(tree)]

    def _tree_of(self, groups: np.ndarray, needed: int) -> Tree:
        tree = tree_of_splits(["outgroup", *self.taxa.names], self._table, groups)
        # In standard order, the added leaf is node 0.
        parent, taxa = np.maximum(tree.parent[1:] - 1, -1), np.maximum(tree.samples[1:] - 1, -1)
        return Tree.without_lengths(parent, taxa, self.taxa.names)


class SplitCounts(Counts):
    """For unrooted trees. Their roots only decide where the consensus is written from."""

    def __init__(self, taxa: Taxa) -> None:
        super().__init__(taxa)
        self._rooted_on = ExactSums()  # by branch: the trees whose root lies on it
        self._rooted_in = ExactSums()  # by split: those whose root lies within its stored side

    def _branches(self, taxa: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """A leaf's branch goes by its taxon, and an inner one by its split, after all taxa."""
        return np.where(numbers >= 0, len(self.taxa) + numbers, taxa)

    def _groups(self, tree: Tree) -> np.ndarray:
        return self.taxa.splits(tree, self._table).numbers

    def add(self, tree: Tree) -> None:
        tree = tree.without_unary_nodes()
        taxa = self.taxa.by_node(tree)
        numbers, is_above = splits = Splits.of(tree.parent, taxa, self._table)
        root_branch = numbers[:0]
        if tree.child_counts[tree.root] == 2:  # the root lies on a branch
            halves = (tree.parent == tree.root).nonzero()[0]
            is_above[halves] = False
            branches = self._branches(taxa[halves], numbers[halves])
            root_branch = branches[branches >= 0]
        self.weights.add(splits.inner, tree.weight)
        self._rooted_on.add(root_branch, tree.weight)
        self._rooted_in.add(numbers[is_above & (numbers >= 0)], tree.weight)

    def _tree_of(self, groups: np.ndarray, needed: int) -> Tree:
        """The root lies on a branch if enough trees have it there. Otherwise it is the node that
        gives most splits their direction in the trees; of ties, the first met from leaf 1."""
        names = self.taxa.names
        tree = tree_of_splits(names, self._table, groups)
        numbers = Splits.of(tree.parent, tree.samples, self._table).numbers
        branches = self._branches(tree.samples, numbers)[:-1]
        rooted_on = self._rooted_on.units(len(names) + self._table.count)[branches]
        if rooted_on.max() >= needed:
            tree = rooting.above(tree, int(rooted_on.argmax()))
        else:
            tree = rooting.at_node(tree, self._best_root(tree, numbers[:-1], rooted_on))
        return in_standard_order(tree.parent, tree.samples, names)

    def _best_root(self, tree: Tree, numbers: np.ndarray, rooted_on: np.ndarray) -> int:
        """Moving the root down a branch gains the trees rooted below it, and loses those above."""
        nodes = np.flatnonzero(numbers >= 0)[::-1]
        below = self._rooted_in.units(self._table.count)[numbers[nodes]]
        above = self.weights.units(self._table.count)[numbers[nodes]] - rooted_on[nodes] - below
        gains = {tree.root: 0}
        for node, gain in zip(nodes.tolist(), (below - above).tolist()):
            gains[node] = gains[tree.parent[node]] + gain
        return max(gains, key=gains.__getitem__)


class _Tally(Protocol):
    weights: ExactSums

    def add(self, tree: Tree) -> None: ...


Tally = TypeVar("Tally", bound=_Tally)


def tally_groups(trees: Iterable[Tree], rooted: bool | None, splits: Tally, clades: Tally) -> Tally:
    """Add the trees to `clades` if `rooted`, and otherwise to `splits`, and return that one.

    With `rooted` None, clades if every tree is marked as rooted. Both are then counted, until a
    tree without the mark settles it.
    """
    place = None
    for tree in trees:
        place = place or tree.place
        if rooted is None and not tree.is_rooted:
            rooted = False
        if rooted is not False:
            clades.add(tree)
        if rooted is not True:
            splits.add(tree)
    tally = splits if rooted is False else clades
    if not tally.weights.total:
        raise DataError("every tree has weight 0; give some a weight above 0", place)
    return tally


def count_groups(trees: Iterable[Tree], rooted: bool | None = False) -> Counts:
    """The trees' clades or splits, as `tally_groups` chooses. One pass, in linear memory."""
    trees = iter(trees)
    first = next(trees)
    taxa = Taxa.of_first(first)
    splits: Counts = SplitCounts(taxa)
    return tally_groups(chain([first], trees), rooted, splits, CladeCounts(taxa))
