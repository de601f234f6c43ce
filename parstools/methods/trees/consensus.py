"""Strict and majority-rule consensus trees, and the support for the splits of a given tree."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np

from parstools.errors import DataError
from parstools.kernels.trees.splits import SplitTable
from parstools.methods.trees import rooting
from parstools.methods.trees.splits import Splits, Taxa, in_standard_order, tree_of_splits
from parstools.methods.trees.weights import ExactSums, as_ratio
from parstools.model.tree import Tree


class SplitCounts:
    """The weight of the trees that have each split, in one pass over trees with the same leaves.

    Time and memory are linear in the input.
    """

    def __init__(self, trees: Iterable[Tree]) -> None:
        trees = iter(trees)
        first = next(trees)
        self.taxa = Taxa.of_first(first)
        self._table = SplitTable()
        self._having = ExactSums()
        self._rooted_on = ExactSums()  # by branch: the trees whose root lies on it
        self._rooted_in = ExactSums()  # by split: those whose root lies within its stored side
        for tree in chain([first], trees):
            self._add(tree.without_unary_nodes())
        if not self._having.total:
            raise DataError("every tree has weight 0; give some a weight above 0", first.place)

    def _branches(self, taxa: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """A leaf's branch goes by its taxon, and an inner one by its split, after all taxa."""
        return np.where(numbers >= 0, len(self.taxa) + numbers, taxa)

    def _add(self, tree: Tree) -> None:
        taxa = self.taxa.by_node(tree)
        numbers, is_above = splits = Splits.of(tree.parent, taxa, self._table)
        root_branch = numbers[:0]
        if tree.child_counts[tree.root] == 2:  # the root lies on a branch
            halves = (tree.parent == tree.root).nonzero()[0]
            is_above[halves] = False
            branches = self._branches(taxa[halves], numbers[halves])
            root_branch = branches[branches >= 0]
        self._having.add(splits.inner, tree.weight)
        self._rooted_on.add(root_branch, tree.weight)
        self._rooted_in.add(numbers[is_above & (numbers >= 0)], tree.weight)

    def consensus(self, least: float = 1.0) -> Tree:
        """The tree of the splits that have over half of the weight, and a share of `least` or more.

        Margush and McMorris's majority rule; with `least` 1, the strict consensus. The root lies
        on a branch if enough trees, by the same rule, have it there. Otherwise it is the node
        that gives most splits their direction in the trees; of ties, the first met from leaf 1.
        """
        names = self.taxa.names
        if len(names) == 1:
            return Tree.from_labels([-1], names)
        numerator, denominator = as_ratio(least)
        total = self._having.total
        needed = max(total // 2 + 1, -(-total * numerator // denominator))
        kept = np.flatnonzero(self._having.units(self._table.count) >= needed)
        tree = tree_of_splits(names, self._table, kept)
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
        above = self._having.units(self._table.count)[numbers[nodes]] - rooted_on[nodes] - below
        gains = {tree.root: 0}
        for node, gain in zip(nodes.tolist(), (below - above).tolist()):
            gains[node] = gains[tree.parent[node]] + gain
        return max(gains, key=gains.__getitem__)

    def with_support(self, tree: Tree) -> Tree:
        """The tree with the percentage of each inner branch's split, and no labels."""
        splits = self.taxa.splits(tree, self._table)
        units = self._having.units(self._table.count)[splits.inner].tolist()
        supports = np.full((len(tree), 1), np.nan)
        supports[splits.numbers >= 0, 0] = [100 * count / self._having.total for count in units]
        return replace(tree, labels=None, supports=supports)
