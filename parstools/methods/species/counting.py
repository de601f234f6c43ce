"""The quartets of gene trees that take one taxon from each of four groups."""

from collections.abc import Iterator, Sequence

import numpy as np

from parstools.kernels.trees import quartets as kernel
from parstools.methods.species.genes import Gene
from parstools.model.arrays import offsets_of
from parstools.workers import Workers, spans

Groups = tuple[int, int, int, int]  # sets of taxa, with a bit for each


class QuartetCounter:
    """Costs O(nodes of the gene trees) for each four groups, of which a vector holds several."""

    def __init__(self, genes: Sequence[Gene], taxon_count: int, workers: Workers) -> None:
        self.taxon_count, self.workers = taxon_count, workers
        self.weights = np.array([gene.weight for gene in genes])
        self._starts = offsets_of(np.array([len(gene.parent) for gene in genes]))
        self._parents = np.concatenate([gene.parent for gene in genes])
        self._taxa = np.concatenate([gene.taxa for gene in genes], dtype=np.int32)

    @property
    def node_count(self) -> int:
        return len(self._parents)

    def by_gene(self, asked: Sequence[Groups]) -> Iterator[np.ndarray]:
        """Blocks of what `kernel.count` gives, whose last axis runs through what is asked."""
        size = (self.taxon_count + 7) // 8

        def count_block(span: tuple[int, int]) -> np.ndarray:
            own = asked[span[0] : span[1]]
            packed = b"".join(group.to_bytes(size, "little") for four in own for group in four)
            rows = np.frombuffer(packed, np.uint8).reshape(len(own), 4, size)
            groups = np.zeros((self.taxon_count, 4, kernel.BRANCHES_AT_ONCE))
            groups[:, :, : len(own)] = np.unpackbits(rows, 2, self.taxon_count, "little").T
            groups = groups.reshape(self.taxon_count, -1)
            twins = np.zeros(kernel.BRANCHES_AT_ONCE)
            twins[: len(own)] = [c == d for _, _, c, d in own]
            counts = kernel.count(self._starts, self._parents, self._taxa, groups, twins)
            return counts[:, :, : len(own)]

        return self.workers.map(count_block, spans(0, len(asked), kernel.BRANCHES_AT_ONCE))


def members(group: int) -> Iterator[int]:
    """The taxa of a set, ascending."""
    while group:
        lowest = group & -group
        yield lowest.bit_length() - 1
        group ^= lowest
