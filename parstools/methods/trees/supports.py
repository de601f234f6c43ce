"""Support values: reading them from labels, their scale, and collapsing the weak branches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.text.supports import read_measures
from parstools.kernels.trees.splits import SplitTable
from parstools.methods.errors import AmbiguousSupport, UnreadableSupports
from parstools.methods.trees.rooting import with_outgroup
from parstools.methods.trees.splits import Splits
from parstools.methods.trees.weights import as_ratio
from parstools.model.tree import Tree


class LeastSupport(NamedTuple):
    """As typed: up to 1 a fraction, otherwise or with '%' a percentage."""

    value: float
    has_percent_sign: bool = False

    def on_scale(self, full: int) -> float:
        numerator, denominator = as_ratio(self.value)
        own = 100 if self.has_percent_sign or self.value > 1 else 1
        return numerator * full / (denominator * own)


class Measures:
    """The numbers in the labels of a stream's growing list of names, each read only once."""

    def __init__(self) -> None:
        self._table = np.full((1, 1), np.nan)  # the last row serves nodes with no label

    def of(self, labels: np.ndarray, names: list[str]) -> np.ndarray:
        """A row for each label: the values in 0.9, 95% or 80.5/95, and then NaN."""
        if (known := len(self._table) - 1) < len(names):
            new = read_measures(names[known:])
            table = np.full((len(names) + 1, max(self._table.shape[1], new.shape[1])), np.nan)
            table[:known, : self._table.shape[1]] = self._table[:known]
            table[known:-1, : new.shape[1]] = new
            self._table = table
        return self._table.take(labels, axis=0)


def over_labels(tree: Tree, from_labels: np.ndarray) -> np.ndarray:
    """The tree's own supports, and where it has none, those that its labels give."""
    if (own := tree.supports) is None:
        return from_labels
    supports = np.full((len(tree), max(own.shape[1], from_labels.shape[1])), np.nan)
    has_own = ~np.isnan(own[:, 0])
    supports[has_own, : own.shape[1]] = own[has_own]
    supports[~has_own, : from_labels.shape[1]] = from_labels[~has_own]
    return supports


def with_supports(trees: Sequence[Tree]) -> list[Tree]:
    """The trees, which share one list of names, with their labels read as supports up to 100.

    A root's label describes no branch, and is dropped.
    """
    measures, supported = Measures(), []
    for tree in trees:
        labels = _branch_labels(tree)
        supports = over_labels(tree, measures.of(labels, tree.names))
        supports[tree.root] = np.nan
        highest = np.fmax.reduce(supports, axis=1)
        is_readable = highest <= 100
        if tree.supports is not None:  # then other labels are the names of nodes
            is_readable |= np.isnan(highest)
        if len(unreadable := labels[(labels >= 0) & ~is_readable]):
            message = f"the inner label '{tree.names[unreadable[0]]}' is no fraction or percentage"
            raise UnreadableSupports(message, tree.place)
        supported.append(replace(tree, labels=None, supports=supports))
    return supported


def _branch_labels(tree: Tree) -> np.ndarray:
    labels = np.full(len(tree), -1) if tree.labels is None else tree.labels.copy()
    labels[tree.root] = -1
    return labels


def collapse_weak(trees: Sequence[Tree], least: LeastSupport, rooted: bool) -> list[Tree]:
    """The trees without the branches whose support is below `least`. Unlabelled branches stay.

    A label such as 80.5/95 holds several measures, and each must reach `least`. A measure is in
    percent if it exceeds 1 anywhere among the labels that have as many measures.
    """
    trees = with_supports(trees)

    def limits_for(highest: np.ndarray) -> np.ndarray:
        if (highest > 1).any() and least == LeastSupport(1):
            message = "a least support of 1 is ambiguous, as these labels are percentages"
            raise AmbiguousSupport(message, trees[0].place)
        return np.where(highest > 1, least.on_scale(100), least.on_scale(1))

    return [
        tree.keeping(~whole_branches(tree, is_weak, rooted)) if is_weak.any() else tree
        for tree, is_weak in zip(trees, find_weak(trees, limits_for))
    ]


def find_weak(
    trees: Sequence[Tree], limits_for: Callable[[np.ndarray], np.ndarray], are_shares: bool = True
) -> list[np.ndarray]:
    """For each tree, the nodes that have a measure below its limit.

    `limits_for` is given the highest value of each measure, among the labels that have equally
    many. If the supports `are_shares`, all trees must have fractions, or all percentages.
    """
    starts = np.cumsum([0, *map(len, trees)])
    widths = [tree.supports.shape[1] for tree in trees if tree.supports is not None]
    supports = np.full((starts[-1], max(widths, default=1)), np.nan)
    for tree, start in zip(trees, starts.tolist()):
        if tree.supports is not None:
            supports[start : start + tree.root, : tree.supports.shape[1]] = tree.supports[:-1]
    measure_counts = (~np.isnan(supports)).sum(axis=1)
    if not measure_counts.any():
        raise UnreadableSupports("no inner branch has a label such as )95", trees[0].place)
    is_weak = np.zeros(len(supports), bool)
    for count in range(1, supports.shape[1] + 1):
        is_alike = measure_counts == count
        if not is_alike.any():
            continue
        values = supports[is_alike, :count]
        highest = values.max(axis=0)
        if are_shares and 1 < highest[-1] <= 100:
            last_measure = np.where(is_alike, supports[:, count - 1], 0)
            _check_one_scale(trees, np.split(last_measure, starts[1:-1]))
        is_weak[is_alike] = (values < limits_for(highest)).any(axis=1)
    return np.split(is_weak, starts[1:-1])


def _check_one_scale(trees: Sequence[Tree], values: list[np.ndarray]) -> None:
    """Among trees with percentages, refuse one that has fractions. `values` are by tree."""
    highest = np.array([own.max() for own in values])
    for index in np.flatnonzero((highest > 0) & (highest <= 1)).tolist():
        # A single 1 may be 1%; several and nothing higher are full support.
        if (values[index] % 1).any() or values[index].sum() > 1:
            raise DataError(
                f"the supports of tree {index + 1} look like fractions, but tree "
                f"{np.argmax(highest > 1) + 1} has percentages; put all trees on one scale",
                trees[index].place,
            )


def whole_branches(tree: Tree, is_weak: np.ndarray, rooted: bool) -> np.ndarray:
    """A branch may be several edges, through unary nodes or the root, with a label on only one."""
    parent, samples = tree.parent, tree.samples
    if rooted:
        parent, samples = with_outgroup(parent, samples)
    numbers = Splits.of(parent, samples, SplitTable(keeps_sides=False)).numbers[: len(tree)]
    is_weak_split = np.zeros(len(parent) + 1, bool)  # the last entry serves nodes with no split
    is_weak_split[numbers[is_weak & (numbers >= 0)]] = True
    return is_weak | is_weak_split[numbers]
