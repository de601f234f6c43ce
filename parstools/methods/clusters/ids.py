"""Cluster ids that last from one run to the next."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parstools.methods.clusters.cuts import Cut
from parstools.model.partition import History, Partition, overlaps


@dataclass(eq=False)
class Succession:
    """How the clusters of a partition descend from earlier ones."""

    ids: list[int]  # by cluster
    last_id: int  # the highest ever issued
    origins: list[list[int]]  # by cluster: the ids that its members had, ascending
    newcomers: list[int]  # by cluster: how many members had none

    def changes(self) -> Iterator[str]:
        """Each split and each merge, in words."""
        parts: dict[int, list[int]] = {}
        for new, origins in sorted(zip(self.ids, self.origins)):
            for old in origins:
                parts.setdefault(old, []).append(new)
        for old in sorted(parts):
            if len(parts[old]) > 1:
                yield f"cluster {old} split into {_series(parts[old])}"
        for new, origins in sorted(zip(self.ids, self.origins)):
            if len(origins) > 1:
                whole = all(len(parts[old]) == 1 for old in origins)
                yield f"{'' if whole else 'parts of '}clusters {_series(origins)} merged into {new}"


def _series(ids: list[int]) -> str:
    return f"{', '.join(map(str, ids[:-1]))} and {ids[-1]}"


def succeed(partition: Partition, earlier: Mapping[str, int], last_id: int) -> Succession:
    """Hand the earlier ids on, in O(n log n).

    Each id is offered to the cluster with most of its members, the first on a tie. A cluster
    takes the lowest id offered, which is the oldest. The rest get new ids, in their order.
    """
    known = sorted(set(earlier.values()))
    rank_of = {old: rank for rank, old in enumerate(known)}
    ranks = np.array([rank_of.get(earlier.get(name, -1), -1) for name in partition.names])
    stayed = ranks >= 0
    olds, clusters, shared = overlaps(ranks[stayed], partition.clusters[stayed])
    order = np.lexsort([-shared, olds])
    offers = order[np.diff(olds[order], prepend=-1) != 0]
    taken = np.full(len(partition), len(known))
    np.minimum.at(taken, clusters[offers], olds[offers])
    ids = np.array([*known, -1])[taken]
    fresh = ids < 0
    ids[fresh] = last_id + 1 + np.arange(fresh.sum())
    origins: list[list[int]] = [[] for _ in range(len(partition))]
    for old, cluster in zip(olds.tolist(), clusters.tolist()):
        origins[cluster].append(known[old])
    newcomers = np.bincount(partition.clusters[~stayed], minlength=len(partition))
    return Succession(ids.tolist(), last_id + int(fresh.sum()), origins, newcomers.tolist())


class Clustering(NamedTuple):
    """A cut's clusters, under their ids."""

    cut: Cut
    partition: Partition
    ids: list[int]  # by cluster
    succession: Succession | None  # if there was an earlier run

    def ids_by_sample(self) -> list[int]:
        return np.array(self.ids)[self.partition.clusters].tolist()


def name_clusters(cut: Cut, partition: Partition, histories: Mapping[str, History]) -> Clustering:
    """`histories` has an earlier run's cuts by name. Without any, ids count from 1."""
    if not histories:
        return Clustering(cut, partition, list(range(1, len(partition) + 1)), None)
    succession = succeed(partition, *histories.get(cut.name, History({}, 0)))
    return Clustering(cut, partition, succession.ids, succession)


def last_ids(histories: Mapping[str, History], clusterings: list[Clustering]) -> dict[str, int]:
    """Each cut's highest id. One that is left out today keeps it, in case it comes back."""
    highest = {name: history.last_id for name, history in histories.items()}
    return highest | {
        each.cut.name: each.succession.last_id for each in clusterings if each.succession
    }
