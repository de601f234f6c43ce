"""The splits of gene trees, with equal ones merged, as a matrix."""

from collections.abc import Iterator

import numpy as np

from parstools.errors import DataError, require_memory
from parstools.kernels.splits import SetTable
from parstools.methods.mrp.genes import GeneTrees
from parstools.methods.mrp.matrix import SYMBOLS, split_alignment
from parstools.methods.splits import sizes_of, splits_of, width_for
from parstools.methods.weights import ExactSums
from parstools.model.alignment import Alignment


class Coding:
    """One character per distinct split, in the order first seen, weighing as its trees together.

    Splits are equal when both sides are. The 1s are the clade if the trees are rooted, and
    otherwise the smaller side. `units` are the weights times `scale`: whole numbers, and exact.
    """

    def __init__(self, genes: GeneTrees) -> None:
        self.genes = genes
        width = width_for(len(genes.names))
        leaf_sets, table, sums = SetTable(width), SetTable(width + 1), ExactSums()
        self.uninformative = 0  # trees with weight but no inner branch
        for gene in genes.genes:
            if not gene.weight:
                continue
            splits = splits_of(gene.parent, gene.taxa, len(genes.names))
            sides = splits.sides[splits.inner]
            if not len(sides):
                self.uninformative += 1
                continue
            keys = np.empty((len(sides), width + 1), np.uint64)
            keys[:, :-1] = sides
            keys[:, -1] = leaf_sets.add(splits.sides[-1:])
            sums.add(table.add(keys), gene.weight)
        if not table.count:
            raise DataError(
                "no gene tree has an inner branch, so there is nothing to combine; a tree needs "
                "four taxa (three with --rooted) and a branch that --min-support leaves",
                genes.place,
            )
        self.leaf_sets = leaf_sets.rows()
        self.units, self.scale = sums.units(table.count), sums.scale
        self._keys = table.rows()

    def alignment(self, weights: np.ndarray) -> Alignment:
        sides, present = self._keys[:, :-1].copy(), self.leaf_sets[self._keys[:, -1]]
        if not self.genes.rooted:
            larger = 2 * sizes_of(sides) > sizes_of(present)
            sides[larger] ^= present[larger]
        return split_alignment(self.genes.names, sides, weights, present)

    def rows(self) -> Iterator[bytes]:
        """Each taxon's symbols, a character being repeated by its weight."""
        if any(units % self.scale for units in self.units.tolist()):
            raise DataError(
                "a matrix repeats each column by its weight, which must be a whole number; "
                "scale the trees' weights up, or use another --to",
                self.genes.place,
            )
        repeats = [units // self.scale for units in self.units.tolist()]
        require_memory(3 * min(sum(repeats), 1 << 62), "a row of the matrix", "use lower weights")
        counts = np.array(repeats)
        alignment = self.alignment(counts)
        symbols = np.frombuffer(SYMBOLS, np.uint8)
        for taxon in range(len(alignment)):
            yield np.repeat(symbols[alignment.row(taxon)], counts).tobytes()
