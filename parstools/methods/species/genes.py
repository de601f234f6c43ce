"""Gene trees over one list of taxa. Rooted trees become unrooted ones with an outgroup."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.trees.splits import SplitTable
from parstools.methods.trees.rooting import with_outgroup
from parstools.methods.trees.splits import Splits, Taxa, tree_of_splits
from parstools.methods.trees.weights import exact_sum
from parstools.model.names import NameIndex, underscored
from parstools.model.tree import NONE, Tree


class Gene(NamedTuple):
    parent: np.ndarray
    taxa: np.ndarray  # by node; -1 for inner nodes
    weight: float

    @property
    def leaf_count(self) -> int:
        return int(np.count_nonzero(self.taxa >= 0))

    @property
    def taxon_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.taxa[self.taxa >= 0])))

    def shape(self) -> Tree:
        """As a Tree whose samples are its leaves' nodes, since a taxon may have several."""
        samples = np.where(self.taxa < 0, NONE, np.arange(len(self.taxa), dtype=np.int32))
        return Tree.without_lengths(self.parent, samples, [""] * len(samples))


class GeneTrees:
    """Taxa are numbered by name, so that the order of the input has no effect on their order.

    With `rooted`, taxon 0 is an outgroup that joins each tree at its root.
    """

    def __init__(self, trees: Sequence[Tree], rooted: bool = False) -> None:
        self.rooted = rooted
        self.place = trees[0].place
        names, taxon_of_sample = _number_taxa(trees)
        self.taxa = Taxa(names, "the gene trees")  # without the outgroup
        outgroup = "outgroup"
        while outgroup in names:
            outgroup += "_"
        self.names = [outgroup, *names] if rooted else names
        self.genes: list[Gene] = []
        self._individuals: list[Gene] = []  # if the taxa are species
        for tree in trees:
            taxa = np.where(tree.is_leaf, taxon_of_sample[tree.samples], NONE)
            self.genes.append(self._gene(tree, taxa))
        if not any(gene.weight for gene in self.genes):
            raise DataError("every tree has weight 0; give some a weight above 0", self.place)

    def _gene(self, tree: Tree, taxa: np.ndarray) -> Gene:
        parent = tree.parent
        if self.rooted:
            parent, taxa = with_outgroup(parent, taxa)
        return Gene(parent, taxa, 1.0 if tree.weight is None else tree.weight)

    def distinct(self) -> list[Gene]:
        """The trees that have weight and an inner branch. Equal ones are merged."""
        table = SplitTable(keeps_sides=False)
        alike: dict[bytes, list[Gene]] = {}
        for gene, samples in zip(self.genes, self._individuals or self.genes):
            numbers = np.unique(Splits.of(gene.parent, samples.taxa, table).inner)
            if gene.weight and len(numbers) and gene.taxon_count > 3:
                alike.setdefault(numbers.tobytes(), []).append(gene)
        return [
            own[0]._replace(weight=exact_sum(gene.weight for gene in own)) for own in alike.values()
        ]

    def by_species(self, species: list[str]) -> "GeneTrees":
        """Unrooted trees of individuals, as trees in which a species may have several leaves.
        `species` goes by taxon."""
        merged = copy(self)
        merged.names = sorted(set(species))
        merged.taxa = Taxa(merged.names, "the species")
        taxon_of = np.append(NameIndex(merged.names).find_all(species), NONE)
        merged.genes = [gene._replace(taxa=taxon_of[gene.taxa]) for gene in self.genes]
        merged._individuals = self.genes
        return merged

    def candidate(self, tree: Tree) -> Tree:
        """A user's supertree in standard form."""
        gene = self._gene(tree, self.taxa.by_node(tree))
        return replace(self._standard(gene.parent, gene.taxa), place=tree.place)

    def standard(self, tree: Tree) -> Tree:
        """A tree whose samples index `names`, hung from the node next to taxon 0."""
        return self._standard(tree.parent, tree.samples)

    def _standard(self, parent: np.ndarray, taxa: np.ndarray) -> Tree:
        table = SplitTable()
        Splits.of(parent, taxa, table)
        return tree_of_splits(self.names, table, np.arange(table.count))

    def shown(self, tree: Tree) -> Tree:
        """A tree in standard form, without the outgroup (which is its node 0)."""
        if not self.rooted:
            return tree
        parent = tree.parent[1:] - 1
        parent[-1] = -1
        return Tree(parent, tree.lengths[1:], tree.samples[1:], tree.names)


def _number_taxa(trees: Sequence[Tree]) -> tuple[list[str], np.ndarray]:
    """The sorted leaf names, and each sample's index in them. The trees share a list of names.

    Programs write one name as a_b or 'a b'. These are one taxon unless some tree has both.
    """
    table = trees[0].names
    is_leaf = np.zeros(len(table), bool)
    for tree in trees:
        is_leaf[tree.samples[tree.leaves]] = True
    samples = np.flatnonzero(is_leaf).tolist()
    spellings: dict[str, list[int]] = {}
    for sample in samples:
        spellings.setdefault(underscored(table[sample]), []).append(sample)
    first = np.arange(len(table))
    for alike in spellings.values():
        first[alike] = alike[0]
    if len(spellings) < len(samples):
        for tree in trees:
            merged = np.sort(first[tree.samples[tree.leaves]])
            for sample in merged[1:][merged[1:] == merged[:-1]].tolist():
                alike = spellings[underscored(table[sample])]
                first[alike] = alike
    distinct = sorted(set(first[samples].tolist()), key=table.__getitem__)
    taxon_of_sample = np.full(len(table), -1, np.int32)
    taxon_of_sample[distinct] = np.arange(len(distinct))
    return [table[sample] for sample in distinct], taxon_of_sample[first]
