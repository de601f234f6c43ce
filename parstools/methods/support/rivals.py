"""For each split of a shortest tree, its rival: the shortest tree yet met that lacks it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parstools.methods.search.protocol import UNBOUNDED, Climber, Links


class Rival(NamedTuple):
    """A tree, or the tree that one move makes of it."""

    links: Links
    move: np.ndarray | None = None

    def load_into(self, climber: Climber) -> None:
        climber.load(self.links)
        if self.move is not None:
            climber.make(self.move)


class Sighting(NamedTuple):
    """What one tree and its neighbours show."""

    links: Links
    length: int
    # For each split to which they give a shorter rival:
    splits: np.ndarray
    lengths: np.ndarray
    trees: list[Rival]


class Witnesses(NamedTuple):
    trees: list[Links]  # those that refute most come first
    false_clades: list[int]  # that the first 1, 2, 3, ... of them agree on


class Reach(NamedTuple):
    """Of the moves by which neighbours are sought."""

    slack: int
    radius: int


class Rivals:
    """A rival's length less the best is a bound from above on its split's Bremer support. Lengths
    within `tolerance` are ties."""

    def __init__(self, shortest: Climber, tolerance: int, forced: Sequence[int]) -> None:
        self.links = shortest.links()
        self.best_length = shortest.length
        self.tolerance = tolerance
        keys, slots = shortest.split_keys()
        order = np.argsort(keys)
        # By split:
        self.keys, self.slots = keys[order], slots[order]
        self.is_forced = np.isin(self.keys, np.array(forced, np.uint64))
        self.lengths = np.full(len(keys), UNBOUNDED, np.int64)
        self.trees: list[Rival | None] = [None] * len(keys)

    @property
    def margins(self) -> np.ndarray:
        return self.lengths - self.best_length

    @property
    def is_standing(self) -> np.ndarray:
        """By split: whether it is in every shortest tree yet met."""
        return self.margins > self.tolerance

    def shorter_tree(self) -> Rival | None:
        least = int(self.lengths.argmin())
        return self.trees[least] if self.margins[least] < -self.tolerance else None

    def has_splits(self, keys: np.ndarray) -> np.ndarray:
        """By split: whether it is among these."""
        return np.isin(self.keys, keys)

    def sight(self, climber: Climber, to_beat: np.ndarray, reach: Reach | None = None) -> Sighting:
        """Hold the climber's tree, and with `reach` its neighbours, to a length for each split.

        This changes nothing here, so threads can do it side by side.
        """
        links, (keys, slots) = climber.links(), climber.split_keys()
        places = np.searchsorted(self.keys, keys) % len(self.keys)
        is_shared = self.keys[places] == keys
        shared, slots = places[is_shared], slots[is_shared]
        lengths = np.full(len(self.keys), climber.length, np.int64)
        lengths[shared] = UNBOUNDED
        moves: dict[int, np.ndarray] = {}
        if reach:
            added = np.full(len(links), -UNBOUNDED, np.int64)
            added[slots] = np.maximum(to_beat[shared] - climber.length, 0)
            wanted = added[slots]
            exits = climber.cheapest_exits(added, *reach)
            is_found = added[slots] < wanted
            shared, slots = shared[is_found], slots[is_found]
            lengths[shared] = climber.length + added[slots]
            moves = dict(zip(shared.tolist(), exits[slots]))
        beaten = np.flatnonzero(lengths < to_beat)
        trees = [Rival(links, moves.get(split)) for split in beaten.tolist()]
        return Sighting(links, climber.length, beaten, lengths[beaten], trees)

    def record(self, sighting: Sighting) -> np.ndarray:
        """Returns the splits that gain a shorter rival."""
        is_shorter = sighting.lengths < self.lengths[sighting.splits]
        for place in np.flatnonzero(is_shorter).tolist():
            self.trees[sighting.splits[place]] = sighting.trees[place]
        self.lengths[sighting.splits[is_shorter]] = sighting.lengths[is_shorter]
        return sighting.splits[is_shorter]

    def witnesses(self, climber: Climber, collapse: bool, known: list[Links]) -> Witnesses:
        """Few shortest trees whose strict consensus has just the standing splits, from these
        `known` ones and the rivals. With `collapse`, a tree lacks a split with no change on it."""

        def lacked_by(tree: Rival) -> np.ndarray:
            tree.load_into(climber)
            keys, slots = climber.split_keys()
            return ~self.has_splits(
                keys[climber.has_change(always=False)[slots]] if collapse else keys
            )

        to_refute = ~self.is_standing & ~lacked_by(Rival(self.links))
        left = to_refute.copy()
        candidates: list[tuple[Links, np.ndarray]] = []

        def consider(tree: Rival | None) -> None:
            if tree and (left & (lacked := lacked_by(tree))).any():
                candidates.append((climber.links(), lacked))
                left[lacked] = False

        for links in known:
            consider(Rival(links))
        for split in np.flatnonzero(to_refute).tolist():
            consider(self.trees[split] if left[split] else None)
        found = Witnesses([self.links], [int(to_refute.sum())])
        while to_refute.any():
            links, lacked = max(candidates, key=lambda each: (each[1] & to_refute).sum())
            to_refute &= ~lacked
            found.trees.append(links)
            found.false_clades.append(int(to_refute.sum()))
        return found
