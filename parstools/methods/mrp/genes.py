"""Gene trees over one list of taxa. Rooted trees become unrooted ones with an outgroup."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.splits import SetTable
from parstools.methods.splits import Taxa, splits_of, tree_of_clades
from parstools.model.tree import Tree


class Gene(NamedTuple):
    parent: np.ndarray
    taxa: np.ndarray  # by node; -1 for inner nodes
    weight: float


class GeneTrees:
    """Taxa are numbered by name, so that the order of the input has no effect on their order.

    With `rooted`, taxon 0 is an outgroup that joins each tree at its root.
    """

    def __init__(self, trees: Sequence[Tree], rooted: bool = False) -> None:
        self.rooted = rooted
        self.place = trees[0].place
        names, taxon_of_label = _number_taxa(trees)
        self.taxa = Taxa(names, "the gene trees")  # without the outgroup
        outgroup = "outgroup"
        while outgroup in names:
            outgroup += "_"
        self.names = [outgroup, *names] if rooted else names
        self.genes = []
        for tree in trees:
            taxa = np.where(tree.child_counts == 0, taxon_of_label[tree.labels], np.int32(-1))
            self.genes.append(self._gene(tree, taxa))
        if not any(gene.weight for gene in self.genes):
            raise DataError("every tree has weight 0; give some a weight above 0", self.place)

    def _gene(self, tree: Tree, taxa: np.ndarray) -> Gene:
        parent = tree.parent
        if self.rooted:
            top = len(tree) + 1
            parent = np.concatenate([parent[:-1], [top, top, -1]], dtype=np.int32)
            taxa = np.concatenate([taxa + (taxa >= 0), [0, -1]], dtype=np.int32)
        return Gene(parent, taxa, 1.0 if tree.weight is None else tree.weight)

    def candidate(self, tree: Tree) -> Tree:
        """A user's supertree in standard form."""
        gene = self._gene(tree, self.taxa.by_node(tree))
        return replace(self._standard(gene.parent, gene.taxa), place=tree.place)

    def standard(self, tree: Tree) -> Tree:
        """A tree whose labels index `names`, hung from the node next to taxon 0."""
        return self._standard(tree.parent, np.where(tree.child_counts, np.int32(-1), tree.labels))

    def _standard(self, parent: np.ndarray, taxa: np.ndarray) -> Tree:
        splits = splits_of(parent, taxa, len(self.names))
        table = SetTable(splits.sides.shape[1])
        table.add(splits.sides[splits.inner])
        return tree_of_clades(self.names, table.rows())

    def shown(self, tree: Tree) -> Tree:
        """A tree in standard form, without the outgroup (which is its node 0)."""
        if not self.rooted:
            return tree
        parent = tree.parent[1:] - 1
        parent[-1] = -1
        return Tree(parent, tree.lengths[1:], tree.labels[1:], tree.names)


def _number_taxa(trees: Sequence[Tree]) -> tuple[list[str], np.ndarray]:
    """The sorted leaf names, and each label's index in them. The trees share a list of names.

    Programs write one name as a_b or 'a b'. These are one taxon unless some tree has both.
    """
    table = trees[0].names
    is_leaf = np.zeros(len(table), bool)
    for tree in trees:
        is_leaf[tree.labels[tree.leaves]] = True
    labels = np.flatnonzero(is_leaf).tolist()
    spellings: dict[str, list[int]] = {}
    for label in labels:
        spellings.setdefault(table[label].replace(" ", "_"), []).append(label)
    first = np.arange(len(table))
    for alike in spellings.values():
        first[alike] = alike[0]
    if len(spellings) < len(labels):
        for tree in trees:
            merged = np.sort(first[tree.labels[tree.leaves]])
            for label in merged[1:][merged[1:] == merged[:-1]].tolist():
                alike = spellings[table[label].replace(" ", "_")]
                first[alike] = alike
    distinct = sorted(set(first[labels].tolist()), key=table.__getitem__)
    taxon_of_label = np.full(len(table), -1, np.int32)
    taxon_of_label[distinct] = np.arange(len(distinct))
    return [table[label] for label in distinct], taxon_of_label[first]
