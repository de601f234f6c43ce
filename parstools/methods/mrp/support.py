"""Collapse the weak branches of gene trees, reading their labels as fractions or percentages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.numbers import from_text
from parstools.kernels.splits import SetTable
from parstools.methods.splits import splits_of
from parstools.methods.weights import as_ratio
from parstools.model.tree import Tree


class Support(NamedTuple):
    """A least support, as typed: up to 1 a fraction, otherwise or with '%' a percentage."""

    value: float
    has_percent_sign: bool = False

    def on_scale(self, full: int) -> float:
        numerator, denominator = as_ratio(self.value)
        own = 100 if self.has_percent_sign or self.value > 1 else 1
        return numerator * full / (denominator * own)


def collapse_weak(trees: Sequence[Tree], least: Support, rooted: bool) -> list[Tree]:
    """The trees without the branches whose support is below `least`. Unlabelled branches stay.

    A label such as 80.5/95 holds several measures, and each must reach `least`. A measure is in
    percent if it exceeds 1 anywhere in the input. The trees share one list of names.
    """
    # One longer than the list of names: the label -1, for none, finds the spare entry.
    weak = np.zeros(len(trees[0].names) + 1, bool)
    for labels, values in _measures(trees):
        percent = values.max(axis=0) > 1
        if percent[-1]:
            _check_one_scale(trees, labels, values[:, -1])
        if percent.any() and least == Support(1):
            message = "--min-support 1 is ambiguous, as these labels are percentages"
            raise DataError(f"{message}; write 1% or 100%", trees[0].place)
        limits = np.where(percent, least.on_scale(100), least.on_scale(1))
        weak[labels] = (values < limits).any(axis=1)
    return [_without(tree, weak[_branch_labels(tree)], rooted) for tree in trees]


def _branch_labels(tree: Tree) -> np.ndarray:
    """By node, the label of the inner branch above it, or -1."""
    labels = np.where(tree.child_counts > 0, tree.labels, -1)
    labels[-1] = -1
    return labels


def _measures(trees: Sequence[Tree]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each number of measures in a label: the labels, and their values by measure."""
    names = trees[0].names
    used = np.zeros(len(names) + 1, bool)
    for tree in trees:
        used[_branch_labels(tree)] = True
    by_count: dict[int, dict[int, list[float | None]]] = {}
    for label in np.flatnonzero(used[:-1]).tolist():
        values = [from_text(part.strip(" %").encode()) for part in names[label].split("/")]
        if not all(value is not None and 0 <= value <= 100 for value in values):
            raise DataError(
                f"the inner label '{names[label]}' is no fraction or percentage; "
                "give trees with support values, or drop --min-support",
                next(tree.place for tree in trees if label in _branch_labels(tree)),
            )
        by_count.setdefault(len(values), {})[label] = values
    if not by_count:
        message = "no inner branch has a label such as )95 for --min-support to read"
        raise DataError(f"{message}; give trees with support values, or drop it", trees[0].place)
    return [(np.array(list(found)), np.array(list(found.values()))) for found in by_count.values()]


def _check_one_scale(trees: Sequence[Tree], labels: np.ndarray, values: np.ndarray) -> None:
    """Among trees with percentages, refuse one that has fractions."""
    value_of = np.zeros(len(trees[0].names) + 1)
    value_of[labels] = values
    highest = np.array([value_of[_branch_labels(tree)].max() for tree in trees])
    for index in np.flatnonzero((highest > 0) & (highest <= 1)).tolist():
        own = value_of[_branch_labels(trees[index])]
        # A single 1 may be 1%; several and nothing higher are full support.
        if (own % 1).any() or own.sum() > 1:
            raise DataError(
                f"the supports of tree {index + 1} look like fractions, but tree "
                f"{np.argmax(highest > 1) + 1} has percentages; put all trees on one scale",
                trees[index].place,
            )


def _without(tree: Tree, weak: np.ndarray, rooted: bool) -> Tree:
    """A branch may be several edges, through unary nodes or the root, with a label on only one."""
    if not weak.any():
        return tree
    taxa = np.full(len(tree), -1, np.int32)
    taxa[tree.leaves] = np.arange(len(tree.leaves))
    splits = splits_of(tree.parent, taxa, len(tree.leaves))
    keys = splits.sides[:-1]
    if rooted:
        keys = np.column_stack([keys, splits.above[:-1]])
    numbers = SetTable(keys.shape[1]).add(keys)
    nodes = splits.nodes[:-1]
    kept = np.ones(len(tree), bool)
    kept[nodes] = np.bincount(numbers, weak[nodes])[numbers] == 0
    return tree.keeping(kept)
