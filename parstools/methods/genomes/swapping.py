"""A tree of genomes under construction, and under rounds of subtree moves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parstools.kernels.search.randomness import Random
from parstools.kernels.sparse import moves as kernel
from parstools.kernels.sparse.finder import Finder
from parstools.kernels.sparse.index import GainIndex
from parstools.methods.parsimony.sparse import Genomes, Rule, concatenated, without_bare_branches
from parstools.methods.search.halt import Halt
from parstools.methods.search.protocol import UNBOUNDED

NEARBY, EVERYWHERE = 1, 1e18  # how far up a search for a new place starts
EVERY_SLIDE = 1 << 40
_NO_NODES = np.empty(0, np.int32)
_QUERY_SIZE = 50  # as much work as so many nodes of a pass


class Shape(NamedTuple):
    """The columns of a Tree whose samples are rows of the alignment."""

    parent: np.ndarray
    samples: np.ndarray


class Swapper:
    """After each step the tree has a shortest reconstruction, and no inner branch without a change.

    Polytomies are soft here: any subtrees can come to share a new branch. No step adds length.
    Moves are priced by that one reconstruction, so `acctran` changes which of them are seen.
    """

    def __init__(self, genomes: Genomes, shape: Shape, seed: int, halt: Halt) -> None:
        self.genomes = genomes
        self.halt = halt
        self.random = Random(seed)
        self._seeds = np.random.default_rng(seed)
        self.acctran = False
        self._load(shape)

    @property
    def _rule(self) -> Rule:
        return Rule(self.acctran, preferred=self.genomes.base)

    def _load(self, shape: Shape) -> np.ndarray:
        """Returns, for each node, the one of `shape` that it was."""
        self.tree = self.genomes.tree(*shape)
        return self._collapse(*self.genomes.fit(self.tree, self._rule))

    def _collapse(self, length: int, mutations: np.ndarray) -> np.ndarray:
        parent, samples, mutations, origins = without_bare_branches(self.tree, mutations)
        self.length, self.shape = length, Shape(parent, samples)
        self.tree = self.genomes.tree(parent, samples)
        sides = np.flatnonzero(parent == self.tree.root)
        if len(sides) == 2 and len(parent) > 3:  # the root would make two branches of one split
            is_kept = np.ones(len(parent), np.uint8)
            is_kept[sides[samples[sides].argmin()]] = False
            parent, samples, kept = self.tree.columns(is_kept)
            origins = origins[kept]
            return origins[self._load(Shape(parent, samples))]
        self.tree.annotate(mutations)
        self.index = GainIndex(self.tree, stands_still=True)
        return origins

    def settle(self, marked: np.ndarray = _NO_NODES) -> np.ndarray:
        """After a change. Returns, by their new numbers, the `marked` nodes and the new ones."""
        is_marked = np.arange(self.tree.node_count) >= len(self.shape.parent)
        is_marked[marked] = True
        origins = self._collapse(*self.genomes.refit(self.tree, self._rule))
        return np.flatnonzero(is_marked[origins]).astype(np.int32)

    def _in_threads(
        self, search: Callable[[Finder, np.ndarray], np.ndarray], queries: np.ndarray
    ) -> list[np.ndarray]:
        shares = np.array_split(queries, self.genomes.task_count(_QUERY_SIZE * len(queries)))
        return list(self.genomes.workers.map(lambda own: search(Finder(self.index), own), shares))

    def add(self, samples: np.ndarray) -> np.ndarray:
        """Each where it costs least in the tree as it stands. Returns the nodes that are new."""
        places = np.concatenate(self._in_threads(kernel.places_for_samples, samples))
        kernel.add_samples(self.tree, samples, places)
        return self.settle()

    def every_node(self) -> np.ndarray:
        return np.arange(self.tree.node_count, dtype=np.int32)

    def rivals(
        self, nodes: np.ndarray, radius: float = NEARBY, slack: float = 0, slide_steps: int = 0
    ) -> np.ndarray:
        """The moves that `kernel.Rivals` lists. `radius` and `slack` count usual changes."""
        radius, slack = (
            min(int(own * self.genomes.usual_unit), UNBOUNDED) for own in (radius, slack)
        )

        self.is_entered = np.zeros(self.tree.node_count, bool)
        marks, seed = self.is_entered.view(np.uint8), int(self._seeds.integers(1 << 63))

        def search(finder: Finder, own: np.ndarray) -> np.ndarray:
            rivals = kernel.Rivals(finder, radius, slack, slide_steps, marks, seed)
            return rivals.of_nodes(own, self.halt.flag)

        return concatenated(self._in_threads(search, nodes), kernel.MOVE)

    def make(self, moves: np.ndarray) -> np.ndarray:
        """Returns the subtrees that are worth trying again: those that had a move, and the new."""
        kernel.make_moves(self.tree, moves, self.random)
        return self.settle(moves["node"])

    def swap(self, nodes: np.ndarray, radius: float = NEARBY, slide_steps: int = 0) -> np.ndarray:
        """Move each of these subtrees to a place that is no worse. Returns what `make` does."""
        return self.make(self.rivals(nodes, radius, slide_steps=slide_steps))
