"""Score and choose supertrees for coded gene trees."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.methods.errors import TooManyTaxa
from parstools.methods.parsimony import Characters
from parstools.methods.search import Consensus, Settings, enumerate_trees
from parstools.methods.search.tuning import FOR_SPARSE_SUPERTREES
from parstools.methods.species.cherries import join_cherries
from parstools.methods.species.coding import Coding
from parstools.methods.species.overlap import check_overlap
from parstools.methods.species.solve import solve
from parstools.methods.trees.weights import as_ratio
from parstools.model.tree import Tree
from parstools.workers import Workers

MOST_LISTED = 9
# Where source trees have few of many taxa, adding taxa one by one gives a very poor first tree.
_FEWEST_SPARSE, _SPARSE_SHARE = 150, 0.25


class Best(NamedTuple):
    trees: list[Tree]
    score: float
    standing: str  # how far the score is known to be the best
    more_ties: bool
    timed_out: bool = False
    consensus: Consensus | None = None  # only its counts apply; its tree is not in standard form


class Supertrees:
    """Trees are returned in the standard form of GeneTrees."""

    def __init__(self, coding: Coding, workers: Workers) -> None:
        self._coding, self._genes, self._workers = coding, coding.genes, workers
        units = coding.units.tolist()
        # Whole units keep every length exact, as long as a float can hold it.
        most_length = sum(units) * len(self._genes.names)
        if most_length // coding.scale > 1e300:
            raise DataError("the weights are too large to add; scale them down", self._genes.place)
        if most_length < 1 << 53:
            self._scale, weights = coding.scale, coding.units
        else:
            self._scale, weights = 1, np.array([count / coding.scale for count in units])
        self._longest = most_length * self._scale // coding.scale + 1
        self._alignment = coding.alignment(weights)

    @cached_property
    def _characters(self) -> Characters:
        return Characters(self._alignment, self._workers)

    def _score(self, length: float) -> float:
        numerator, denominator = length.as_integer_ratio()
        return numerator / (denominator * self._scale)

    def best(self, settings: Settings) -> Best:
        """The best trees found, in an order that depends on their topologies alone."""
        check_overlap(self._genes, self._coding.leaf_sets())
        if settings.target is not None:
            numerator, denominator = as_ratio(settings.target)
            target = min(numerator * self._scale, denominator * self._longest) / denominator
            settings = settings._replace(target=target)
        genes, names = self._genes.genes, self._genes.names
        mean_size = np.mean([gene.leaf_count for gene in genes])
        if len(names) > _FEWEST_SPARSE and mean_size < _SPARSE_SHARE * len(names):
            settings = settings._replace(
                starts=(join_cherries(genes, names),), tuning=FOR_SPARSE_SUPERTREES
            )
        found = solve(self._alignment, settings, self._workers)
        trees = sorted(map(self._genes.standard, found.trees), key=_topology)
        standing = "proven best" if found.proven else "best found"
        score = self._score(found.length)
        return Best(trees, score, standing, found.more_ties, found.timed_out, found.consensus)

    def best_of(self, candidates: Iterable[Tree], keep: int) -> Best:
        ranked = self.ranked(candidates)
        least = ranked[0][0]
        slack = self._score(self._characters.to_length(self._characters.tolerance))
        ties = [tree for score, tree in ranked if score - least <= slack]
        return Best(ties[:keep], least, "best of the candidates", len(ties) > keep)

    def ranked(self, candidates: Iterable[Tree]) -> list[tuple[float, Tree]]:
        """Each candidate with its score, best first; ties keep their order."""
        trees = map(self._genes.candidate, candidates)
        return self._by_score((self._characters.length(tree), tree) for tree in trees)

    def all_ranked(self) -> list[tuple[float, Tree]]:
        """Every binary tree with its score, best first."""
        rooted = self._genes.rooted
        if len(self._alignment) > MOST_LISTED:
            raise TooManyTaxa(
                f"{len(self._alignment) - rooted} taxa have too many trees to list (the limit is "
                f"{MOST_LISTED - rooted})",
                self._genes.place,
            )
        check_overlap(self._genes, self._coding.leaf_sets())
        found = enumerate_trees(self._characters)
        return self._by_score((length, self._genes.standard(tree)) for length, tree in found)

    def _by_score(self, lengths: Iterable[tuple[float, Tree]]) -> list[tuple[float, Tree]]:
        ranked = sorted(lengths, key=lambda pair: pair[0])
        return [(self._score(length), tree) for length, tree in ranked]


def _topology(tree: Tree) -> tuple[list[int], list[int]]:
    return tree.samples.tolist(), tree.parent.tolist()
