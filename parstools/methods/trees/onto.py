"""The support for the groups of a given tree, among trees that may lack some of its leaves."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parstools.kernels.text.numbers import to_text
from parstools.kernels.trees.splits import SplitTable
from parstools.methods.trees.consensus import tally_groups
from parstools.methods.trees.rooting import with_outgroup
from parstools.methods.trees.splits import Splits, Taxa
from parstools.methods.trees.weights import ExactSums
from parstools.model.tree import NONE, Tree


class Support(NamedTuple):
    percentages: np.ndarray  # by node of the target; NaN if no tree could have its group
    is_rooted: bool  # whether the groups are clades
    partial_count: int  # of the trees that lack a leaf
    untested_count: int  # of the target's groups that no tree could have


class _Tally:
    """By node of the target: the weight of the trees that could have its group, and that do."""

    def __init__(self, target: Tree, is_rooted: bool) -> None:
        self.target, self.is_rooted = target, is_rooted
        self.taxa = Taxa(target.leaf_names, f"the tree to be labelled ({target.place})")
        self.target_taxa = self.taxa.by_node(target)
        self.weights, self.having = ExactSums(), ExactSums()
        self.partial_count = 0

    def numbers(self, parent: np.ndarray, taxa: np.ndarray, table: SplitTable) -> np.ndarray:
        shape = with_outgroup(parent, taxa) if self.is_rooted else (parent, taxa)
        return Splits.of(*shape, table).numbers[: len(parent)]

    def add(self, tree: Tree) -> None:
        own, shared = self.taxa.of_some(tree), self.target_taxa
        if len(tree.leaves) < len(self.taxa):
            self.partial_count += 1
            kept = np.full(len(self.taxa) + 1, NONE)  # the last entry serves inner nodes
            kept[own] = own
            shared = kept[shared]
        table = SplitTable(keeps_sides=False)
        self.numbers(tree.parent, own, table)
        own_count = table.count
        numbers = self.numbers(self.target.parent, shared, table)
        nodes = (numbers >= 0).nonzero()[0]
        self.weights.add(nodes, tree.weight)
        self.having.add(nodes[numbers[nodes] < own_count], tree.weight)


def support_on(target: Tree, trees: Iterable[Tree], rooted: bool | None) -> Support:
    """A tree could have a split if it has two leaves of each side; or a clade, if it has two of
    its leaves and one other. It has the group if it has what is left of that on its own leaves.

    Each tree takes time linear in the target.
    """
    tally = tally_groups(trees, rooted, _Tally(target, False), _Tally(target, True))
    counts = zip(*(sums.units(len(target)).tolist() for sums in (tally.having, tally.weights)))
    percentages = np.array([100 * have / could if could else np.nan for have, could in counts])
    groups = tally.numbers(target.parent, tally.target_taxa, SplitTable(keeps_sides=False))
    untested = np.unique(groups[(groups >= 0) & np.isnan(percentages)])
    return Support(percentages, tally.is_rooted, tally.partial_count, len(untested))


def replacing_labels(tree: Tree, values: np.ndarray) -> Tree:
    return replace(tree, labels=None, supports=values[:, None])


def after_labels(tree: Tree, values: np.ndarray) -> Tree:
    """Each value follows its node's supports, or else its label, with a slash between."""
    old = np.empty((len(tree), 0)) if tree.supports is None else tree.supports
    supports = np.column_stack([old, np.full(len(tree), np.nan)])
    counts = (~np.isnan(supports)).sum(axis=1)
    labels = np.full(len(tree), NONE) if tree.labels is None else tree.labels.copy()
    is_text = (labels >= 0) & (counts == 0) & ~np.isnan(values)
    supports[np.arange(len(tree)), counts] = np.where(is_text, np.nan, values)
    pairs = zip(labels[is_text].tolist(), values[is_text].tolist())
    texts = [f"{tree.names[label]}/{to_text(value)}" for label, value in pairs]
    labels[is_text] = len(tree.names) + np.arange(len(texts))
    return replace(tree, names=[*tree.names, *texts], labels=labels, supports=supports)
