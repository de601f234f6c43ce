"""A quick supertree of source trees that each have few of the taxa, by joining cherries.

Two taxa that are sisters in the supertree are a cherry in every source tree that has both. So the
pair with the best such record is joined, and becomes one leaf in all the source trees, until one
is left. Distances cannot serve here: most pairs share no tree, and paths shrink with sampling.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from parstools.methods.species.genes import Gene
from parstools.model.tree import NONE, Tree


class _Source:
    """An unrooted tree that loses leaves. Each leaf stands for a clade of the supertree."""

    def __init__(self, gene: Gene) -> None:
        self.neighbours: list[set[int]] = [set() for _ in gene.parent]
        for node, parent in enumerate(gene.parent[:-1].tolist()):
            self.neighbours[node].add(parent)
            self.neighbours[parent].add(node)
        self.clade_at: dict[int, int] = {}
        self.leaf_of: dict[int, int] = {}
        taxa = gene.taxa.tolist()
        for node, taxon in enumerate(taxa):
            if taxon >= 0 and self.leaf_of.setdefault(taxon, node) == node:
                self.clade_at[node] = taxon
        for node in range(len(taxa)):  # further individuals go, and nodes with two branches
            self._tidy(node)

    def _tidy(self, node: int) -> None:
        """Remove a node with no clade and under three branches, and any that this leaves so."""
        while node not in self.clade_at and 0 < len(own := self.neighbours[node]) < 3:
            self.neighbours[node] = set()
            for other in own:
                self.neighbours[other] = (self.neighbours[other] | own) - {node, other}
            node = min(own)

    def sisters(self, clade: int) -> Iterator[int]:
        """Those with which it forms a cherry. A polytomy has none, nor has a tree of three."""
        leaf = self.leaf_of[clade]
        for fork in self.neighbours[leaf] if len(self.leaf_of) > 3 else ():
            if len(self.neighbours[fork]) == 3:
                others = self.neighbours[fork] - {leaf}
                yield from (self.clade_at[other] for other in others if other in self.clade_at)

    def remove(self, clade: int) -> None:
        leaf = self.leaf_of.pop(clade)
        del self.clade_at[leaf]
        self._tidy(leaf)

    def rename(self, clade: int, new: int) -> None:
        self.leaf_of[new] = leaf = self.leaf_of.pop(clade)
        self.clade_at[leaf] = new


def join_cherries(genes: Sequence[Gene], names: list[str]) -> Tree:
    """Its samples are taxa. What no source tree places hangs from the root. Each join costs a
    look at the source trees that have its pair. All trees with a weight count alike."""
    sources = [_Source(gene) for gene in genes if gene.weight]
    holders: list[set[int]] = [set() for _ in names]  # by clade, the source trees that have it
    for number, source in enumerate(sources):
        for taxon in source.leaf_of:
            holders[taxon].add(number)
    parent, sizes = [int(NONE)] * len(names), [1] * len(names)
    offers: list[tuple[float, int, int]] = []

    def offer_sisters(clade: int) -> None:
        votes = Counter(
            sister for number in holders[clade] for sister in sources[number].sisters(clade)
        )
        for sister, agreeing in votes.items():
            # One vote is weak, since a thin tree makes cherries of distant taxa. Small clades go
            # first, lest they be left outside the large ones that they belong in.
            agreement = (agreeing - 0.5) / (len(holders[clade] & holders[sister]) + 1)
            merit = agreement**2 / (sizes[clade] + sizes[sister])
            heapq.heappush(offers, (-merit, clade, sister))

    for taxon in range(len(names)):
        offer_sisters(taxon)
    while offers:
        _, *pair = heapq.heappop(offers)
        if parent[pair[0]] != NONE or parent[pair[1]] != NONE:
            continue
        smaller, larger = sorted(pair, key=sizes.__getitem__)
        joined = parent[smaller] = parent[larger] = len(parent)
        parent.append(int(NONE))
        sizes.append(sizes[smaller] + sizes[larger])
        holders.append(holders[smaller] | holders[larger])
        for source in map(sources.__getitem__, holders[joined]):
            if smaller in source.leaf_of and larger in source.leaf_of:
                source.remove(smaller)
            source.rename(larger if larger in source.leaf_of else smaller, joined)
        offer_sisters(joined)
    parents = np.array([*parent, NONE], np.int32)
    parents[:-1][parents[:-1] == NONE] = len(parent)
    samples = np.where(np.arange(len(parents)) < len(names), np.arange(len(parents)), NONE)
    return Tree.without_lengths(parents, samples.astype(np.int32), names).without_unary_nodes()
