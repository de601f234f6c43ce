"""Minimum spanning trees, their ties, and the cladogram of Oggier and Datta's Algorithm 1."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parstools.errors import DataError
from parstools.kernels.distances import graphs, sieve
from parstools.kernels.trees import passes
from parstools.model.distances import (
    Distances,
    nearest_earlier,
    triangle_batches,
    triangle_part,
    undefined_in,
)
from parstools.model.edges import Edges, SpanningTree
from parstools.model.tree import Tree
from parstools.workers import Workers, spans

ALL_TIES = 2**62


@dataclass
class Candidates:
    """Edges that lie in some minimum spanning tree, ascending in length.

    They are all such edges, except for some between two `crowded` samples.
    """

    edges: Edges
    crowded: np.ndarray


class _Batch(NamedTuple):
    """The arguments of sieve.add_rows."""

    rows: np.ndarray
    nearests: np.ndarray
    start: int
    undefined: float
    exact_to: float


class _Sifter:
    def __init__(self, names: list[str], most_ties: int, limit: float | None) -> None:
        self.sieve = sieve.Sieve(len(names), most_ties, min(most_ties * len(names), ALL_TIES))
        first, second, lengths = self.sieve.take()
        self.edges = Edges(names, first, second, lengths, limit)
        # Pairs beyond every reach are of no use, so their distances need not be finished.
        # What this is when a thread reads it affects only speed.
        self.useful = np.inf

    def collect(self, patience: int = 0) -> None:
        """Drop the edges that have been beaten, if more than `patience` are new."""
        if self.sieve.count > patience:
            old = (self.edges.first, self.edges.second, self.edges.lengths)
            first, second, lengths = map(np.concatenate, zip(old, self.sieve.take()))
            self.edges = _in_some_tree(
                replace(self.edges, first=first, second=second, lengths=lengths)
            )

    def add_edges(self, edges: Edges) -> None:
        for start, stop in spans(0, len(edges), 1 << 20):
            batch = slice(start, stop)
            self.sieve.add_edges(edges.first[batch], edges.second[batch], edges.lengths[batch])

    def add_rows(self, distances: Distances, first: int, last: int, workers: Workers) -> None:
        sifted = self.sieve

        def rows_of(start: int, stop: int, bound: float | None = None) -> _Batch:
            bound = self.useful if bound is None else bound
            rows = distances.narrow_rows(np.arange(start, stop, dtype=np.int32), stop, bound)
            return _Batch(rows, nearest_earlier(rows, start), start, undefined_in(rows), bound)

        for batch in distances.map_batches(rows_of, triangle_batches(first, last), workers):
            start, stop = batch.start, batch.start + len(batch.rows)
            if batch.rows.dtype != np.uint8:  # bytes come from the index, which needs no bound
                longest = np.max(sifted.reach[:start])
                self.useful = 1.25 * longest + 2 if longest >= 0 else np.inf
            if batch.exact_to == np.inf or batch.exact_to >= longest:
                start += sieve.add_rows(sifted, *batch)
            if start < stop:
                sieve.add_rows(sifted, *rows_of(start, stop, np.inf))
            self.collect(len(self.edges) + 8 * len(distances))


def sift(
    distances: Distances | Edges,
    most_ties: int,
    workers: Workers,
    part: tuple[int, int] | None = None,
) -> Candidates:
    """One pass over the pairs, in memory that follows the samples and the ties kept for each.

    Rows with more than `most_ties` share as many again as all rows may keep.
    """
    if isinstance(distances, Edges):
        sifter = _Sifter(distances.names, most_ties, distances.limit)
        sifter.add_edges(distances)
    else:
        sifter = _Sifter(distances.names, most_ties, None)
        first, last = triangle_part(len(distances), part)
        sifter.add_rows(distances, max(first, 1), last, workers)
    sifter.collect()
    return Candidates(sifter.edges, np.asarray(sifter.sieve.crowded))


def _in_some_tree(edges: Edges) -> Edges:
    ranked = edges.select(np.argsort(edges.lengths, kind="stable"))
    sides = _sides(ranked)
    return ranked.select(sides[:, 0] != sides[:, 1])


def _sides(ranked: Edges) -> np.ndarray:
    return graphs.components_below(ranked.first, ranked.second, ranked.lengths, len(ranked.names))


def minimum_spanning_tree(
    distances: Distances | Edges, workers: Workers, part: tuple[int, int] | None = None
) -> SpanningTree:
    """Zero distances are edges. Of tied edges, those met earlier win. Costs one pass over pairs.

    With `part`, the tree is of that share of the pairs alone; the parts' trees hold the whole's.
    """
    return sift(distances, 0, workers, part).edges.minimum_forest()


def all_ties(distances: Distances | Edges, workers: Workers) -> tuple[Edges, np.ndarray]:
    """Every edge of some minimum spanning tree, and whether it lies in all of them.

    It does if it is a bridge among the edges of its length, once all shorter ones are contracted.
    """
    import networkx as nx

    edges = sift(distances, ALL_TIES, workers).edges
    level = np.cumsum(np.diff(edges.lengths, prepend=0) > 0)
    ends = np.sort(_sides(edges), axis=1) + (level * len(edges.names))[:, None]
    links, link_of, copies = np.unique(ends, axis=0, return_inverse=True, return_counts=True)
    pairs = list(map(tuple, links.tolist()))
    bridges = {tuple(sorted(pair)) for pair in nx.bridges(nx.Graph(pairs))}
    is_bridge = np.array([pair in bridges for pair in pairs], bool)
    return edges, (is_bridge & (copies == 1))[link_of.ravel()]


def _path(spanning: SpanningTree, start: int, end: int | None) -> tuple[list[int], list[int]]:
    """The samples and edges from `start` to `end`, or to the sample most edges away."""
    samples, parent, edges = passes.orient(
        spanning.first, spanning.second, len(spanning.names), start
    )
    places = [0] if end is None else np.flatnonzero(samples == end).tolist()
    while places and parent[places[-1]] >= 0:
        places.append(parent[places[-1]])
    return samples[places[::-1]].tolist(), edges[places[-2::-1]].tolist()


def chain(spanning: SpanningTree, start: int, end: int) -> Edges:
    """The edges that link two samples, in order. No other chain has a shorter longest step."""
    samples, edges = _path(spanning, start, end)
    if not samples:
        pair = f"'{spanning.names[start]}' and '{spanning.names[end]}'"
        raise DataError(f"no chain of known distances links {pair}; give more pairs")
    steps = np.arange(len(edges), dtype=np.int32)
    return Edges(
        [spanning.names[sample] for sample in samples], steps, steps + 1, spanning.lengths[edges]
    )


def cladogram(spanning: SpanningTree, root: int | None = None) -> Tree:
    """Algorithm 1: each sample that has children gets a copy of itself as a leaf, at distance 0.

    The root is the centre, in edges, of the largest component. Other components hang from it
    by branches of infinite length.
    """
    count = len(spanning.names)
    components = spanning.components()
    if root is None:
        furthest = _path(spanning, int(np.bincount(components).argmax()), None)[0][-1]
        diameter = _path(spanning, furthest, None)[0]
        root = min(diameter[len(diameter) // 2], diameter[(len(diameter) - 1) // 2])
    others = np.flatnonzero((components == np.arange(count)) & (components != components[root]))
    first = np.append(spanning.first, others)
    second = np.append(spanning.second, np.full(len(others), root))
    degrees = np.bincount(np.concatenate([first, second, [root]]), minlength=count)
    inner = np.flatnonzero(degrees > 1)
    tree = Tree.from_edges(
        np.append(inner, first),
        np.append(count + np.arange(len(inner)), second),
        np.concatenate([np.zeros(len(inner)), spanning.lengths, np.full(len(others), np.inf)]),
        np.append(np.arange(count), inner).astype(np.int32),
        spanning.names,
        root,
    )
    return replace(tree, limit=spanning.limit)
