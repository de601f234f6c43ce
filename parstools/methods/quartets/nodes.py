"""Binary trees as sets of tripartitions, to and from Trees."""

from collections.abc import Iterable, Iterator

import numpy as np

from parstools.methods.species.counting import members
from parstools.methods.trees.shape import resolved
from parstools.methods.trees.splits import in_standard_order
from parstools.model.tree import NONE, Tree

Tripartition = tuple[int, int, int]
Nodes = frozenset[Tripartition]


def tripartition(a: int, b: int, c: int) -> Tripartition:
    first, second, third = sorted((a, b, c))
    return first, second, third


def sides_of_nodes(tree: Tree) -> Iterator[list[int]]:
    """For each inner node, the sets that its branches lead to. Samples are taxa."""
    clades = tree.clades()
    for node, children in enumerate(tree.children()):
        if children:
            above = clades[-1] ^ clades[node]
            yield [clades[child] for child in children] + [above] * bool(above)


def nodes_of(tree: Tree) -> Nodes:
    """Polytomies are resolved in the order of their children."""
    return frozenset(tripartition(*own) for own in sides_of_nodes(resolved(tree)) if len(own) == 3)


def halves_of(nodes: Iterable[Tripartition]) -> dict[int, tuple[int, int]]:
    """For each set of several taxa that a branch leads to, the two sets beyond the next node."""
    return {
        one | other: (one, other) for a, b, c in nodes for one, other in ((a, b), (a, c), (b, c))
    }


def tree_of(nodes: Nodes, names: list[str]) -> Tree:
    """In the standard form of GeneTrees: hung from the node next to taxon 0."""
    halves, rest = halves_of(nodes), (1 << len(names)) - 2
    clades, parent = [rest, 1], [NONE, 0]  # parents first
    for node, clade in enumerate(clades):  # the list grows meanwhile
        if clade.bit_count() > 1:
            clades += halves[clade]
            parent += [node, node]
    taxa = [next(members(clade)) if clade.bit_count() == 1 else NONE for clade in clades]
    reversed_parent = (len(clades) - 1 - np.array(parent[::-1])).astype(np.int32)
    reversed_parent[-1] = NONE
    return in_standard_order(reversed_parent, np.array(taxa[::-1], np.int32), names)
