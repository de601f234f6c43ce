"""Wildcard leaves: those whose removal from every tree adds groups to the consensus.

Removing a leaf merges just the splits that differ in that leaf alone (Aberer, Krompass and
Stamatakis 2013). So all gains come from the pairs of such splits, and no tree is pruned.
"""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from parstools.kernels.trees import passes
from parstools.kernels.trees.splits import SplitTable
from parstools.methods.trees.consensus import tally_groups
from parstools.methods.trees.rooting import with_outgroup
from parstools.methods.trees.splits import Splits, Taxa
from parstools.methods.trees.weights import ExactSums, needed_units
from parstools.model.tree import Tree

_KEY_BITS = 30  # of each half of a taxon's key, so that sums of them are exact as floats
_MOST_HEAVY_RIVALS = 3  # incompatible splits that can each have over a quarter of the weight


class Rogue(NamedTuple):
    id: str
    gain: int


class _Sides(NamedTuple):
    """By split, for its side without taxon 0."""

    sizes: np.ndarray
    highest: np.ndarray  # taxon
    hashes: np.ndarray  # the sum of its taxa's keys


class _Pairs(NamedTuple):
    """Splits that become one when a taxon goes."""

    first: np.ndarray
    second: np.ndarray
    taxa: np.ndarray


class _Lookup:
    def __init__(self, values: np.ndarray) -> None:
        self.order = np.argsort(values, kind="stable")
        self.values = values[self.order]

    def find(self, wanted: np.ndarray, skipped: int = 0) -> np.ndarray:
        """The index of each among the values, after `skipped` equal ones; or -1."""
        places = np.searchsorted(self.values, wanted) + skipped
        is_there = (places < len(self.values)) & (self.values.take(places, mode="clip") == wanted)
        return np.where(is_there, self.order.take(places, mode="clip"), -1)


class _Census:
    """The splits of trees on the same taxa. With one more taxon at the root, clades are splits."""

    def __init__(self, taxa: Taxa, is_rooted: bool) -> None:
        self.taxa, self.is_rooted = taxa, is_rooted
        random = np.random.default_rng(0)
        halves = random.integers(1 << _KEY_BITS, size=(2, len(taxa) + is_rooted))
        self.keys = _joined(*halves)
        self.weights = ExactSums()
        self.trees: list[tuple[np.ndarray, float | None]] = []  # splits, and weight
        self._halves = np.column_stack([halves, [0.0, 0.0]])  # the last entry serves inner nodes
        self._table = SplitTable(keeps_sides=False)
        self._sides: list[_Sides] = []

    def add(self, tree: Tree) -> None:
        parent, taxa, weight = tree.parent, self.taxa.by_node(tree), tree.weight
        if self.is_rooted:
            parent, taxa = with_outgroup(parent, taxa)
        # Hung from taxon 0, each node has the wanted side below it.
        lower = np.arange(len(parent) - 1, dtype=np.int32)
        nodes, parent, _ = passes.orient(lower, parent[:-1], len(parent), (taxa == 0).argmax())
        taxa, known = taxa[nodes], self._table.count
        splits = Splits.of(parent, taxa, self._table)
        self.weights.add(splits.inner, weight)
        self.trees.append((splits.inner, weight))
        if self._table.count > known:
            new = np.empty(self._table.count - known, int)
            holders = np.flatnonzero(splits.numbers >= known)
            new[splits.numbers[holders] - known] = holders
            sizes, *halves = (
                passes.sum_below(parent, values)[new].astype(np.int64)
                for values in ((taxa >= 0).astype(float), *self._halves.take(taxa, axis=1))
            )
            self._sides.append(_Sides(sizes, passes.max_below(parent, taxa)[new], _joined(*halves)))

    def gains(self, least: float) -> np.ndarray:
        """By taxon."""
        count = len(self.keys)
        if not self._sides:
            return np.zeros(count, int)
        sides = _Sides(*map(np.concatenate, zip(*self._sides)))
        units, needed = self.weights.units(self._table.count), needed_units(self.weights, least)
        is_kept = units >= needed
        if not len(heavy := np.flatnonzero(2 * units >= needed)):
            return np.zeros(count, int)
        first, second, taxa = self._pairs(sides, heavy)
        is_new = ~is_kept[first] & ~is_kept[second] & (units[first] + units[second] >= needed)
        is_new[is_new] = self._weight_of_either(first[is_new], second[is_new]) >= needed
        lost = np.append(taxa[is_kept[first] & is_kept[second]], self._in_cherries(sides, is_kept))
        return np.bincount(taxa[is_new], minlength=count) - np.bincount(lost, minlength=count)

    def _pairs(self, sides: _Sides, heavy: np.ndarray) -> _Pairs:
        """At least those with a `heavy` split, which any pair needs to reach the consensus."""
        sizes, highest, hashes = sides
        by_hash, by_key = _Lookup(hashes), _Lookup(self.keys)
        every = np.arange(len(sizes))
        found = [
            _Pairs(every, by_hash.find(self.keys[1:].sum() - hashes), np.zeros_like(every)),
            _Pairs(every, by_hash.find(hashes - self.keys[highest]), highest),
        ]
        # Otherwise both have the same highest taxon. A tree has one such side of each size.
        groups = highest.astype(np.int64) * len(self.keys) + sizes
        by_group = _Lookup(groups[heavy])
        for step in (1, -1):
            for skipped in range(_MOST_HEAVY_RIVALS):
                places = by_group.find(groups + step, skipped)
                own, other = every[places >= 0], heavy[places[places >= 0]]
                larger, smaller = (other, own)[::step]
                found.append(_Pairs(own, other, by_key.find(hashes[larger] - hashes[smaller])))
        first, second, taxa = map(np.concatenate, zip(*found))
        real = np.flatnonzero((second >= 0) & (taxa >= 0))
        codes = (np.minimum(first, second) * len(sizes) + np.maximum(first, second))[real]
        distinct = real[np.unique(codes, return_index=True)[1]]
        return _Pairs(first[distinct], second[distinct], taxa[distinct])

    def _weight_of_either(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        sums, has = ExactSums(), np.zeros(self._table.count, bool)
        for splits, weight in self.trees if len(first) else ():
            has[splits] = True
            sums.add((has[first] | has[second]).nonzero()[0], weight)
            has[splits] = False
        return sums.units(len(first))

    def _in_cherries(self, sides: _Sides, is_kept: np.ndarray) -> np.ndarray:
        """The taxa on sides of two. Such a split goes when either does."""
        sizes, highest, hashes = (column[is_kept] for column in sides)
        is_small, is_large = sizes == 2, sizes == len(self.keys) - 2
        by_key = _Lookup(self.keys)
        partners = by_key.find(hashes[is_small] - self.keys[highest[is_small]])
        beside_first = by_key.find(self.keys[1:].sum() - hashes[is_large])
        return np.concatenate([highest[is_small], partners, beside_first, 0 * beside_first])


def _joined(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    return (high.astype(np.uint64) << np.uint64(_KEY_BITS)) + low.astype(np.uint64)


def find_rogues(
    trees: Iterable[Tree], least: float, rooted: bool | None
) -> tuple[list[Rogue], bool]:
    """The leaves that gain, most first and then in the first tree's order; and if clades counted.

    A gain is the number of groups in the consensus without that one leaf, less the number with it.
    `least` and `rooted` are as for a consensus. The time is nearly linear in the input.
    """
    trees = iter(trees)
    first = next(trees)
    taxa = Taxa.of_first(first)
    census = tally_groups(chain([first], trees), rooted, _Census(taxa, False), _Census(taxa, True))
    gains = census.gains(least)[-len(taxa) :]
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)].tolist()
    return [Rogue(taxa.names[taxon], int(gains[taxon])) for taxon in order], census.is_rooted
