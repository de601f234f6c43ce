"""Random gene trees, with branch lengths, for a species tree of any size."""

from collections.abc import Iterator

import numpy as np

from parstools.errors import DataError
from parstools.kernels.trees.coalescent import simulate
from parstools.methods.coalescent.species import SpeciesTree
from parstools.model.tree import Tree
from parstools.workers import spans

_NODES_PER_BATCH = 1 << 15


def _depths(species: SpeciesTree) -> np.ndarray:
    """Each node's time since the root. A leaf without a length lives until the latest node."""
    tree = species.tree
    lengths = np.zeros(len(tree))
    lengths[species.nodes[:-1]] = tree.lengths[species.nodes[:-1]]
    for node in np.flatnonzero((lengths < 0) | np.isinf(lengths))[:1].tolist():
        below = tree.leaves[tree.leaves <= node][-1]
        taxon = tree.label(below)
        message = f"the branch above '{taxon}' has the length {lengths[node]}; give one from 0 up"
        raise DataError(message, tree.place)
    absent = np.isnan(lengths)
    depths = tree.depths(np.where(absent, 0, lengths))
    depths[absent & tree.is_leaf] = depths.max()
    return depths


def batches(species: SpeciesTree, count: int, rooted: bool, seed: int) -> Iterator[list[Tree]]:
    """`count` independent gene trees, in coalescent units. Each costs time linear in the taxa.

    A larger count with the same seed gives the same trees first.
    """
    taxa = len(species)
    nodes = species.nodes
    children = species.tree.child_counts[nodes].astype(np.int32)
    durations = np.array([species.lengths.get(node, 0.0) for node in nodes.tolist()])
    durations[-1] = np.inf
    depths = _depths(species)[nodes]
    samples = np.append(np.arange(taxa), np.full(taxa - 1, -1)).astype(np.int32)
    timing, choosing = np.random.default_rng(seed).spawn(2)
    for start, stop in spans(0, count, _NODES_PER_BATCH // taxa):
        waits = timing.standard_exponential((stop - start, taxa - 1))
        parents, lengths = simulate(
            children, durations, depths, waits, choosing.random(waits.shape)
        )
        if not rooted and taxa > 2:
            parents, lengths = _without_root(parents, lengths)
        own = samples[: parents.shape[1]]
        yield [Tree(parent, length, own, species.names) for parent, length in zip(parents, lengths)]


def _without_root(parents: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The last node but one is a child of the root, and takes its place."""
    root = parents.shape[1] - 1
    moved = parents == root
    lengths[moved] += np.repeat(lengths[:, root - 1], 2)
    parents[moved] = root - 1
    parents[:, root - 1] = -1
    lengths[:, root - 1] = np.nan
    return parents[:, :root], lengths[:, :root]
