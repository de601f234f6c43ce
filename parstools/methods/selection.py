"""Choosing and renaming samples, in several alignments or in a stream of trees."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from parstools.model.names import NameIndex


class Wanted:
    """Names that a user gave, which need each match a sample in only one of the inputs."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._index = NameIndex(names)
        self._has_blank = " " in "".join(names)
        self._is_seen = np.zeros(len(names), bool)
        self._table: list[str] = []
        self._found = np.empty(0, np.int32)  # by name in `_table`
        self._may_be_loose = False

    def find(self, table: list[str], samples: np.ndarray) -> np.ndarray:
        """For each sample of one input, given as an index into `table`, its place here or -1."""
        found = self._look_up(table)[samples]
        if self._may_be_loose:  # a_b stands for 'a b' only where that is absent
            is_shared = (np.bincount(found + 1)[found + 1] > 1) & (found >= 0)
            for at in np.flatnonzero(is_shared).tolist():
                if table[samples[at]] != self.names[found[at]]:
                    found[at] = -1
        self._is_seen[found[found >= 0]] = True
        return found

    def _look_up(self, table: list[str]) -> np.ndarray:
        """Each name's place here, or -1. The trees of a stream share one growing table."""
        if table is not self._table:
            self._table, self._found = table, self._found[:0]
        if new := table[len(self._found) :]:
            found = np.fromiter(map(self._index.exact.get, new, repeat(-1)), np.int32, len(new))
            if self._has_blank or " " in "".join(new):  # or else every match is exact
                for at in np.flatnonzero(found < 0).tolist():
                    found[at] = self._index.find(new[at])
                self._may_be_loose = True
            self._found = np.append(self._found, found)
        return self._found

    @property
    def seen_count(self) -> int:
        return int(np.count_nonzero(self._is_seen))

    @property
    def unseen(self) -> list[str]:
        return [self.names[at] for at in np.flatnonzero(~self._is_seen).tolist()]


class Selection:
    """The samples to keep, and their new names. All go by the names that the input has."""

    def __init__(
        self,
        kept: Sequence[str] | None = None,
        dropped: Sequence[str] | None = None,
        renamed: Mapping[str, str] | None = None,
    ) -> None:
        self.kept = None if kept is None else Wanted(kept)
        self.dropped = None if dropped is None else Wanted(dropped)
        self.old_names = None if renamed is None else Wanted(list(renamed))
        self.new_names = [] if renamed is None else list(renamed.values())

    def keeps(self, table: list[str], samples: np.ndarray) -> np.ndarray:
        """Whether each sample of one input, given as an index into `table`, is kept."""
        is_kept = np.ones(len(samples), bool)
        if self.kept:
            is_kept &= self.kept.find(table, samples) >= 0
        if self.dropped:
            is_kept &= self.dropped.find(table, samples) < 0
        return is_kept
