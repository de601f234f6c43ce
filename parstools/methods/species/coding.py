"""The splits of gene trees, with equal ones merged, as a matrix."""

from collections.abc import Iterator

import numpy as np

from parstools.kernels.trees.splits import SplitTable
from parstools.memory import require_memory
from parstools.methods.errors import FractionalWeights, NoInnerBranches
from parstools.methods.species.genes import GeneTrees
from parstools.methods.species.matrix import SYMBOLS, members_of, sizes_of, split_alignment
from parstools.methods.trees.splits import Splits
from parstools.methods.trees.weights import ExactSums
from parstools.model.alignment import Alignment
from parstools.model.arrays import first_equals


class Coding:
    """One character per distinct split, in the order first seen, weighing as its trees together.

    Splits are equal when both sides are. The 1s are the clade if the trees are rooted, and
    otherwise the smaller side. `units` are the weights times `scale`: whole numbers, and exact.
    """

    def __init__(self, genes: GeneTrees) -> None:
        self.genes = genes
        table, sums = SplitTable(), ExactSums()
        self.uninformative = 0  # trees with weight but no inner branch
        for gene in genes.genes:
            if not gene.weight:
                continue
            numbers = Splits.of(gene.parent, gene.taxa, table).inner
            if len(numbers):
                sums.add(numbers, gene.weight)
            else:
                self.uninformative += 1
        if not table.count:
            message = "no gene tree has an inner branch, so there is nothing to combine"
            raise NoInnerBranches(message, genes.place)
        self.units, self.scale = sums.units(table.count), sums.scale
        what = f"{table.count:,} splits of {len(genes.names):,} taxa"
        require_memory(table.count * len(genes.names) / 2, what, "use fewer trees", genes.place)
        self._sides, self._leaf_sets, self._tree_of = table.as_bits(len(genes.names))

    def leaf_sets(self) -> np.ndarray:
        """The distinct sets of taxa of the trees that give characters, as rows of booleans."""
        firsts = first_equals(row.tobytes() for row in self._leaf_sets)
        return members_of(self._leaf_sets[firsts == np.arange(len(firsts))], len(self.genes.names))

    def alignment(self, weights: np.ndarray) -> Alignment:
        sides, present = self._sides.copy(), self._leaf_sets[self._tree_of]
        if not self.genes.rooted:
            larger = 2 * sizes_of(sides) > sizes_of(present)
            sides[larger] ^= present[larger]
        return split_alignment(self.genes.names, sides, weights, present)

    def rows(self) -> Iterator[bytes]:
        """Each taxon's symbols, a character being repeated by its weight."""
        if any(units % self.scale for units in self.units.tolist()):
            raise FractionalWeights(
                "a matrix repeats each column by its weight, which must be a whole number",
                self.genes.place,
            )
        repeats = [units // self.scale for units in self.units.tolist()]
        require_memory(3 * min(sum(repeats), 1 << 62), "a row of the matrix", "use lower weights")
        counts = np.array(repeats)
        alignment = self.alignment(counts)
        symbols = np.frombuffer(SYMBOLS, np.uint8)
        for taxon in range(len(alignment)):
            yield np.repeat(symbols[alignment.row(taxon)], counts).tobytes()
