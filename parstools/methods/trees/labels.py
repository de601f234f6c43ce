"""What the text on inner nodes is: a sample, a support, or else the node's name."""

import re
from dataclasses import replace

import numpy as np

from parstools.methods.trees.supports import Measures, over_labels
from parstools.model.tree import NONE, Tree

_HOLDS_SUPPORT = re.compile(r"^[^/]*/[\d./]+$|=\d")


class LabelSorter:
    """Moves the labels that are supports to their own column, in the trees of one stream."""

    def __init__(self) -> None:
        self._measures = Measures()
        self.took_numbers_as_samples = False
        self.mixed_label: str | None = None  # a name that seems to hold a support

    def sorted(self, tree: Tree) -> Tree:
        """A number is a support, unless the tree's labels are samples."""
        if tree.labels is None:
            return tree
        supports = self._measures.of(tree.labels, tree.names)
        is_number = ~np.isnan(supports[:, 0])
        if tree.supports is not None:
            is_number &= np.isnan(tree.supports[:, 0])
        if not is_number.any():
            return tree
        if _labels_are_samples(tree, tree.labels, is_number):
            self.took_numbers_as_samples = True
            return tree
        labels = np.where(is_number, NONE, tree.labels)
        return replace(tree, labels=labels, supports=over_labels(tree, supports))

    def look_for_mixed(self, tree: Tree) -> None:
        """Labels such as Node1/90 and ASTRAL's pp1=0.9 are names, which follow no split."""
        if tree.labels is not None and not self.mixed_label:
            first = tree.labels[tree.labels >= 0][:1].tolist()
            if first and _HOLDS_SUPPORT.search(tree.names[first[0]]):
                self.mixed_label = tree.names[first[0]]


def named_leaves(tree: Tree, nodes: np.ndarray) -> np.ndarray:
    """For each of these labelled nodes, the leaf of that name, or -1.

    Unlike Tree.named_leaves, this costs nothing for the names that only other trees have.
    """
    leaves = tree.leaves[np.argsort(tree.samples[tree.leaves], kind="stable")]
    labels = tree.name_ids[nodes]
    nearest = leaves.take(np.searchsorted(tree.samples[leaves], labels), mode="clip")
    return np.where(tree.samples[nearest] == labels, nearest, NONE)


def _labels_are_samples(tree: Tree, labels: np.ndarray, is_number: np.ndarray) -> bool:
    """Whether the tree is like those of Algorithms 1 and 3, where each label names a leaf below.

    Leaves are often numbered from 1, so that supports name leaves too, but seldom those below
    them. That can still befall one value, such as full support, which no root has.
    """
    nodes = np.flatnonzero(labels >= 0)
    if labels[nodes[0]] not in tree.samples:  # the quick answer for most trees
        return False
    named = named_leaves(tree, nodes)
    if (named < 0).any():
        return False
    if not is_number[nodes].all():
        return True
    _, starts, stops = tree.leaf_order()
    are_below = (starts[nodes] <= starts[named]) & (stops[named] <= stops[nodes])
    return bool(are_below.all() and (labels[tree.root] >= 0 or (named != named[0]).any()))
