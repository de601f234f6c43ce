"""The probability of every gene-tree topology."""

from collections.abc import Iterator
from decimal import localcontext

import numpy as np

from parstools.methods.coalescent import lineages
from parstools.methods.coalescent.recursion import States, Transition, last_two_lineages, summed
from parstools.methods.coalescent.species import SpeciesTree
from parstools.model.tree import Tree

MOST_TAXA = 8  # a clade is the bits of a byte; nine taxa have two million rooted topologies


def _clades(keys: np.ndarray) -> np.ndarray:
    return keys.astype("<u8").view(np.uint8).reshape(-1, 8)


def _keys(clades: np.ndarray) -> np.ndarray:
    return np.sort(clades, axis=1).view("<u8")[:, 0]


class _Forests:
    """The lineages with their whole history. A key's bytes are zeros, then the clades, rising."""

    def leaf(self, taxon: int) -> np.ndarray:
        return np.zeros(1, np.uint64)

    def unite(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Reversed, one side's clades fall on the other's zeros.
        keys = _keys(_clades((left.byteswap()[:, None] | right).ravel()))
        return keys, np.arange(len(keys))

    def coalesce(
        self, keys: np.ndarray, lineages: int, taxa: range
    ) -> tuple[np.ndarray, np.ndarray, None]:
        clades = _clades(keys)
        bits = (1 << np.array(taxa)).astype(np.uint8)
        largest = np.tile(bits, (len(keys), 1))
        for clade in clades.T[:, :, None]:
            largest = np.where(clade & bits, clade, largest)
        roots = largest[largest & (bits - 1) == 0].reshape(-1, lineages)  # each by its first taxon
        first, second = np.triu_indices(lineages, 1)
        sources = np.repeat(np.arange(len(keys)), len(first))
        grown = clades[sources]
        grown[:, 0] = (roots[:, first] | roots[:, second]).ravel()
        return _keys(grown), sources, None


def topology_states(species: SpeciesTree, rooted: bool, transition: Transition) -> States:
    """Every topology, as a key for `trees_of`, with its probability."""
    states = last_two_lineages(species, _Forests(), transition)
    if rooted:
        return states
    # An unrooted tree is known by the sides of its splits that lack the last taxon.
    everyone = (1 << len(species)) - 1
    clades = _clades(states.keys)
    sides = np.where(clades > everyone >> 1, clades ^ everyone, clades)
    sides[(np.bitwise_count(sides) == 1) | (sides == everyone >> 1)] = 0
    sides.sort(axis=1)
    sides[:, :-1][sides[:, :-1] == sides[:, 1:]] = 0  # the root's two branches are one split
    return summed([States(_keys(sides), states.probabilities)])


def trees_of(keys: np.ndarray, names: list[str]) -> Iterator[Tree]:
    """The topologies that these keys stand for, on taxa with these names."""
    leaves = 1 << np.arange(len(names))
    shared = np.tile(np.append(leaves, leaves.sum()).astype(np.uint8), (len(keys), 1))
    clades = _clades(keys)
    # As numbers, a clade comes after its parts and before the next taxon.
    nodes = np.sort(np.hstack([shared, clades[:, clades[0] > 0]]), axis=1)
    parents = np.full(nodes.shape, -1, np.int32)
    for above in range(nodes.shape[1] - 1, 0, -1):
        parents[:, :above][nodes[:, :above] & nodes[:, above, None] != 0] = above
    taxon_of = np.full(256, -1, np.int32)
    taxon_of[leaves] = np.arange(len(names))
    no_lengths = np.full(nodes.shape[1], np.nan)
    for parent, samples in zip(parents, taxon_of[nodes]):
        yield Tree(parent, no_lengths, samples, names)


def distribution(species: SpeciesTree, rooted: bool) -> Iterator[Tree]:
    """Every gene-tree topology, weighted by its probability, the most probable first.

    Ties come in an order fixed by the taxa's places in the species tree. Probabilities are rounded
    to floats only at the end, so equal ones are equal to the last bit.
    """
    species.require_at_most(MOST_TAXA, "the list of all gene trees")
    with localcontext(lineages.PRECISE):
        keys, precise = topology_states(species, rooted, lineages.transition)
    probabilities = precise.astype(float)
    order = np.argsort(-probabilities, kind="stable")
    for tree, weight in zip(trees_of(keys[order], species.names), probabilities[order].tolist()):
        tree.weight = weight
        yield tree
