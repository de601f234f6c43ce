"""Samples divided into clusters."""

import string
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parstools.model.arrays import first_equals
from parstools.model.check import check_column, check_indexes, require

MOST_ID_DIGITS = 15  # a spreadsheet keeps no more


@dataclass(eq=False)
class Partition:
    """Clusters are numbered from 0, and none is empty."""

    names: list[str]
    clusters: np.ndarray  # by sample

    def __post_init__(self) -> None:
        check_column("clusters", self.clusters, np.integer, len(self.names))
        check_indexes("clusters", self.clusters, len(self.names))
        require(self.sizes.all(), "no cluster may be empty")

    @classmethod
    def from_groups(cls, names: list[str], groups: np.ndarray) -> "Partition":
        """From small numbers that may have gaps. The clusters keep their order."""
        return cls(names, (np.cumsum(np.bincount(groups) > 0) - 1)[groups])

    @classmethod
    def from_labels(cls, names: list[str], labels: Sequence[Hashable]) -> "Partition":
        return cls.from_groups(names, first_equals(labels))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.clusters)

    def __len__(self) -> int:
        return len(self.sizes)

    def ranked(self) -> "Partition":
        """Numbered by falling size, ties by first member."""
        first = np.full(len(self), len(self.names))
        np.minimum.at(first, self.clusters, np.arange(len(self.names)))
        ranks = np.empty(len(self), np.int32)
        ranks[np.argsort(first - self.sizes * len(self.names))] = np.arange(len(self))
        return Partition(self.names, ranks[self.clusters])

    def members(self, chosen: np.ndarray | None = None) -> list[list[str]]:
        """Each cluster's names, in their order. `chosen` is a mask of the samples to list."""
        lists: list[list[str]] = [[] for _ in range(len(self))]
        samples = np.arange(len(self.names)) if chosen is None else np.flatnonzero(chosen)
        for sample, cluster in zip(samples.tolist(), self.clusters[samples].tolist()):
            lists[cluster].append(self.names[sample])
        return lists


class History(NamedTuple):
    """What an earlier run says of one cut."""

    ids: dict[str, str]  # by sample
    last_id: int  # the highest number that an id has ever ended in
    has_text_ids: bool = False  # such as cluster_7; or else all are whole numbers


def split_id(cluster_id: str) -> tuple[str, int]:
    """Its stem and the number that it ends in, or 0. Ids are listed in this order."""
    stem = cluster_id.rstrip(string.digits)
    digits = cluster_id[len(stem) :]
    return (stem, int(digits)) if 0 < len(digits) <= MOST_ID_DIGITS else (cluster_id, 0)


def overlaps(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of numbers that stand side by side in two arrays, ascending, and how often."""
    step = int(second.max(initial=0)) + 1
    pairs = np.sort(first.astype(np.int64) * step + second)
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    return pairs[starts] // step, pairs[starts] % step, np.diff(starts, append=len(pairs))
