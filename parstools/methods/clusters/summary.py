"""What holds each cluster together, and what lies nearest to it."""

from typing import NamedTuple

import numpy as np

from parstools.methods.clusters.cuts import Cut, LinkCutter
from parstools.model.edges import Edges
from parstools.model.partition import Partition


class Link(NamedTuple):
    length: float
    first: str
    second: str


class Summary(NamedTuple):
    size: int
    longest: Link | None  # of the cluster's spanning tree
    nearest: Link | None  # from a member to another cluster
    nearest_cluster: int | None
    connectors: list[str] | None  # the members whose removal splits the cluster


def summarise(cutter: LinkCutter, cut: Cut, partition: Partition) -> list[Summary]:
    """One summary for each cluster, in O(n). What the input does not tell is None.

    The shortest path out of any group of leaves is a link of their minimum spanning tree. Of
    equal links, the nearest is the first and the longest the last.
    """
    sizes = partition.sizes.tolist()
    if not cutter.has_lengths:
        return [Summary(size, None, None, None, None) for size in sizes]
    names, clusters = partition.names, partition.clusters.tolist()
    inner, links = cutter.inner_links(cut, partition), cutter.links
    longest = {
        clusters[one]: Link(length, names[min(one, other)], names[max(one, other)])
        for one, other, length in _each(inner)
    }
    link_counts = np.bincount(partition.clusters[inner.first], minlength=len(sizes))
    for unlinked in np.flatnonzero(link_counts < partition.sizes - 1).tolist():
        longest.pop(unlinked, None)
    nearest: dict[int, tuple[Link | None, int | None]] = {}
    outer = links.select(partition.clusters[links.first] != partition.clusters[links.second])
    for one, other, length in _each(outer):
        for member, stranger in (one, other), (other, one):
            if clusters[member] not in nearest:
                link = Link(length, names[member], names[stranger])
                nearest[clusters[member]] = link, clusters[stranger]
    is_connector = cutter.connectors(cut)
    connectors = [None] * len(sizes) if is_connector is None else partition.members(is_connector)
    return [
        Summary(
            size, longest.get(cluster), *nearest.get(cluster, (None, None)), connectors[cluster]
        )
        for cluster, size in enumerate(sizes)
    ]


def _each(links: Edges) -> "zip[tuple[int, int, float]]":
    return zip(links.first.tolist(), links.second.tolist(), links.lengths.tolist())
