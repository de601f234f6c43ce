"""Samples divided into clusters."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parstools.model.arrays import first_equals
from parstools.model.check import check_column, check_indexes, require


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
        return Partition(self.names, np.argsort(np.lexsort([first, -self.sizes]))[self.clusters])


class History(NamedTuple):
    """What an earlier run says of one cut."""

    ids: dict[str, int]  # by sample
    last_id: int  # the highest ever issued


def overlaps(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of numbers that stand side by side in two arrays, ascending, and how often."""
    step = int(second.max(initial=0)) + 1
    pairs = np.sort(first.astype(np.int64) * step + second)
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    return pairs[starts] // step, pairs[starts] % step, np.diff(starts, append=len(pairs))
