"""The splits of trees on one list of taxa, numbered by a SplitTable (kernels/trees/splits.py)."""

from typing import NamedTuple

import numpy as np

from parstools.errors import DataError, listing
from parstools.kernels.trees import passes
from parstools.kernels.trees.splits import SplitTable
from parstools.model.names import NameIndex
from parstools.model.tree import NONE, Tree


class Splits(NamedTuple):
    """By node, for the branch above it. A root of two children, or a unary node, repeats one."""

    numbers: np.ndarray  # in the table; -1 unless there are two or more taxa on each side
    is_above: np.ndarray  # whether the side that the table stores is the one towards the root

    @classmethod
    def of(cls, parent: np.ndarray, taxa: np.ndarray, table: SplitTable) -> "Splits":
        """`taxa` has each leaf's taxon, and -1 for inner nodes. Takes linear time."""
        return cls(*table.add(parent, taxa))

    @property
    def inner(self) -> np.ndarray:
        """The numbers of the splits that not every tree has."""
        return self.numbers[self.numbers >= 0]


def tree_of_splits(names: list[str], table: SplitTable, numbers: np.ndarray) -> Tree:
    """The tree of distinct compatible splits of all the taxa, hung from the node next to taxon 0,
    in standard order."""
    parent = table.nest(numbers.astype(np.int32), len(names))
    taxa = np.arange(len(parent), dtype=np.int32)
    taxa[len(names) :] = NONE
    return in_standard_order(parent, taxa, names)


def in_standard_order(parent: np.ndarray, taxa: np.ndarray, names: list[str]) -> Tree:
    """Siblings stand in the order of their last taxa, so equal trees have equal arrays."""
    order = np.argsort(passes.max_below(parent, taxa), kind="stable")
    parent = np.argsort(order).astype(np.int32)[parent[order]]
    parent[-1] = NONE
    return Tree.without_lengths(parent, taxa[order], names)


class Taxa:
    """The leaves that every tree must have. `origin` says, for messages, whose they are."""

    def __init__(self, names: list[str], origin: str) -> None:
        self.names = names
        self.origin = origin
        self._index = NameIndex(names)

    @classmethod
    def of_first(cls, tree: Tree) -> "Taxa":
        return cls(tree.leaf_names, f"the first tree ({tree.place})")

    def __len__(self) -> int:
        return len(self.names)

    def by_node(self, tree: Tree) -> np.ndarray:
        """Each leaf's taxon, and -1 for inner nodes."""
        taxa, found = self._find(tree)
        if not len(tree.leaves) == found == len(self):
            raise self._mismatch(tree)
        return taxa

    def of_some(self, tree: Tree) -> np.ndarray:
        """As `by_node`, for a tree that may lack taxa."""
        taxa, found = self._find(tree)
        if found < len(tree.leaves):
            raise self._mismatch(tree, may_lack=True)
        return taxa

    def _find(self, tree: Tree) -> tuple[np.ndarray, int]:
        """By node, and how many different taxa there are."""
        taxa = np.where(tree.is_leaf, self._index.find_all(tree.names).take(tree.samples), NONE)
        return taxa, int(np.count_nonzero(np.bincount(taxa + 1)[1:]))

    def splits(self, tree: Tree, table: SplitTable) -> Splits:
        return Splits.of(tree.parent, self.by_node(tree), table)

    def _mismatch(self, tree: Tree, may_lack: bool = False) -> DataError:
        lacking, extra = dict(enumerate(self.names)), []
        for name in sorted(tree.leaf_names, key=lambda name: name not in self._index.exact):
            if lacking.pop(self._index.find(name), None) is None:
                extra.append(name)
        faults = [f"lacks {listing(lacking.values())}"] if lacking and not may_lack else []
        faults += [f"adds {listing(extra)}"] if extra else []
        remedy = "check the spelling, or prune it" if may_lack else "give all trees the same leaves"
        problem = f"compared with {self.origin}, this tree {' and '.join(faults)}"
        return DataError(f"{problem}; {remedy}", tree.place)
