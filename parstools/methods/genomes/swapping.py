"""A tree of genomes under construction, and under rounds of subtree moves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parstools.kernels.search.randomness import Random
from parstools.kernels.sparse import moves as kernel
from parstools.kernels.sparse.finder import Finder
from parstools.kernels.sparse.index import GainIndex
from parstools.kernels.sparse.tree import MutationTree
from parstools.methods.parsimony.sparse import Genomes, Rule, concatenated
from parstools.methods.search.halt import Halt
from parstools.model.tree import NONE

_QUERY_SIZE = 50  # as much work as so many nodes of a pass


class Shape(NamedTuple):
    """The columns of a Tree whose samples are rows of the alignment."""

    parent: np.ndarray
    samples: np.ndarray


class Swapper:
    """Between steps the tree has its DELTRAN reconstruction, and no inner branch without a change.

    Polytomies are soft here: any subtrees can come to share a new branch. No step adds length.
    """

    def __init__(self, genomes: Genomes, shape: Shape, seed: int, halt: Halt) -> None:
        self.genomes = genomes
        self.halt = halt
        self.random = Random(seed)
        self.work = 0
        self._rule = Rule(preferred=genomes.base)
        self.load(shape)

    def load(self, shape: Shape) -> None:
        self.tree = self.genomes.tree(*shape)
        self._collapse(*self.genomes.fit(self.tree, self._rule))

    def _collapse(self, length: int, mutations: np.ndarray) -> None:
        has_change = np.zeros(self.tree.node_count, np.uint8)
        has_change[mutations["node"]] = True
        parent, samples, self.former_nodes = self.tree.columns(has_change)
        numbers = np.empty(self.tree.node_count, np.int32)
        numbers[self.former_nodes] = np.arange(len(parent))
        mutations["node"] = numbers[mutations["node"]]
        self.length, self.shape = length, Shape(parent, samples)
        self.tree: MutationTree = self.genomes.tree(parent, samples)
        self.tree.annotate(mutations)
        self.index = GainIndex(self.tree)

    def _settle(self) -> None:
        self._collapse(*self.genomes.refit(self.tree, self._rule))

    def _in_threads(
        self, search: Callable[[Finder, np.ndarray], np.ndarray], queries: np.ndarray
    ) -> list[np.ndarray]:
        def task(own: np.ndarray) -> tuple[np.ndarray, int]:
            finder = Finder(self.index)
            return search(finder, own), finder.work

        shares = np.array_split(queries, self.genomes.task_count(_QUERY_SIZE * len(queries)))
        results = list(self.genomes.workers.map(task, shares))
        self.work += sum(work for _, work in results)
        return [found for found, _ in results]

    def add(self, samples: np.ndarray) -> np.ndarray:
        """Each where it costs least in the tree as it stands. Returns the nodes that are new."""
        places = np.concatenate(self._in_threads(kernel.places_for_samples, samples))
        old_count = self.tree.node_count
        kernel.add_samples(self.tree, samples, places)
        self._settle()
        return np.flatnonzero(self.former_nodes >= old_count).astype(np.int32)

    def every_node(self) -> np.ndarray:
        return np.arange(self.tree.node_count, dtype=np.int32)

    def rivals(self, nodes: np.ndarray, radius: int, slack: int = 0) -> np.ndarray:
        """The moves that `kernel.rival_places` finds."""

        def search(finder: Finder, own: np.ndarray) -> np.ndarray:
            return kernel.rival_places(finder, own, radius, slack, self.halt.flag)

        return concatenated(self._in_threads(search, nodes), kernel.MOVE)

    def swap(self, nodes: np.ndarray, radius: int) -> np.ndarray:
        """Try to move each of these subtrees. Returns those that are worth trying again: the
        ones that had a place as good, and the new."""
        moves = self.rivals(nodes, radius)
        old_count = self.tree.node_count
        kernel.make_moves(self.tree, moves, self.random)
        is_restless = np.arange(self.tree.node_count) >= old_count
        is_restless[moves["node"]] = True
        self._settle()
        return np.flatnonzero(is_restless[self.former_nodes]).astype(np.int32)


def lone_leaf(sample: int) -> Shape:
    return Shape(np.array([1, NONE], np.int32), np.array([sample, NONE], np.int32))
