"""Support values: reading them from labels, their scale, and collapsing the weak branches."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.text.numbers import from_text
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


def measures_in(label: str) -> list[float] | None:
    """The values in a label such as 0.9, 95% or 80.5/95; None if it is of any other form."""
    values = [from_text(part.strip(" %").encode()) for part in label.split("/")]
    measures = [value for value in values if value is not None and 0 <= value <= 100]
    return measures if len(measures) == len(values) else None


def with_supports(trees: Sequence[Tree]) -> list[Tree]:
    """The trees, which share one list of names, with their labels read as supports.

    A root's label describes no branch, and is dropped.
    """
    names = trees[0].names
    labels = [_branch_labels(tree) for tree in trees]
    is_used = np.zeros(len(names) + 1, bool)  # the last entry serves nodes with no label
    for own in labels:
        is_used[own] = True
    by_label: dict[int, list[float]] = {}
    for label in np.flatnonzero(is_used[:-1]).tolist():
        if (measures := measures_in(names[label])) is None:
            raise UnreadableSupports(
                f"the inner label '{names[label]}' is no fraction or percentage",
                next(tree.place for tree, own in zip(trees, labels) if label in own),
            )
        by_label[label] = measures
    if not by_label:
        raise UnreadableSupports("no inner branch has a label such as )95", trees[0].place)
    table = np.full((len(names) + 1, max(map(len, by_label.values()))), np.nan)
    for label, measures in by_label.items():
        table[label, : len(measures)] = measures
    return [replace(tree, labels=None, supports=table[own]) for tree, own in zip(trees, labels)]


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
    supports = np.concatenate([tree.supports for tree in trees])
    starts = np.cumsum([len(tree) for tree in trees])[:-1]
    measure_counts = (~np.isnan(supports)).sum(axis=1)
    is_weak = np.zeros(len(supports), bool)
    for count in range(1, supports.shape[1] + 1):
        is_alike = measure_counts == count
        values = supports[is_alike, :count]
        in_percent = values.max(axis=0, initial=0) > 1
        if in_percent[-1]:
            _check_one_scale(trees, np.split(np.where(is_alike, supports[:, count - 1], 0), starts))
        if in_percent.any() and least == LeastSupport(1):
            message = "a least support of 1 is ambiguous, as these labels are percentages"
            raise AmbiguousSupport(message, trees[0].place)
        limits = np.where(in_percent, least.on_scale(100), least.on_scale(1))
        is_weak[is_alike] = (values < limits).any(axis=1)
    return [_without(tree, own, rooted) for tree, own in zip(trees, np.split(is_weak, starts))]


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


def _without(tree: Tree, is_weak: np.ndarray, rooted: bool) -> Tree:
    """A branch may be several edges, through unary nodes or the root, with a label on only one."""
    if not is_weak.any():
        return tree
    parent, samples = tree.parent, tree.samples
    if rooted:
        parent, samples = with_outgroup(parent, samples)
    numbers = Splits.of(parent, samples, SplitTable(keeps_sides=False)).numbers[: len(tree)]
    weak_splits = numbers[is_weak & (numbers >= 0)]
    return tree.keeping(~(is_weak | np.isin(numbers, weak_splits)))
