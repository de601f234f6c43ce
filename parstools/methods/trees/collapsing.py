"""Collapsing weak branches in trees that keep their lengths, names and other supports."""

from collections.abc import Sequence

import numpy as np

from parstools.methods.trees.supports import LeastSupport, find_weak, whole_branches
from parstools.model.tree import Tree

# Below this, a least support is more likely a count of steps than a percentage.
_LEAST_PERCENTAGE = 10


class Collapser:
    """Supports may be fractions, percentages, or any other numbers, such as Bremer's.

    So the least support is compared as it is, except that a fraction is turned into a percentage,
    or the reverse, for a measure that has the other scale throughout the trees. Beside a measure
    that reaches a percentage, one never halfway there is taken for Bremer's, and passed over.
    """

    def __init__(self, least: LeastSupport) -> None:
        self.least = least
        self.converted_to: float | None = None
        self.passed_over: int | None = None  # the measure's place in its label, from 1
        self._is_percentage = least.has_percent_sign or _LEAST_PERCENTAGE <= least.value <= 100
        self._is_fraction = not self._is_percentage and 0 < least.value < 1
        self._highest: dict[int, np.ndarray] = {}  # by the number of measures in a label

    def see(self, tree: Tree) -> None:
        """Before pruning, which may take away the supports that show the scale."""
        if tree.supports is None:
            return
        supports = tree.supports[: tree.root]
        counts = (~np.isnan(supports)).sum(axis=1)
        for count in set(counts.tolist()) - {0}:
            own = supports[counts == count, :count].max(axis=0)
            self._highest[count] = np.maximum(own, self._highest.get(count, own))

    def collapse(self, trees: Sequence[Tree]) -> list[Tree]:
        """A branch's length goes to each of its children, so every leaf keeps its depth."""
        are_shares = self._is_percentage or self._is_fraction
        return list(map(_without, trees, find_weak(trees, self._limits_for, are_shares)))

    def _limits_for(self, highest: np.ndarray) -> np.ndarray:
        highest = np.maximum(highest, self._highest.get(len(highest), highest))
        limits = np.full(len(highest), self.least.value)
        for measure, value in enumerate(highest.tolist()):
            if self._is_percentage and value <= 1:
                limits[measure] = self.converted_to = self.least.on_scale(1)
            elif self._is_percentage and 2 * value < self.least.value <= highest.max():
                limits[measure], self.passed_over = -np.inf, measure + 1
            elif self._is_fraction and 1 < value <= 100:
                limits[measure] = self.converted_to = self.least.on_scale(100)
        return limits


def _without(tree: Tree, is_weak: np.ndarray) -> Tree:
    """An edge with no support goes too, if it is part of a weak branch. An infinite one stays:
    its children would lose their links to each other."""
    if tree.supports is None or not is_weak.any():
        return tree
    is_unsupported = np.isnan(tree.supports[:, 0])
    goes = is_weak | (is_unsupported & whole_branches(tree, is_weak, bool(tree.is_rooted)))
    return tree.keeping(~goes | np.isinf(tree.lengths))
