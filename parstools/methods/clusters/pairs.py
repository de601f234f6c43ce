"""Single-linkage clusters straight from a list of pairs, which alone can show their connectors."""

from functools import cached_property

import numpy as np

from parstools.methods.clusters import spanning
from parstools.methods.clusters.cuts import Cut, LinkCutter
from parstools.model.edges import Edges, SpanningTree
from parstools.workers import Workers


class PairCutter(LinkCutter):
    """Costs one pass over the pairs, and another for each cut's connectors. It has no depths."""

    noun = "list"

    def __init__(self, pairs: Edges, workers: Workers, place: str | None = None) -> None:
        super().__init__(pairs.names, pairs.limit, place)
        self._pairs = pairs
        self._workers = workers

    @cached_property
    def links(self) -> SpanningTree:
        tree = spanning.minimum_spanning_tree(self._pairs, self._workers)
        rank = np.argsort(self._by_name).astype(np.int32)
        return SpanningTree(
            self.names, rank[tree.first], rank[tree.second], tree.lengths, tree.limit
        )

    def connectors(self, cut: Cut) -> np.ndarray | None:
        from parstools.kernels.distances.articulation import articulation_points

        if not self._pairs.has_all_pairs:  # an absent pair might be the way round a sample
            return None
        near = self._within(self._pairs, cut)
        return articulation_points(near.first, near.second, len(self.names))[self._by_name]
