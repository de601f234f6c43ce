"""Samples joined by weighted edges: a list of pairs, or the spanning tree chosen from one."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from parstools.kernels.distances import graphs
from parstools.model.check import check_column, check_indexes
from parstools.model.distances import DistanceMatrix, require_room_for_matrix


@dataclass(eq=False)
class Edges:
    """Undirected edges between samples. A sample may have none."""

    names: list[str]
    first: np.ndarray  # int32 index into `names`
    second: np.ndarray
    lengths: np.ndarray  # float64
    limit: float | None = None  # pairs further apart than this may be absent
    is_thinned: bool = False  # whether nearer pairs are known to be absent too, as from a tree

    def __post_init__(self) -> None:
        check_column("lengths", self.lengths, np.float64, len(self))
        for ends in self.first, self.second:
            check_column("the ends of edges", ends, np.int32, len(self))
            check_indexes("the ends of edges", ends, len(self.names))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def has_all_pairs(self) -> bool:
        """Up to the limit, if there is one."""
        count = len(self.names)
        if self.is_thinned:
            return False
        if self.limit is None:
            return 2 * len(self) == count * (count - 1)
        return not self._is_unmarked_spanning_tree()

    def _is_unmarked_spanning_tree(self) -> bool:
        """As version 0.1 stored one: no cycle, and sorted by length instead of by sample."""
        if len(self) >= len(self.names) or (np.diff(self.lengths) < 0).any():
            return False
        stretches = np.count_nonzero(np.diff(self.first, prepend=-1))
        is_by_sample = stretches == np.count_nonzero(np.bincount(self.first))
        return not is_by_sample and len(self.minimum_forest()) == len(self)

    def select(self, edges: np.ndarray) -> "Edges":
        """The edges picked by a mask or an index array, among the same samples."""
        return replace(
            self, first=self.first[edges], second=self.second[edges], lengths=self.lengths[edges]
        )

    def components(self) -> np.ndarray:
        """For each sample, the lowest index in its connected component."""
        return graphs.join(self.first, self.second, len(self.names))[1]

    def matrix(self) -> DistanceMatrix:
        """With infinity for the pairs that have no edge."""
        count = len(self.names)
        require_room_for_matrix(count)
        values = np.full((count, count), np.inf)
        values[self.first, self.second] = values[self.second, self.first] = self.lengths
        np.fill_diagonal(values, 0)
        return DistanceMatrix(self.names, values)

    def minimum_forest(self) -> "SpanningTree":
        """Kruskal's algorithm. Of equal edges the earlier wins; the result ascends in length."""
        ranked = self.select(np.argsort(self.lengths, kind="stable"))
        kept = ranked.select(graphs.join(ranked.first, ranked.second, len(self.names))[0])
        return SpanningTree(self.names, kept.first, kept.second, kept.lengths, self.limit)


class SpanningTree(Edges):
    """Edges with no cycle. It is a forest where some samples have no distance to the others."""
