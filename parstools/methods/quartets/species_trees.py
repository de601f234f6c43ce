"""Score and choose species trees for gene trees."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from parstools.methods.errors import NoInnerBranches, TooManyTaxa
from parstools.methods.quartets import fusing
from parstools.methods.quartets.nodes import Nodes, tree_of
from parstools.methods.quartets.scores import Scores, Units
from parstools.methods.quartets.search import MOST_EXACT, search
from parstools.methods.search.halt import Halt
from parstools.methods.species.genes import GeneTrees
from parstools.methods.species.overlap import check_overlap
from parstools.model.tree import Tree
from parstools.workers import Workers

_NO_QUARTET = "no gene tree resolves any quartet"


class Best(NamedTuple):
    score: Units
    tree: Tree
    standing: str  # how far the score is known to be the best
    timed_out: bool


class SpeciesTrees:
    """Trees are returned in the standard form of GeneTrees. A higher score is better."""

    def __init__(self, genes: GeneTrees, workers: Workers) -> None:
        self._genes = genes
        distinct = genes.distinct()
        if not distinct:
            raise NoInnerBranches(_NO_QUARTET, genes.place)
        self._scores = Scores(distinct, len(genes.names), workers)
        self._halt = Halt()
        self._so_far: list[Nodes] = []

    def best(self, seed: int, seconds: float | None, target: float | None) -> Best:
        self._check_overlap()
        self._halt, names = Halt(seconds), self._genes.names
        found = search(self._scores, names, seed, self._halt, target, self._so_far.append)
        if found.proven and not found.units:  # the only splits were within species
            raise NoInnerBranches(_NO_QUARTET, self._genes.place)
        standing = "proven best" if found.proven else "best found"
        score, tree = self._scores.to_score(found.units), tree_of(found.nodes, names)
        return Best(score, tree, standing, timed_out=bool(self._halt) and not found.proven)

    def stop(self) -> list[Tree]:
        """From another thread. Returns the best tree so far, if there is one."""
        self._halt.set()
        return [tree_of(nodes, self._genes.names) for nodes in self._so_far[-1:]]

    def share_of_quartets(self, score: Units) -> float:
        """Of all quartets of four species in the gene trees, resolved or not."""
        total = 0.0
        for gene in self._genes.genes:
            individuals = np.bincount(gene.taxa[gene.taxa >= 0]).astype(float)
            # By species, the ways to take so many leaves of different species, its own the last.
            ways = individuals
            for _ in range(3):
                ways = individuals * (ways.cumsum() - ways)
            total += gene.weight * ways.sum()
        return score / total

    def ranked(self, candidates: Iterable[Tree]) -> list[tuple[Units, Tree]]:
        """Each candidate with its score, best first; ties keep their order."""
        trees = map(self._genes.candidate, candidates)
        return self._by_score((self._scores.of_tree(tree), tree) for tree in trees)

    def all_ranked(self) -> list[tuple[Units, Tree]]:
        """Every binary tree with its score, best first."""
        names = self._genes.names
        if len(names) > MOST_EXACT:
            problem = f"{len(names)} taxa have too many trees to list (the limit is {MOST_EXACT})"
            raise TooManyTaxa(problem, self._genes.place)
        self._check_overlap()
        shares = self._scores.of_nodes(fusing.every_node(len(names)))
        return self._by_score(
            (
                self._scores.from_shares(map(shares.__getitem__, nodes)),
                tree_of(frozenset(nodes), names),
            )
            for nodes in fusing.every_tree(len(names))
        )

    def _by_score(self, scored: Iterable[tuple[Units, Tree]]) -> list[tuple[Units, Tree]]:
        scores = [(self._scores.to_score(units), tree) for units, tree in scored]
        return sorted(scores, key=lambda pair: -pair[0])

    def _check_overlap(self) -> None:
        present = np.zeros((len(self._scores.genes), len(self._genes.names)), bool)
        for row, gene in zip(present, self._scores.genes):
            row[gene.taxa[gene.taxa >= 0]] = True
        check_overlap(self._genes, present)
