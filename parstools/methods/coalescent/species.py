"""A species tree, checked once, as the populations through which genes pass."""

import math
from dataclasses import dataclass

import numpy as np

from parstools.errors import DataError, listing
from parstools.methods.errors import NamedLength, TooManyTaxa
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
        order = tree.leaf_order()
        sizes = order.stops - order.starts
        if sizes[-1] < 2:
            raise DataError("a species tree needs at least two taxa", tree.place)
        nodes = tree.postorder()
        nodes = nodes[: np.argmax(sizes[nodes] == sizes[-1]) + 1]
        names = [tree.names[sample] for sample in tree.samples[order.leaves].tolist()]
        lengths: dict[int, Length] = {}
        for node in nodes[sizes[nodes] > 1].tolist():
            problem = _shape_problem(tree.child_counts[node], node == nodes[-1])
            error = DataError
            if not problem and node != nodes[-1]:
                length = (tree.length_names or {}).get(node, float(tree.lengths[node]))
                lengths[node], problem = length, _length_problem(length)
                if not problem and isinstance(length, str) and not symbolic:
                    error, problem = NamedLength, f"the branch above @ has the length '{length}'"
            if problem:
                taxa = listing(names[order.starts[node] : order.stops[node]])
                raise error(problem.replace("@", taxa, 1), tree.place)
        return cls(tree, names, nodes, lengths)

    def __len__(self) -> int:
        return len(self.names)

    def require_at_most(self, most: int, job: str) -> None:
        if len(self) > most:
            message = f"{job} is limited to {most} taxa, and this tree has {len(self)}"
            raise TooManyTaxa(message, self.tree.place)


def _shape_problem(children: int, is_root: bool) -> str | None:
    """Like `_length_problem`, it leaves '@' for the taxa below the node."""
    if children <= 2:
        return None
    resolve = "resolve it with branches of length 0"
    if is_root:
        return f"the root, above @, has {children} children; root the tree, or {resolve}"
    return f"the ancestor of @ is a polytomy of {children}; {resolve}"


def _length_problem(length: Length) -> str | None:
    branch = "the branch above @ has"
    if isinstance(length, str):
        if not length.isidentifier():
            return f"{branch} the length '{length}'; give a number, or a name such as T1"
    elif math.isnan(length):
        return f"{branch} no length; give every inner branch one, in coalescent units"
    elif not 0 <= length < math.inf:
        kind = "a negative" if length < 0 else "an infinite"
        return f"{branch} {kind} length, {length}; give a number from 0 up"
    return None
