"""Cluster ids that last from one run to the next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parstools.methods.clusters.cuts import Cut
from parstools.model.partition import History, Partition, overlaps, split_id

# The stems of new ids, where the earlier ones are text. They are ReporTree's.
_CLUSTER, _SINGLETON = "cluster_", "singleton_"


@dataclass(eq=False)
class Succession:
    """How the clusters of a partition descend from earlier ones."""

    earlier: History
    ids: list[str]  # by cluster
    last_id: int  # the highest ever issued
    origins: list[list[str]]  # by cluster: the ids that its members had, in order
    is_newcomer: np.ndarray  # by sample: whether it had no id
    heirs: dict[str, int]  # by earlier id: the cluster with most of its members, if any are left
    earlier_sizes: Counter[str]


def succeed(partition: Partition, earlier: History) -> Succession:
    """Hand the earlier ids on, in O(n log n).

    Each id is offered to the cluster with most of its members, the first on a tie. Of several
    numbers a cluster takes the lowest, which is the oldest, but a lone sample's only if it must.
    Of several texts it takes the one that had most members. The rest get new ids, in their order.
    """
    earlier_sizes = Counter(earlier.ids.values())
    known = sorted(earlier_sizes, key=split_id if earlier.has_text_ids else int)
    rank_of: dict[str | None, int] = dict(zip(known, range(len(known))))
    ranks = np.array([rank_of.get(old, -1) for old in map(earlier.ids.get, partition.names)])
    stayed = ranks >= 0
    olds, clusters, shared = overlaps(ranks[stayed], partition.clusters[stayed])
    origins: list[list[str]] = [[] for _ in range(len(partition))]
    for old, cluster in zip(olds.tolist(), clusters.tolist()):
        origins[cluster].append(known[old])
    order = np.lexsort([-shared, olds])
    offers = order[np.diff(olds[order], prepend=-1) != 0]
    heirs = dict(zip(map(known.__getitem__, olds[offers].tolist()), clusters[offers].tolist()))

    def claim(old: str) -> tuple[int, int]:
        members = earlier_sizes[old]
        return (members if earlier.has_text_ids else members > 1), -split_id(old)[1]

    sizes = partition.sizes.tolist()
    ids = [""] * len(partition)
    for old, heir in heirs.items():
        is_outgrown = sizes[heir] > 1 and split_id(old)[0].lower() == _SINGLETON
        if not is_outgrown and (not ids[heir] or claim(old) > claim(ids[heir])):
            ids[heir] = old
    last_id = earlier.last_id
    for cluster in [cluster for cluster, taken in enumerate(ids) if not taken]:
        last_id += 1
        stem = _CLUSTER if sizes[cluster] > 1 else _SINGLETON
        ids[cluster] = f"{stem if earlier.has_text_ids else ''}{last_id}"
    return Succession(earlier, ids, last_id, origins, ~stayed, heirs, earlier_sizes)


class Clustering(NamedTuple):
    """A cut's clusters, under their ids."""

    cut: Cut
    partition: Partition
    ids: np.ndarray  # of str, by cluster
    succession: Succession | None  # if there was an earlier run


def name_clusters(
    partitions: Iterable[tuple[Cut, Partition]], histories: Mapping[str, History]
) -> Iterator[Clustering]:
    """`histories` has an earlier run's cuts by name. Without any, ids count from 1.

    A cut with no earlier ids gets text ids if some other cut has them.
    """
    numbers = np.empty(0, object)  # shared, since there may be a thousand cuts
    has_text_ids = any(history.has_text_ids for history in histories.values())
    for cut, partition in partitions:
        if histories:
            earlier = histories.get(cut.name, History({}, 0))
            if not earlier.ids:
                earlier = earlier._replace(has_text_ids=has_text_ids)
            succession = succeed(partition, earlier)
            yield Clustering(cut, partition, np.array(succession.ids, object), succession)
        else:
            if len(numbers) < len(partition):
                numbers = np.array(list(map(str, range(1, 2 * len(partition)))), object)
            yield Clustering(cut, partition, numbers[: len(partition)], None)
