"""The splits of trees as exact sets of taxa, each a row of words (see kernels/splits.py)."""

from typing import NamedTuple

import numpy as np

from parstools.errors import DataError, listing, require_memory
from parstools.kernels import splits as kernel
from parstools.model.names import NameIndex
from parstools.model.tree import Tree


class Splits(NamedTuple):
    """One entry per inner node. A root of two children, or a unary node, repeats a split."""

    nodes: np.ndarray
    sides: np.ndarray  # the side without the tree's lowest taxon; for the root (last), all taxa
    sizes: np.ndarray  # of the smaller side; 0 for the root
    above: np.ndarray  # 1 where `sides` has the side towards the root

    @property
    def inner(self) -> np.ndarray:
        """Marks the splits that not every tree has: two or more taxa on each side."""
        return self.sizes > 1


def width_for(taxon_count: int) -> int:
    return (taxon_count + 63) // 64


def splits_of(parent: np.ndarray, taxa: np.ndarray, taxon_count: int) -> Splits:
    """`taxa` has each leaf's taxon, and -1 for inner nodes. Takes nodes x taxa / 64 steps."""
    return Splits(*kernel.sides(parent, taxa, width_for(taxon_count)))


def sizes_of(sets: np.ndarray) -> np.ndarray:
    return np.bitwise_count(sets).sum(axis=-1, dtype=np.int64)


def members_of(sets: np.ndarray, taxon_count: int) -> np.ndarray:
    """The sets as booleans, one per taxon."""
    octets = sets.astype("<u8", order="C", copy=False).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=taxon_count, bitorder="little").view(bool)


def tree_of_clades(names: list[str], clades: np.ndarray) -> Tree:
    """The tree of distinct compatible clades. Siblings stand in the order of their last taxa."""
    parent, highest = kernel.nest(clades[np.argsort(sizes_of(clades))], len(names))
    order = np.argsort(highest, kind="stable").astype(np.int32)
    parent = np.argsort(order).astype(np.int32)[parent[order]]
    parent[-1] = -1
    order[order >= len(names)] = -1
    return Tree(parent, np.full(len(order), np.nan), order, names)


class Taxa:
    """The leaves that every tree must have. `origin` says, for messages, whose they are."""

    def __init__(self, names: list[str], origin: str) -> None:
        require_memory(
            len(names) ** 2 / 2, f"the splits of {len(names):,} leaves", "use smaller trees"
        )
        self.names = names
        self.origin = origin
        self._index = NameIndex(names)

    def __len__(self) -> int:
        return len(self.names)

    def by_node(self, tree: Tree) -> np.ndarray:
        """Each leaf's taxon, and -1 for inner nodes."""
        found = self._index.find_all(tree.names)[tree.labels[tree.leaves]]
        if len(found) != len(self) or found.min() < 0 or np.bincount(found).max() > 1:
            raise self._mismatch(tree)
        taxa = np.full(len(tree), -1, np.int32)
        taxa[tree.leaves] = found
        return taxa

    def splits(self, tree: Tree) -> Splits:
        return splits_of(tree.parent, self.by_node(tree), len(self))

    def _mismatch(self, tree: Tree) -> DataError:
        lacking, extra = dict(enumerate(self.names)), []
        for name in sorted(tree.leaf_names, key=lambda name: name not in self._index.exact):
            if lacking.pop(self._index.find(name), None) is None:
                extra.append(name)
        faults = [f"lacks {listing(lacking.values())}"] if lacking else []
        faults += [f"adds {listing(extra)}"] if extra else []
        return DataError(
            f"compared with {self.origin}, this tree {' and '.join(faults)}; "
            "give all trees the same leaves",
            tree.place,
        )
