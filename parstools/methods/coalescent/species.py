"""A species tree, checked once, as the populations through which genes pass."""

import math
from dataclasses import dataclass

import numpy as np

from parstools.errors import DataError, listing
from parstools.model.tree import Tree

Length = float | str  # in coalescent units, or a name such as T1


@dataclass(eq=False)
class SpeciesTree:
    """A rooted binary tree. Taxa are numbered from left to right."""

    tree: Tree
    names: list[str]
    # The nodes from left to right, each after its descendants, as far as the common ancestor.
    nodes: np.ndarray
    lengths: dict[int, Length]  # by node, of each branch in which lineages can meet

    @classmethod
    def of(cls, tree: Tree, symbolic: bool = False) -> "SpeciesTree":
        """Refuse a tree that defines no coalescent. With `symbolic`, lengths may be names."""
        is_leaf = tree.child_counts == 0
        sizes = tree.sum_below(is_leaf)
        if sizes[-1] < 2:
            raise DataError("a species tree needs at least two taxa", tree.place)
        nodes = tree.postorder()
        nodes = nodes[: np.argmax(sizes[nodes] == sizes[-1]) + 1]
        names = [tree.names[label] for label in tree.labels[nodes[is_leaf[nodes]]].tolist()]
        leaves_so_far = np.cumsum(is_leaf[nodes])
        lengths: dict[int, Length] = {}
        for node, stop in zip(nodes.tolist(), leaves_so_far.tolist()):
            if sizes[node] == 1:
                continue
            problem = _shape_problem(tree.child_counts[node], node == nodes[-1])
            if not problem and node != nodes[-1]:
                lengths[node] = (tree.length_names or {}).get(node, float(tree.lengths[node]))
                problem = _length_problem(lengths[node], symbolic)
            if problem:
                taxa = listing(names[stop - int(sizes[node]) : stop])
                raise DataError(problem.replace("@", taxa, 1), tree.place)
        return cls(tree, names, nodes, lengths)

    def __len__(self) -> int:
        return len(self.names)

    def require_at_most(self, most: int, job: str, way_on: str) -> None:
        if len(self) > most:
            message = f"{job} is limited to {most} taxa, and this tree has {len(self)}; {way_on}"
            raise DataError(message, self.tree.place)


def _shape_problem(children: int, is_root: bool) -> str | None:
    """Like `_length_problem`, it leaves '@' for the taxa below the node."""
    if children <= 2:
        return None
    resolve = "resolve it with branches of length 0"
    if is_root:
        return f"the root, above @, has {children} children; root the tree, or {resolve}"
    return f"the ancestor of @ is a polytomy of {children}; {resolve}"


def _length_problem(length: Length, symbolic: bool) -> str | None:
    branch = "the branch above @ has"
    if isinstance(length, str):
        if not length.isidentifier():
            return f"{branch} the length '{length}'; give a number, or a name such as T1"
        if not symbolic:
            return f"{branch} the length '{length}'; give a number, or use --to formulas"
    elif math.isnan(length):
        return f"{branch} no length; give every inner branch one, in coalescent units"
    elif not 0 <= length < math.inf:
        kind = "a negative" if length < 0 else "an infinite"
        return f"{branch} {kind} length, {length}; give a number from 0 up"
    return None
