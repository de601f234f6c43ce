"""The edits of pars-tree, made to each tree of a stream. The trees' leaves may differ."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from parstools.kernels.trees.lengths import without_noise
from parstools.methods.selection import Selection, Wanted
from parstools.methods.trees import rooting, shape
from parstools.methods.trees.collapsing import Collapser
from parstools.methods.trees.labels import LabelSorter, named_leaves
from parstools.methods.trees.renaming import Renamer
from parstools.model.tree import NONE, Tree

_BATCH_NODES = 1 << 17


@dataclass
class Exceptions:
    """How many trees could not be edited just as asked."""

    emptied: int = 0  # and so left out
    without_outgroup: int = 0  # or without ingroup, and so not rooted
    unseparated: int = 0  # rooted on the branch that comes nearest
    with_comments: int = 0  # on their nodes, which are not kept


class Editor:
    """Prunes, roots, collapses, ladderizes and renames, in that order."""

    def __init__(
        self,
        selection: Selection,
        outgroup: Wanted | None = None,
        midpoint: bool = False,
        collapser: Collapser | None = None,
        ladderize: bool = False,
        marks_new_roots: bool = False,
    ) -> None:
        self.selection = selection
        self.outgroup = outgroup
        self.midpoint = midpoint
        self.collapser = collapser
        self.ladderize = ladderize
        self.marks_new_roots = marks_new_roots  # even in a tree that had no mark
        self.exceptions = Exceptions()
        self.labels = LabelSorter()
        self._prunes = bool(selection.kept or selection.dropped)
        self._reshapes = bool(self._prunes or outgroup or midpoint or collapser)
        old_names = selection.old_names
        self._renamer = Renamer(old_names, selection.new_names) if old_names else None

    def edit(self, trees: Iterable[Tree]) -> Iterator[Tree]:
        shaped: Iterable[Tree] = filter(None, map(self._prune_and_root, _read_ahead(trees)))
        if self.collapser and (shaped := list(shaped)):  # all trees decide the scale of supports
            shaped = self.collapser.collapse(shaped)
        for tree in shaped:
            if self._reshapes:
                tree.lengths = without_noise(tree.lengths)
            if self.ladderize:
                tree = shape.ladderized(tree)
            yield self._renamer.renamed(tree) if self._renamer else tree

    def _prune_and_root(self, tree: Tree) -> Tree | None:
        if self._reshapes or self._renamer:
            tree = self.labels.sorted(tree)
        self.exceptions.with_comments += tree.has_comments
        if self.outgroup or self.midpoint:
            self.labels.look_for_mixed(tree)
        if self._prunes:
            if self.collapser:
                self.collapser.see(tree)
            if old_names := self.selection.old_names:
                old_names.find(tree.names, tree.samples[tree.leaves])  # a dropped sample counts too
            is_kept = self._kept_leaves(tree)
            # An outgroup that is to be dropped must first give the tree its root.
            roots_first = bool(self.outgroup) and not (self._outgroup_leaves(tree) & is_kept).any()
            if not is_kept.any():
                self.exceptions.emptied += 1
                return None
            if roots_first:
                tree = self._rooted(tree)
                return _pruned(tree, self._kept_leaves(tree))
            tree = _pruned(tree, is_kept)
        return self._rooted(tree)

    def _kept_leaves(self, tree: Tree) -> np.ndarray:
        return _by_node(tree, self.selection.keeps(tree.names, tree.samples[tree.leaves]))

    def _outgroup_leaves(self, tree: Tree) -> np.ndarray:
        assert self.outgroup
        return _by_node(tree, self.outgroup.find(tree.names, tree.samples[tree.leaves]) >= 0)

    def _rooted(self, tree: Tree) -> Tree:
        if self.midpoint and len(tree.leaves) > 1:
            rooting.check_has_midpoint(tree)
            tree = rooting.at_midpoint(tree, keeps_whole=False)
        elif self.outgroup:
            is_outgroup = self._outgroup_leaves(tree)
            if np.count_nonzero(is_outgroup) in (0, len(tree.leaves)):
                self.exceptions.without_outgroup += 1
                return tree
            tree, is_separated = rooting.on_outgroup(tree, is_outgroup, keeps_whole=False)
            self.exceptions.unseparated += not is_separated
        else:
            return tree
        if self.marks_new_roots or tree.is_rooted is not None:
            tree.is_rooted = True
        return tree


def _by_node(tree: Tree, leaf_marks: np.ndarray) -> np.ndarray:
    marks = np.zeros(len(tree), bool)
    marks[tree.leaves] = leaf_marks
    return marks


def _pruned(tree: Tree, is_kept: np.ndarray) -> Tree:
    """A sample that is dropped also leaves the inner nodes that it labels."""
    if np.count_nonzero(is_kept) == len(tree.leaves):
        return tree
    if tree.labels is not None and len(nodes := np.flatnonzero(tree.labels >= 0)):
        named = named_leaves(tree, nodes)
        labels = tree.labels.copy()
        labels[nodes[(named >= 0) & ~is_kept[named]]] = NONE
        tree = replace(tree, labels=labels)
    return shape.pruned(tree, is_kept)


def _read_ahead(trees: Iterable[Tree]) -> Iterator[Tree]:
    """In batches, so that the list of names, and every table beside it, seldom grows."""
    batch: list[Tree] = []
    nodes = 0
    for tree in trees:
        batch.append(tree)
        nodes += len(tree)
        if nodes >= _BATCH_NODES:
            yield from batch
            batch, nodes = [], 0
    yield from batch
