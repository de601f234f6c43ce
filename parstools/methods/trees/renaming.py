"""New names for the samples in a stream of trees."""

from dataclasses import replace

import numpy as np

from parstools.errors import RepeatedLeaf
from parstools.methods.errors import EqualNames
from parstools.methods.selection import Wanted
from parstools.methods.trees.labels import named_leaves
from parstools.model.names import NameList
from parstools.model.tree import NONE, Tree


class Renamer:
    """The renamed trees share a list of names too. Leaves of different trees may get one name."""

    def __init__(self, old_names: Wanted, new_names: list[str]) -> None:
        self._old_names = old_names
        self._names = NameList()
        self._new_ids = np.append(self._names.ids_of(new_names), NONE)
        self._kept_ids = np.full(1, NONE)  # by old id; each last entry serves the index -1

    def renamed(self, tree: Tree) -> Tree:
        """A label that names a leaf follows it, so supports must be in their own column."""
        if unseen := tree.names[len(self._kept_ids) - 1 :]:
            self._kept_ids = np.insert(self._kept_ids, -1, self._names.ids_of(unseen))
        samples = self._kept_ids[tree.samples]
        found = self._old_names.find(tree.names, tree.samples[tree.leaves])
        samples[tree.leaves] = np.where(found >= 0, self._new_ids[found], samples[tree.leaves])
        labels = None if tree.labels is None else self._kept_ids[tree.labels]
        if labels is not None and len(nodes := np.flatnonzero(labels >= 0)):
            named = named_leaves(tree, nodes)
            labels[nodes] = np.where(named >= 0, samples[named], labels[nodes])
        names = self._names.names
        try:
            return replace(tree, samples=samples, labels=labels, names=names)
        except RepeatedLeaf as error:
            first, second, *_ = (tree.names[old] for old in tree.samples[samples == error.sample])
            raise EqualNames(first, second, names[error.sample], tree.place) from None
