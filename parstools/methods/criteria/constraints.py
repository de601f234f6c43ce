"""Constraints, for the kernels of the search.

A required split is a binary character that outweighs any tree (Farris 1974). A tree has the split
just when that character changes once, and a sample that may go anywhere is missing in it. So walks,
sectors and addition all keep to it unaided. A forbidden split is a key for the veto.
"""

import numpy as np

from parstools.errors import DataError, listing
from parstools.kernels.criteria.fitch import Fitch
from parstools.kernels.parsimony.statesets import SITES_IN_LANE
from parstools.kernels.search.links import key_of_split
from parstools.methods.parsimony.patterns import find_patterns
from parstools.methods.trees import rooting
from parstools.model.alignment import Alignment
from parstools.model.alphabet import BINARY
from parstools.model.analysis import Constraint
from parstools.model.names import NameIndex
from parstools.model.tree import Tree
from parstools.workers import Workers

_OUTSIDE, _INSIDE, _ANYWHERE = range(3)  # the codes of BINARY


def of_tree(tree: Tree, alignment: Alignment) -> tuple[Constraint, ...]:
    """A constraint for each split of a tree. Samples that it lacks may go anywhere."""
    tree = rooting.unrooted(tree)
    order = tree.leaf_order()
    given = [tree.names[sample] for sample in tree.samples[order.leaves].tolist()]
    index = NameIndex(alignment.names, synonyms=alignment.synonyms)
    rows = [index.find(name) for name in given]
    if unknown := [name for name, row in zip(given, rows) if row < 0]:
        raise DataError(
            f"the constraint names {listing(unknown)}, which the alignment lacks; "
            "check the spelling, or prune the constraint",
            tree.place,
        )
    names = [alignment.names[row] for row in rows]
    everyone = frozenset(names)
    if len(everyone) < len(names):
        raise DataError("the constraint names one sample twice; remove one", tree.place)
    spans = zip(order.starts.tolist(), order.stops.tolist())
    groups = [
        frozenset(names[start:stop]) for start, stop in spans if 1 < stop - start < len(names) - 1
    ]
    if not groups:
        raise DataError(
            "the constraint has no split with two samples on each side, so every tree meets it; "
            "add the samples that must stay outside, as in ((a,b),c,d)",
            tree.place,
        )
    return tuple(Constraint(group, everyone - group) for group in groups)


class Constraints:
    def __init__(self, alignment: Alignment) -> None:
        constraints, names = alignment.analysis.constraints, alignment.names
        row_of = {name: row for row, name in enumerate(names)} if constraints else {}
        sides = np.full((len(names), len(constraints)), _ANYWHERE, np.uint8)
        for column, constraint in zip(sides.T, constraints):
            column[[row_of[name] for name in constraint.inside if name in row_of]] = _INSIDE
            column[[row_of[name] for name in constraint.outside if name in row_of]] = _OUTSIDE
        is_forbidden = np.array([constraint.is_forbidden for constraint in constraints], bool)
        self.required = sides[:, ~is_forbidden]  # by sample and split
        self.forbidden = sides[:, is_forbidden] == _INSIDE
        sizes = self.forbidden.sum(axis=0)
        if ((sizes == 1) | (sizes == len(names) - 1)).any():
            raise DataError("a forbidden group parts one sample from the rest, as every tree does")

    def forbidden_keys(self, samples: np.ndarray) -> tuple[int, ...]:
        """With these samples as leaves."""
        return tuple(key_of_split(inside[samples].view(np.uint8)) for inside in self.forbidden.T)

    def forced_keys(self, samples: np.ndarray) -> tuple[int, ...]:
        """Of the required splits that leave no sample free."""
        whole = (sides for sides in self.required.T if _ANYWHERE not in sides)
        return tuple(key_of_split(sides[samples]) for sides in whole)

    def criterion(self, samples: np.ndarray, penalty: int) -> tuple[Fitch | None, int]:
        """For the required splits, and the number that bind. `penalty` is a power of two."""
        if not self.required.size:
            return None, 0
        matrix = Alignment.from_codes([""] * len(samples), BINARY, self.required[samples])
        patterns = find_patterns(matrix, np.arange(matrix.site_count), Workers(), reduce=True)
        count = len(patterns.depths)
        shifts = np.full(-(-count // SITES_IN_LANE), penalty.bit_length() - 1)
        sets = patterns.pack_in_order(np.arange(count), shifts).sets
        return Fitch(sets, can_be_muted=False), count
